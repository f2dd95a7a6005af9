// Messages and inputs, from when the library accepts them until a worker has them or they are given up.
#include "tests/client/scripted/scripted.h"

#include "client_api/client.h"
#include "proto/tags.h"

enum { DOOR = 5, STRANGER = 6, BIRTH = 9 };

static void say(uint64_t entity) {
    ck_assert_int_eq(ambit_client_send_message(client, entity, "use", 3), 0);
}

static size_t unconfirmed(void) {
    return ambit_client_unconfirmed(client, NULL, 0);
}

// To A, which confirms nothing by itself, and has a door in view.
static void connect_without_receipts(void) {
    A->withholds_receipts = true;
    connect_client(2);
    STATE(A, {.id = DOOR, .birth = BIRTH});
    poll_client();
}

static void assert_only_loss(uint64_t number, uint64_t entity, int error) {
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_MESSAGE_LOST), 1);
    ck_assert_uint_eq(stats().messages_lost_total, 1);
    const ambit_client_event_t *lost = last_heard(AMBIT_CLIENT_MESSAGE_LOST);
    ck_assert(lost->number == number && lost->entity == entity && lost->data_size == 3);
    ck_assert_int_eq(lost->error, error);
}

static void assert_carried(const mock_t *gateway, size_t place, uint64_t number, uint32_t tag) {
    ck_assert_uint_gt(gateway->messages.count, place);
    ck_assert_uint_eq(gateway->messages.items[place].number, number);
    ck_assert_uint_eq(gateway->messages.items[place].tag, tag);
    ck_assert_uint_eq(gateway->messages.items[place].world_serial, world.serial);
}

START_TEST(only_a_receipt_confirms_and_receipts_come_in_any_order) {
    connect_without_receipts();
    for (int i = 0; i < 4; i++)
        say(i % 2 ? DOOR : 0);
    run_ms(3000);
    ck_assert(A->messages.count == 4 && unconfirmed() == 4 && stats().messages_sent_total == 4);
    send_receipt(A, 2, 0);
    poll_client();
    uint64_t numbers[] = {0, 0, 99};
    ck_assert_uint_eq(ambit_client_unconfirmed(client, numbers, 2), 3);
    ck_assert_mem_eq(numbers, ((uint64_t[]){1, 3, 99}), sizeof numbers);
    send_receipt(A, 4, AMBIT_ENOTFOUND);
    send_receipt(A, 1, 0);
    send_receipt(A, 3, 0);
    poll_client();
    ck_assert_uint_eq(unconfirmed(), 0);
    assert_only_loss(4, DOOR, AMBIT_ENOTFOUND);
}

START_TEST(a_receipt_for_what_was_not_sent_closes_the_client) {
    connect_without_receipts();
    say(0);
    poll_client();
    if (_i < 2)
        send_receipt(A, (uint64_t)_i * 2, 0);
    else
        send_message(A, AMB_MESSAGE_RECEIPT, "\1", 1);
    ck_assert_int_eq(poll_client(), AMBIT_EPROTOCOL);
    assert_only_loss(1, 0, AMBIT_EPROTOCOL);
}

START_TEST(unconfirmed_messages_count_32_bytes_more_up_to_1_mib) {
    static const uint8_t bytes[1024 - 32];
    connect_without_receipts();
    for (int i = 0; i < 1024; i++)
        ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes), 0);
    run_ms(3000);
    ck_assert_uint_eq(A->messages.count, 1024);
    ck_assert_int_eq(ambit_client_send_message(client, 0, NULL, 0), AMBIT_ESLOW);
    send_receipt(A, 1, 0);
    poll_client();
    ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes), 0);
    ck_assert_uint_eq(stats().messages_sent_total, 1025);
}

