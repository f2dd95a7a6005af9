// Ground, as heights on a square grid, and whether it blocks a whole shaft.
#pragma once

#include "gateway/core/occlusion/shaft.h"

typedef struct height_field {
    point_t origin;
    double spacing_m;
    uint32_t columns, rows;
    float *heights; // above the origin, row by row
} height_field_t;

// True only if every sight line goes under the ground. An end that is itself underground, as in a tunnel,
// sees through the field. It gives up when `*effort` is spent.
bool height_field_blocks(const height_field_t *field, const shaft_t *shaft, int32_t *effort);
