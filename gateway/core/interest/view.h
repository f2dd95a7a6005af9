// The entities that one client should see, each in a numbered slot that it keeps until it leaves. The parent
// of every entity in a view is in the view too. A zeroed view is empty.
#pragma once

#include "base/array.h"

enum {
    VIEW_OUT_OF_RANGE = 1, // its root must come within the radius to count as in range: it has no margins
    VIEW_LINGERING = 2,    // beyond the exit margin
    VIEW_GLOBAL = 4,       // global with no rule that could hide it, or an ancestor of such an entity
    VIEW_URGENT = 8,   // never put off: the avatar, the few entities that the client came to own last, and
                       // their ancestors
    VIEW_CLAIMED = 16, // always relevant in any other way, or an ancestor of such an entity
    VIEW_RULES_BELOW = 32, // a root, some of whose descendants a rule may hide or show at any time

    VIEW_ALWAYS = VIEW_GLOBAL | VIEW_CLAIMED,
    VIEW_RESTLESS = VIEW_URGENT | VIEW_CLAIMED | VIEW_RULES_BELOW, // such a slot is due on every tick
};

#define NO_SLOT UINT32_MAX

typedef struct view {
    // Side by side, by slot.
    int64_t *linger_end_ns; // with VIEW_LINGERING
    uint32_t *parent;       // a slot, or NO_SLOT
    uint32_t *entity;       // 0 in a free slot
    uint16_t *check_at;     // see recheck_schedule.h
    uint8_t *state;
    uint32_t length, capacity;
    uint32_t lowest_free; // no slot before it is free
} view_t;

// NO_SLOT without memory, or when the view has AMB_MAX_HANDLES.
uint32_t view_add(view_t *view, uint32_t entity);
void view_remove(view_t *view, uint32_t slot);
// NO_SLOT if the entity is not in view. It searches the whole view.
uint32_t view_find(const view_t *view, uint32_t entity);
void view_free(view_t *view);
