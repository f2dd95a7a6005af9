// Points and axis-aligned boxes as arrays, for geometry that loops over the axes.
#pragma once

#include <ambit/types.h>

#include <math.h>

typedef struct point {
    double at[3];
} point_t;

typedef struct bounds {
    double min[3], max[3];
} bounds_t;

// A part of a segment, by its parameter. It is empty if `first` is above `last`.
typedef struct stretch {
    double first, last;
} stretch_t;

#define NO_BOUNDS ((bounds_t){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// Unlike fmin and fmax, these are single instructions.
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline point_t point_of(ambit_vec3_t v) {
    return (point_t){{v.x, v.y, v.z}};
}

static inline point_t point_minus(point_t a, point_t b) {
    return (point_t){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

// a + way * factor
static inline point_t point_along(point_t a, point_t way, double factor) {
    return (point_t){
        {a.at[0] + way.at[0] * factor, a.at[1] + way.at[1] * factor, a.at[2] + way.at[2] * factor}};
}

static inline double point_dot(point_t a, point_t b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline point_t point_cross(point_t a, point_t b) {
    return (point_t){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                      a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline bounds_t bounds_around(point_t point, double margin_m) {
    const double *at = point.at;
    return (bounds_t){{at[0] - margin_m, at[1] - margin_m, at[2] - margin_m},
                      {at[0] + margin_m, at[1] + margin_m, at[2] + margin_m}};
}

static inline bounds_t bounds_join(bounds_t a, bounds_t b) {
    for (int axis = 0; axis < 3; axis++) {
        a.min[axis] = lesser(a.min[axis], b.min[axis]);
        a.max[axis] = greater(a.max[axis], b.max[axis]);
    }
    return a;
}

static inline bool bounds_meet(const bounds_t *a, const bounds_t *b) {
    return a->min[0] <= b->max[0] && b->min[0] <= a->max[0] && a->min[2] <= b->max[2] &&
           b->min[2] <= a->max[2] && a->min[1] <= b->max[1] && b->min[1] <= a->max[1];
}

static inline bool bounds_hold(const bounds_t *outer, const bounds_t *inner) {
    return outer->min[0] <= inner->min[0] && inner->max[0] <= outer->max[0] &&
           outer->min[2] <= inner->min[2] && inner->max[2] <= outer->max[2] &&
           outer->min[1] <= inner->min[1] && inner->max[1] <= outer->max[1];
}

// The least and the greatest of (p - origin) . direction, over the points p of the bounds.
static inline stretch_t bounds_project(const bounds_t *bounds, point_t origin, point_t direction) {
    stretch_t shadow = {0, 0};
    for (int axis = 0; axis < 3; axis++) {
        double a = (bounds->min[axis] - origin.at[axis]) * direction.at[axis],
               b = (bounds->max[axis] - origin.at[axis]) * direction.at[axis];
        shadow.first += lesser(a, b);
        shadow.last += greater(a, b);
    }
    return shadow;
}

// Keeps the part of the stretch where a linear function is not negative, given its values at 0 and at 1.
static inline void stretch_keep(stretch_t *stretch, double at_0, double at_1) {
    if (at_0 < 0 && at_1 < 0)
        stretch->last = -1;
    else if (at_0 < 0)
        stretch->first = greater(stretch->first, at_0 / (at_0 - at_1));
    else if (at_1 < 0)
        stretch->last = lesser(stretch->last, at_0 / (at_0 - at_1));
}

static inline bool stretch_is_empty(stretch_t stretch) {
    return !(stretch.first <= stretch.last);
}
