// The sight lines between two places: every segment from a point of one box to a point of another. Their
// union, the convex hull of the boxes, is the *shaft*. Whatever lies outside it cannot matter.
#pragma once

#include "gateway/core/occlusion/bounds.h"

// Where an eye or a body may be. It is somewhere in `reach`, and has got there from `origin` without leaving
// `reach` and without passing through a solid occluder.
typedef struct place {
    point_t origin;
    bounds_t reach;
} place_t;

typedef struct shaft {
    place_t ends[2];
    // How fast each side of the cross-section moves outwards from the first end to the second: the three
    // lower sides, and then the upper ones.
    double widening[6];
    uint8_t widen[6], narrow[6], widen_count, narrow_count; // the sides, by the sign of that
} shaft_t;

void shaft_init(shaft_t *shaft, const place_t *from, const place_t *to);
// The part of the segment from `start` to `end` that lies in the shaft.
stretch_t shaft_clip(const shaft_t *shaft, point_t start, point_t end);
// The box that every sight line is in when it has gone this share of its way.
bounds_t shaft_section(const shaft_t *shaft, double share);
