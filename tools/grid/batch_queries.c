#include "tools/grid/batch_queries.h"

#include "tools/grid/grid_words.h"

#include <ambit/bit_coord.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define GRID "ggggggb"

enum { AFTER_GRID = sizeof GRID - 1 };

static ambit_vec3_t vec3_at(const batch_fields_t *fields, size_t first) {
    return (ambit_vec3_t){fields->at[first], fields->at[first + 1], fields->at[first + 2]};
}

static ambit_grid_t grid_at(const batch_fields_t *fields, size_t first) {
    return (ambit_grid_t){vec3_at(fields, first), vec3_at(fields, first + 3), fields->at[first + 6] != 0};
}

static int print_key(uint64_t key) {
    printf("%016" PRIx64, key);
    return 0;
}

static int print_cell(ambit_cell_t cell) {
    printf("%" PRId32 " %" PRId32 " %" PRId32, cell.x, cell.y, cell.z);
    return 0;
}

static int print_flag(bool flag) {
    putchar(flag ? '1' : '0');
    return 0;
}

static int print_reals(const double *values, size_t count) {
    grid_print_reals(values, count, " ");
    return 0;
}

static int pack(const batch_fields_t *fields) {
    ambit_vec3_t cell = vec3_at(fields, 0);
    return print_key(
        ambit_region_key_pack((ambit_cell_t){(int32_t)cell.x, (int32_t)cell.y, (int32_t)cell.z}));
}

static int unpack(const batch_fields_t *fields) {
    return print_cell(ambit_region_key_unpack(fields->key));
}

static int is_far(const batch_fields_t *fields) {
    return print_flag(ambit_region_key_is_far(fields->key));
}

static int valid(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    return print_flag(ambit_grid_is_valid(&grid));
}

static int matches(const batch_fields_t *fields) {
    ambit_grid_t a = grid_at(fields, 0), b = grid_at(fields, AFTER_GRID);
    return print_flag(ambit_grid_matches(&a, &b));
}

static int region(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    if (!ambit_grid_is_valid(&grid))
        return AMBIT_EINVAL;
    // In this order, so that the vectors check the function that gateways and workers call.
    uint64_t key;
    int error = ambit_grid_locate(&grid, vec3_at(fields, AFTER_GRID), &key);
    if (error == AMBIT_ERANGE)
        error = ambit_grid_locate_clamped(&grid, vec3_at(fields, AFTER_GRID), &key);
    return error ? error : print_key(key);
}

static int coordinates(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    ambit_cell_t cell;
    int error = ambit_grid_cell(&grid, vec3_at(fields, AFTER_GRID), &cell);
    return error ? error : print_cell(cell);
}

static int print_measures(const ambit_grid_t *grid, const double *values, size_t count) {
    return ambit_grid_is_valid(grid) ? print_reals(values, count) : AMBIT_EINVAL;
}

static int bounds(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    ambit_box_t box = ambit_grid_bounds(&grid, fields->key);
    return print_measures(&grid, (double[]){box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z},
                          6);
}

static int center(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    ambit_vec3_t point = ambit_grid_center(&grid, fields->key);
    return print_measures(&grid, (double[]){point.x, point.y, point.z}, 3);
}

static int distance_squared(const batch_fields_t *fields) {
    ambit_grid_t grid = grid_at(fields, 0);
    double squared = ambit_grid_distance_squared(&grid, fields->key, vec3_at(fields, AFTER_GRID + 1));
    return print_measures(&grid, &squared, 1);
}

static int print_shape(const batch_fields_t *fields, const grid_shape_t *shape) {
    ambit_grid_t grid = grid_at(fields, 0);
    uint64_t *keys;
    int count = grid_collect(&grid, shape, &keys);
    if (count < 0)
        return count;
    printf("%d", count);
    for (int i = 0; i < count; i++)
        printf(" %016" PRIx64, keys[i]);
    free(keys);
    return 0;
}

static int disc(const batch_fields_t *fields) {
    grid_shape_t shape = {
        .is_disc = true, .center = vec3_at(fields, AFTER_GRID), .radius_m = fields->at[AFTER_GRID + 3]};
    return print_shape(fields, &shape);
}

