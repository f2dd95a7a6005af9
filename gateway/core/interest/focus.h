// One focus of a client, as it is in effect. foci.c keeps it up to date, and reach.h says what it sees.
#pragma once

#include "gateway/core/interest/cone.h"
#include "gateway/core/interest/focus_regions.h"
#include "proto/focus.h"

// What a turn reads of a plain focus comes first.
typedef struct focus {
    bool from_worker;
    bool located;         // `center` is known; a followed entity may not have come yet
    bool active;          // `shape` is in effect
    bool is_counted;      // `shape` is too wide for entities, so it gets counts and is not active
    bool is_plain;        // it is no cone and names no kinds, and no kind has a range
    uint8_t teleports;    // of the followed entity
    uint32_t max_regions; // the room that its regions were last collected in
    shape_t shape;
    focus_regions_t regions; // of layer 0
    uint64_t followed;       // the id that it keeps subscribed
    ambit_vec3_t center;
    amb_focus_t asked;
    double too_wide_m; // a radius that was found to need more regions than `too_wide_room`, or 0
    size_t too_wide_room;

    // A plain focus needs none of these.
    cone_t cone;
    bool is_far_cone;   // the client's one cone that may be as long as the policy's max_cone_m
    double binding_m;   // a range below this binds the focus even if that keeps its own size
    double range_share; // of the kinds' ranges, that is left while entities are scarce
    uint64_t layers;    // by bit: those that can hold a root that it sees
    AMB_ARRAY(focus_regions_t) more_regions; // of those layers, but for layer 0
} focus_t;

static inline bool focus_is_cone(const focus_t *focus) {
    return !focus->is_plain && focus->cone.half_angle_rad > 0;
}

// Walks the regions that a focus holds, layer by layer. Start with NULL; NULL at the end.
static inline const focus_regions_t *focus_next_regions(const focus_t *focus, const focus_regions_t *held) {
    if (!held)
        return &focus->regions;
    size_t next = held == &focus->regions ? 0 : (size_t)(held - focus->more_regions.items) + 1;
    return !focus->is_plain && next < focus->more_regions.count ? &focus->more_regions.items[next] : NULL;
}
