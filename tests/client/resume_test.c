// Connecting, resuming and giving up.
#include "tests/client/scripted/scripted.h"

#define ASSERT_REASON(words)                                                                                 \
    ck_assert_msg(strstr(ambit_client_reason(client), words), "%s", ambit_client_reason(client))

START_TEST(no_gateway_is_named) {
    A->down = true;
    open_client(1);
    run_ms(5100);
    ck_assert_int_eq(poll_client(), AMBIT_ETIMEOUT);
    ASSERT_REASON("no gateway at 10.0.0.1:7400");
}
END_TEST

START_TEST(an_expired_token_is_named) {
    A->down = true;
    open_client(1);
    static uint8_t old[AMBIT_TOKEN_BYTES];
    memcpy(old, make_token(1), sizeof old);
    now_ns += 100 * AMB_SECOND;
    ck_assert_int_eq(ambit_client_set_token(client, old, sizeof old), 0);
    run_ms(1600);
    ck_assert_int_eq(poll_client(), AMBIT_EEXPIRED);
    ASSERT_REASON("expired 41 s ago");
}
END_TEST

START_TEST(full_gateways_are_passed_over_and_then_named) {
    A->full = B->full = true;
    open_client(_i ? 3 : 2);
    run_ms(100);
    ck_assert_int_eq(poll_client(), _i ? 0 : AMBIT_EFULL);
    ck_assert_uint_eq(gateways[2].hellos, _i);
}
END_TEST

START_TEST(a_kick_a_refusal_or_a_second_login_is_final) {
    int error = (int[]){AMBIT_EKICKED, AMBIT_EREFUSED, AMBIT_EREPLACED}[_i];
    connect_client(2);
    send_close(A, error, "no\nreason");
    run_ms(3000);
    ck_assert_int_eq(poll_client(), error);
    ASSERT_REASON(_i ? ": no?reason" : "kicked: no?reason");
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_CLOSED), 1);
    ck_assert_uint_eq(B->requests, 0);
}
END_TEST

START_TEST(the_refusal_of_a_0_1_gateway_names_both_releases) {
    connect_client(1);
    send_close(A, AMBIT_EVERSION, "the client speaks protocol version 2, but the gateway speaks 1");
    run_ms(3000);
    ck_assert_int_eq(poll_client(), AMBIT_EVERSION);
    ASSERT_REASON(
        "speaks 1; this client is of Ambit 0.2 (protocol version 2), and protocol version 1 is Ambit 0.1");
}
END_TEST

START_TEST(a_drain_makes_before_it_breaks) {
    connect_client(2);
    STATE(A, {.id = 1});
    send_message(A, AMB_MESSAGE_MOVE_ON, NULL, 0);
    await_hello(B);
    send_pose(A, 0, 4, world_ns());
    run_ms(10);
    ASSERT_STATE(RESUMING);
    ck_assert_double_eq(x_of(1), 4);
    ck_assert_int_ne(A->socket, B->socket);

    send_close(A, AMBIT_EREPLACED, "");
    run_ms(10);
    send_world(B);
    run_ms(10);
    ASSERT_STATE(CONNECTED);
    ck_assert_uint_eq(A->disconnects, 0);
    ck_assert_int_eq(open_sockets, 1);
    ck_assert_double_lt(stats().longest_gap_s, 0.05);
}
END_TEST

START_TEST(a_drain_waits_for_room_on_the_socket_that_the_token_is_tied_to) {
    connect_client(2);
    A->full = B->full = true;
    send_message(A, AMB_MESSAGE_MOVE_ON, NULL, 0);
    run_ms(2000);
    ck_assert_uint_le(B->requests, 10);
    B->full = false;
    resume_on(B);
    ck_assert_int_eq(B->socket, A->socket + 1);
}
END_TEST

START_TEST(a_dead_gateway_is_left_within_two_seconds_for_one_that_answers) {
    connect_client(3);
    ambit_client_set_foci(client, &(ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = 5}, 1);
    run_ms(100);
    A->down = B->down = true;
    resume_on(&gateways[2]);
    ck_assert_double_lt(stats().longest_gap_s, 1.4);
    ck_assert_uint_eq(gateways[2].focus.entity, 5);
    ck_assert_str_eq(stats().gateway, "10.0.0.3:7400");
}
END_TEST

