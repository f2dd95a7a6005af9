// How a budget reads the round trips of a WebSocket client.
#include "base/durations.h"
#include "gateway/core/replication/budget.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

enum { CEILING = 1000000, WANTED_BYTES = 500, TICKS = 60 * 60 };
static const int64_t PERIOD_NS = AMB_SECOND / 60, ONE_WAY_NS = 75 * AMB_MS, REPAIR_NS = 200 * AMB_MS;

// When a message arrives over TCP, which holds it behind any that is being sent again.
static int64_t cross(uint64_t *seed, int64_t sent_ns, int64_t *last_ns) {
    int64_t due_ns = sent_ns + ONE_WAY_NS;
    while (seeded_below(seed, 20) == 0)
        due_ns += REPAIR_NS;
    return *last_ns = amb_max_ns(*last_ns, due_ns);
}

// Returns the share of the wanted bytes that a minute's ticks get. Each tick adds `queued_ns` to the delay.
static double granted_share(uint64_t seed, int64_t queued_ns) {
    static int64_t acked_ns[TICKS];
    budget_t budget = budget_start(CEILING, true, 0);
    int64_t down_ns = 0, up_ns = 0;
    size_t granted = 0;
    for (int64_t tick = 0, acked = 0; tick < TICKS; tick++) {
        int64_t now_ns = tick * PERIOD_NS;
        acked_ns[tick] = cross(&seed, cross(&seed, now_ns + tick * queued_ns, &down_ns), &up_ns);
        for (; acked_ns[acked] <= now_ns; acked++)
            budget_note_round_trip(&budget, acked_ns[acked] - acked * PERIOD_NS,
                                   acked_ns[acked] - acked * PERIOD_NS);
        size_t allowance = budget_refill(&budget, PERIOD_NS, now_ns);
        size_t spent = allowance < WANTED_BYTES ? allowance : WANTED_BYTES;
        budget_spend(&budget, spent);
        granted += spent;
    }
    return (double)granted / WANTED_BYTES / TICKS;
}

START_TEST(stalls_behind_lost_segments_are_no_queue) {
    ck_assert_double_gt(granted_share((uint64_t)_i, 0), 0.95);
}

START_TEST(a_delay_that_keeps_growing_is_one) {
    ck_assert_double_lt(granted_share((uint64_t)_i, 2 * AMB_MS), 0.35);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, stalls_behind_lost_segments_are_no_queue, 0, 8);
    tcase_add_loop_test(tests, a_delay_that_keeps_growing_is_one, 0, 8);
}
