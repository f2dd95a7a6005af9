#include "gateway/core/interest/view.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

enum { STEPS = 20000, MOST_HELD = 40 };

#define HELD UINT64_MAX

START_TEST(a_newcomer_gets_the_lowest_handle_whose_leave_has_been_delivered) {
    static uint64_t free_from[STEPS]; // by handle, in delivered bytes of the stream
    uint64_t seed = 1, written = 0, delivered = 0;
    view_t view = {0};
    for (uint32_t entity = 1; entity < STEPS; entity++) {
        uint32_t handle = (uint32_t)seeded_below(&seed, view.length + 1);
        if (handle < view.length && free_from[handle] == HELD)
            view_retire(&view, handle, free_from[handle] = written += 1 + seeded_below(&seed, 3));
        if (!seeded_below(&seed, 4))
            delivered += seeded_below(&seed, written - delivered + 1);
        view_reclaim(&view, delivered);
        ck_assert(!view.length || free_from[view.length - 1] > delivered);
        if (view.held == MOST_HELD || seeded_below(&seed, 2))
            continue;
        for (handle = 0; free_from[handle] > delivered;)
            handle++;
        ck_assert_uint_eq(view_add(&view, entity, 0), handle);
        free_from[handle] = HELD;
    }
    view_free(&view);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_newcomer_gets_the_lowest_handle_whose_leave_has_been_delivered);
}
