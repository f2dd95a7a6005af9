#include "gateway/core/replication/enter_backlog.h"

#include <string.h>

enum { PAUSE_TICKS = 8 };

bool enter_backlog_start(enter_backlog_t *backlog, size_t slots, uint16_t odometer) {
    if (!amb_array_reserve(&backlog->order, slots) || !amb_array_reserve(&backlog->is_held, slots))
        return false;
    memset(backlog->is_held.items, 0, slots);
    backlog->is_held.count = slots;
    backlog->order.count = backlog->next = backlog->travel = 0;
    backlog->odometer = odometer;
    return true;
}

void enter_backlog_add(enter_backlog_t *backlog, uint32_t slot, float rank) {
    amb_array_append(&backlog->order, (amb_ranked_t){rank, slot});
    backlog->is_held.items[slot] = true;
    backlog->held++;
}

void enter_backlog_free(enter_backlog_t *backlog) {
    amb_array_free(&backlog->order);
    amb_array_free(&backlog->is_held);
    *backlog = (enter_backlog_t){0};
}

bool enter_backlog_remove(enter_backlog_t *backlog, uint32_t slot) {
    if (!enter_backlog_holds(backlog, slot))
        return false;
    backlog->is_held.items[slot] = false;
    backlog->held--;
    return true;
}

static amb_ranked_t first_held(enter_backlog_t *backlog) {
    while (!backlog->is_held.items[backlog->order.items[backlog->next].index])
        backlog->next++;
    return backlog->order.items[backlog->next];
}

float enter_backlog_first_rank(enter_backlog_t *backlog) {
    return first_held(backlog).rank;
}

void enter_backlog_take(enter_backlog_t *backlog, const view_t *view, size_t count, amb_u32s_t *waiting) {
    for (size_t taken = 0; backlog->held; taken++) {
        uint32_t slot = first_held(backlog).index;
        if (taken >= count && view->parent[slot] == NO_SLOT)
            return;
        enter_backlog_remove(backlog, slot);
        amb_array_append(waiting, slot);
    }
}

void enter_backlog_dissolve(enter_backlog_t *backlog, const view_t *view, amb_u32s_t *waiting) {
    if (backlog->held)
        backlog->pause_ticks = PAUSE_TICKS;
    enter_backlog_take(backlog, view, SIZE_MAX, waiting);
}
