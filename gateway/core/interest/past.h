// What a client's policy and foci were a little while ago, for judging events that come late.
#pragma once

#include "gateway/core/interest/foci.h"
#include "gateway/core/world/past.h"

typedef struct past {
    int64_t seated_ns, ended_ns; // events are for the client from the one to the other
    int64_t earliest_ns;         // the seat may be this old, if the holder's answer was long on its way
    AMB_ARRAY(group_change_t) changes;
    AMB_ARRAY(waypoint_t) trail;
} past_t;

// For a seat that has not ended.
void past_restart(past_t *past, int64_t seated_ns);
// An update without a trail leaves the last one. False without memory.
bool past_take(past_t *past, const past_update_t *update);
void past_free(past_t *past);

// Of the policy only the groups go back in time, and of the foci only those that follow the avatar.
typedef struct moment {
    size_t changes, waypoints; // how many of each lie before it, plus 1; 0 if the moment is not yet made
    policy_t policy;
    foci_t foci;
    const ambit_vec3_t *avatar; // the waypoint that it was near; NULL if it was where it is now
} moment_t;

// `has_avatar` says that the foci are where the avatar is now. Going to a moment close to the last is quick.
void past_go_to(const past_t *past, const policy_t *policy, const foci_t *foci, bool has_avatar,
                int64_t at_ns, moment_t *moment);