START_TEST(the_next_gateway_gets_the_unconfirmed_after_seat_with_their_first_tags) {
    connect_without_receipts();
    say(0), say(DOOR), say(DOOR), say(STRANGER);
    poll_client();
    for (size_t i = 0; i < 4; i++)
        assert_carried(A, i, i + 1, 0);
    send_receipt(A, 2, 0);
    send_close(A, AMBIT_ESHUTDOWN, "");
    await_hello(B);
    ASSERT_STATE(RESUMING);
    say(DOOR);
    ck_assert_int_eq(ambit_client_send_input(client, 0, NULL, 0), 1);
    world.serial++;
    send_world(B);
    STATE(B, {.id = DOOR, .birth = BIRTH + 1}, {.handle = 1, .id = STRANGER});
    run_ms(100);
    ck_assert_uint_eq(B->messages.count + B->inputs.count, 0);
    send_seat(B, SEAT_TAG + 2);
    run_ms(100);
    assert_carried(B, 0, 1, SEAT_TAG);
    assert_carried(B, 1, 3, amb_entity_tag(BIRTH));
    assert_carried(B, 2, 4, AMB_UNKNOWN_TAG);
    assert_carried(B, 3, 5, 0);
    ck_assert(B->messages.count == 4 && !unconfirmed() && !stats().messages_lost_total);
}

START_TEST(a_new_login_gives_up_only_what_was_sent) {
    connect_without_receipts();
    say(0);
    poll_client();
    send_close(A, AMBIT_ESEAT, "");
    poll_client();
    ASSERT_STATE(NEEDS_TOKEN);
    ck_assert_int_eq(ambit_client_send_message(client, 0, "use", 3), AMBIT_ENOTCONNECTED);
    ck_assert_int_eq(ambit_client_set_token(client, make_token(2), AMBIT_TOKEN_BYTES), 0);
    say(0);
    resume_on(B);
    assert_only_loss(1, 0, AMBIT_ESEAT);
    assert_carried(B, 0, 2, 0);
}

START_TEST(a_message_to_an_entity_does_not_follow_into_another_world) {
    connect_without_receipts();
    say(DOOR), say(0);
    poll_client();
    A->down = true;
    world.name[0]++;
    resume_on(B);
    assert_only_loss(1, DOOR, AMBIT_ENOTFOUND);
    assert_carried(B, 0, 2, SEAT_TAG);
}

START_TEST(a_message_to_an_entity_is_repeated_for_two_minutes) {
    connect_without_receipts();
    say(DOOR), say(0);
    run_ms(_i ? 120000 : 119000);
    send_resume_token(A, 2);
    send_close(A, AMBIT_ESHUTDOWN, "");
    resume_on(B);
    ck_assert_uint_eq(B->messages.count, 2 - _i);
    if (_i)
        assert_only_loss(1, DOOR, AMBIT_ETIMEOUT);
}

START_TEST(losses_come_before_closed_and_carry_the_data) {
    connect_without_receipts();
    say(DOOR);
    poll_client();
    send_close(A, AMBIT_EKICKED, "");
    ambit_client_poll(client);
    ambit_client_event_t event;
    while (ambit_client_next_event(client, &event) && event.type == AMBIT_CLIENT_SNAPSHOT)
        continue;
    ck_assert(event.type == AMBIT_CLIENT_MESSAGE_LOST && event.error == AMBIT_EKICKED &&
              event.data_size == 3);
    ck_assert_mem_eq(event.data, "use", 3);
    ck_assert(ambit_client_next_event(client, &event) && event.type == AMBIT_CLIENT_CLOSED);
}

// Input 1 is acknowledged and over a second old, 2 is acknowledged, and 3 is not.
static void steer_and_lose_the_gateway(void) {
    connect_client(2);
    ambit_client_send_input(client, 0, NULL, 0);
    run_ms(300);
    ambit_client_send_input(client, 0, NULL, 0);
    send_section(A, AMB_SECTION_INPUT_ACK, "\2\0\0\0", 4);
    ambit_client_send_input(client, 0, NULL, 0);
    run_ms(700);
    send_close(A, AMBIT_ESHUTDOWN, "");
    await_hello(B);
}

