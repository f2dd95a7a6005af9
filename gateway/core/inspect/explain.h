// Why a client sees an entity, or does not. It asks interest's own rules, in their order, and takes the
// outcome from the client's real view and handles.
#pragma once

#include "gateway/core/gateway.h"

typedef struct explanation {
    bool visible;
    const char *rule; // one of the names in docs/map.md
    char text[AMB_TEXT_BYTES];

    const char *world;  // the client's; NULL unless it plays
    const char *worker; // the entity's; NULL if it is not held or its worker is lost
    uint64_t root;      // 0 if it is not held in that world
    ambit_vec3_t absolute;
    uint64_t occluder; // the id of the one that hides it, or 0

    // From the root to the focus that comes nearest to holding it: to a disc's centre, or to a box.
    bool has_distance;
    double distance_m, radius_m, exit_margin_m;
    // If that focus is a cone: the root's angle from its axis, and the widest at which a root enters.
    bool has_angle;
    double angle_rad, max_angle_rad;

    uint32_t interval; // the ticks between its poses; 0 unless it is visible
} explanation_t;

// The names live until the next call into the core.
explanation_t gateway_explain(const gateway_t *gateway, uint64_t player, uint64_t entity);
