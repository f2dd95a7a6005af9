// The search of regions for the entities in and around a shape. Every kernel gives the same answers.
#pragma once

#include "gateway/core/interest/shape.h"
#include "gateway/core/world/regions.h"

#define FOUND_INSIDE ((uint32_t)1 << 31)

typedef struct kernel {
    const char *name;
    // Lists the entities within `margin_m` of the shape, with FOUND_INSIDE added to those in it, and returns
    // how many. `found` needs room for every point of the regions, and BLOCK_POINTS more.
    size_t (*search)(region_t *const *regions, size_t count, const shape_t *shape, double margin_m,
                     uint32_t *found);
} kernel_t;

kernel_t kernel_portable(void);
// AVX2 where this processor has it.
kernel_t kernel_fastest(void);
