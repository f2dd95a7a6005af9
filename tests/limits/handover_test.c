// The limits on a handover, as the worker library keeps them.
// In a loop test, _i is 0 at the limit and 1 just past it.
#include "tests/sim/story.h"

enum { KIB = 1024, MOST_BYTES = 64 * KIB };

static uint8_t zeros[MOST_BYTES + 1];
static sim_worker_t *taker;

static void stage_two_workers(void) {
    fleet.gateway_options.limits.client_upload = 4096 * KIB;
    stage_with_avatar();
    taker = add_worker("taker");
    settle();
}

static void expect_handover(int error, int is_past, const char *limit) {
    ck_assert_int_eq(error, is_past ? AMBIT_ELIMIT : 0);
    ck_assert_int_eq(strstr(ambit_worker_error_text(W->api), limit) != NULL, is_past);
    run_for(2);
    ck_assert_int_eq(ambit_worker_holds(W->api, E), is_past);
    ck_assert_int_eq(ambit_worker_holds(taker->api, E), !is_past);
}

START_TEST(handover_carries_64_kib_of_the_games_bytes) {
    stage_two_workers();
    spawn(W, E, 5000, 0);
    expect_handover(ambit_worker_hand_over(W->api, E, "taker", zeros, MOST_BYTES + (size_t)_i), _i, "64 KiB");
    if (!_i)
        ck_assert_uint_eq(nth_news(taker, AMBIT_WORKER_ENTITY_ARRIVED, 0)->data_size, MOST_BYTES);
}

START_TEST(handover_carries_8_mib_of_fields) {
    enum { LAST = E + 128 };
    stage_two_workers();
    spawn(W, E, 5000, 0);
    MUST(ambit_worker_set_field(W->api, E, 0, AMBIT_AUDIENCE_EVERYONE, 0, zeros, (size_t)_i));
    for (uint64_t id = E + 1; id <= LAST; id++) {
        spawn_child(W, id, E, 0, 0);
        MUST(ambit_worker_set_field(W->api, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, zeros, MOST_BYTES));
    }
    expect_handover(ambit_worker_hand_over(W->api, E, "taker", NULL, 0), _i, "8 MiB");
    ck_assert_int_eq(ambit_worker_get_field((_i ? W : taker)->api, LAST, 0, NULL), MOST_BYTES);
}

START_TEST(in_one_tick_1024_handovers_begin_and_the_rest_wait) {
    size_t count = 1024 + (size_t)_i;
    stage_two_workers();
    spawn_ring(W, 1, count, 5000, 6000);
    for (uint64_t id = 1; id <= count; id++)
        MUST(ambit_worker_hand_over(W->api, id, "taker", NULL, 0));
    RUN_UNTIL(worker_status(W).handovers_given_total);
    ck_assert_uint_eq(worker_status(W).handovers_given_total, 1024);
    RUN_UNTIL(worker_status(taker).entities == count);
}

START_TEST(messages_of_1_mib_wait_for_the_taker_and_more_are_refused) {
    enum { COUNT = 16, OVERHEAD_BYTES = 32 };
    stage_two_workers();
    taker->paused = true;
    MUST(ambit_worker_hand_over(W->api, AVATAR, "taker", NULL, 0));
    run_ticks(2);
    for (int i = 0; i < COUNT - 1; i++)
        MUST(ambit_client_send_message(C->api, 0, zeros, MOST_BYTES - OVERHEAD_BYTES));
    run_for(2);
    ck_assert_int_eq(ambit_client_send_message(C->api, 0, zeros, MOST_BYTES - OVERHEAD_BYTES + (size_t)_i),
                     _i ? AMBIT_ESLOW : 0);
    run_for(0.5);
    taker->paused = false;
    RUN_UNTIL(!ambit_client_unconfirmed(C->api, NULL, 0));
    run_ticks(2);
    ck_assert_uint_eq(count_news(taker, AMBIT_WORKER_MESSAGE), COUNT - (size_t)_i);
    ck_assert(!count_news(W, AMBIT_WORKER_MESSAGE) && !client_stats(C).messages_lost_total);
}

void add_tests(TCase *tests) {
    cap_memory_and_time(256, 60);
    use_fleet(tests);
    tcase_add_loop_test(tests, handover_carries_64_kib_of_the_games_bytes, 0, 2);
    tcase_add_loop_test(tests, handover_carries_8_mib_of_fields, 0, 2);
    tcase_add_loop_test(tests, in_one_tick_1024_handovers_begin_and_the_rest_wait, 0, 2);
    tcase_add_loop_test(tests, messages_of_1_mib_wait_for_the_taker_and_more_are_refused, 0, 2);
}
