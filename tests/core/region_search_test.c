#include "gateway/core/interest/region_search.h"
#include "gateway/core/world/entities.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <string.h>

enum { POINTS = 403, MARGIN_M = 3, EDGE_M = 8 };

// Whole metres put many points exactly on a boundary, and a hair more or less is too fine for a float.
static double near_whole_metres(uint64_t *seed, int most) {
    return (double)seeded_below(seed, 2 * (uint32_t)most + 1) - most +
           (seeded_below(seed, 4) ? 0 : 0x1p-22 * ((double)seeded_below(seed, 3) - 1));
}

static double gap(double min, double max, double at) {
    return fmax(0, fmax(min - at, at - max));
}

static void add_root(entities_t *entities, ambit_vec3_t position) {
    uint32_t index = entities_add(entities, entities->all.count);
    uint64_t key;
    body_at(entities, index)->pose.position = position;
    ck_assert_int_eq(ambit_grid_locate(&entities->regions.grid, position, &key), 0);
    ck_assert(entities_place(entities, index, key));
}

// Floats may blur a boundary by a few millionths of the distances between the shape and the region's origin.
static void check_search(const entities_t *entities, const shape_t *shape, double margin_m) {
    uint32_t listed[POINTS + BLOCK_POINTS], *end = listed, found[POINTS + 1] = {0};
    const region_t *region;
    for (size_t cursor = 0; (region = regions_next(&entities->regions, &cursor));)
        end = region_search(region, shape, margin_m, end);
    for (const uint32_t *index = listed; index < end; index++)
        found[*index]++;
    const ambit_box_t *core = &shape->core;
    double reach_m = shape->radius_m + margin_m;
    for (uint32_t index = 1; index <= POINTS; index++) {
        const region_t *region = body_at(entities, index)->region;
        ambit_vec3_t at = entity_position(entities, index);
        double distance_m =
            hypot(hypot(gap(core->min.x, core->max.x, at.x), gap(core->min.y, core->max.y, at.y)),
                  gap(core->min.z, core->max.z, at.z));
        if (!region || distance_m <= reach_m)
            ck_assert_uint_eq(found[index], region != NULL);
        else if (distance_m - reach_m >
                 1e-17 + 2e-6 * (reach_m + amb_vec3_distance(region->origin, core->min) +
                                 amb_vec3_distance(region->origin, core->max)))
            ck_assert_uint_eq(found[index], 0);
    }
}

START_TEST(a_search_finds_what_brute_force_finds) {
    static const double origins[] = {0, 6e6, -8388608, 2e8};
    uint64_t seed = (uint64_t)_i;
    ambit_vec3_t origin = {origins[_i % 4], origins[_i / 4 % 4], -origins[_i % 4]};
    ambit_vec3_t size = _i % 3 ? (ambit_vec3_t){0} : (ambit_vec3_t){6, 2, 4};
    shape_t shape = {{origin, amb_vec3_add(origin, size)}, _i % 3 ? 5 : 0};

    ambit_grid_t grid = {.edge = {EDGE_M, EDGE_M, EDGE_M}, .planar = _i % 5};
    entities_t entities;
    ck_assert(
        entities_init(&entities, &(world_settings_t){.grid = grid, .resolution_m = 1, .radius_m = 1}, 1));
    for (uint32_t i = 0; i < POINTS; i++) {
        // The first entity of a column sets its origin, so some begin with one that is high above the rest.
        ambit_vec3_t offset = {near_whole_metres(&seed, 9),
                               i < 6 ? pow(10, i + 2) : near_whole_metres(&seed, 4),
                               near_whole_metres(&seed, 9)};
        add_root(&entities, amb_vec3_add(origin, offset));
    }
    for (uint32_t index = 1; _i % 2 && index <= POINTS; index++)
        if (seeded_below(&seed, 5))
            entities_remove(&entities, index, AMBIT_LEAVE_DESTROYED);
    check_search(&entities, &shape, _i % 7 ? MARGIN_M : 0);
    entities_free(&entities);
}
END_TEST

