// Where a client looks: the foci that it and its seat holder have asked for, cut down to what its policy
// allows, and the regions and ids that they keep subscribed. Foci change only on the main thread, before the
// turns.
#pragma once

#include "gateway/core/interest/reach.h"
#include "gateway/core/interest/rules.h"

// What the client has asked for.
typedef struct foci_request {
    bool given;
    uint32_t count;
    uint64_t jump_number; // the client raises it when it wants to hear that its new view is complete
    amb_focus_t foci[AMB_MAX_FOCI];
} foci_request_t;

// The same as a viewer keeps it. Most clients ask for one focus, so there is room only for as many as were
// asked for.
typedef struct kept_request {
    bool given;
    uint32_t count, room;
    uint64_t jump_number;
    amb_focus_t *foci;
} kept_request_t;

typedef struct foci {
    uint32_t count;
    bool changed; // the request or the policy, since the last update
    uint64_t jump_number;
    bool has_anchor;
    ambit_vec3_t anchor; // of the leash: the avatar's last position, or the start
    unsigned notices;    // by bit: those that have been given about this request

    account_t *account;  // the player's; NULL for a trusted client
    double reach;        // as in the account
    bool follows_others; // the client has chosen to follow an entity that is not its avatar
    bool is_held_back;   // the account allows no change at present
    bool has_cones, has_intervals;
    bool is_steered; // since the last tick, the client has entered or changed its foci

    // Since the last tick.
    double shift_m;      // no boundary has moved further
    bool jumped, outran; // see view_delta_t

    focus_t items[AMB_MAX_FOCI];
} foci_t;

// For the client, when a focus has newly been refused or cut down.
typedef struct foci_notice {
    int error; // 0 if there is none
    char text[AMB_TEXT_BYTES];
} foci_notice_t;

// The largest radius that the client may ask for.
double foci_max_radius(const policy_t *policy, const world_settings_t *world);
// A focus that goes further than this in one tick has outrun what was subscribed for it.
double foci_jump_distance(const world_settings_t *world);

// Whether a lower `reach` would make the focus smaller. The worker's foci are never cut down, and neither is
// a focus of world.radius that the avatar or the leash holds in place.
bool focus_can_be_cut(const focus_t *focus, const policy_t *policy, const world_settings_t *world);

// Takes a changed request or policy, and follows entities. False without memory.
bool foci_update(foci_t *foci, const kept_request_t *request, const policy_t *policy, instance_t *instance,
                 foci_notice_t *notice);
// The leash goes back to the policy's start until there is an avatar.
static inline void foci_forget_anchor(foci_t *foci) {
    foci->has_anchor = false;
}
void foci_release(foci_t *foci, instance_t *instance);
// The next update collects their regions again. Until then the first keeps those that they hold, and the
// second lets go of them.
void foci_outdate_regions(foci_t *foci);
void foci_release_regions(foci_t *foci, instance_t *instance);

// From the nearest focus's centre or box. Infinite without foci.
double foci_distance(const foci_t *foci, ambit_vec3_t absolute);
// The least focus_excess of a root. Infinite without foci.
double foci_excess(const foci_t *foci, const entities_t *entities, uint32_t root);
// The same without the cones, so that it changes by no more than the root and the foci move.
double foci_steady_excess(const foci_t *foci, const entities_t *entities, uint32_t root);
// The ticks between a root's updates, as the foci have it: the least of those that keep it in view.
uint32_t foci_interval(const foci_t *foci, const instance_t *instance, uint32_t root);
