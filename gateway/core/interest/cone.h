// The angles of a focus that is a cone. Its length is the radius of the focus's shape, and its regions are
// those of the whole disc, so a turn never waits for a worker.
#pragma once

#include "gateway/core/world/entities.h"

typedef struct cone {
    double half_angle_rad; // as asked; 0 if the focus is no cone
    ambit_vec3_t axis;     // of length 1

    // Of the angles from the axis within which a root enters, and stays: one margin wider, and two.
    double enter_rad, enter_cosine, stay_cosine;
    double staying_m, lingering_m; // an excess in the exit margin, and one beyond it
} cone_t;

// It has no axis yet.
cone_t cone_make(double half_angle_rad, const world_settings_t *world);
// `direction` is finite and not zero.
void cone_point(cone_t *cone, ambit_vec3_t direction);
// Where an entity aims: its -Z, with the turns of its ancestors.
ambit_vec3_t cone_aim_of(const entities_t *entities, uint32_t index);

// What the angle alone makes of a root at `offset` from the tip, as an excess for range_zone. A root that is
// too far off to stay lingers, however far that is, so that looking aside and back costs no enters.
static inline double cone_excess(const cone_t *cone, ambit_vec3_t offset, double distance_m) {
    double along_m = amb_vec3_dot(offset, cone->axis);
    return along_m >= distance_m * cone->enter_cosine  ? -INFINITY
           : along_m >= distance_m * cone->stay_cosine ? cone->staying_m
                                                       : cone->lingering_m;
}

double cone_angle_rad(const cone_t *cone, ambit_vec3_t offset);

// Seen from above, what enters a cone lies between two lines through its tip. These are their inward normals,
// or zero if the cone is too wide or too steep for that.
typedef struct wedge {
    ambit_vec3_t tip, left, right;
} wedge_t;

wedge_t cone_wedge(const cone_t *cone, ambit_vec3_t tip);

// `radius_m` bounds something around `center`, as seen from above.
static inline bool wedge_touches(const wedge_t *wedge, ambit_vec3_t center, double radius_m) {
    ambit_vec3_t offset = {center.x - wedge->tip.x, 0, center.z - wedge->tip.z};
    return amb_vec3_dot(offset, wedge->left) >= -radius_m && amb_vec3_dot(offset, wedge->right) >= -radius_m;
}
