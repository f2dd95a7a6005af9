// The space that a focus sees: all within `radius_m` of a box. A disc's box is a point; a box's radius is 0.
#pragma once

#include "grid/vec3.h"

typedef struct shape {
    ambit_box_t core;
    double radius_m;
} shape_t;

static inline double axis_gap(double min, double max, double at) {
    double nearest = at > min ? at : min; // written so that it compiles without branches
    return at - (nearest < max ? nearest : max);
}

// From the core.
static inline double shape_distance_squared(const shape_t *shape, ambit_vec3_t point) {
    const ambit_box_t *core = &shape->core;
    double x = axis_gap(core->min.x, core->max.x, point.x), y = axis_gap(core->min.y, core->max.y, point.y),
           z = axis_gap(core->min.z, core->max.z, point.z);
    return x * x + y * y + z * z;
}

static inline bool shape_is_disc(const shape_t *shape) {
    return amb_vec3_equals(shape->core.min, shape->core.max);
}

// From its middle to its furthest point.
static inline double shape_outer_radius_m(const shape_t *shape) {
    return shape->radius_m + amb_vec3_distance(shape->core.min, shape->core.max) / 2;
}

// No point of one core is further than this from the other.
static inline double shape_shift(const shape_t *a, const shape_t *b) {
    ambit_vec3_t low = amb_vec3_subtract(a->core.min, b->core.min),
                 high = amb_vec3_subtract(a->core.max, b->core.max);
    ambit_vec3_t most = {fabs(low.x) > fabs(high.x) ? low.x : high.x,
                         fabs(low.y) > fabs(high.y) ? low.y : high.y,
                         fabs(low.z) > fabs(high.z) ? low.z : high.z};
    return amb_vec3_length(most);
}
