// Puts off some of the poses that are due: those of far entities, and those that the budget has no room for.
#include "gateway/core/replication/steps.h"

#include "gateway/core/interest/rate.h"
#include "gateway/core/world/family.h"

enum { NEAR_SHARE = 8 };

static double distance_to(const snapshot_t *snapshot, uint32_t index) {
    return foci_distance(&snapshot->viewer->foci,
                         entity_position(snapshot->entities, family_root(snapshot->entities, index)));
}

// The client's own entities, and whatever carries them, are never put off.
static bool is_urgent(const snapshot_t *snapshot, uint32_t handle) {
    return snapshot->viewer->view.state[snapshot->replica->handles.slot[handle]] & VIEW_URGENT;
}

static uint8_t tier_interval(const snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    return rate_interval(snapshot->viewer, snapshot->instance, handles->entity[handle],
                         handles->slot[handle]);
}

bool tier_has_turn(snapshot_t *snapshot, uint32_t handle) {
    handles_t *handles = &snapshot->replica->handles;
    handles->interval[handle] = tier_interval(snapshot, handle);
    return snapshot->entities->tick - handles->sent_tick[handle] >= handles->interval[handle];
}

// A distance costs a cache miss, so a handle's tier is worked out only every few ticks. For an entity that is
// not simply on the move, that waits until its pose is due.
static void review_tier(snapshot_t *snapshot, uint32_t handle) {
    handles_t *handles = &snapshot->replica->handles;
    bool moves = snapshot->poses->hot.items[handles->entity[handle]].time_slot;
    handles->interval[handle] = moves ? tier_interval(snapshot, handle) : 0;
}

// An entity that ceases to be urgent has its tier again by its next review.
static void exempt_own(snapshot_t *snapshot) {
    const view_t *view = &snapshot->viewer->view;
    const amb_u32s_t *owned = &snapshot->delta->owned;
    const uint32_t *handle_of = snapshot->replica->handle_of.items;
    for (size_t i = 0; i < owned->count; i++)
        for (uint32_t slot = owned->items[i]; slot != NO_SLOT && view->state[slot] & VIEW_URGENT;
             slot = view->parent[slot])
            if (handle_of[slot] != NO_HANDLE)
                snapshot->replica->handles.interval[handle_of[slot]] = 1;
}

const amb_u32s_t *defer_by_tiers(snapshot_t *snapshot, bool has_tiers) {
    const handles_t handles = snapshot->replica->handles;
    const uint32_t tick = snapshot->entities->tick;
    for (uint32_t handle = tick % TIER_REVIEW_TICKS; has_tiers && handle < handles.length;
         handle += TIER_REVIEW_TICKS)
        review_tier(snapshot, handle);
    if (has_tiers)
        exempt_own(snapshot);
    const uint8_t counted = has_tiers ? UINT8_MAX : 0;
    uint8_t *restrict has_turn = snapshot->turns.items;
    for (size_t handle = 0, end = (handles.length + AMB_COLUMN_SPARE - 1) & ~(AMB_COLUMN_SPARE - 1u);
         handle < end; handle++)
        has_turn[handle] = (handles.entity[handle] != 0) & (tick - handles.sent_tick[handle] >=
                                                            (uint32_t)(handles.interval[handle] & counted));
    amb_list_flagged(has_turn, handles.length, UINT8_MAX, &snapshot->candidates);
    return &snapshot->candidates;
}

// Priority grows with waiting, so whatever is put off is sent in the end. Nearness counts for little within
// the radius divided by NEAR_SHARE.
static float urgency(const snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    uint32_t index = handles->entity[handle];
    if (is_urgent(snapshot, handle))
        return INFINITY;
    double waited = snapshot->entities->tick - handles->sent_tick[handle];
    double distance_m = distance_to(snapshot, index), most_m = snapshot->instance->settings->radius_m;
    return (float)(waited * waited * rate_priority(snapshot->entities, index) /
                   (most_m / NEAR_SHARE + (distance_m < most_m ? distance_m : most_m)));
}

void defer_by_budget(snapshot_t *snapshot, size_t room_bits, size_t wanted_bits) {
    due_runs_t *due = &snapshot->due;
    amb_ranking_t *order = &snapshot->ranking;
    size_t own = 0;
    order->count = 0;
    for (uint32_t i = 0; i < due->count; i++) {
        amb_array_append(order, (amb_ranked_t){-urgency(snapshot, due->items[i].first), i});
        own += order->items[i].rank == -INFINITY;
    }
    size_t fitting = (size_t)((double)due->count * (double)room_bits / (double)wanted_bits);
    fitting = fitting > own ? fitting : own + (room_bits && own < due->count);
    amb_ranking_select(order->items, order->count, fitting);
    for (size_t i = fitting; i < order->count; i++)
        due->items[order->items[i].index].count = 0;
    snapshot->counters.updates_deferred += due->count - fitting;
    due->count = 0;
    for (size_t i = 0; i < order->count; i++)
        if (due->items[i].count)
            amb_array_append(due, due->items[i]);
}
