// A client as interest knows it: its policy, its foci and its view. While it is in an instance, it keeps its
// pins, its followed entities, its regions and all that it owns in that instance's subscription.
#pragma once

#include "gateway/core/interest/cap_state.h"
#include "gateway/core/interest/counting.h"
#include "gateway/core/interest/cursors.h"
#include "gateway/core/interest/past.h"
#include "gateway/core/interest/recheck_schedule.h"

typedef struct viewer {
    view_t view;
    recheck_schedule_t schedule;
    cap_state_t caps;
    bool policy_changed; // since the last tick
    bool is_capped;      // a cap may be keeping out a family that is in range
    bool sees_nothing;   // its seat had ended before it entered, and it only hears what it missed
    bool has_next_request;
    uint32_t steered_enters; // of the last tick, if the client had changed its foci
    counting_t *counting;    // or NULL
    policy_t policy;         // the policy and the request survive a move to another instance
    foci_t foci;
    kept_request_t request;      // in effect
    kept_request_t next_request; // the latest, while has_next_request
    cursors_t cursors;
    past_t past;
    amb_u32s_t last_view; // ghosts that a viewer which sees nothing is shown with the next tick's events
} viewer_t;

// These two are false without memory, with nothing changed. `instance` is NULL while the viewer is in none.
bool viewer_enter(viewer_t *viewer, instance_t *instance);
bool viewer_set_policy(viewer_t *viewer, instance_t *instance, const policy_t *policy);
void viewer_leave(viewer_t *viewer, instance_t *instance);
// Frees what survives leaving an instance.
void viewer_free(viewer_t *viewer);
// The world's settings have changed, so the next tick works out the foci and the whole view again.
void viewer_retune(viewer_t *viewer);

// Before foci_update. The eyes are the avatar's, and those of the entities that the worker's foci follow.
// False without memory.
bool viewer_update_sight(viewer_t *viewer, const instance_t *instance, int64_t round_trip_ns, int64_t now_ns);

// The foci that the client has asked for. Only the latest request waits. False without memory.
bool viewer_request_foci(viewer_t *viewer, const foci_request_t *request);
// Before foci_update. Puts the request that waits into effect, if the player's account allows a change.
void viewer_pace(viewer_t *viewer, int64_t now_ns);
// After foci_update. False without memory.
static inline bool viewer_update_counting(viewer_t *viewer, instance_t *instance, int64_t now_ns) {
    return (!viewer->policy.counts && !viewer->counting) || viewer->sees_nothing ||
           counting_update(&viewer->counting, &viewer->foci, &viewer->policy, viewer->policy_changed,
                           instance, now_ns);
}
// After its turn, on the main thread. Charges the player for the enters that its change of foci has caused.
void viewer_charge_turn(viewer_t *viewer, int64_t now_ns);
void viewer_renumber(viewer_t *viewer, const uint32_t *plan);
