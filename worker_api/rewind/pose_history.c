#include "worker_api/rewind/pose_history.h"

#include "base/durations.h"
#include "grid/vec3.h"

#include <assert.h>

static const int64_t MAX_STRIDE_NS = 1100 * AMB_MS; // as a gateway has it: a longer pause is rest
static const int64_t MAX_AGE_NS = INT64_C(1) << 60;
static const uint64_t UNKNOWN_MM = UINT64_C(1) << 50; // a step under a parent, or one at least this long

static void free_trace(amb_trace_t *trace) {
    free(trace->moments);
    free(trace);
}

void amb_pose_history_free(amb_pose_history_t *history) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&history->traces, &cursor, &entry);)
        free_trace(amb_map_pointer(entry.value));
    amb_map_free(&history->traces);
    amb_array_free(&history->active);
}

int64_t amb_pose_history_time_ns(const amb_pose_history_t *history, int64_t game_ns) {
    return history->newest_ns -
           amb_clamp_ns(history->game_ns - amb_tame_time(game_ns), -MAX_AGE_NS, MAX_AGE_NS);
}

static bool resize(amb_trace_t *trace, uint32_t capacity) {
    amb_moment_t *moments = malloc(capacity * sizeof *moments);
    if (!moments)
        return false;
    for (uint32_t i = 0; i < trace->count; i++)
        moments[i] = *amb_trace_at(trace, i);
    free(trace->moments);
    trace->moments = moments;
    trace->first = 0;
    trace->capacity = capacity;
    return true;
}

// From the moment before, if there is one. A whole number, so that a sum of steps does not drift.
static uint64_t step_mm(const amb_trace_t *trace, uint32_t index) {
    if (!index || index >= trace->count)
        return 0;
    const amb_moment_t *from = amb_trace_at(trace, index - 1), *to = amb_trace_at(trace, index);
    double length_mm = 1000 * amb_vec3_distance(from->pose.position, to->pose.position);
    return !from->parent && !to->parent && length_mm < (double)UNKNOWN_MM ? (uint64_t)length_mm + 1
                                                                          : UNKNOWN_MM;
}

bool amb_trace_may_cross(const amb_trace_t *trace, ambit_vec3_t center, double radius_m) {
    const amb_moment_t *last = amb_trace_last(trace);
    return last->parent || trace->path_mm >= UNKNOWN_MM ||
           amb_vec3_distance(last->pose.position, center) <= radius_m + (double)trace->path_mm / 1000;
}

static void drop_oldest(amb_trace_t *trace) {
    trace->path_mm -= step_mm(trace, 1);
    trace->first = trace->first + 1 < trace->capacity ? trace->first + 1 : 0;
    trace->count--;
}

// When the entity stopped being this worker's, or AMB_NEVER.
static int64_t gone_ns(const amb_trace_t *trace) {
    return amb_min_ns(trace->left_ns, amb_trace_last(trace)->ended_ns);
}

static bool is_settled(const amb_trace_t *trace) {
    return trace->count == 1 && !amb_trace_last(trace)->parent && gone_ns(trace) == AMB_NEVER;
}

// `active` has room for every trace.
static void activate(amb_pose_history_t *history, amb_trace_t *trace) {
    if (trace->is_active || is_settled(trace))
        return;
    trace->is_active = true;
    amb_array_append(&history->active, trace);
}

void amb_pose_history_advance(amb_pose_history_t *history, int64_t game_ns, int64_t advance_ns) {
    history->game_ns = amb_tame_time(game_ns);
    history->previous_ns = history->newest_ns;
    history->newest_ns += advance_ns;
    int64_t horizon_ns = history->newest_ns - history->bounds.max_rewind_ns;
    for (size_t i = history->active.count; i--;) {
        amb_trace_t *trace = history->active.items[i];
        while (trace->count > 1 && amb_trace_at(trace, 1)->time_ns <= horizon_ns)
            drop_oldest(trace);
        if (gone_ns(trace) < horizon_ns) {
            amb_map_remove(&history->traces, trace->id);
            free_trace(trace);
            amb_array_swap_remove(&history->active, i);
        } else if (is_settled(trace)) {
            resize(trace, 1);
            trace->is_active = false;
            amb_array_swap_remove(&history->active, i);
        }
    }
}

static amb_trace_t *add_trace(amb_pose_history_t *history, uint64_t id) {
    amb_trace_t *trace = calloc(1, sizeof *trace);
    if (trace && resize(trace, 1) && amb_array_reserve(&history->active, history->traces.count + 1) &&
        amb_map_put_pointer(&history->traces, id, trace)) {
        trace->id = id;
        trace->left_ns = AMB_NEVER;
        return trace;
    }
    if (trace)
        free_trace(trace);
    return NULL;
}

// Replaces the moments of the same or a later time, as a client replaces such samples.
static void push(amb_pose_history_t *history, const amb_stored_entity_t *entity, amb_moment_t moment) {
    amb_trace_t *trace = amb_trace_find(history, entity->id);
    if (!trace)
        trace = add_trace(history, entity->id);
    else if (trace->count == AMB_MAX_MOMENTS)
        drop_oldest(trace);
    if (!trace || (trace->count == trace->capacity && !resize(trace, trace->count * 3 / 2 + 2))) {
        history->needs_scan = true;
        return;
    }
    // Nobody has said what the entity did while another worker had it.
    if (trace->left_ns != AMB_NEVER)
        trace->path_mm = trace->count = 0;
    for (; trace->count && amb_trace_last(trace)->time_ns >= moment.time_ns; trace->count--) {
        moment.jumps |= amb_trace_last(trace)->jumps;
        trace->path_mm -= step_mm(trace, trace->count - 1);
    }
    int64_t last_ns = trace->count ? amb_trace_last(trace)->time_ns : moment.time_ns - MAX_AGE_NS;
    moment.departed_ns = amb_clamp_ns(moment.departed_ns, last_ns, moment.time_ns - 1);
    moment.named_ns =
        amb_clamp_ns(moment.named_ns, last_ns + (moment.time_ns - last_ns + 1) / 2, moment.time_ns);
    *amb_trace_at(trace, trace->count++) = moment;
    trace->path_mm += step_mm(trace, trace->count - 1);
    trace->gap_ns = moment.time_ns - last_ns;
    trace->left_ns = AMB_NEVER;
    trace->serial = entity->serial;
    trace->teleports = entity->teleports;
    activate(history, trace);
}