START_TEST(a_gateway_that_revives_is_kept) {
    connect_client(1);
    A->down = true;
    run_ms(1200);
    ASSERT_STATE(RESUMING);
    A->down = false;
    send_view(A, true, 0);
    run_ms(10);
    ASSERT_STATE(CONNECTED);
    ck_assert_uint_eq(stats().resumes_total, 0);
    ck_assert_int_eq(open_sockets, 1);
}
END_TEST

START_TEST(an_application_that_paused_reads_before_it_judges) {
    connect_client(2);
    send_view(A, true, 0);
    now_ns += 5 * AMB_SECOND;
    poll_client();
    ASSERT_STATE(CONNECTED);
    ck_assert_uint_eq(B->requests, 0);
}
END_TEST

START_TEST(a_gateway_that_talks_but_does_not_hear_is_left) {
    connect_client(2);
    A->deaf = true;
    ambit_client_send_message(client, 0, "a", 1);
    resume_on(B);
    ck_assert_uint_eq(B->messages.count, 1);
}
END_TEST

START_TEST(play_goes_on_after_sends_have_failed) {
    connect_client(1);
    sends_fail = true;
    run_ms(2000);
    ASSERT_STATE(RESUMING);
    sends_fail = false;
    run_ms(500);
    if (A->hellos > 1)
        send_world(A);
    run_ms(10);
    ASSERT_STATE(CONNECTED);
    ck_assert_uint_gt(stats().send_failures_total, 0);
}
END_TEST

START_TEST(what_a_gateway_did_not_hear_goes_to_the_next) {
    connect_client(2);
    ambit_client_send_message(client, 0, "a", 1);
    run_ms(50);
    A->deaf = true;
    ambit_client_send_message(client, 0, "b", 1);
    ambit_client_send_message(client, 0, "c", 1);
    ambit_client_send_input(client, 0, NULL, 0);
    send_close(A, (int[]){AMBIT_ESHUTDOWN, AMBIT_EFULL, AMBIT_ESLOW}[_i], "");
    resume_on(B);
    run_ms(200);
    ck_assert_uint_eq(last_heard(AMBIT_CLIENT_RESUMED)->number, 0);
    ck_assert(B->messages.count == 2 && B->messages.items[0].number == 2 && B->messages.items[1].number == 3);
    ck_assert(B->inputs.count && B->inputs.items[0] == 1);
    ck_assert_int_eq(ambit_client_send_input(client, 0, NULL, 0), 2);
}
END_TEST

START_TEST(hello_has_one_sender_and_a_rising_attempt) {
    connect_client(2);
    A->down = true;
    resume_on(B);
    ck_assert(!A->hello.is_returning && B->hello.is_returning);
    ck_assert(A->hello.sender && B->hello.sender == A->hello.sender && B->hello.attempt > A->hello.attempt);
    ambit_client_close(client);
    A->down = false;
    open_client(1);
    await_hello(A);
    ck_assert_uint_ne(A->hello.sender, B->hello.sender);
}
END_TEST

// A gateway takes a token once, so only the copy gets the client in again.
static void pass_on(mock_t *gateway) {
    send_resume_token(gateway, 2);
    send_close(gateway, AMBIT_EFULL, "no worker of the world is linked to this gateway");
}

static bool has_shown_the_newest_token(const mock_t *gateway) {
    return gateway->token_number == tokens_made();
}

START_TEST(a_login_is_passed_on_without_limit) {
    open_client(2);
    for (int round = 0; round < 80; round++) {
        await_hello(&gateways[round % 2]);
        ck_assert(has_shown_the_newest_token(&gateways[round % 2]));
        run_ms(500);
        pass_on(&gateways[round % 2]);
    }
    resume_on(A);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_RESUMED) + count_heard(AMBIT_CLIENT_EVENTS_MISSED), 0);
    ck_assert_uint_eq(A->heard_messages, 0);
}
END_TEST