START_TEST(the_next_gateway_gets_the_inputs_of_the_last_second_acknowledged_or_not) {
    steer_and_lose_the_gateway();
    send_world(B);
    send_seat(B, SEAT_TAG);
    poll_client();
    ck_assert(B->inputs.count == 2 && B->inputs.items[0] == 2 && B->inputs.items[1] == 3);
    send_section(B, AMB_SECTION_INPUT_ACK, "\3\0\0\0", 4);
    run_ms(2000);
    ck_assert(B->inputs.count == 2 && !stats().inputs_expired_total);
    ck_assert_double_lt(stats().round_trip_s, 0.05); // a repeat measures none
}

START_TEST(inputs_do_not_follow_to_another_seat_or_world) {
    steer_and_lose_the_gateway();
    if (_i)
        world.name[0]++;
    send_world(B);
    send_seat(B, _i ? SEAT_TAG : SEAT_TAG + 2);
    run_ms(100);
    ck_assert(!B->inputs.count && stats().inputs_expired_total == 1);
    ck_assert_int_eq(ambit_client_send_input(client, 0, NULL, 0), 4);
    ck_assert(B->inputs.count == 1 && B->inputs.items[0] == 4);
}

START_TEST(flush_goes_on_across_a_resume) {
    connect_client(2);
    A->down = true;
    say(0);
    await_hello(B);
    send_world(B);
    send_seat(B, SEAT_TAG);
    ck_assert_int_eq(ambit_client_flush(client, 1000), 0);
    ck_assert(B->messages.count == 1 && !unconfirmed());
}

START_TEST(flush_times_out_and_gives_nothing_up) {
    connect_without_receipts();
    say(0);
    int64_t start_ns = now_ns;
    ck_assert_int_eq(ambit_client_flush(client, 0), AMBIT_ETIMEOUT);
    ck_assert(now_ns == start_ns && A->messages.count == 1);
    ck_assert_int_eq(ambit_client_flush(client, 255), AMBIT_ETIMEOUT);
    ck_assert(now_ns - start_ns == 255 * AMB_MS && unconfirmed() == 1);
    send_receipt(A, 1, 0);
    ck_assert_int_eq(ambit_client_flush(client, 0), 0);
}

START_TEST(flush_names_a_loss_once_and_leaves_its_event) {
    connect_without_receipts();
    say(DOOR), say(0);
    poll_client();
    send_receipt(A, 1, AMBIT_ENOTFOUND);
    send_receipt(A, 2, 0);
    ck_assert_int_eq(ambit_client_flush(client, 1000), AMBIT_ENOTFOUND);
    ck_assert_int_eq(ambit_client_flush(client, 1000), 0);
    poll_client();
    assert_only_loss(1, DOOR, AMBIT_ENOTFOUND);
}

static int close_client(void) {
    int error = ambit_client_close(client);
    client = NULL;
    return error;
}

START_TEST(close_waits_only_while_something_is_unconfirmed) {
    static const struct {
        double timeout_s;
        bool has_message;
        int error;
        int64_t wait_ms;
    } cases[] = {{2, false, 0, 0}, {2, true, AMBIT_ETIMEOUT, 2000}, {0, true, AMBIT_ETIMEOUT, 0}};
    options.close_timeout_s = cases[_i].timeout_s;
    connect_without_receipts();
    ambit_client_send_input(client, 0, NULL, 0);
    if (cases[_i].has_message)
        say(0);
    int64_t start_ns = now_ns;
    ck_assert_int_eq(close_client(), cases[_i].error);
    ck_assert_int_eq(now_ns - start_ns, cases[_i].wait_ms * AMB_MS);
    ck_assert(A->disconnects && A->messages.count == cases[_i].has_message);
    ck_assert_int_eq(strstr(last_log, "without word that every message") != NULL, cases[_i].has_message);
}

START_TEST(close_returns_the_kick_that_cost_a_message) {
    connect_without_receipts();
    say(0);
    send_close(A, AMBIT_EKICKED, "");
    ck_assert_int_eq(close_client(), AMBIT_EKICKED);
}

START_TEST(close_returns_a_loss_that_the_game_has_not_read) {
    connect_without_receipts();
    say(0);
    send_close(A, AMBIT_EKICKED, "");
    ambit_client_poll(client);
    ck_assert_uint_eq(ambit_client_unconfirmed(client, NULL, 0), 0);
    ck_assert_int_eq(close_client(), AMBIT_EKICKED);
}

