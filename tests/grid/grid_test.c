#include "tests/grid/vectors.h"

#include <ambit/grid.h>

#include <float.h>

static const ambit_grid_t PLANAR = {.edge = {64, 64, 64}, .planar = true};
static const ambit_grid_t VOLUMETRIC = {.edge = {64, 64, 64}};

static uint64_t key_at(const ambit_grid_t *grid, ambit_vec3_t absolute) {
    uint64_t key;
    ck_assert_int_eq(ambit_grid_locate(grid, absolute, &key), 0);
    return key;
}

START_TEST(keys_hold_21_bits_an_axis_and_wrap) {
    ck_assert_uint_eq(ambit_region_key_pack((ambit_cell_t){1, 2, 3}), 0x0000040000400003);
    ck_assert_uint_eq(ambit_region_key_pack((ambit_cell_t){-1, -1, -1}), 0x7fffffffffffffff);
    ck_assert_uint_eq(ambit_region_key_pack((ambit_cell_t){1 << 21, INT32_MIN, 0}), 0);
    ambit_cell_t cell = ambit_region_key_unpack(0xc00001ffffffffff);
    ck_assert(cell.x == AMBIT_CELL_MIN && cell.y == AMBIT_CELL_MAX && cell.z == -1);
}
END_TEST

START_TEST(a_position_just_below_zero_is_in_cell_minus_one) {
    ck_assert_uint_eq(key_at(&VOLUMETRIC, VEC3(-0.0, 0, -1e-300)), 0x1fffff);
    ck_assert_uint_eq(key_at(&VOLUMETRIC, VEC3(0, 0, -64)), 0x1fffff);
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(0, -DBL_MAX, 64)), 1);
}
END_TEST

START_TEST(the_bands_end_where_the_specification_says) {
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(64, 0, nextafter(0x1p26, 0))), 0x00000400000fffff);
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(64, 0, 0x1p26)), 0x8000000000008000);
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(0, 0, -0x1p26)), 0x100000);
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(0, 0, -0x1p26 - 1)), 0x80000000001f7fff);
    ck_assert_uint_eq(key_at(&PLANAR, VEC3(0, 0, -0x1p31)), 0x8000000000100000);
    uint64_t key = 7;
    ck_assert_int_eq(ambit_grid_locate(&PLANAR, VEC3(0, 0, 0x1p31), &key), AMBIT_ERANGE);
    ck_assert_int_eq(ambit_grid_locate(&VOLUMETRIC, VEC3(0, -DBL_MAX, 0), &key), AMBIT_ERANGE);
    ck_assert_uint_eq(key, 7);
    ck_assert_int_eq(ambit_grid_locate_clamped(&PLANAR, VEC3(0, 0, DBL_MAX), &key), 0);
    ck_assert_uint_eq(key, 0x80000000000fffff);
}
END_TEST

START_TEST(nan_and_infinity_are_errors_on_every_axis) {
    const double bad[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 9; i++) {
        ambit_vec3_t v = {i % 3 == 0 ? bad[i / 3] : 1, i % 3 == 1 ? bad[i / 3] : 1,
                          i % 3 == 2 ? bad[i / 3] : 1};
        uint64_t key;
        ck_assert_int_eq(ambit_grid_locate(&PLANAR, v, &key), AMBIT_ENOTFINITE);
        ck_assert_int_eq(ambit_grid_locate(&VOLUMETRIC, v, &key), AMBIT_ENOTFINITE);
        ck_assert_int_eq(ambit_grid_cell(&PLANAR, v, &(ambit_cell_t){0}), AMBIT_ENOTFINITE);
        ck_assert_int_eq(ambit_grid_collect_disc(&PLANAR, v, 1, NULL, 9), AMBIT_ENOTFINITE);
        ck_assert_int_eq(ambit_grid_collect_disc(&PLANAR, VEC3(0), bad[i / 3], NULL, 9), AMBIT_ENOTFINITE);
        ck_assert_int_eq(ambit_grid_collect_box(&PLANAR, (ambit_box_t){.max = v}, NULL, 9), AMBIT_ENOTFINITE);
        const ambit_grid_t grids[] = {{v, {0}, true},
                                      {PLANAR.edge, v, true},
                                      ambit_grid_resolve(64, true, v, true),
                                      ambit_grid_resolve(bad[i / 3], true, VEC3(0), false)};
        for (int g = 0; g < 4; g++)
            ck_assert(!ambit_grid_is_valid(&grids[g]) && !ambit_grid_matches(&grids[g], &grids[g]));
    }
}
END_TEST

