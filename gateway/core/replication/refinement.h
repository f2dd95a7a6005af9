// An error in a parent's rotation moves a descendant in proportion to its distance. So a parent whose family
// reaches far enough for that to pass the world's resolution gets more bits of rotation: its refinement.
#pragma once

#include "gateway/core/replication/pose_cache.h"

// After an entity has got a pose. Returns whether its refinement has changed.
bool refinement_update(pose_cache_t *cache, const entities_t *entities, uint32_t index);
// After a child has got a pose: raises its ancestors' reach. Lists those that need a refinement from now on,
// and returns how many.
size_t refinement_raise_reach(pose_cache_t *cache, const entities_t *entities, uint32_t child,
                              uint32_t ancestors[AMB_MAX_DEPTH]);
