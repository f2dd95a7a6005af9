// What a gateway tells its pool for placement, as a part of its entry in the roster. Apart from the plan,
// which only its author sends, the size does not depend on the players, the world or the pool.
#pragma once

#include "gateway/core/placement/plan.h"

enum { PLACEMENT_SAMPLES = 64 };

typedef struct placement_figures {
    bool takes_part;  // gateway.placement is area. If not, the rest is zero
    uint32_t players; // whose place is known
    uint32_t sample_count;
    spot_t samples[PLACEMENT_SAMPLES]; // of players at even steps along the curve; all, if they are that few
    plan_name_t follows;
    plan_t plan;  // that plan, if this gateway is its author
    bool is_held; // the author is about to replace it, so nobody is moved
} placement_figures_t;

// A gateway of the pool, as the roster has it. It may be out of date.
typedef struct placement_member {
    uint64_t id; // not 0
    bool admits; // it is not full, overloaded or draining
    const placement_figures_t *figures;
} placement_member_t;

// Those that take part and are neither starting nor draining, by rising id.
typedef struct placement_members {
    size_t count;
    placement_member_t items[PLAN_MAX_RANGES];
} placement_members_t;

void figures_validate(const placement_figures_t *figures);

// NULL if it is not among them.
const placement_member_t *members_find(const placement_members_t *members, uint64_t id);
