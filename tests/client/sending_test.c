// What a client sends: acks, foci, input and messages.
#include "tests/client/scripted/scripted.h"

#include <math.h>

static int look_at(double x, double radius_m) {
    return ambit_client_set_foci(
        client, &(ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .center = {x, 0, 0}, .radius_m = radius_m}, 1);
}

START_TEST(a_steady_client_sends_one_datagram_every_second_tick) {
    connect_client(1);
    STATE(A, {.id = 1});
    run_ms(10);
    unsigned datagrams = A->datagrams, acks = A->acks;
    for (int tick = 0; tick < 40; tick++) {
        send_pose(A, 0, tick, world_ns());
        run_ms(50);
    }
    ck_assert_uint_eq(A->acks - acks, 20);
    ck_assert_uint_eq(A->datagrams - datagrams, 20);
}
END_TEST

START_TEST(a_lone_payload_is_acknowledged_within_100_ms) {
    connect_client(1);
    run_ms(200);
    send_pose(A, 0, 0, world_ns());
    run_ms(100);
    ck_assert_uint_eq(A->ack.newest, (uint16_t)(A->sequence - 1));
    ck_assert_uint_ge(A->ack.delay_ms, 50);
}
END_TEST

START_TEST(a_burst_is_acknowledged_within_the_window_and_losses_are_counted) {
    connect_client(1);
    unsigned acks = A->acks;
    for (int i = 0; i < 100; i++) {
        A->sequence += i == 50 ? 3 : 0;
        send_pose(A, 0, 0, world_ns());
    }
    poll_client();
    ck_assert_uint_ge(A->acks - acks, 100 / 16);
    ck_assert_uint_eq(stats().payloads_missing, 3);
}
END_TEST

START_TEST(early_foci_go_with_hello) {
    open_client(1);
    ck_assert_int_eq(look_at(12, 80), 0);
    await_hello(A);
    ck_assert_uint_eq(A->foci_messages, 1);
    ck_assert_double_eq(A->focus.center.x, 12);
}
END_TEST

START_TEST(only_a_jump_makes_the_view_incomplete) {
    connect_client(1);
    look_at(0, 80);
    send_view(A, true, 1);
    run_ms(10);
    unsigned messages = A->foci_messages;
    for (int frame = 1; frame <= 100; frame++) {
        look_at(frame, 80);
        run_ms(10);
    }
    ck_assert(ambit_client_view_is_complete(client));
    ck_assert_uint_eq(A->foci_messages - messages, 20);

    look_at(200, 80);
    send_view(A, true, 1);
    run_ms(10);
    ck_assert(!ambit_client_view_is_complete(client));
    ck_assert_uint_eq(A->jump, 2);
    send_view(A, true, 2);
    run_ms(10);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_VIEW_COMPLETE), 2);
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_VIEW_INCOMPLETE), 1);
}
END_TEST

START_TEST(bad_foci_are_refused) {
    connect_client(1);
    ck_assert_int_eq(look_at(NAN, 80), AMBIT_ENOTFINITE);
    ck_assert_int_eq(look_at(0, -1), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_client_set_foci(client, (ambit_focus_t[9]){0}, 9), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_client_set_foci(client, &(ambit_focus_t){0}, 1), AMBIT_EINVAL);
    run_ms(100);
    ck_assert_uint_eq(A->foci_messages, 0);
}
END_TEST

START_TEST(input_is_repeated_until_acknowledged_and_carries_the_time_shown) {
    connect_client(1);
    ambit_client_frame_t frame = {.size = sizeof frame};
    ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame);
    ck_assert_int_eq(ambit_client_send_input(client, 0, "up", 2), 1);
    ck_assert_uint_eq(A->inputs.count, 1);
    ck_assert_int_eq(A->input_time_ns, frame.time_ns);
    ck_assert_int_eq(ambit_client_send_input(client, 0, "up", 2), 2);
    run_ms(50);
    ck_assert_uint_eq(A->inputs.count, 5);
    ck_assert_mem_eq(A->inputs.items, ((uint32_t[]){1, 1, 2, 1, 2}), 5 * sizeof(uint32_t));
    send_section(A, AMB_SECTION_INPUT_ACK, "\2\0\0\0", 4);
    run_ms(500);
    ck_assert_uint_eq(A->inputs.count, 5);
    ck_assert_double_gt(stats().round_trip_s, 0);
}
END_TEST

START_TEST(unacknowledged_input_expires_and_is_counted) {
    connect_client(1);
    ambit_client_send_input(client, 0, NULL, 0);
    run_ms(1000);
    size_t repeats = A->inputs.count;
    run_ms(3000);
    ck_assert_uint_eq(A->inputs.count, repeats);
    ck_assert_uint_eq(stats().inputs_expired_total, 1);
    ck_assert_int_eq(ambit_client_state(client), AMBIT_CLIENT_STATE_CONNECTED);
}
END_TEST

START_TEST(sizes_and_the_message_queue_have_limits) {
    static const uint8_t bytes[AMBIT_CLIENT_MAX_MESSAGE_BYTES + 1];
    connect_client(1);
    ck_assert_int_eq(ambit_client_send_input(client, 0, bytes, 256), 1);
    ck_assert_int_eq(ambit_client_send_input(client, 0, bytes, 257), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes), AMBIT_ELIMIT);
    for (int i = 0; i < 15; i++)
        ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes - 1), 0);
    ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes - 1), AMBIT_ESLOW);
    run_ms(2000);
    ck_assert_uint_eq(A->messages.count, 15);
    ck_assert_int_eq(ambit_client_send_message(client, 0, bytes, sizeof bytes - 1), 0);
}
END_TEST

START_TEST(bad_options_are_named) {
    ambit_client_t *refused;
    ck_assert_int_eq(ambit_client_open(&options, &refused), AMBIT_ETOKEN);
    options.token = (uint8_t[AMBIT_TOKEN_BYTES]){0};
    ck_assert_int_eq(ambit_client_open(&options, &refused), AMBIT_ETOKEN);
    options.min_delay_s = 3;
    ck_assert_int_eq(ambit_client_open(&options, &refused), AMBIT_EINVAL);
    ck_assert_str_eq(last_log, "the option min_delay_s is 3, but must be from 0 to 2");
}
END_TEST

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, a_steady_client_sends_one_datagram_every_second_tick);
    tcase_add_test(tests, a_lone_payload_is_acknowledged_within_100_ms);
    tcase_add_test(tests, a_burst_is_acknowledged_within_the_window_and_losses_are_counted);
    tcase_add_test(tests, early_foci_go_with_hello);
    tcase_add_test(tests, only_a_jump_makes_the_view_incomplete);
    tcase_add_test(tests, bad_foci_are_refused);
    tcase_add_test(tests, input_is_repeated_until_acknowledged_and_carries_the_time_shown);
    tcase_add_test(tests, unacknowledged_input_expires_and_is_counted);
    tcase_add_test(tests, sizes_and_the_message_queue_have_limits);
    tcase_add_test(tests, bad_options_are_named);
}
