// A seat's recent past, as its holder tells it. Times are on the gateway's clock, and lists are oldest first.
#pragma once

#include "proto/limits.h"

// The player joined the group, or left it.
typedef struct group_change {
    uint64_t group;
    int64_t at_ns;
} group_change_t;

// Where the avatar was, from then until the next waypoint.
typedef struct waypoint {
    ambit_vec3_t position;
    int64_t at_ns;
} waypoint_t;

typedef struct past_update {
    bool is_given;
    int64_t seated_ns, ended_ns; // the second is AMB_NEVER while the seat lasts
    size_t change_count, waypoint_count;
    group_change_t changes[AMB_MAX_GROUP_CHANGES];
    waypoint_t trail[AMB_MAX_WAYPOINTS];
} past_update_t;