static double near_a_border(uint64_t *seed, double edge, double offset) {
    double border =
        offset + round(seeded_between(seed, -1, 1) * ldexp(1, (int)seeded_below(seed, 21))) * edge;
    return seeded_below(seed, 3) ? nextafter(border, seeded_between(seed, -1e30, 1e30)) : border;
}

START_TEST(the_short_cut_agrees_with_floor_an_ulp_from_any_border) {
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        ambit_grid_t grid = ambit_grid_uniform(i % 3 ? seeded_between(&seed, 0.1, 200) : 0.1, i % 2);
        grid.offset = seeded_vec3(&seed, i % 5 ? 0 : 1000);
        double e = grid.edge.x;
        ambit_vec3_t o = grid.offset, p = {near_a_border(&seed, e, o.x), near_a_border(&seed, e, o.y),
                                           near_a_border(&seed, e, o.z)};
        ambit_vec3_t index = {floor((p.x - o.x) / e), grid.planar ? 0 : floor((p.y - o.y) / e),
                              floor((p.z - o.z) / e)};
        if (amb_vec3_largest(index) <= AMBIT_CELL_MAX)
            ck_assert_uint_eq(key_at(&grid, p),
                              ambit_region_key_pack((ambit_cell_t){index.x, index.y, index.z}));
    }
}
END_TEST

START_TEST(bounds_centres_and_distances_follow_each_axis) {
    ambit_grid_t grid = {{10, 20, 40}, {1, 2, 3}, false};
    uint64_t key = ambit_region_key_pack((ambit_cell_t){-1, 0, 2});
    assert_near(ambit_grid_bounds(&grid, key).min, VEC3(-9, 2, 83), 0);
    assert_near(ambit_grid_center(&grid, key), VEC3(-4, 12, 103), 0);
    assert_near(ambit_grid_bounds(&grid, key | (uint64_t)1 << 63).max, VEC3(1, 642, 3843), 0);
    ck_assert_double_eq(ambit_grid_distance_squared(&grid, key, VEC3(3, -1, 129)), 49);
    grid.planar = true;
    ck_assert_double_eq(ambit_grid_distance_squared(&grid, key, VEC3(3, -1, 129)), 40);
}
END_TEST

START_TEST(resolving_rounds_to_float_and_snaps_to_the_game) {
    ambit_grid_t grid = ambit_grid_resolve(0.1, false, VEC3(0, 0.01, -5), true);
    assert_near(grid.edge, VEC3(0.10000000149011612, 0.01, 0.10000000149011612), 0);
    assert_near(grid.offset, VEC3(0, -0.005, 0), 0);
    ck_assert_double_eq(ambit_grid_resolve(-1, true, VEC3(0), false).edge.x, 64);
    ck_assert_double_eq(ambit_grid_snap(48, 120), 40);
}
END_TEST

