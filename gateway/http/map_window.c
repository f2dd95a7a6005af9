#include "gateway/http/map_window.h"

#include <stdlib.h>
#include <string.h>

static const double MAX_REACH_M = 1e18;

plane_t plane_named(const char *name) {
    static const char *const NAMES[PLANES] = {"top", "front", "side"};
    plane_t plane = PLANE_TOP;
    while (name && plane < PLANES && strcmp(name, NAMES[plane]) != 0)
        plane++;
    return plane;
}

rectangle_t project_box(plane_t plane, ambit_box_t box) {
    if (plane == PLANE_TOP)
        return (rectangle_t){box.min.x, box.min.z, box.max.x, box.max.z};
    if (plane == PLANE_FRONT)
        return (rectangle_t){box.min.x, -box.max.y, box.max.x, -box.min.y};
    return (rectangle_t){box.min.z, -box.max.y, box.max.z, -box.min.y};
}

rectangle_t project_shape(plane_t plane, const shape_t *shape) {
    rectangle_t core = project_box(plane, shape->core);
    double radius = shape->radius_m;
    return (rectangle_t){core.left - radius, core.top - radius, core.right + radius, core.bottom + radius};
}

bool rectangle_parse(const char *text, rectangle_t *rectangle) {
    double sides[4];
    for (int at = 0; at < 4; at++) {
        char *end;
        sides[at] = strtod(text, &end);
        if (end == text || *end != (at < 3 ? ',' : 0) || !(fabs(sides[at]) <= MAX_REACH_M))
            return false;
        text = end + 1;
    }
    *rectangle = (rectangle_t){sides[0], sides[1], sides[2], sides[3]};
    return sides[0] < sides[2] && sides[1] < sides[3];
}

rectangle_t rectangle_join(rectangle_t a, rectangle_t b) {
    return (rectangle_t){a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
                         a.right > b.right ? a.right : b.right, a.bottom > b.bottom ? a.bottom : b.bottom};
}

bool rectangles_meet(rectangle_t a, rectangle_t b) {
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

rectangle_t rectangle_centered_on(rectangle_t rectangle, rectangle_t target) {
    double across = (target.left + target.right - rectangle.left - rectangle.right) / 2;
    double down = (target.top + target.bottom - rectangle.top - rectangle.bottom) / 2;
    return (rectangle_t){rectangle.left + across, rectangle.top + down, rectangle.right + across,
                         rectangle.bottom + down};
}

static int steps(double from, double to, double at) {
    double share = (at - from) / (to - from); // NaN if the window has shrunk to nothing
    return (int)lround((share > 2 ? 2 : share > -1 ? share : -1) * WINDOW_STEPS);
}

int steps_across(const rectangle_t *window, double u) {
    return steps(window->left, window->right, u);
}

int steps_down(const rectangle_t *window, double v) {
    return steps(window->top, window->bottom, v);
}
