#include "gateway/core/interest/kernel.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <string.h>

enum { POINTS = 203, REGIONS = 7, MARGIN_M = 3 };

// Whole metres put many points exactly on a boundary, and make the brute force exact.
static double whole_metres(uint64_t *seed, int most) {
    return (double)seeded_below(seed, 2 * (uint32_t)most + 1) - most;
}

static double gap(double min, double max, double at) {
    return fmax(0, fmax(min - at, at - max));
}

START_TEST(both_kernels_find_what_brute_force_finds) {
    static const double origins[] = {0, 6e6, -67108864, 2e9};
    uint64_t seed = (uint64_t)_i;
    ambit_vec3_t origin = {origins[_i % 4], origins[_i / 4 % 4], -origins[_i % 4]}, points[POINTS + 1];
    ambit_vec3_t size = _i % 3 ? (ambit_vec3_t){0} : (ambit_vec3_t){6, 2, 4};
    shape_t shape = {{origin, amb_vec3_add(origin, size)}, _i % 3 ? 5 : 0};

    regions_t regions = {0};
    region_t *searched[REGIONS];
    for (uint32_t key = 0; key < REGIONS; key++)
        searched[key] = regions_hold(&regions, key);
    for (uint32_t entity = 1; entity <= POINTS; entity++) {
        points[entity] = origin;
        points[entity].x += whole_metres(&seed, 9);
        points[entity].y += whole_metres(&seed, 4);
        points[entity].z += whole_metres(&seed, 9);
        region_t *region = regions_add_point(&regions, seeded_below(&seed, REGIONS - 1), entity);
        region_move_point(region, region->points - 1, points[entity]);
    }

    uint32_t portable[POINTS + BLOCK_POINTS], fastest[POINTS + BLOCK_POINTS], found[POINTS + 1] = {0};
    size_t count = kernel_portable().search(searched, REGIONS, &shape, MARGIN_M, portable);
    ck_assert_uint_eq(kernel_fastest().search(searched, REGIONS, &shape, MARGIN_M, fastest), count);
    ck_assert_mem_eq(portable, fastest, count * sizeof *portable);
    for (size_t i = 0; i < count; i++)
        found[portable[i] & ~FOUND_INSIDE] += portable[i] & FOUND_INSIDE ? 2 : 1;
    for (uint32_t entity = 1; entity <= POINTS; entity++) {
        double distance = sqrt(pow(gap(origin.x, shape.core.max.x, points[entity].x), 2) +
                               pow(gap(origin.y, shape.core.max.y, points[entity].y), 2) +
                               pow(gap(origin.z, shape.core.max.z, points[entity].z), 2));
        ck_assert_uint_eq(found[entity],
                          (distance <= shape.radius_m) + (distance <= shape.radius_m + MARGIN_M));
    }
    regions_free(&regions);
}
END_TEST

void add_tests(TCase *tests) {
    if (!strcmp(kernel_fastest().name, kernel_portable().name))
        puts("SKIPPED: the AVX2 kernel, which this processor cannot run");
    tcase_add_loop_test(tests, both_kernels_find_what_brute_force_finds, 0, 48);
}
