// The rectangle that the map shows, on one of three planes. u runs right and v down. Places go out as whole
// steps of the window, so they are short, and as exact at the Moon as at the origin.
#pragma once

#include "base/map.h"
#include "gateway/core/inspect/survey.h"

enum { WINDOW_STEPS = 16384 };

typedef enum plane { PLANE_TOP, PLANE_FRONT, PLANE_SIDE, PLANES } plane_t;

typedef struct rectangle {
    double left, top, right, bottom;
} rectangle_t;

#define EMPTY_RECTANGLE ((rectangle_t){INFINITY, INFINITY, -INFINITY, -INFINITY})

// PLANES for an unknown name; the top for NULL.
plane_t plane_named(const char *name);
rectangle_t project_box(plane_t plane, ambit_box_t box);
rectangle_t project_shape(plane_t plane, const shape_t *shape);

// "LEFT,TOP,RIGHT,BOTTOM", finite and with some area.
bool rectangle_parse(const char *text, rectangle_t *rectangle);
rectangle_t rectangle_join(rectangle_t a, rectangle_t b);
bool rectangles_meet(rectangle_t a, rectangle_t b);
// Of the same size, with the centre of `target`.
rectangle_t rectangle_centered_on(rectangle_t rectangle, rectangle_t target);

// By its key, so that the same ones are drawn from one answer to the next.
static inline bool is_sampled(uint64_t key, size_t count, size_t limit) {
    return count <= limit || amb_mix64(key) >> 32 < ((uint64_t)limit << 32) / count;
}

// Cut off one window's size outside it, since a planar region is endless in height.
int steps_across(const rectangle_t *window, double u);
int steps_down(const rectangle_t *window, double v);
