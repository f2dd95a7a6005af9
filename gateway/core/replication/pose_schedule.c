// Which poses a client is sent in a tick, and in how many bits: all that changed after its baseline,
// unless a rate tier or its budget puts some off.
#include "gateway/core/replication/steps.h"

#include "gateway/core/interest/rate.h"

enum {
    PAYLOAD_OVERHEAD_BYTES = 48,
    WHOLE_CELL_POSITION_BITS = 96,
    MAX_SKIPPED_TICKS = 1024, // so that no baseline grows old enough to wrap
    MIN_MAPPED_HANDLES = 10,  // for fewer, a tag each is shorter than a run's head and map
};

// A record of n bits an axis reaches 2^(n-1) - 1 steps either way.
static uint32_t reach_of(unsigned tag) {
    return (1u << (amb_axis_width(tag - AMB_TAG_FIRST_LAYERED + 1) - 1)) - 1;
}

uint8_t schedule_tag(uint16_t max_steps_per_tick, uint32_t age) {
    if (age > STEP_BOUND_TICKS || max_steps_per_tick == STEPS_UNKNOWN)
        return AMB_TAG_WHOLE;
    uint8_t tag = AMB_TAG_FIRST_LAYERED;
    while (tag < AMB_TAG_WHOLE && max_steps_per_tick * age > reach_of(tag))
        tag++;
    return tag;
}

static bool is_alike(const run_key_t *key, hot_state_t hot_state, uint32_t acked_tick, uint8_t state) {
    return !(state & key->barred_states) && acked_tick - key->acked_tick < key->acked_span &&
           hot_state.time_slot == key->time_slot && hot_state.max_steps_per_tick >= key->least_steps &&
           hot_state.max_steps_per_tick <= key->most_steps;
}

// As avx2_find_alike does.
static handle_span_t find_alike(const run_key_t *key, columns_t columns, size_t count) {
    static const uint32_t NOTHING[BLOCK_HANDLES];
    size_t at = 0, holes = 0;
    for (; at < count && (at % BLOCK_HANDLES || memcmp(columns.entity + at, NOTHING, sizeof NOTHING) != 0);
         at++) {
        if (columns.entity[at] && !is_alike(key, columns.hot[at], columns.acked[at], columns.state[at]))
            break;
        holes += !columns.entity[at];
    }
    return (handle_span_t){at, holes};
}

// Makes a run of one handle longer, by the handles before `end` that can share it. Their baselines are
// `age` ticks old, or up to `span` - 1 ticks newer.
static void extend_run(const snapshot_t *snapshot, due_run_t *run, size_t end, uint32_t age, uint32_t span) {
    const size_t first = run->first, next = first + 1;
    const unsigned tag = run->tag;
    const handles_t *handles = &snapshot->replica->handles;
    const hot_state_t *hot = snapshot->hot.items;
    uint32_t most = reach_of(tag) / age;
    const run_key_t key = {.acked_tick = snapshot->entities->tick - age,
                           .acked_span = span,
                           .least_steps =
                               (uint16_t)(tag == AMB_TAG_FIRST_LAYERED ? 0 : reach_of(tag - 1) / age + 1),
                           .most_steps = (uint16_t)(most < STEPS_UNKNOWN ? most : STEPS_UNKNOWN - 1),
                           .time_slot = hot[first].time_slot,
                           .barred_states = HANDLE_UNCONFIRMED | HANDLE_STALE_RECORD};
    const columns_t columns = {snapshot->carried + next, handles->acked_tick + next, hot + next,
                               handles->state + next};
    handle_span_t more = AVX2_OR_PORTABLE(snapshot->uses_avx2, find_alike)(&key, columns, end - next);
    for (; more.holes && !columns.entity[more.count - 1]; more.holes--)
        more.count--;
    if (more.holes && 1 + more.count < MIN_MAPPED_HANDLES)
        for (more = (handle_span_t){0}; columns.entity[more.count];)
            more.count++;
    run->count = (uint16_t)(1 + more.count);
    run->holes = (uint16_t)more.holes;
}

// Copies them side by side, for find_alike.
static void gather_hot_states(snapshot_t *snapshot) {
    const handles_t *handles = &snapshot->replica->handles;
    const hot_state_t *by_entity = snapshot->poses->hot.items;
    const uint32_t *entity = handles->entity;
    hot_state_t *by_handle = snapshot->hot.items;
    for (size_t first = 0, length = handles->length; first < length; first += BLOCK_HANDLES)
        for (size_t i = first; i < first + BLOCK_HANDLES; i++)
            by_handle[i] = by_entity[entity[i]];
}

