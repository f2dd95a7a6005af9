// The game's reliable events: each comes once, and its handler reads the view as it was then.
#include "tests/client/scripted/scripted.h"

enum { EAST = 11, WEST = 12, SHIP = 1, GUN = 2 };

static void assert_kinds_heard(const char *expected) {
    char kinds[32] = "";
    poll_client();
    for (size_t i = 0, count = 0; i < heard.count; i++)
        if (heard.items[i].type == AMBIT_CLIENT_EVENT)
            kinds[count++] = (char)heard.items[i].number;
    ck_assert_str_eq(kinds, expected);
}

static void assert_told_cursor(size_t place, uint64_t source, uint64_t number) {
    ck_assert_uint_gt(B->cursors.count, place);
    ck_assert_uint_eq(B->cursors.items[place].source, source);
    ck_assert_uint_eq(B->cursors.items[place].number, number);
}

START_TEST(each_source_has_a_cursor_that_only_rises) {
    connect_client(2);
    send_cursor(A, EAST, 5);
    send_event(A, 0, 'x', 5);
    send_event(A, 0, 'a', 8);
    send_cursor(A, WEST, 0);
    send_event(A, 0, 'b', 1);
    send_event(A, 0, 'c', 0);
    send_event(A, 0, 'c', 0);
    send_cursor(A, EAST, 2);
    send_event(A, 0, 'x', 8);
    send_event(A, 0, 'd', 9);
    assert_kinds_heard("abccd");
}

START_TEST(heard_has_all_that_the_old_gateway_sent_until_the_new_one_took_over) {
    connect_client(2);
    send_cursor(A, WEST, 40);
    send_cursor(A, EAST, 0);
    send_message(A, AMB_MESSAGE_MOVE_ON, NULL, 0);
    await_hello(B);
    send_event(A, 0, 'a', 1);
    run_ms(100);
    ck_assert_uint_eq(A->heard_messages + B->heard_messages, 0);
    send_world(B);
    poll_client();
    ck_assert(B->heard_messages == 1 && B->cursors.count == 2);
    assert_told_cursor(0, WEST, 40);
    assert_told_cursor(1, EAST, 1);
    send_event(A, 0, 'x', 2);
    send_cursor(B, EAST, 0);
    send_event(B, 0, 'x', 1);
    send_event(B, 0, 'b', 2);
    assert_kinds_heard("ab");
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_EVENTS_MISSED), 0);
}

START_TEST(an_ignored_event_still_moves_its_cursor) {
    options.ignored_events = 1u << AMBIT_CLIENT_EVENT;
    connect_client(2);
    send_cursor(A, EAST, 0);
    send_event(A, 0, 'x', 3);
    send_close(A, AMBIT_ESHUTDOWN, "");
    resume_on(B);
    assert_told_cursor(0, EAST, 3);
}

START_TEST(past_1024_cursors_the_one_named_longest_ago_goes) {
    connect_client(2);
    for (uint64_t source = 1; source <= 1024; source++)
        send_cursor(A, source, UINT64_MAX);
    send_cursor(A, 1, 0);
    send_cursor(A, 1025, 7);
    send_close(A, AMBIT_ESHUTDOWN, "");
    resume_on(B);
    run_ms(100);
    ck_assert_uint_eq(B->cursors.count, 1024);
    assert_told_cursor(0, 3, UINT64_MAX);
    assert_told_cursor(1022, 1, UINT64_MAX);
    assert_told_cursor(1023, 1025, 7);
}

START_TEST(a_number_without_a_source_or_a_cut_cursor_closes_the_client) {
    connect_client(1);
    if (_i)
        send_event(A, 0, 'x', 1);
    else
        send_message(A, AMB_MESSAGE_CURSORS, "12345678", 8);
    ck_assert_int_eq(poll_client(), AMBIT_EPROTOCOL);
    assert_kinds_heard("");
}

START_TEST(the_game_hears_that_it_may_have_missed_events) {
    connect_client(1);
    if (_i) {
        send_message(A, AMB_MESSAGE_MISSED, NULL, 0);
        poll_client();
    } else {
        ck_assert_int_eq(ambit_client_set_token(client, make_token(1), AMBIT_TOKEN_BYTES), 0);
        resume_on(A);
        ck_assert_uint_eq(A->heard_messages, 1);
    }
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_EVENTS_MISSED), 1);
}

static void take_event(uint64_t kind) {
    ambit_client_event_t event;
    do
        ck_assert(ambit_client_next_event(client, &event));
    while (event.type != AMBIT_CLIENT_EVENT);
    ck_assert_uint_eq(event.number, kind);
}

static const char *field(uint64_t id, uint32_t index) {
    static char text[64];
    const uint8_t *data;
    int size = ambit_client_get_field(client, id, index, &data);
    snprintf(text, sizeof text, "%.*s", size < 0 ? 4 : size, size < 0 ? "none" : (const char *)data);
    return text;
}