START_TEST(equal_grids_have_one_hash_and_matching_ones_need_not) {
    ambit_grid_t same = {{64, -3, 64}, {-0.0, 99, -0.0}, true}, close = ambit_grid_uniform(64.0009, true);
    ck_assert(ambit_grid_equals(&PLANAR, &same));
    // XXH64 of the doubles 64, 0, 64, 0, 0, 0 and the byte 1.
    ck_assert_uint_eq(ambit_grid_hash(&PLANAR), 0xa1de20687edb2737u);
    ck_assert_uint_eq(ambit_grid_hash(&same), ambit_grid_hash(&PLANAR));
    ck_assert(ambit_grid_matches(&PLANAR, &close) && !ambit_grid_equals(&PLANAR, &close));
    ck_assert(!ambit_grid_matches(&PLANAR, &VOLUMETRIC));
    for (int i = 0; i < 6; i++) {
        ambit_grid_t other = VOLUMETRIC;
        *(double *[]){&other.edge.x,   &other.edge.y,   &other.edge.z,
                      &other.offset.x, &other.offset.y, &other.offset.z}[i] += 0.0011;
        ck_assert(!ambit_grid_matches(&VOLUMETRIC, &other));
        ck_assert_uint_ne(ambit_grid_hash(&VOLUMETRIC), ambit_grid_hash(&other));
    }
}
END_TEST

START_TEST(any_grid_reads_back_exactly_from_its_text) {
    char text[AMBIT_GRID_TEXT_BYTES];
    ck_assert_str_eq(
        ambit_grid_format(&(ambit_grid_t){{0.1, 64, 1e30}, {-0.5, 0, NAN}, true}, text, sizeof text),
        "planar edge=0.1,64,1e+30 offset=-0.5,0,nan");
    uint64_t seed = 3;
    for (int i = 0; i < 2000; i++) {
        double scale = ldexp(1, (int)seeded_below(&seed, 2080) - 1060);
        ambit_grid_t grid = ambit_grid_uniform(seeded_between(&seed, 1, 2) * scale, i % 2), read;
        grid.offset = seeded_vec3(&seed, scale);
        ck_assert_int_eq(ambit_grid_parse(ambit_grid_format(&grid, text, sizeof text), &read), 0);
        ck_assert_msg(ambit_grid_equals(&grid, &read), "%s", text);
    }
}
END_TEST

START_TEST(text_that_is_not_a_valid_grid_is_refused) {
    ambit_grid_t grid;
    ck_assert_int_eq(ambit_grid_parse(" volumetric  edge=6.4E1\r\n", &grid), 0);
    const char *bad[] = {"",
                         "edge=64",
                         "planar",
                         "planar edge=",
                         "planar edge=0",
                         "planar edge=64,5",
                         "planar edge=1e",
                         "planar edge=1,2,3,4",
                         "planar edge=64m",
                         "planar edge=. offset=0",
                         "planar edge=1 offset=-",
                         "planar edge=1e99999999999999999999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_msg(ambit_grid_parse(bad[i], &grid) == AMBIT_EINVAL, "%s", bad[i]);
    ck_assert_int_eq(ambit_grid_parse("planar edge=1e999", &grid), AMBIT_ENOTFINITE);
    ck_assert_int_eq(ambit_grid_parse("planar edge=1 offset=-inf", &grid), AMBIT_ENOTFINITE);
    ck_assert(ambit_grid_equals(&grid, &VOLUMETRIC));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, keys_hold_21_bits_an_axis_and_wrap);
    tcase_add_test(tests, a_position_just_below_zero_is_in_cell_minus_one);
    tcase_add_test(tests, the_bands_end_where_the_specification_says);
    tcase_add_test(tests, nan_and_infinity_are_errors_on_every_axis);
    tcase_add_test(tests, the_short_cut_agrees_with_floor_an_ulp_from_any_border);
    tcase_add_test(tests, bounds_centres_and_distances_follow_each_axis);
    tcase_add_test(tests, resolving_rounds_to_float_and_snaps_to_the_game);
    tcase_add_test(tests, equal_grids_have_one_hash_and_matching_ones_need_not);
    tcase_add_test(tests, any_grid_reads_back_exactly_from_its_text);
    tcase_add_test(tests, text_that_is_not_a_valid_grid_is_refused);
}