START_TEST(close_gets_its_receipt_past_unread_events) {
    static const uint8_t event[AMB_MAX_MESSAGE_BYTES];
    options.max_events = _i ? options.max_events : 8; // so that bytes fill the queue, or else its count
    connect_client(1);
    while (!amb_events_are_full(&client->replica.events)) {
        send_message(A, AMB_MESSAGE_EVENT, event, _i ? sizeof event : 11);
        ck_assert_int_eq(ambit_client_poll(client), 0);
    }
    say(0);
    ck_assert_int_eq(close_client(), 0);
}

START_TEST(flush_and_close_do_not_wait_for_a_token_that_only_the_game_can_give) {
    connect_without_receipts();
    say(0);
    poll_client();
    send_close(A, AMBIT_ESEAT, "");
    int64_t start_ns = now_ns;
    ck_assert_int_eq(ambit_client_flush(client, 60000), AMBIT_ENOTCONNECTED);
    ASSERT_STATE(NEEDS_TOKEN);
    ck_assert_uint_eq(unconfirmed(), 1);
    ck_assert_int_eq(close_client(), AMBIT_ENOTCONNECTED);
    ck_assert_int_eq(now_ns, start_ns);
}

START_TEST(flush_names_a_full_event_queue_at_once_and_succeeds_after_reading) {
    options.max_events = 8;
    connect_client(1);
    while (!amb_events_are_full(&client->replica.events)) {
        send_message(A, AMB_MESSAGE_EVENT, (uint8_t[11]){0}, 11);
        ck_assert_int_eq(ambit_client_poll(client), 0);
    }
    A->withholds_receipts = true;
    say(0);
    int64_t start_ns = now_ns;
    ck_assert_int_eq(ambit_client_flush(client, 60000), AMBIT_ELIMIT);
    ck_assert(now_ns == start_ns && A->messages.count == 1 && unconfirmed() == 1);
    poll_client();
    send_receipt(A, 1, 0);
    ck_assert_int_eq(ambit_client_flush(client, 1000), 0);
}

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, only_a_receipt_confirms_and_receipts_come_in_any_order);
    tcase_add_loop_test(tests, a_receipt_for_what_was_not_sent_closes_the_client, 0, 3);
    tcase_add_test(tests, unconfirmed_messages_count_32_bytes_more_up_to_1_mib);
    tcase_add_test(tests, the_next_gateway_gets_the_unconfirmed_after_seat_with_their_first_tags);
    tcase_add_test(tests, a_new_login_gives_up_only_what_was_sent);
    tcase_add_test(tests, a_message_to_an_entity_does_not_follow_into_another_world);
    tcase_add_loop_test(tests, a_message_to_an_entity_is_repeated_for_two_minutes, 0, 2);
    tcase_add_test(tests, losses_come_before_closed_and_carry_the_data);
    tcase_add_test(tests, the_next_gateway_gets_the_inputs_of_the_last_second_acknowledged_or_not);
    tcase_add_loop_test(tests, inputs_do_not_follow_to_another_seat_or_world, 0, 2);
    tcase_add_test(tests, flush_goes_on_across_a_resume);
    tcase_add_test(tests, flush_times_out_and_gives_nothing_up);
    tcase_add_test(tests, flush_names_a_loss_once_and_leaves_its_event);
    tcase_add_loop_test(tests, close_waits_only_while_something_is_unconfirmed, 0, 3);
    tcase_add_test(tests, close_returns_the_kick_that_cost_a_message);
    tcase_add_test(tests, close_returns_a_loss_that_the_game_has_not_read);
    tcase_add_loop_test(tests, close_gets_its_receipt_past_unread_events, 0, 2);
    tcase_add_test(tests, flush_and_close_do_not_wait_for_a_token_that_only_the_game_can_give);
    tcase_add_test(tests, flush_names_a_full_event_queue_at_once_and_succeeds_after_reading);
}
