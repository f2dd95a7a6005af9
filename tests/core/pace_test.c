#include "gateway/core/world/pace.h"
#include "tests/support/suite.h"

// `fast` of the movers go 500 units a tick, and the rest 10.
static uint32_t settled_limit(pace_t *pace, size_t movers, size_t fast) {
    for (int tick = 0; tick < 10; tick++) {
        pace->outran = 500 > pace->limit ? fast : 0;
        pace->brisk = 500 > pace->limit / 2 ? fast : 0;
        pace_end_tick(pace, movers);
    }
    return pace->limit;
}

START_TEST(a_few_fast_entities_stray_but_many_set_the_pace) {
    pace_t pace = pace_start(120);
    ck_assert_uint_eq(settled_limit(&pace, 1000, 20), PACE_MIN_LIMIT);
    ck_assert_uint_eq(settled_limit(&pace, 1000, 200), 512);
    ck_assert_uint_eq(settled_limit(&pace, 1000, 20), PACE_MIN_LIMIT);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_few_fast_entities_stray_but_many_set_the_pace);
}
