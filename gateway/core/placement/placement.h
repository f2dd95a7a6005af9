// A gateway's part in placement. It follows the newest plan in its roster. The author of that plan revises
// it, and if the author is gone, one of its followers takes over. A player is only sent to a gateway that is
// known to follow the same plan, so however rosters lag or differ, two gateways never pass a player to and
// fro.
#pragma once

#include "gateway/core/placement/figures.h"

typedef struct placement {
    uint64_t id;
    uint32_t crowd;              // gateway.crowd
    placement_figures_t own;     // what it tells the pool
    uint32_t sent_away;          // since the samples were taken
    placement_members_t members; // the caller fills it before each use, this gateway included
    plan_t plan;                 // that it follows

    // Set by placement_tend.
    bool is_in_force; // its author is there, and does not hold it
    double share;     // the mean of a member's players

    // While this gateway is the one that plans.
    int64_t review_ns, held_ns, calm_until_ns;
    double reviewed_players, planned_players; // of the pool
} placement_t;

// Takes the spots of all its players, about once a second, and sorts them.
void placement_take_samples(placement_t *placement, spot_t *spots, size_t count);
// Call it a few times a second. `round_ns` is the longest that a member takes to tell its new figures.
// Without memory it changes nothing, and tries again later.
void placement_tend(placement_t *placement, int64_t round_ns, int64_t now_ns);

void placement_validate(const placement_t *placement);
