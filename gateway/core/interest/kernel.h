// The search of regions for the entities in and around a shape. Every kernel gives the same answers as
// shape_distance_squared on the entities' doubles, though it looks at those only where floats leave doubt.
#pragma once

#include "gateway/core/interest/shape.h"
#include "gateway/core/world/entities.h"

#define FOUND_INSIDE ((uint32_t)1 << 31)

typedef struct search {
    const entities_t *entities;
    region_t *const *regions;
    size_t region_count;
    const shape_t *shape;
    double margin_m;
} search_t;

typedef struct kernel {
    const char *name;
    // Lists the entities within the margin of the shape, with FOUND_INSIDE added to those in it, and returns
    // how many. `found` needs room for every point of the regions, and BLOCK_POINTS more.
    size_t (*search)(const search_t *search, uint32_t *found);
} kernel_t;

kernel_t kernel_portable(void);
// AVX2 where this processor has it.
kernel_t kernel_fastest(void);
