#include "gateway/core/occlusion/shaft.h"

void shaft_init(shaft_t *shaft, const place_t *from, const place_t *to) {
    shaft->ends[0] = *from;
    shaft->ends[1] = *to;
    shaft->widen_count = shaft->narrow_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        shaft->widening[axis] = from->reach.min[axis] - to->reach.min[axis];
        shaft->widening[axis + 3] = to->reach.max[axis] - from->reach.max[axis];
    }
    for (uint8_t side = 0; side < 6; side++) {
        if (shaft->widening[side] > 0)
            shaft->widen[shaft->widen_count++] = side;
        else
            shaft->narrow[shaft->narrow_count++] = side;
    }
}

// How far inside each side of the first end the point is.
static void measure(const shaft_t *shaft, point_t point, double depths[6]) {
    for (int axis = 0; axis < 3; axis++) {
        depths[axis] = point.at[axis] - shaft->ends[0].reach.min[axis];
        depths[axis + 3] = shaft->ends[0].reach.max[axis] - point.at[axis];
    }
}

// A point is in the shaft if some share t from 0 to 1 has depth + t * widening >= 0 on all six sides. A side
// that widens gives a least t, and one that narrows a greatest. Comparing each pair leaves the hull's planes.
stretch_t shaft_clip(const shaft_t *shaft, point_t start, point_t end) {
    const double *widening = shaft->widening;
    double a[6], b[6];
    measure(shaft, start, a);
    measure(shaft, end, b);
    stretch_t inside = {0, 1};
    for (int side = 0; side < 6; side++)
        stretch_keep(&inside, a[side] + greater(widening[side], 0), b[side] + greater(widening[side], 0));
    for (int i = 0; i < shaft->widen_count && !stretch_is_empty(inside); i++) {
        for (int j = 0; j < shaft->narrow_count; j++) {
            int wide = shaft->widen[i], narrow = shaft->narrow[j];
            stretch_keep(&inside, a[narrow] * widening[wide] - a[wide] * widening[narrow],
                         b[narrow] * widening[wide] - b[wide] * widening[narrow]);
        }
    }
    return inside;
}

bounds_t shaft_section(const shaft_t *shaft, double share) {
    bounds_t section = shaft->ends[0].reach;
    for (int axis = 0; axis < 3; axis++) {
        section.min[axis] -= share * shaft->widening[axis];
        section.max[axis] += share * shaft->widening[axis + 3];
    }
    return section;
}
