// What interest hands to replication: how one client's view has changed in one tick, by slot. A slot that is
// left in a tick is not used again in that tick. Every list has room for all that can be on it.
#pragma once

#include "base/array.h"

#include <ambit/types.h>

typedef struct view_leave {
    uint32_t slot;
    ambit_leave_cause_t cause;
    bool shows_last_state; // it is destroyed, and would have stayed in view had it lived
} view_leave_t;

// Whether the client may learn nothing more of the entity, not even this tick's fields and events.
static inline bool leave_is_denial(ambit_leave_cause_t cause) {
    return cause == AMBIT_LEAVE_HIDDEN || cause == AMBIT_LEAVE_OCCLUDED;
}

typedef struct view_change {
    uint32_t slot;
    bool redefined;      // see TRAIT_REDEFINED
    bool fields_changed; // their values, or which of them the client may read
} view_change_t;

typedef struct view_event {
    uint32_t index;  // in the instance's events
    uint32_t slot;   // of its entity, which may be leaving; or NO_SLOT
    bool may_appear; // its entity was in range, and may be shown for the length of the event if it is not in
                     // view
} view_event_t;

typedef AMB_ARRAY(view_event_t) view_events_t;

typedef struct view_delta {
    amb_u32s_t entered;
    AMB_ARRAY(view_leave_t) left;
    AMB_ARRAY(view_change_t) changed; // may name slots that are also in `left`
    view_events_t events;             // in the order in which workers sent them
    amb_u32s_t owned;                 // all that the client owns and sees
    const uint32_t *last_view;        // the viewer's ghosts, which are not slots
    size_t last_view_count;

    bool focus_jumped;   // the view is incomplete until workers have answered for the new regions
    bool focus_outran;   // the same, but for a focus that may do so on every tick
    bool has_promotions; // an entity whose enter waits has become always relevant or urgent
    bool overflowed;     // the view could not grow, so the client must be closed
} view_delta_t;
