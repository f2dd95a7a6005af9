// Gives entities new indices in the order of their regions. Only between the end of one tick and the next
// commit, when no event or half-applied commit names an entity.
#pragma once

#include "gateway/core/world/entities.h"

// Returns the new index of each old one, for whoever else holds indices.
// `regions` lists all that have points, in the order wanted.
const uint32_t *renumbering_plan(entities_t *entities, region_t *const *regions, size_t count);
// Carries the plan out, and uses it up.
void renumbering_apply(entities_t *entities);
