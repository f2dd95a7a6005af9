#include "gateway/core/world/moments.h"
#include "tests/support/suite.h"

START_TEST(a_tick_never_loses_a_moment_of_its_own) {
    moments_t moments = {0};
    for (uint32_t tick = 1; tick < 4; tick++) {
        uint8_t numbers[MOMENTS];
        for (int i = 0; i < MOMENTS; i++) {
            numbers[i] = moments_note(&moments, 1000 + i, tick);
            ck_assert_uint_eq(moments_note(&moments, 1000 + i, tick), numbers[i]);
        }
        ck_assert_uint_eq(numbers[MOMENTS - 1], 0);
        for (int i = 0; i < MOMENTS - 1; i++) {
            ck_assert_uint_ne(numbers[i], 0);
            ck_assert(moments.items[numbers[i]].time_ns == 1000 + i &&
                      moments.items[numbers[i]].tick == tick);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_tick_never_loses_a_moment_of_its_own);
}
