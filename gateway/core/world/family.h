// Parents and children. The links never form a cycle, and stay within the limits on depth and size.
#pragma once

#include "gateway/core/world/entities.h"

// `child` must have no parent. AMBIT_ECYCLE or AMBIT_ELIMIT change nothing.
int family_link(entities_t *entities, uint32_t child, uint32_t parent);
void family_unlink(entities_t *entities, uint32_t child);
// Removes whatever descends from an entity that is gone.
void family_remove_descendants_of_gone(entities_t *entities);

uint32_t family_root(const entities_t *entities, uint32_t index);
uint32_t family_depth(const entities_t *entities, uint32_t index);
// The traits that the entity or any of its ancestors has.
uint8_t family_lineage_traits(const entities_t *entities, uint32_t index);
// Whether any descendant has TRAIT_HAS_RULES.
bool family_has_rules_below(const entities_t *entities, uint32_t top);
ambit_pose_t family_absolute_pose(const entities_t *entities, uint32_t index);
ambit_vec3_t family_absolute_position(const entities_t *entities, uint32_t index);

// Walks `top` and its descendants, parents first, and gives 0 at the end. Without `descend` it passes
// over the descendants of `index`.
uint32_t family_next(const entities_t *entities, uint32_t top, uint32_t index, bool descend);