void amb_pose_history_adopt(amb_pose_history_t *history, const amb_stored_entity_t *entity,
                            const amb_moment_t *moment) {
    if (history->bounds.max_rewind_ns)
        push(history, entity, *moment);
}

// An entity that is moved on every nth tick is drawn along the chords between its moves. After any other
// pause, it was still at rest one tick ago.
static int64_t departure_ns(const amb_pose_history_t *history, const amb_trace_t *trace) {
    int64_t last_ns = amb_trace_last(trace)->time_ns, gap_ns = history->newest_ns - last_ns;
    int64_t least_ns = amb_min_ns(gap_ns, trace->gap_ns), most_ns = amb_max_ns(gap_ns, trace->gap_ns);
    bool is_stride = gap_ns <= MAX_STRIDE_NS && most_ns - least_ns <= least_ns / 3;
    return is_stride ? last_ns : history->previous_ns;
}

// Bits are compared, as the store compares them.
static bool is_same_state(const amb_moment_t *a, const amb_moment_t *b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return a->parent == b->parent && !memcmp(&a->pose, &b->pose, sizeof a->pose) &&
           amb_sampled_same_layout(&a->sampled, &b->sampled) &&
           !memcmp(a->sampled.bytes, b->sampled.bytes, a->sampled.size);
}

static void record_entity(amb_pose_history_t *history, const amb_store_t *store, amb_slot_t slot) {
    const amb_hot_state_t *hot = &store->hot.items[slot];
    if (!hot->id)
        return;
    const amb_stored_entity_t *entity = amb_store_entity(store, slot);
    const amb_trace_t *trace = amb_trace_find(history, entity->id);
    int64_t rounding_ns = amb_min_ns((history->newest_ns - history->previous_ns) / 2, AMB_MAX_ROUNDING_NS);
    amb_moment_t moment = {.time_ns = history->newest_ns,
                           .named_ns = history->newest_ns - rounding_ns,
                           .departed_ns = trace ? departure_ns(history, trace) : history->previous_ns,
                           .ended_ns = AMB_NEVER,
                           .parent = store->hot.items[hot->parent].id,
                           .owner = entity->owner,
                           .pose = amb_store_pose(store, slot),
                           .kind = entity->kind,
                           .jumps = !trace || trace->serial != entity->serial ||
                                    trace->teleports != entity->teleports};
    if (amb_stored_sampled(entity))
        moment.sampled = *amb_stored_sampled(entity);
    if (moment.jumps || !is_same_state(amb_trace_last(trace), &moment)) {
        push(history, entity, moment);
        return;
    }
    amb_trace_last(trace)->owner = moment.owner;
    amb_trace_last(trace)->kind = moment.kind;
}

static void record_removal(amb_pose_history_t *history, const amb_stored_entity_t *entity) {
    amb_trace_t *trace = amb_trace_find(history, entity->id);
    if (!trace || trace->serial != entity->serial)
        return;
    if (entity->cause == AMB__LINK__CAUSE__CAUSE_DESTROYED)
        amb_trace_last(trace)->ended_ns = history->newest_ns;
    else
        trace->left_ns = history->newest_ns;
    activate(history, trace);
}

void amb_pose_history_record(amb_pose_history_t *history, const amb_store_t *store) {
    if (!history->bounds.max_rewind_ns)
        return;
    for (size_t i = 0; i < store->removed.count; i++)
        record_removal(history, amb_store_entity(store, store->removed.items[i]));
    if (history->needs_scan) {
        history->needs_scan = false;
        history->whole_ns = history->newest_ns + history->bounds.max_rewind_ns;
        for (amb_slot_t slot = 1; slot < store->slots; slot++)
            record_entity(history, store, slot);
    }
    for (size_t i = 0; i < store->moved.count; i++)
        record_entity(history, store, store->moved.items[i]);
    for (size_t i = 0; i < store->dirty_families.count; i++) {
        amb_slot_t root = store->dirty_families.items[i];
        for (amb_slot_t slot = root; slot && amb_store_is_root(store, root);
             slot = amb_store_walk(store, root, slot))
            record_entity(history, store, slot);
    }
}

void amb_pose_history_validate(const amb_pose_history_t *history) {
    size_t active = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&history->traces, &cursor, &entry);) {
        const amb_trace_t *trace = amb_map_pointer(entry.value);
        assert(trace->id == entry.key && trace->count && trace->count <= trace->capacity);
        assert(trace->count <= AMB_MAX_MOMENTS && (trace->is_active || is_settled(trace)));
        for (uint32_t i = 1; i < trace->count; i++)
            assert(amb_trace_at(trace, i - 1)->time_ns < amb_trace_at(trace, i)->named_ns &&
                   amb_trace_at(trace, i)->named_ns <= amb_trace_at(trace, i)->time_ns);
        uint64_t path_mm = 0;
        for (uint32_t i = 1; i < trace->count; i++)
            path_mm += step_mm(trace, i);
        assert(path_mm == trace->path_mm);
        active += trace->is_active;
    }
    assert(active == history->active.count && history->traces.count <= history->active.capacity);
}