START_TEST(a_resume_takes_copies_of_its_token_for_30_s) {
    connect_client(2);
    send_close(A, AMBIT_ESHUTDOWN, "");
    int64_t start_ns = now_ns;
    for (int round = 1;; round++) {
        await_hello(&gateways[round % 2]);
        if (!has_shown_the_newest_token(&gateways[round % 2]))
            break;
        ck_assert_int_lt(now_ns - start_ns, 30100 * AMB_MS);
        run_ms(500);
        pass_on(&gateways[round % 2]);
    }
    ck_assert_int_ge(now_ns - start_ns, 30 * AMB_SECOND);
}
END_TEST

START_TEST(a_seat_that_has_ended_gives_its_events_and_then_its_kick_or_move) {
    connect_client(2);
    STATE(A, {.id = 1, .x = 20});
    poll_client();
    ck_assert_str_eq(story(), "+1");
    A->down = true;
    await_hello(B);
    world.has_ended = true;
    B->withholds_receipts = true;
    send_world(B);
    send_seat(B, SEAT_TAG);
    send_event(B, 0, 5, 0);
    ck_assert_int_eq(ambit_client_send_message(client, 0, "a", 1), 0);
    run_ms(100);
    ck_assert(B->heard_messages == 1 && count_heard(AMBIT_CLIENT_EVENT) == 1);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_RESUMED), 0);
    ck_assert_ptr_nonnull(strstr(story(), "-1:missing"));
    if (_i) {
        world.has_ended = false;
        world.serial++, world.name[0]++;
        send_world(B);
        send_seat(B, SEAT_TAG);
    } else {
        send_close(B, AMBIT_EKICKED, "idle");
    }
    run_ms(100);
    ck_assert_int_eq(poll_client(), _i ? 0 : AMBIT_EKICKED);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_RESUMED), _i);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_MESSAGE_LOST), !_i);
    ck_assert(B->heard_messages == 1 && B->messages.count == 1);
}
END_TEST

START_TEST(the_view_is_reconciled) {
    connect_client(2);
    STATE(A, {.handle = 1, .id = 1, .fields = {"same", "old", "lost"}}, {.handle = 2, .id = 2},
          {.handle = 3, .id = 3, .parent = 2}, {.handle = 4, .id = 4}, {.handle = 5, .id = 5, .parent = 4});
    send_view(A, true, 0);
    poll_client();
    story();
    A->down = true;
    resume_on(B);
    ck_assert(!ambit_client_view_is_complete(client));
    STATE(B, {.handle = 4, .id = 1, .fields = {"same", "new"}}, {.handle = 1, .id = 4, .birth = 1},
          {.handle = 2, .id = 6});
    poll_client();
    ck_assert_str_eq(story(), "~1 1.1=new 1.2=gone -5:missing -4:destroyed +4 +6");
    send_view(B, true, 0);
    poll_client();
    ck_assert_str_eq(story(), "-3:missing -2:missing");
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_WORLD), 1);
}
END_TEST

START_TEST(a_gateway_that_trails_takes_no_pose_backwards) {
    connect_client(2);
    int64_t then_ns = world_ns();
    STATE(A, {.id = 1, .x = 20}, {.handle = 1, .id = 2, .x = 20});
    send_message(A, AMB_MESSAGE_MOVE_ON, NULL, 0);
    resume_on(B);
    STATE(B, {.id = 1, .x = 18, .time_ns = then_ns - 2 * TICK_NS},
          {.handle = 1, .id = 2, .x = 5, .resting = true, .time_ns = then_ns - TICK_NS});
    send_pose(B, 0, 19, then_ns - TICK_NS);
    poll_client();
    ck_assert_double_eq(x_of(1), 20);
    send_pose(B, 0, 21, then_ns + TICK_NS);
    poll_client();
    ck_assert_double_eq(x_of(1), 21);
    // A stamp that never catches up, as from a worker whose clock is behind, must not hide the state for
    // ever.
    run_ms(2100);
    ck_assert_double_eq(x_of(2), 5);

    send_resting_pose(B, 1, 6, then_ns - TICK_NS);
    poll_client();
    ambit_client_entity_t entity = {.size = sizeof entity};
    ck_assert_int_eq(ambit_client_get_entity(client, 2, &entity), 0);
    ck_assert_double_eq(entity.absolute.position.x, 6);
    ck_assert_int_ge(entity.time_ns, then_ns);
}
END_TEST

