// Which poses a client is sent in a tick, and in how many bits: all that changed after its baseline,
// unless a rate tier or its budget puts some off.
#include "gateway/core/fanout/turn.h"

#include "gateway/core/world/family.h"
#include "proto/pose_section.h"

enum { PAYLOAD_OVERHEAD_BYTES = 48, WHOLE_CELL_POSITION_BITS = 96, NEAR_M = 8, TIER_REVIEW_TICKS = 8 };

// `steps` is the furthest that the entity can be from any value that the client may hold.
// A record of n bits an axis reaches 2^(n-1) - 1 steps either way.
static uint32_t tag_for_reach(uint32_t steps) {
    uint32_t tag = AMB_TAG_FIRST_LAYERED;
    for (unsigned layers = 1; layers <= AMB_LAYERS; layers++)
        tag += steps >= 1u << (amb_axis_width(layers) - 1);
    return tag;
}

// 0 if no pose is to be sent after all.
static uint32_t unusual_due(const view_t *view, uint32_t handle, const entity_record_t *record,
                            uint32_t age) {
    if (!view->entity[handle] || view->state[handle] & SLOT_STALE_RECORD)
        return 0;
    bool bounded = age <= STRIDE_TICKS && record->stride != STRIDE_UNKNOWN;
    return handle << DUE_HANDLE_SHIFT | (view->state[handle] & SLOT_UNCONFIRMED ? DUE_GUARDED : 0) |
           (bounded ? tag_for_reach(record->stride * age) : AMB_TAG_WHOLE);
}

static void list_due(turn_t *turn) {
    const view_t *view = &turn->viewer->view;
    const entity_record_t *records = turn->entities->records.items;
    const uint32_t *held = view->entity, tick = turn->entities->tick;
    const uint8_t *state = view->state;
    uint32_t *acked = view->acked_tick, *due = turn->lane->due.items;
    for (uint32_t handle = 0, length = view->length; handle < length; handle++) {
        const entity_record_t *record = &records[held[handle]];
        uint32_t age = tick - acked[handle], reach = record->stride * age;
        if (tick - record->changed_tick >= age)
            acked[handle] = tick; // unchanged since its baseline, it is as good as acknowledged now
        else if (age <= STRIDE_TICKS && reach < 1u << (amb_axis_width(3) - 1) && held[handle] &&
                 !state[handle])
            *due++ = handle << DUE_HANDLE_SHIFT | tag_for_reach(reach);
        else if ((*due = unusual_due(view, handle, record, age)))
            due++;
    }
    turn->lane->due.count = (size_t)(due - turn->lane->due.items);
}

static size_t record_bits(const turn_t *turn, uint32_t due) {
    const amb_pose_format_t *format = &turn->entities->format;
    size_t bits = 2 * AMB_TAG_BITS + (due & DUE_GUARDED ? 22 : 0);
    if (format->codec != AMB_CODEC_CELL)
        return bits +
               turn->entities->wholes.items[turn->viewer->view.entity[due >> DUE_HANDLE_SHIFT]].record.bits;
    unsigned layers = (due & DUE_TAG) - AMB_TAG_FIRST_LAYERED + 1;
    return bits + amb_rotation_width(format) +
           (layers > AMB_LAYERS ? WHOLE_CELL_POSITION_BITS : amb_layers_width(layers, format->vertical_drop));
}

static double distance_to(const turn_t *turn, uint32_t index) {
    return foci_distance(&turn->viewer->foci,
                         entity_at(turn->entities, family_root(turn->entities, index))->pose.position);
}

// The client's own entities, and whatever carries them, are never put off.
static bool is_own(const turn_t *turn, uint32_t index) {
    return verdict_mark(&turn->lane->verdict, index) & MARK_OWN;
}

// When nothing has been put off, every pose was as good as sent in the last tick.
static void start_keeping_sent_ticks(turn_t *turn) {
    view_t *view = &turn->viewer->view;
    for (uint32_t handle = 0; !turn->progress->keeps_sent_ticks && handle < view->length; handle++)
        view->sent_tick[handle] = turn->entities->tick - 1;
    turn->progress->keeps_sent_ticks = true;
}

static uint8_t tier_interval(const turn_t *turn, uint32_t index) {
    const world_settings_t *world = turn->instance->settings;
    double distance_m = distance_to(turn, index);
    uint32_t interval = 1;
    for (uint32_t i = 0; i < world->tier_count && distance_m > world->tiers[i].distance_m; i++)
        interval = world->tiers[i].interval;
    return (uint8_t)interval;
}

