#include "gateway/core/occlusion/level.h"

uint32_t level_add(level_t *level, occluder_t occluder) {
    if (!amb_array_reserve(&level->slots, level->slots.count + 1) ||
        !amb_array_reserve(&level->unused, level->slots.count + 1) ||
        !amb_array_reserve(&level->recent.slots, level->recent.slots.count + 1))
        return NO_OCCLUDER;
    uint32_t slot =
        level->unused.count ? level->unused.items[--level->unused.count] : (uint32_t)level->slots.count++;
    level->slots.items[slot] = occluder;
    amb_array_append(&level->recent.slots, slot);
    level->is_unsorted = true;
    return slot;
}

void level_remove(level_t *level, uint32_t slot) {
    level->slots.items[slot] = (occluder_t){0};
    amb_array_append(&level->unused, slot);
    level->removed++;
    level->version++;
}

void level_open(level_t *level, uint32_t slot, bool is_open) {
    level->version += is_open && !level->slots.items[slot].is_open;
    level->slots.items[slot].is_open = is_open;
}

// A free slot gets the bounds of a point, since a tree needs a place for each item.
static bool build(const level_t *level, bounds_tree_t *tree, const amb_u32s_t *slots) {
    bounds_t *bounds = malloc((slots->count + 1) * sizeof *bounds);
    for (size_t i = 0; bounds && i < slots->count; i++) {
        const geometry_t *geometry = level->slots.items[slots->items[i]].geometry;
        bounds[i] = geometry ? geometry->bounds : (bounds_t){0};
    }
    bool is_built = bounds && bounds_tree_build(tree, bounds, (uint32_t)slots->count);
    free(bounds);
    return is_built;
}

static bool settle(level_t *level) {
    amb_u32s_t slots = {0};
    bool has_room = true;
    for (uint32_t slot = 0; has_room && slot < level->slots.count; slot++)
        has_room = !level->slots.items[slot].geometry || amb_array_push(&slots, slot);
    if (!has_room || !build(level, &level->settled.tree, &slots)) {
        amb_array_free(&slots);
        return false;
    }
    amb_array_free(&level->settled.slots);
    level->settled.slots = slots;
    level->recent.slots.count = level->recent.tree.count = level->removed = 0;
    return true;
}

// With the small tree kept to the square root of the large one, the two kinds of building cost alike.
bool level_sort(level_t *level) {
    size_t recent = level->recent.slots.count, settled = level->settled.slots.count;
    if (recent * recent > 2 * settled || 2 * level->removed > settled + recent) {
        if (!settle(level))
            return false;
    } else if (level->is_unsorted && !build(level, &level->recent.tree, &level->recent.slots)) {
        return false;
    }
    level->is_unsorted = false;
    return true;
}

void level_free(level_t *level) {
    amb_array_free(&level->slots);
    amb_array_free(&level->unused);
    amb_array_free(&level->settled.tree);
    amb_array_free(&level->settled.slots);
    amb_array_free(&level->recent.tree);
    amb_array_free(&level->recent.slots);
}

void level_walk_segment(level_walk_t *walk, const level_t *level, point_t start, point_t end) {
    walk->level = level;
    walk->part = &level->settled;
    tree_walk_segment(&walk->walk, &level->settled.tree, start, end);
}

void level_walk_box(level_walk_t *walk, const level_t *level, bounds_t box) {
    walk->level = level;
    walk->part = &level->settled;
    tree_walk_box(&walk->walk, &level->settled.tree, box);
}

uint32_t level_walk_next(level_walk_t *walk, int32_t *effort) {
    const level_t *level = walk->level;
    for (;;) {
        for (uint32_t item; tree_walk_next(&walk->walk, effort, &item);) {
            uint32_t slot = walk->part->slots.items[item];
            if (level->slots.items[slot].geometry && !level->slots.items[slot].is_open)
                return slot;
        }
        if (walk->part == &level->recent)
            return NO_OCCLUDER;
        walk->part = &level->recent;
        tree_walk_restart(&walk->walk, &level->recent.tree);
    }
}
