// The occluders of one instance, in slots, and the trees that find them. New occluders go into a small tree
// of their own, so that a game which builds a wall on every tick does not pay for the whole level each time.
// A zeroed level is empty.
#pragma once

#include "gateway/core/occlusion/geometry.h"

typedef struct occluder {
    geometry_t *geometry; // NULL in a free slot
    uint64_t id;
    bool is_open;
} occluder_t;

// A tree's items are places in `slots`. A slot that has been freed or used again since is only a false lead.
typedef struct level_tree {
    bounds_tree_t tree;
    amb_u32s_t slots;
} level_tree_t;

typedef struct level {
    AMB_ARRAY(occluder_t) slots;
    amb_u32s_t unused; // has room for every slot
    level_tree_t settled, recent;
    size_t removed;   // since `settled` was built
    bool is_unsorted; // `recent` has slots that its tree lacks
    uint32_t version; // rises whenever something that was hidden may have come into sight
} level_t;

#define NO_OCCLUDER UINT32_MAX

// Returns the slot, or NO_OCCLUDER without memory. The caller keeps the geometry alive.
uint32_t level_add(level_t *level, occluder_t occluder);
void level_remove(level_t *level, uint32_t slot);
void level_open(level_t *level, uint32_t slot, bool is_open);
// New occluders hide nothing until this has succeeded. False without memory.
bool level_sort(level_t *level);
void level_free(level_t *level);

static inline size_t level_count(const level_t *level) {
    return level->slots.count - level->unused.count;
}

// Lists the closed occluders whose bounds may meet a segment or a box.
typedef struct level_walk {
    const level_t *level;
    const level_tree_t *part;
    tree_walk_t walk;
} level_walk_t;

void level_walk_segment(level_walk_t *walk, const level_t *level, point_t start, point_t end);
void level_walk_box(level_walk_t *walk, const level_t *level, bounds_t box);
// NO_OCCLUDER at the end. `effort` is as in tree_walk_next.
uint32_t level_walk_next(level_walk_t *walk, int32_t *effort);