// A distance costs a cache miss, so each handle's tier is looked at only every few ticks.
static void apply_tiers(turn_t *turn) {
    view_t *view = &turn->viewer->view;
    amb_u32s_t *due = &turn->lane->due;
    uint32_t tick = turn->entities->tick;
    for (uint32_t handle = tick % TIER_REVIEW_TICKS; handle < view->length; handle += TIER_REVIEW_TICKS) {
        view->interval[handle] = 0;
        amb_prefetch(&entity_at(turn->entities, view->entity[handle])->pose);
    }
    size_t kept = 0;
    for (size_t i = 0; i < due->count; i++) {
        uint32_t handle = due->items[i] >> DUE_HANDLE_SHIFT, index = view->entity[handle];
        if (!view->interval[handle])
            view->interval[handle] = tier_interval(turn, index);
        due->items[kept] = due->items[i];
        kept += (tick - view->sent_tick[handle] >= view->interval[handle]) | is_own(turn, index);
    }
    due->count = kept;
}

// Priority grows with waiting, so whatever is put off is sent in the end.
static float urgency(const turn_t *turn, uint32_t handle) {
    const view_t *view = &turn->viewer->view;
    uint32_t index = view->entity[handle];
    if (is_own(turn, index))
        return INFINITY;
    double waited = turn->entities->tick - view->sent_tick[handle];
    double distance_m = distance_to(turn, index), most_m = turn->instance->settings->radius_m;
    return (float)(waited * waited * entity_at(turn->entities, index)->priority /
                   (most_m / NEAR_M + (distance_m < most_m ? distance_m : most_m)));
}

static void apply_budget(turn_t *turn, size_t room_bits, size_t wanted_bits) {
    amb_u32s_t *due = &turn->lane->due;
    ranking_t *order = &turn->lane->verdict.ranking;
    size_t own = 0;
    order->count = 0;
    for (uint32_t i = 0; i < due->count; i++) {
        append(order, (ranked_t){-urgency(turn, due->items[i] >> DUE_HANDLE_SHIFT), i});
        own += order->items[i].rank == -INFINITY;
    }
    size_t fitting = (size_t)((double)due->count * (double)room_bits / (double)wanted_bits);
    fitting = fitting > own ? fitting : own + (room_bits && own < due->count);
    ranking_select(order->items, order->count, fitting);
    for (size_t i = fitting; i < order->count; i++)
        due->items[order->items[i].index] = 0; // no tag is 0
    turn->lane->counters.updates_deferred += due->count - fitting;
    due->count = 0;
    for (size_t i = 0; i < order->count; i++)
        if (due->items[i])
            append(due, due->items[i]);
}

// What the stream leaves of the tick's allowance, but half even if the stream was promised more before these
// poses were known. The next tick pays the difference.
static size_t pose_room_bytes(const turn_t *turn) {
    size_t backlog = channel_backlog(turn->channel), half = turn->allowance / 2;
    size_t room = turn->allowance - (backlog < half ? backlog : half);
    size_t overhead = (room / AMB_PAYLOAD_BYTES + 1) * PAYLOAD_OVERHEAD_BYTES;
    return room > overhead ? room - overhead : room > 0;
}

// Usually a bound on the size shows that all of them fit, without adding them up.
static void fit_budget(turn_t *turn) {
    const amb_u32s_t *due = &turn->lane->due;
    size_t room_bits = 8 * pose_room_bytes(turn), wanted_bits = 0;
    if (!due->count || due->count * record_bits(turn, due->items[0] | DUE_TAG) <= room_bits / 2) {
        turn->progress->pose_bytes = due->count ? due->count * record_bits(turn, due->items[0]) / 8 : 0;
        turn->progress->keeps_sent_ticks = turn->instance->settings->tier_count;
        return;
    }
    start_keeping_sent_ticks(turn);
    for (size_t i = 0; i < due->count; i++)
        wanted_bits += record_bits(turn, due->items[i]);
    turn->progress->pose_bytes = wanted_bits / 8;
    if (wanted_bits > room_bits)
        apply_budget(turn, room_bits, wanted_bits);
}

void schedule_poses(turn_t *turn) {
    view_t *view = &turn->viewer->view;
    amb_u32s_t *due = &turn->lane->due;
    due->count = 0;
    if (!amb_array_reserve(due, view->length + 1u)) {
        turn->channel->failure = AMBIT_ENOMEM;
        return;
    }
    if (turn->stalled)
        return;
    list_due(turn);
    if (turn->instance->settings->tier_count) {
        start_keeping_sent_ticks(turn);
        apply_tiers(turn);
    }
    fit_budget(turn);
    for (size_t i = 0; turn->progress->keeps_sent_ticks && i < due->count; i++)
        view->sent_tick[due->items[i] >> DUE_HANDLE_SHIFT] = turn->entities->tick;
}
