// Puts off some of the poses that are due: those of far entities, and those that the budget has no room for.
#include "gateway/core/replication/steps.h"

#include "gateway/core/interest/nearness.h"
#include "gateway/core/interest/rate.h"
#include "gateway/core/world/family.h"

enum {
    NEAR_SHARE = 8,
    MAX_RUN_AGE = 16, // ticks. An older baseline gets a record of its own, lest it widen all the others
};

static double distance_to(const snapshot_t *snapshot, uint32_t index) {
    return foci_nearness_m(&snapshot->viewer->foci, snapshot->entities,
                           family_root(snapshot->entities, index));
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
// not simply on the move, that waits until it is, or until its pose is due.
static void review_tiers(snapshot_t *snapshot, size_t end) {
    const handles_t handles = snapshot->replica->handles;
    const hot_state_t *hot = snapshot->hot.items;
    for (size_t handle = snapshot->entities->tick % TIER_REVIEW_TICKS; handle < handles.length;
         handle += TIER_REVIEW_TICKS)
        handles.interval[handle] = hot[handle].time_slot ? tier_interval(snapshot, (uint32_t)handle) : 0;
    uint8_t any_has_set_off = 0;
    for (size_t handle = 0; handle < end; handle++)
        any_has_set_off |= (uint8_t)((handles.interval[handle] == 0) & (hot[handle].time_slot != 0));
    for (uint32_t handle = 0; any_has_set_off && handle < handles.length; handle++)
        if (!handles.interval[handle] && hot[handle].time_slot)
            handles.interval[handle] = tier_interval(snapshot, handle);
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

// In whole blocks and without branches, for vector code.
uint32_t defer_by_tiers(snapshot_t *snapshot) {
    const handles_t handles = snapshot->replica->handles;
    const uint32_t tick = snapshot->entities->tick;
    const size_t end = (handles.length + BLOCK_HANDLES - 1) & ~(BLOCK_HANDLES - 1u);
    review_tiers(snapshot, end);
    exempt_own(snapshot);
    uint32_t *restrict turns = snapshot->turns.items;
    int16_t oldest = 1;
    for (size_t handle = 0; handle < end; handle++) {
        uint32_t waits = 0u - (tick - handles.sent_tick[handle] < handles.interval[handle]);
        turns[handle] = handles.entity[handle] & ~waits;
        uint32_t age = tick - handles.acked_tick[handle];
        int16_t counted = (int16_t)(age & (0u - ((turns[handle] != 0) & (age <= MAX_RUN_AGE))));
        oldest = (int16_t)(counted > oldest ? counted : oldest);
    }
    memset(turns + end, 0, SKIPPABLE_HANDLES * sizeof *turns);
    return (uint32_t)oldest;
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
