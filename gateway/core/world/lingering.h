// The regions that no focus holds any more stay subscribed for world.region_linger, in case a focus comes
// back. Each is charged to the player that let it go, together with the entities that are or arrive in it.
#pragma once

#include "gateway/core/world/instance.h"

enum { MAX_LINGERING_REGIONS_PER_PLAYER = 32768 };

// The entities of the families whose roots are in the region.
size_t region_count_entities(const region_t *region, const entities_t *entities);

// Once a tick. Charges the players, and ends the lingering that is over or is beyond its player's bounds, the
// oldest first. With `max_entities_per_player` 0, nobody's regions linger with entities in them.
void lingering_tend(instance_t *instance, size_t max_entities_per_player, int64_t now_ns);
