// The order in which placement lines players up: by instance, then along a Hilbert curve over the ground, and
// within one cell by lot. A stretch of that order is a compact area, some instances, or a part of a crowd.
// Gateways compare their spots, so the order is a part of the worker link's protocol.
#pragma once

#include <ambit/grid.h>

enum { CURVE_MAX_LEVEL = 27 };

typedef struct spot {
    uint64_t
        along; // 56 bits for the region and 8 for the lot; a cell of many regions leaves more for the lot
    uint32_t instance; // 31 bits of its name's hash. Odd if the name has a slash
    uint8_t level;     // its cell is 2^level regions wide. No part of the order
} spot_t;

// How one instance lies on the curve. Its cells are the smallest that are at least a radius wide.
typedef struct curve {
    const ambit_grid_t *grid;
    uint32_t instance;
    uint8_t level;
} curve_t;

#define SPOT_END ((spot_t){.instance = UINT32_MAX}) // after every player's

static inline bool spot_is_before(spot_t a, spot_t b) {
    return a.instance != b.instance ? a.instance < b.instance : a.along < b.along;
}

static inline bool spot_is_in_named_instance(spot_t spot) {
    return spot.instance & 1;
}

// For qsort, of spots or of structs that start with one.
int spot_compare(const void *a, const void *b);

curve_t curve_of(const char *instance, const ambit_grid_t *grid, double radius_m);
// Height plays no part. `lot` is any number that is random but stays the same for a player.
spot_t curve_locate(const curve_t *curve, ambit_vec3_t absolute, uint64_t lot);

// A cell's place on the ground, counted in cells.
typedef struct ground_cell {
    int32_t x, z;
} ground_cell_t;

ground_cell_t spot_cell(spot_t spot);
// The spot after `a`, and not after `b`, that is the border of the largest square. `a` is before `b`.
spot_t spot_border_between(spot_t a, spot_t b);
