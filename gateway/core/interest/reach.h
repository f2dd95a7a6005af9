// How far a focus sees one root, and how often. These are the rules of docs/interest.md for ranges, for the
// kinds that a focus names, for cones and for a focus's rate.
#pragma once

#include "gateway/core/interest/focus.h"

// What sets the distance that a root must be within.
typedef enum reach_rule {
    REACH_FOCUS,      // the focus's radius or box
    REACH_OWN_RANGE,  // the entity's range
    REACH_KIND_RANGE, // the range of its kind
    REACH_NOT_NAMED,  // the focus names other kinds, and never sees it
} reach_rule_t;

// A root is in range if it is within `shape`, and within the angle of a cone.
typedef struct reach {
    reach_rule_t rule;
    shape_t shape;
    double excess_m; // beyond the shape. For a box that a range binds, beyond the further of the two
} reach_t;

reach_t focus_reach(const focus_t *focus, const entities_t *entities, uint32_t root);
// How far a root lies outside an active focus. 0 or less is in range. Unless the focus is a cone, it changes
// by no more than the root and the focus move.
double focus_excess(const focus_t *focus, const entities_t *entities, uint32_t root);
// Holds all the roots of one layer that the focus has in range.
shape_t focus_layer_shape(const focus_t *focus, const entities_t *entities, uint8_t layer);

// Fills in what follows from the focus's narrowing and from the rules by kind.
void focus_derive(focus_t *focus, const instance_t *instance, bool is_trusted);
