#include "gateway/core/world/family.h"

uint32_t family_root(const entities_t *entities, uint32_t index) {
    while (entity_traits(entities, index) & TRAIT_CHILD)
        index = entity_at(entities, index)->parent;
    return index;
}

uint32_t family_depth(const entities_t *entities, uint32_t index) {
    uint32_t depth = 0;
    while ((index = entity_at(entities, index)->parent))
        depth++;
    return depth;
}

uint8_t family_lineage_traits(const entities_t *entities, uint32_t index) {
    uint8_t traits = entity_traits(entities, index);
    while (entity_traits(entities, index) & TRAIT_CHILD)
        traits |= entity_traits(entities, index = entity_at(entities, index)->parent);
    return traits;
}

bool family_has_rules_below(const entities_t *entities, uint32_t top) {
    for (uint32_t member = top; (member = family_next(entities, top, member, true));)
        if (entity_traits(entities, member) & TRAIT_HAS_RULES)
            return true;
    return false;
}

ambit_pose_t family_absolute_pose(const entities_t *entities, uint32_t index) {
    ambit_pose_t pose = body_at(entities, index)->pose;
    while (entity_traits(entities, index) & TRAIT_CHILD) {
        index = entity_at(entities, index)->parent;
        pose = ambit_pose_compose(entities->rotation, &body_at(entities, index)->pose, &pose);
    }
    return pose;
}

ambit_vec3_t family_absolute_position(const entities_t *entities, uint32_t index) {
    return family_absolute_pose(entities, index).position;
}

uint32_t family_next(const entities_t *entities, uint32_t top, uint32_t index, bool descend) {
    if (descend && entity_traits(entities, index) & TRAIT_PARENT)
        return entity_at(entities, index)->first_child;
    for (; index != top; index = entity_at(entities, index)->parent)
        if (entity_at(entities, index)->next_sibling)
            return entity_at(entities, index)->next_sibling;
    return 0;
}

static uint32_t living_members(const entities_t *entities, uint32_t top) {
    uint32_t count = 0;
    for (uint32_t index = top; index; index = family_next(entities, top, index, true))
        count += !(entity_traits(entities, index) & TRAIT_GONE);
    return count;
}

static uint32_t height(const entities_t *entities, uint32_t root) {
    uint32_t deepest = 0;
    for (uint32_t index = root; index; index = family_next(entities, root, index, true)) {
        uint32_t depth = family_depth(entities, index);
        if (depth > deepest && !(entity_traits(entities, index) & TRAIT_GONE))
            deepest = depth;
    }
    return deepest;
}

int family_link(entities_t *entities, uint32_t child, uint32_t parent) {
    uint32_t root = family_root(entities, parent);
    if (root == child)
        return AMBIT_ECYCLE;
    if (family_depth(entities, parent) + 1 + height(entities, child) > AMB_MAX_DEPTH ||
        living_members(entities, root) + living_members(entities, child) > AMB_MAX_FAMILY)
        return AMBIT_ELIMIT;
    entity_at(entities, child)->parent = parent;
    entity_at(entities, child)->next_sibling = entity_at(entities, parent)->first_child;
    entity_at(entities, parent)->first_child = child;
    entities_set_trait(entities, child, TRAIT_CHILD, true);
    entities_set_trait(entities, parent, TRAIT_PARENT, true);
    return 0;
}

void family_unlink(entities_t *entities, uint32_t child) {
    entity_t *entity = entity_at(entities, child);
    if (!entity->parent)
        return;
    entity_t *parent = entity_at(entities, entity->parent);
    uint32_t *link = &parent->first_child;
    while (*link != child)
        link = &entity_at(entities, *link)->next_sibling;
    *link = entity->next_sibling;
    entities_mark_dirty(entities, entity->parent, TRAIT_OUTLIER);
    entities_set_trait(entities, entity->parent, TRAIT_PARENT, parent->first_child);
    entities_set_trait(entities, child, TRAIT_CHILD, false);
    entity->parent = entity->next_sibling = 0;
}

// Returns whether it removed any. A child that is earlier on the dirty list has its own children removed by
// the next call.
static bool remove_children_of_gone(entities_t *entities) {
    bool removed = false;
    for (size_t i = 0; i < entities->dirty.count; i++) {
        uint32_t index = entities->dirty.items[i];
        if (!(entity_traits(entities, index) & TRAIT_GONE))
            continue;
        const entity_t *parent = entity_at(entities, index);
        for (uint32_t child = parent->first_child; child; child = entity_at(entities, child)->next_sibling) {
            if (entity_traits(entities, child) & TRAIT_GONE)
                continue;
            // Another worker may have removed the parent, while the commit in which the child leaves it is
            // late.
            const entity_t *entity = entity_at(entities, child);
            if (entity->host && !entity->orphan_until_ns)
                host_ask_again(entity->host, entity->id, LIMIT_ENTITIES);
            entities_remove(entities, child, parent->gone_cause);
            removed = true;
        }
    }
    return removed;
}

void family_remove_descendants_of_gone(entities_t *entities) {
    while (remove_children_of_gone(entities))
        continue;
}