START_TEST(the_game_is_asked_for_a_token_when_resuming_fails) {
    connect_client(2);
    STATE(A, {.id = 1});
    poll_client();
    A->down = true;
    B->down = _i;
    if (!_i) {
        await_hello(B);
        send_close(B, AMBIT_ESEAT, "");
    }
    run_ms(6500);
    ASSERT_STATE(NEEDS_TOKEN);
    ck_assert_int_eq(last_heard(AMBIT_CLIENT_NEED_TOKEN)->error, _i ? AMBIT_ETIMEOUT : AMBIT_ESEAT);
    ck_assert_int_eq(ambit_client_set_token(client, make_token(3), AMBIT_TOKEN_BYTES), 0);
    B->down = true;
    resume_on(&gateways[2]);
    STATE(&gateways[2], {.id = 1});
    send_view(&gateways[2], true, 0);
    poll_client();
    ck_assert_str_eq(story(), "+1 ~1");
}
END_TEST

START_TEST(a_game_that_has_no_more_tokens_is_closed) {
    options.ask_for_tokens = false;
    connect_client(1);
    A->down = true;
    run_ms(6500);
    ASSERT_STATE(CLOSED);
    ASSERT_REASON("no gateway at 10.0.0.1:7400");
}
END_TEST

START_TEST(closing_tells_the_gateway) {
    connect_client(1);
    ambit_client_send_message(client, 0, "bye", 3);
    ck_assert_int_eq(ambit_client_close(client), 0);
    client = NULL;
    ck_assert_uint_eq(A->messages.count, 1);
    ck_assert_uint_gt(A->disconnects, 0);
}
END_TEST

START_TEST(events_are_not_repeated_in_a_world_that_was_just_left) {
    connect_client(2);
    send_cursor(A, 9, 0);
    send_event(A, 0, 1, 1);
    amb_world_message_t first = world;
    world.name[0]++;
    send_world(A);
    send_message(A, AMB_MESSAGE_MOVE_ON, NULL, 0);
    world = first;
    resume_on(B);
    send_cursor(B, 9, 0);
    send_event(B, 0, 1, 1);
    poll_client();
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_WORLD), 3);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_EVENT), 1);
}
END_TEST

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, no_gateway_is_named);
    tcase_add_test(tests, an_expired_token_is_named);
    tcase_add_loop_test(tests, full_gateways_are_passed_over_and_then_named, 0, 2);
    tcase_add_loop_test(tests, a_kick_a_refusal_or_a_second_login_is_final, 0, 3);
    tcase_add_test(tests, the_refusal_of_a_0_1_gateway_names_both_releases);
    tcase_add_test(tests, a_drain_makes_before_it_breaks);
    tcase_add_test(tests, a_drain_waits_for_room_on_the_socket_that_the_token_is_tied_to);
    tcase_add_test(tests, a_dead_gateway_is_left_within_two_seconds_for_one_that_answers);
    tcase_add_test(tests, a_gateway_that_revives_is_kept);
    tcase_add_test(tests, an_application_that_paused_reads_before_it_judges);
    tcase_add_test(tests, a_gateway_that_talks_but_does_not_hear_is_left);
    tcase_add_test(tests, play_goes_on_after_sends_have_failed);
    tcase_add_loop_test(tests, what_a_gateway_did_not_hear_goes_to_the_next, 0, 3);
    tcase_add_test(tests, hello_has_one_sender_and_a_rising_attempt);
    tcase_add_test(tests, a_login_is_passed_on_without_limit);
    tcase_add_test(tests, a_resume_takes_copies_of_its_token_for_30_s);
    tcase_add_loop_test(tests, a_seat_that_has_ended_gives_its_events_and_then_its_kick_or_move, 0, 2);
    tcase_add_test(tests, the_view_is_reconciled);
    tcase_add_test(tests, a_gateway_that_trails_takes_no_pose_backwards);
    tcase_add_loop_test(tests, the_game_is_asked_for_a_token_when_resuming_fails, 0, 2);
    tcase_add_test(tests, a_game_that_has_no_more_tokens_is_closed);
    tcase_add_test(tests, closing_tells_the_gateway);
    tcase_add_test(tests, events_are_not_repeated_in_a_world_that_was_just_left);
}