static inline due_run_t single_run(const snapshot_t *snapshot, uint32_t handle, uint32_t age) {
    return (due_run_t){.first = handle,
                       .count = 1,
                       .tag = schedule_tag(snapshot->hot.items[handle].max_steps_per_tick, age),
                       .guarded = snapshot->replica->handles.state[handle] & HANDLE_UNCONFIRMED};
}

static inline bool can_lead_run(const snapshot_t *snapshot, const due_run_t *due) {
    return due->tag != AMB_TAG_WHOLE && !due->guarded && snapshot->hot.items[due->first].time_slot;
}

static inline size_t run_end(const snapshot_t *snapshot, size_t first, size_t longest_run) {
    size_t length = snapshot->replica->handles.length;
    return length - first < longest_run ? length : first + longest_run;
}

static void list_due(snapshot_t *snapshot, size_t longest_run) {
    const handles_t handles = snapshot->replica->handles;
    const pose_cache_t *poses = snapshot->poses;
    const uint32_t tick = snapshot->entities->tick;
    due_run_t *due = snapshot->due.items;
    for (size_t handle = 0, next; handle < handles.length; handle = next) {
        uint32_t index = handles.entity[handle], age = tick - handles.acked_tick[handle];
        next = handle + 1;
        if (!index || tick - pose_last_change(poses, index).tick >= age) {
            // A pose that has not changed since its baseline is as good as acknowledged now.
            handles.acked_tick[handle] = tick;
            continue;
        }
        if (handles.state[handle] & HANDLE_STALE_RECORD)
            continue;
        *due = single_run(snapshot, (uint32_t)handle, age);
        if (longest_run > 1 && can_lead_run(snapshot, due))
            extend_run(snapshot, due, run_end(snapshot, handle, longest_run), age, 1);
        next = handle + due++->count;
    }
    snapshot->due.count = (size_t)(due - snapshot->due.items);
    snapshot->replica->is_settled = !snapshot->due.count;
}

// Makes a run of one handle longer among the handles that the tiers leave. Their baselines differ, so it is
// as wide as the oldest needs.
static void extend_sparse_run(const snapshot_t *snapshot, due_run_t *run, size_t end, uint32_t run_age) {
    uint32_t index = snapshot->carried[run->first];
    due_run_t wide = *run;
    wide.tag = schedule_tag(snapshot->hot.items[run->first].max_steps_per_tick, run_age);
    if (wide.tag == AMB_TAG_WHOLE)
        return;
    extend_run(snapshot, &wide, end, run_age,
               run_age - (snapshot->entities->tick - pose_last_change(snapshot->poses, index).tick));
    if (wide.count > 1)
        *run = wide;
}

// Like list_due, but of the handles that the tiers leave. It takes those that are not due out of the turns.
static void list_due_in_turn(snapshot_t *snapshot, uint32_t run_age, size_t longest_run) {
    const handles_t handles = snapshot->replica->handles;
    const uint32_t tick = snapshot->entities->tick;
    uint32_t *entity = snapshot->turns.items, settled = 0;
    due_run_t *due = snapshot->due.items;
    for (uint32_t handle = 0, next; handle < handles.length; handle = next) {
        uint32_t index = entity[handle], age = tick - handles.acked_tick[handle];
        next = handle + 1;
        if (!index)
            continue;
        bool is_held = tick - pose_last_change(snapshot->poses, index).tick >= age;
        settled += is_held;
        handles.acked_tick[handle] = is_held ? tick : handles.acked_tick[handle];
        if (is_held || handles.state[handle] & HANDLE_STALE_RECORD ||
            (!handles.interval[handle] && !tier_has_turn(snapshot, handle))) {
            entity[handle] = 0;
            continue;
        }
        *due = single_run(snapshot, handle, age);
        if (longest_run > 1 && can_lead_run(snapshot, due) && age <= run_age)
            extend_sparse_run(snapshot, due, run_end(snapshot, handle, longest_run), run_age);
        next = handle + due++->count;
    }
    snapshot->due.count = (size_t)(due - snapshot->due.items);
    snapshot->replica->is_settled = settled == handles.held;
}

// Of one record of the run.
static size_t record_bits(const snapshot_t *snapshot, due_run_t due) {
    const amb_pose_format_t *format = &snapshot->poses->format;
    size_t bits = 2 * AMB_TAG_BITS + (due.guarded ? 2 * AMB_TAG_BITS + AMB_GUARD_BITS : 0);
    bits += sampled_width(&due);
    if (format->codec != AMB_CODEC_CELL)
        return bits + snapshot->poses->wholes.items[snapshot->replica->handles.entity[due.first]].record.bits;
    unsigned layers = due.tag - AMB_TAG_FIRST_LAYERED + 1u;
    return bits + snapshot->poses->rotation_width +
           (layers > AMB_LAYERS ? WHOLE_CELL_POSITION_BITS : amb_layers_width(layers, format->vertical_drop));
}