// From a millionth of the reach to nothing, on either side of it.
static ambit_vec3_t about_so_far(uint64_t *seed, ambit_vec3_t from, double reach_m) {
    ambit_vec3_t way = {near_whole_metres(seed, 3), near_whole_metres(seed, 3), 1};
    double error = ldexp((double)seeded_below(seed, 3) - 1, -20 - (int)seeded_below(seed, 30));
    return amb_vec3_add(from, amb_vec3_scale(way, reach_m * (1 + error) / amb_vec3_length(way)));
}

START_TEST(a_search_misses_nothing_for_any_edge_and_size_of_shape) {
    static const double edges_m[] = {0.001, 0.1, 64, 1e7, 1e12}, shares[] = {0, 1e-9, 1e-3, 1.7, 1e4};
    uint64_t seed = (uint64_t)_i;
    double edge_m = edges_m[_i % 5], size_m = edge_m * shares[_i / 5 % 5];
    bool is_box = _i / 25 % 2, is_far = _i / 50;
    ambit_grid_t grid = {.edge = {edge_m, edge_m / 3, edge_m}, .offset = {1e9 / 3, 0, -7}, .planar = _i % 2};
    double away_m = edge_m * (is_far ? 2.1 * AMBIT_CELL_MAX : 0.3);
    ambit_vec3_t corner = amb_vec3_add(grid.offset, (ambit_vec3_t){away_m, away_m / 7, -away_m});
    shape_t shape = {{corner, corner}, is_box ? 0 : size_m};
    if (is_box)
        shape.core.min = amb_vec3_subtract(corner, (ambit_vec3_t){size_m, size_m, size_m});

    entities_t entities;
    ck_assert(
        entities_init(&entities, &(world_settings_t){.grid = grid, .resolution_m = 1, .radius_m = 1}, 1));
    double margin_m = size_m / 8;
    for (uint32_t i = 0; i < POINTS; i++)
        add_root(&entities, about_so_far(&seed, corner, shape.radius_m + (i % 2 ? margin_m : 0)));
    check_search(&entities, &shape, margin_m);
    entities_free(&entities);
}
END_TEST

// Entities that stay where this says keep their region without a look at their key.
START_TEST(a_region_surely_holds_only_positions_with_its_key) {
    static const double edges[] = {64, 0.1, 64.0004, 1e6};
    uint64_t seed = (uint64_t)_i;
    double edge = edges[_i % 4], offset = _i / 4 % 2 ? 1e9 / 3 : 0;
    ambit_grid_t grid = {.edge = {edge, edge, edge}, .offset = {offset, offset, offset}, .planar = _i / 8};
    regions_t regions;
    ck_assert(regions_init(&regions, &grid));
    for (int round = 0; round < 200; round++) {
        double cells =
            round % 2 ? AMBIT_CELL_MAX - 2.0 + seeded_below(&seed, 5) : seeded_below(&seed, AMBIT_CELL_MAX);
        double border = offset + edge * cells;
        ambit_vec3_t middle = {border + edge / 2, offset + edge / 2, offset + edge / 2}, at = middle;
        uint64_t key, other;
        ck_assert_int_eq(ambit_grid_locate(&grid, middle, &key), 0);
        const region_t *region = regions_hold(&regions, 0, key);
        ck_assert(region_surely_holds(&regions, region, middle) == !ambit_region_key_is_far(key));
        for (int ulps = -300; ulps <= 300; ulps++) {
            at.x = border + ulps * (nextafter(border, INFINITY) - border);
            ck_assert(!region_surely_holds(&regions, region, at) ||
                      (!ambit_grid_locate(&grid, at, &other) && other == key));
        }
        ck_assert(!region_surely_holds(&regions, region, (ambit_vec3_t){middle.x, INFINITY, middle.z}));
        ck_assert(!region_surely_holds(&regions, region, (ambit_vec3_t){NAN, middle.y, middle.z}));
    }
    regions_free(&regions);
}
END_TEST

void add_tests(TCase *tests) {

    tcase_add_loop_test(tests, a_search_finds_what_brute_force_finds, 0, 105);
    tcase_add_loop_test(tests, a_search_misses_nothing_for_any_edge_and_size_of_shape, 0, 100);
    tcase_add_loop_test(tests, a_region_surely_holds_only_positions_with_its_key, 0, 16);
}