static int box(const batch_fields_t *fields) {
    grid_shape_t shape = {.box = {vec3_at(fields, AFTER_GRID), vec3_at(fields, AFTER_GRID + 3)}};
    return print_shape(fields, &shape);
}

static int snap(const batch_fields_t *fields) {
    return print_reals((double[]){ambit_grid_snap(fields->at[0], fields->at[1])}, 1);
}

static int resolve(const batch_fields_t *fields) {
    ambit_grid_t grid =
        ambit_grid_resolve(fields->at[0], fields->at[1] != 0, vec3_at(fields, 2), fields->at[5] != 0);
    return print_measures(&grid,
                          (double[]){grid.edge.x, grid.edge.y, grid.edge.z, grid.offset.x, grid.offset.y,
                                     grid.offset.z, grid.planar},
                          AFTER_GRID);
}

static int round_trip(ambit_coding_t coding, const batch_fields_t *fields) {
    float values[3] = {(float)fields->at[0], (float)fields->at[1], (float)fields->at[2]};
    uint8_t bytes[(AMBIT_MAX_CODING_BITS + 7) / 8];
    size_t written = 0, read = 0;
    int error = ambit_coding_write(coding, values, bytes, sizeof bytes, &written);
    size_t size = (written + 7) / 8;
    if (!error)
        error = ambit_coding_read(coding, values, bytes, size, &read);
    if (error)
        return AMBIT_ELIMIT;
    printf("%zu ", written);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    putchar(' ');
    return print_reals((double[]){values[0], values[1], values[2]}, ambit_coding_values(coding));
}

static int coord(const batch_fields_t *fields) {
    return round_trip(AMBIT_CODING_COORD, fields);
}

static int coord_mp(const batch_fields_t *fields) {
    if (fields->at[1] != 0)
        return round_trip(AMBIT_CODING_COORD_MP_INTEGRAL, fields);
    return round_trip(fields->at[2] != 0 ? AMBIT_CODING_COORD_MP_LOW_PRECISION : AMBIT_CODING_COORD_MP,
                      fields);
}

static int vec3_coord(const batch_fields_t *fields) {
    return round_trip(AMBIT_CODING_VEC3_COORD, fields);
}

static int normal(const batch_fields_t *fields) {
    return round_trip(AMBIT_CODING_NORMAL, fields);
}

static int vec3_normal(const batch_fields_t *fields) {
    return round_trip(AMBIT_CODING_VEC3_NORMAL, fields);
}

const batch_query_t BATCH_QUERIES[] = {
    {"pack", "iii", "cx cy cz", "key", pack},
    {"unpack", "k", "key", "cx cy cz", unpack},
    {"isfar", "k", "key", "0 or 1", is_far},
    {"valid", GRID, "GRID", "0 or 1", valid},
    {"matches", GRID GRID, "GRID GRID", "0 or 1", matches},
    {"region", GRID "rrr", "GRID x y z", "key, clamped to the far band", region},
    {"coord", GRID "rrr", "GRID x y z", "cx cy cz, clamped to the near band", coordinates},
    {"bounds", GRID "k", "GRID key", "x0 y0 z0 x1 y1 z1", bounds},
    {"center", GRID "k", "GRID key", "x y z", center},
    {"dist2", GRID "krrr", "GRID key x y z", "squared distance", distance_squared},
    {"disc", GRID "rrrr", "GRID x y z r", "count, keys", disc},
    {"box", GRID "rrrrrr", "GRID x0 y0 z0 x1 y1 z1", "count, keys", box},
    {"snap", "rr", "wanted cell", "edge", snap},
    {"resolve", "rbrrrb", "wanted planar cellx celly cellz centred", "GRID", resolve},
    {"coord", "r", "v", "bits, hex bytes, v as read back", coord},
    {"coordmp", "rbb", "v integral lowprecision", "bits, hex bytes, v", coord_mp},
    {"vec3coord", "rrr", "x y z", "bits, hex bytes, x y z", vec3_coord},
    {"normal", "r", "v", "bits, hex bytes, v", normal},
    {"vec3normal", "rrr", "x y z", "bits, hex bytes, x y z", vec3_normal},
    {0},
};
