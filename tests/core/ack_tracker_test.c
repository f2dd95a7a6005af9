#include "gateway/core/replication/ack_tracker.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

enum { HANDLES = 60, PAYLOADS = 24, FIRST_TICK = -10 };

// Returns the handles that it carries, by bit. Some lie past the view's end, as after leaves.
static uint64_t send_any_payload(uint64_t *seed, ack_tracker_t *acks, uint32_t tick) {
    handle_run_t runs[HANDLES];
    uint16_t count = 0;
    uint64_t carried = 0;
    for (uint32_t first = seeded_below(seed, 70), end; first < 63; first = end + 1 + seeded_below(seed, 4)) {
        end = first + 1 + seeded_below(seed, (63 - first) * 3 / 4 + 1);
        uint32_t skipped = seeded_below(seed, 2) ? 0 : (uint32_t)amb_low_bits(seeded_bits(seed), end - first);
        runs[count++] = (handle_run_t){first, end, skipped};
        carried |= amb_low_bits(~(uint64_t)skipped, end - first) << first;
    }
    ck_assert(ack_tracker_record(acks, (sent_payload_t){.tick = tick, .runs = count}, runs));
    return carried;
}

START_TEST(a_baseline_is_the_newest_acknowledged_tick_that_carried_its_handle) {
    uint64_t seed = (uint64_t)_i, carried[PAYLOADS];
    uint32_t acked[HANDLES], expected[HANDLES], ticks[PAYLOADS], tick = (uint32_t)FIRST_TICK;
    for (size_t handle = 0; handle < HANDLES; handle++)
        acked[handle] = expected[handle] = tick + seeded_below(&seed, 8);
    handles_t handles = {.acked_tick = acked, .length = HANDLES};
    lateness_t lateness = lateness_none();
    ack_tracker_t acks = {.lateness = &lateness};
    for (size_t i = 0; i < PAYLOADS; i++)
        carried[i] = send_any_payload(&seed, &acks, ticks[i] = tick += seeded_below(&seed, 3) != 0);

    budget_t budget = budget_start(100000, false, 0);
    counters_t counters = {0};
    for (int round = 0; round < 3; round++) {
        amb_ack_t ack = {.newest = (uint16_t)seeded_below(&seed, PAYLOADS),
                         .mask = (uint32_t)seeded_bits(&seed)};
        ck_assert(ack_tracker_take_ack(&acks, &ack, &handles, &budget, &counters, 0));
        for (uint16_t i = 0; i <= ack.newest; i++)
            for (size_t handle = 0; amb_ack_covers(&ack, i) && handle < HANDLES; handle++)
                if (carried[i] >> handle & 1 && (int32_t)(ticks[i] - expected[handle]) > 0)
                    expected[handle] = ticks[i];
        ck_assert_mem_eq(acked, expected, sizeof acked);
    }
    ack_tracker_free(&acks);
}
END_TEST

// A transport without stamps, such as WebSocket. Each tick takes 200 ms, and its payload leaves at its end.
// The ack comes `path_ms` later, and is read in the first round of the loop after that.
static double rate_after_long_ticks(int64_t path_ms) {
    enum { CEILING = 100000, TICK_MS = 200, HEALTHY_TICKS = 5 };
    lateness_t lateness = lateness_none();
    ack_tracker_t acks = {.lateness = &lateness};
    budget_t budget = budget_start(CEILING, false, 0);
    counters_t counters = {0};
    int64_t now_ns = AMB_SECOND, arrivals_ns[40];
    for (uint16_t tick = 0, read = 0; tick < 40; tick++) {
        int64_t began_ns = now_ns;
        budget_spend(&budget, budget_refill(&budget, 50 * AMB_MS, now_ns));
        ck_assert(ack_tracker_record(&acks, (sent_payload_t){.sent_ns = now_ns}, NULL));
        now_ns += (tick < HEALTHY_TICKS ? 1 : TICK_MS) * AMB_MS;
        lateness_note_tick(&lateness, (time_span_t){began_ns, now_ns});
        arrivals_ns[tick] = now_ns + (tick < HEALTHY_TICKS ? 0 : path_ms) * AMB_MS;
        for (; read <= tick && arrivals_ns[read] <= now_ns; read++) {
            ack_tracker_note_arrival(&acks, now_ns, false);
            ck_assert(ack_tracker_take_ack(&acks, &(amb_ack_t){.newest = read, .mask = UINT32_MAX},
                                           &(handles_t){0}, &budget, &counters, now_ns));
        }
        lateness.read_until_ns = now_ns += AMB_MS; // a further round finds nothing
    }
    ack_tracker_free(&acks);
    return budget.rate / CEILING;
}

START_TEST(ack_that_is_read_late_is_not_congestion_but_one_that_arrives_late_is) {
    ck_assert_double_eq(rate_after_long_ticks(10), 1);
    ck_assert_double_lt(rate_after_long_ticks(700), 0.5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ack_that_is_read_late_is_not_congestion_but_one_that_arrives_late_is);
    tcase_add_loop_test(tests, a_baseline_is_the_newest_acknowledged_tick_that_carried_its_handle, 0, 50);
}
