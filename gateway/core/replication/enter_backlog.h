// The far end of a long list of waiting enters, sorted once so that a tick need not look at it. It holds
// whole families, nearest first and parents first. A zeroed backlog is empty.
#pragma once

#include "base/ranking.h"
#include "gateway/core/interest/view.h"

typedef struct enter_backlog {
    amb_ranking_t order;  // slots, with the ranks of their roots. Some have been taken out since
    amb_buffer_t is_held; // by slot
    size_t next;          // in `order`
    size_t held;
    uint32_t travel;     // of the recheck schedule's odometer, since the sort
    uint16_t odometer;   // as last read
    uint8_t pause_ticks; // before the next sort, lest a view in constant upheaval be sorted on every tick
} enter_backlog_t;

// For an empty backlog: makes room for a view of so many slots. False without memory.
bool enter_backlog_start(enter_backlog_t *backlog, size_t slots, uint16_t odometer);
void enter_backlog_add(enter_backlog_t *backlog, uint32_t slot, float rank);
void enter_backlog_free(enter_backlog_t *backlog);

static inline bool enter_backlog_holds(const enter_backlog_t *backlog, uint32_t slot) {
    return slot < backlog->is_held.count && backlog->is_held.items[slot];
}

// Returns whether it held the slot.
bool enter_backlog_remove(enter_backlog_t *backlog, uint32_t slot);
// Of the first family, in a backlog that is not empty.
float enter_backlog_first_rank(enter_backlog_t *backlog);
// Moves the first families to `waiting`, until at least `count` slots have moved or none is left.
void enter_backlog_take(enter_backlog_t *backlog, const view_t *view, size_t count, amb_u32s_t *waiting);
// Moves them all, because their order or their families no longer hold, or because any may be needed.
void enter_backlog_dissolve(enter_backlog_t *backlog, const view_t *view, amb_u32s_t *waiting);