static bool finds(uint64_t id) {
    return !ambit_client_get_entity(client, id,
                                    &(ambit_client_entity_t){.size = sizeof(ambit_client_entity_t)});
}

// Whether FIELD and LEAVE events are queued between the EVENTs must make no difference.
static void connect_with_a_ship(bool hears_only_events) {
    options.ignored_events = hears_only_events ? ~(1u << AMBIT_CLIENT_EVENT) : 0;
    connect_client(1);
    STATE(A, {.handle = 1, .id = SHIP, .x = 10, .fields = {"whole", "flag"}},
          {.handle = 2, .id = GUN, .parent = 1, .x = 1, .fields = {"loaded"}});
    poll_client();
}

START_TEST(a_handler_reads_the_fields_as_of_its_event) {
    connect_with_a_ship(_i);
    send_event(A, SHIP, 'a', 0);
    send_field(A, 1, 0, "scratched");
    send_field(A, 1, 0, "");
    send_field(A, 1, 1, NULL);
    send_event(A, SHIP, 'b', 0);
    send_event(A, SHIP, 'c', 0);
    STATE(A, {.handle = 1, .id = SHIP, .fields = {"sunk", NULL, "rust"}});
    ambit_client_poll(client);
    ck_assert_str_eq(field(SHIP, 0), "sunk");
    take_event('a');
    ck_assert_str_eq(field(SHIP, 0), "whole");
    ck_assert_str_eq(field(SHIP, 1), "flag");
    ck_assert_str_eq(field(GUN, 0), "loaded");
    for (uint64_t kind = 'b'; kind <= 'c'; kind++) {
        take_event(kind);
        ck_assert_str_eq(field(SHIP, 0), "");
        ck_assert_str_eq(field(SHIP, 1), "none");
        ck_assert_str_eq(field(SHIP, 2), "none");
    }
    ambit_client_next_event(client, &(ambit_client_event_t){0});
    ck_assert_str_eq(field(SHIP, 0), "sunk");
    ck_assert_str_eq(field(SHIP, 2), "rust");
}

START_TEST(a_handler_finds_an_entity_that_has_left_and_not_its_successor) {
    connect_with_a_ship(_i);
    send_event(A, GUN, 'a', 0);
    send_leave(A, 2, AMBIT_LEAVE_DESTROYED);
    send_leave(A, 1, AMBIT_LEAVE_DESTROYED);
    STATE(A, {.handle = 1, .id = GUN, .birth = 1, .x = 50, .fields = {"empty", "new"}});
    send_event(A, GUN, 'b', 0);
    send_leave(A, 1, AMBIT_LEAVE_OUT_OF_RANGE);
    ambit_client_poll(client);
    take_event('a');
    ck_assert(x_of(GUN) == 11 && finds(SHIP));
    ck_assert_str_eq(field(GUN, 0), "loaded");
    ck_assert_str_eq(field(GUN, 1), "none");
    ck_assert_str_eq(field(GUN, 32), "none");
    take_event('b');
    ck_assert(x_of(GUN) == 50 && !finds(SHIP));
    ck_assert_str_eq(field(GUN, 0), "empty");
    ambit_client_poll(client);
    ck_assert(!finds(GUN));
}

START_TEST(an_event_that_is_read_polls_later_keeps_its_fields) {
    connect_with_a_ship(false);
    send_event(A, SHIP, 'a', 0);
    ambit_client_poll(client);
    send_field(A, 1, 0, "sunk");
    ambit_client_poll(client);
    take_event('a');
    ck_assert_str_eq(field(SHIP, 0), "whole");
    poll_client();
    send_event(A, SHIP, 'b', 0);
    ambit_client_poll(client);
    take_event('b');
    ck_assert_str_eq(field(SHIP, 0), "sunk");
}

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, each_source_has_a_cursor_that_only_rises);
    tcase_add_test(tests, heard_has_all_that_the_old_gateway_sent_until_the_new_one_took_over);
    tcase_add_test(tests, an_ignored_event_still_moves_its_cursor);
    tcase_add_test(tests, past_1024_cursors_the_one_named_longest_ago_goes);
    tcase_add_loop_test(tests, a_number_without_a_source_or_a_cut_cursor_closes_the_client, 0, 2);
    tcase_add_loop_test(tests, the_game_hears_that_it_may_have_missed_events, 0, 2);
    tcase_add_loop_test(tests, a_handler_reads_the_fields_as_of_its_event, 0, 2);
    tcase_add_loop_test(tests, a_handler_finds_an_entity_that_has_left_and_not_its_successor, 0, 2);
    tcase_add_test(tests, an_event_that_is_read_polls_later_keeps_its_fields);
}
