// What a team's lookouts see. The answer does not depend on the client that asks, so it is worked out once
// for all of the team's clients on this gateway.
#pragma once

#include "gateway/core/world/instance.h"

// Clients ask about each entity this often, all in the same tick. Lookouts look that far ahead.
#define TEAM_SIGHT_NS (100 * AMB_MS)

enum { MAX_LOOKOUTS = 256 }; // of one team. Those that it has had for longest make way

static inline bool team_sight_is_due(const instance_t *instance, uint64_t id) {
    return (instance->entities.tick + id) % (uint64_t)amb_max_ns(TEAM_SIGHT_NS / instance->period_ns, 1) == 0;
}

// The index of a lookout that has the entity in range, and in sight or in earshot; or 0. Any thread.
uint32_t team_sight_find(const instance_t *instance, uint64_t team, uint32_t index);
