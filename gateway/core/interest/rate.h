// How often a client is to be sent an entity's pose, and what the entity weighs when the budget is short.
#pragma once

#include "gateway/core/interest/viewer.h"

// False if every interval is 1.
static inline bool rate_can_be_lower(const viewer_t *viewer, const instance_t *instance) {
    return instance->settings->tier_count || instance->entities.kinds_have_tiers ||
           viewer->foci.has_intervals;
}

// In ticks: the longer of what its tier and the foci give. `slot` is the entity's in the view, or NO_SLOT.
uint8_t rate_interval(const viewer_t *viewer, const instance_t *instance, uint32_t index, uint32_t slot);

static inline double rate_priority(const entities_t *entities, uint32_t index) {
    double by_kind = entity_kind_rules(entities, index)->priority;
    return entity_at(entities, index)->priority * (by_kind > 0 ? by_kind : 1);
}
