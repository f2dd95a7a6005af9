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

// A distance costs a cache miss, so each handle's tier is worked out only every few ticks.
void defer_by_tiers(snapshot_t *snapshot) {
    handles_t *handles = &snapshot->replica->handles;
    due_runs_t *due = &snapshot->due;
    uint32_t tick = snapshot->entities->tick;
    for (uint32_t handle = tick % TIER_REVIEW_TICKS; handle < handles->length; handle += TIER_REVIEW_TICKS)
        handles->interval[handle] = 0;
    size_t remaining = 0;
    for (size_t i = 0; i < due->count; i++) {
        uint32_t handle = due->items[i].first;
        if (!handles->interval[handle])
            handles->interval[handle] = tier_interval(snapshot, handle);
        due->items[remaining] = due->items[i];
        remaining +=
            (tick - handles->sent_tick[handle] >= handles->interval[handle]) | is_urgent(snapshot, handle);
    }
    due->count = remaining;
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
