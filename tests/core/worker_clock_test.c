#include "gateway/core/world/worker_clock.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

// Commits leave 50 ms apart with one time, and each is up to 40 ms late.
START_TEST(a_stopped_clock_runs_on_without_its_links_jitter) {
    uint64_t seed = (uint64_t)_i;
    worker_clock_t clock = {0};
    int64_t time_ns = 0, lead_ns = 0;
    for (int64_t tick = 1; tick <= 400; tick++) {
        int64_t sent_ns = tick * 50 * AMB_MS, before_ns = time_ns;
        worker_clock_observe(&clock, AMB_SECOND, true, sent_ns + (int64_t)seeded_below(&seed, 40) * AMB_MS);
        time_ns = worker_clock_time_ns(&clock);
        lead_ns = tick == 40 ? time_ns - sent_ns : lead_ns;
        ck_assert(tick <= 40 || clock_is_within(time_ns - before_ns, 50 * AMB_MS, 12 * AMB_MS));
        ck_assert(tick <= 40 || clock_is_within(time_ns - sent_ns, lead_ns, 40 * AMB_MS));
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stopped_clock_runs_on_without_its_links_jitter, 0, 8);
}