// What the stream leaves of the tick's allowance, but half even if the stream was promised more before these
// poses were known. The next tick pays the difference.
static size_t pose_room_bytes(const snapshot_t *snapshot) {
    size_t backlog = channel_backlog(snapshot->channel), half = snapshot->allowance / 2;
    size_t room = snapshot->allowance - (backlog < half ? backlog : half);
    size_t overhead = (room / AMB_PAYLOAD_BYTES + 1) * PAYLOAD_OVERHEAD_BYTES;
    return room > overhead ? room - overhead : room > 0;
}

static size_t due_bits(const snapshot_t *snapshot) {
    const due_runs_t *due = &snapshot->due;
    size_t bits = 0;
    for (size_t i = 0; i < due->count; i++)
        bits += (size_t)(due->items[i].count - due->items[i].holes) * record_bits(snapshot, due->items[i]) +
                due->items[i].holes;
    return bits;
}

// When nothing has been put off, every pose was as good as sent in the last tick.
static void start_keeping_sent_ticks(snapshot_t *snapshot) {
    handles_t *handles = &snapshot->replica->handles;
    for (uint32_t handle = 0; !snapshot->replica->keeps_sent_ticks && handle < handles->length; handle++)
        handles->sent_tick[handle] = snapshot->entities->tick - 1;
    snapshot->replica->keeps_sent_ticks = true;
}

static void note_sent_ticks(snapshot_t *snapshot) {
    const due_runs_t *due = &snapshot->due;
    for (size_t i = 0; i < due->count; i++)
        snapshot->replica->handles.sent_tick[due->items[i].first] = snapshot->entities->tick;
}

static void note_sent_turns(snapshot_t *snapshot) {
    const uint32_t *turns = snapshot->turns.items, tick = snapshot->entities->tick;
    uint32_t *restrict sent_tick = snapshot->replica->handles.sent_tick;
    for (size_t handle = 0, length = snapshot->replica->handles.length; handle < length; handle++)
        sent_tick[handle] = turns[handle] ? tick : sent_tick[handle];
}

// Returns the bits that the due poses take. Without tiers `run_age` is 0.
static size_t list_poses(snapshot_t *snapshot, uint32_t run_age, size_t longest_run) {
    if (run_age)
        list_due_in_turn(snapshot, run_age, longest_run);
    else
        list_due(snapshot, longest_run);
    masks_assign(snapshot);
    size_t bits = due_bits(snapshot);
    snapshot->replica->pose_bytes = bits / 8;
    return bits;
}

// While nothing in the instance moves, a client that holds every pose needs no look at its handles.
static bool skips_tick(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    const uint32_t tick = snapshot->entities->tick, age = tick - replica->settled_tick;
    if (replica->is_settled && tick - snapshot->poses->changed_tick >= age && tick % MAX_SKIPPED_TICKS) {
        replica->settled_tick = tick;
        return replica->has_skipped = true;
    }
    uint32_t *acked = replica->handles.acked_tick;
    for (uint32_t handle = 0; replica->has_skipped && handle < replica->handles.length; handle++)
        acked[handle] = tick - acked[handle] > age ? tick - age : acked[handle];
    replica->has_skipped = false;
    replica->settled_tick = tick;
    return false;
}

void schedule_poses(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    snapshot->due.count = 0;
    if (snapshot->stalled || skips_tick(snapshot))
        return;
    size_t room_bits = 8 * pose_room_bytes(snapshot);
    bool has_tiers = rate_can_be_lower(snapshot->viewer, snapshot->instance);
    gather_hot_states(snapshot);
    if (has_tiers)
        start_keeping_sent_ticks(snapshot);
    uint32_t run_age = has_tiers ? defer_by_tiers(snapshot) : 0;
    snapshot->carried = has_tiers ? snapshot->turns.items : replica->handles.entity;
    if (8 * replica->pose_bytes <= room_bits && list_poses(snapshot, run_age, UINT16_MAX) <= room_bits) {
        replica->keeps_sent_ticks = has_tiers;
        if (has_tiers)
            note_sent_turns(snapshot);
        return;
    }
    // The budget chooses among single handles.
    start_keeping_sent_ticks(snapshot);
    size_t wanted_bits = list_poses(snapshot, run_age, 1);
    if (wanted_bits > room_bits)
        defer_by_budget(snapshot, room_bits, wanted_bits);
    note_sent_ticks(snapshot);
}
