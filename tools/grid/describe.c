#include "tools/grid/describe.h"

#include "tools/cli/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_vec3(ambit_vec3_t v) {
    grid_print_reals((double[]){v.x, v.y, v.z}, 3, ",");
}

static void print_extent(const char *label, ambit_vec3_t min, ambit_vec3_t max) {
    printf("%-12s ", label);
    print_vec3(min);
    printf(" to ");
    print_vec3(max);
    putchar('\n');
}

static void print_band(const char *label, const ambit_grid_t *grid, uint64_t far_bit) {
    uint64_t first = ambit_region_key_pack((ambit_cell_t){AMBIT_CELL_MIN, AMBIT_CELL_MIN, AMBIT_CELL_MIN});
    uint64_t last = ambit_region_key_pack((ambit_cell_t){AMBIT_CELL_MAX, AMBIT_CELL_MAX, AMBIT_CELL_MAX});
    print_extent(label, ambit_grid_bounds(grid, first | far_bit).min,
                 ambit_grid_bounds(grid, last | far_bit).max);
}

int describe_grid(const ambit_grid_t *grid) {
    char text[AMBIT_GRID_TEXT_BYTES];
    printf("grid         %s\n", ambit_grid_format(grid, text, sizeof text));
    printf("fingerprint  %016" PRIx64 "\n", ambit_grid_hash(grid));
    print_band("near band", grid, 0);
    print_band("far band", grid, (uint64_t)1 << 63);
    return 0;
}

static void print_cell(uint64_t key) {
    ambit_cell_t cell = ambit_region_key_unpack(key);
    printf("%" PRId32 ",%" PRId32 ",%" PRId32 " %s\n", cell.x, cell.y, cell.z,
           ambit_region_key_is_far(key) ? "far" : "near");
}

int describe_key(const ambit_grid_t *grid, uint64_t key) {
    if (grid->planar && ambit_region_key_unpack(key).y)
        return fail("key %016" PRIx64 " has a y coordinate but the grid is planar; add --volumetric", key);
    ambit_box_t bounds = ambit_grid_bounds(grid, key);
    printf("key          %016" PRIx64 "\ncell         ", key);
    print_cell(key);
    print_extent("bounds", bounds.min, bounds.max);
    printf("center       ");
    print_vec3(ambit_grid_center(grid, key));
    putchar('\n');
    return 0;
}

int describe_position(const ambit_grid_t *grid, ambit_vec3_t absolute) {
    uint64_t key;
    if (!ambit_grid_locate(grid, absolute, &key))
        return describe_key(grid, key);
    double edges = -(double)AMBIT_CELL_MIN * AMBIT_FAR_SCALE;
    return fail("%.15g,%.15g,%.15g lies beyond the far band, which ends %.0f edges (%.15g m on x) from the "
                "offset; use a larger --edge",
                absolute.x, absolute.y, absolute.z, edges, edges * grid->edge.x);
}

int describe_shape(const ambit_grid_t *grid, const grid_shape_t *shape) {
    uint64_t *keys;
    int count = grid_collect(grid, shape, &keys);
    if (count == AMBIT_ECAPACITY)
        return fail("the %s touches more than %d regions; make it smaller or --edge larger",
                    shape->is_disc ? "disc" : "box", GRID_MAX_KEYS);
    if (count < 0)
        return fail("%s", ambit_strerror(count));
    printf("%d region%s\n", count, count == 1 ? "" : "s");
    for (int i = 0; i < count; i++) {
        printf("%016" PRIx64 "  ", keys[i]);
        print_cell(keys[i]);
    }
    free(keys);
    return 0;
}

int describe_match(const ambit_grid_t *grid, const ambit_grid_t *other) {
    char ours[AMBIT_GRID_TEXT_BYTES], theirs[AMBIT_GRID_TEXT_BYTES];
    if (!ambit_grid_matches(grid, other))
        return fail("\"%s\" does not match \"%s\"; both must be planar or both volumetric, and edges and "
                    "offsets within 0.001",
                    ambit_grid_format(grid, ours, sizeof ours),
                    ambit_grid_format(other, theirs, sizeof theirs));
    puts(ambit_grid_equals(grid, other) ? "equal" : "matching within 0.001, but not equal: some keys differ");
    return 0;
}
