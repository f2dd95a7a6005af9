#include "gateway/core/replication/pose_cache.h"

#include "base/permutation.h"
#include "gateway/core/replication/refinement.h"
#include "gateway/core/world/pace.h"
#include "proto/pose_section.h"

enum {
    IDLE_TICKS = 3,      // a worker that misses this many of its ticks has stopped
    ORPHAN_TICKS = 6,    // an orphan that has had no pose for this long is not just between two workers
    LEAD_TOLERANCE = 32, // a lead within this share of a tick is not worth sending
};

pose_cache_t pose_cache_start(const world_settings_t *world) {
    amb_pose_format_t format = world_pose_format(world);
    double error = amb_rotation_error(&format);
    return (pose_cache_t){.format = format,
                          .rotation_width = amb_rotation_width(&format),
                          .refined_reach_m = error > 0 ? (float)(format.resolution_m / error) : INFINITY};
}

void pose_cache_free(pose_cache_t *cache) {
    amb_array_free(&cache->hot);
    amb_array_free(&cache->heads);
    amb_array_free(&cache->records);
    amb_array_free(&cache->extras);
    amb_array_free(&cache->wholes);
    amb_array_free(&cache->sampled.bytes);
    amb_array_free(&cache->moving);
}

bool pose_cache_reserve(pose_cache_t *cache, const entities_t *entities) {
    size_t count = entities->all.count;
    bool has_wholes = cache->format.codec != AMB_CODEC_CELL;
    if (!amb_array_reserve(&cache->hot, count) || !amb_array_reserve(&cache->heads, count) ||
        !amb_array_reserve(&cache->records, count) || !amb_array_reserve(&cache->moving, count) ||
        !amb_array_reserve(&cache->extras, count) || !sampled_cache_reserve(&cache->sampled, entities) ||
        (has_wholes && !amb_array_reserve(&cache->wholes, count)))
        return false;
    while (cache->hot.count < count) {
        amb_array_append(&cache->hot, (hot_state_t){0});
        amb_array_append(&cache->heads, 0);
        amb_array_append(&cache->records, (pose_record_t){.resting = true});
        amb_array_append(&cache->extras, (pose_extras_t){0});
        if (has_wholes)
            amb_array_append(&cache->wholes, (whole_pose_t){0});
    }
    return true;
}

static uint64_t gap(int64_t a, int64_t b) {
    return (uint64_t)llabs(a - b);
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// The bound is the largest move of this period of STEP_BOUND_TICKS and of the period before, so it always
// covers the last STEP_BOUND_TICKS.
static void raise_step_bound(hot_state_t *hot, pose_record_t *record, uint64_t steps, uint32_t tick) {
    if ((record->changed_tick ^ tick) >= STEP_BOUND_TICKS) {
        bool was_last_period =
            (record->changed_tick + STEP_BOUND_TICKS) / STEP_BOUND_TICKS == tick / STEP_BOUND_TICKS;
        hot->max_steps_per_tick = was_last_period ? record->period_max_steps : 0;
        record->period_max_steps = 0;
    }
    steps = steps < STEPS_UNKNOWN ? steps : STEPS_UNKNOWN;
    record->period_max_steps = (uint16_t)larger(steps, record->period_max_steps);
    hot->max_steps_per_tick = (uint16_t)larger(steps, hot->max_steps_per_tick);
}

// A pose in the cell codec.
typedef struct cell {
    int64_t steps[3];
    uint64_t layers, head;
} cell_t;

// Loops that only compute, and only a little each, let the processor overlap several poses.
static void encode_cells(const pose_cache_t *cache, const body_t *bodies, const uint32_t *indices,
                         size_t count, cell_t *restrict cells) {
    const amb_pose_format_t format = cache->format;
    for (size_t i = 0; i < count; i++)
        amb_position_steps(&format, &bodies[indices[i]].pose.position, cells[i].steps);
    for (size_t i = 0; i < count; i++) {
        const float *rotation = bodies[indices[i]].pose.rotation;
        cells[i].head = format.rotation == AMBIT_ROTATION_YAW
                            ? amb_angle_encode(rotation[0], format.rotation_bits)
                            : amb_rotation_encode(&cache->format, rotation);
    }
    for (size_t i = 0; i < count; i++) {
        cells[i].layers = amb_layer_steps(cells[i].steps, format.vertical_drop);
        cells[i].head |= cells[i].layers << cache->rotation_width;
    }
}

// This and encode_whole return whether clients must hear of the pose.
static bool take_cell(pose_cache_t *cache, const entities_t *entities, uint32_t index, const cell_t *cell) {
    pose_record_t *record = &cache->records.items[index];
    uint64_t steps =
        larger(larger(gap(record->steps[0], cell->steps[0]), gap(record->steps[2], cell->steps[2])),
               gap(record->steps[1], cell->steps[1]) << cache->format.vertical_drop);
    // A redefined entity gets a new entity record, which clients count from, so the way there is not a move.
    if (entity_traits(entities, index) & TRAIT_REDEFINED)
        steps = 0;
    else if (!steps && cell->head == cache->heads.items[index])
        return false;
    raise_step_bound(&cache->hot.items[index], record, steps, entities->tick);
    memcpy(record->steps, cell->steps, sizeof record->steps);
    record->layers = cell->layers;
    cache->heads.items[index] = cell->head;
    return true;
}

__attribute__((noinline)) static bool encode_whole(pose_cache_t *cache, const entities_t *entities,
                                                   uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    whole_pose_t *whole = &cache->wholes.items[index];
    amb_coded_pose_t coded = amb_pose_encode(&cache->format, &body_at(entities, index)->pose);
    bool is_redefined = entity_traits(entities, index) & TRAIT_REDEFINED, is_out_of_reach = false;
    if (!is_redefined && !memcmp(&whole->coded, &coded, sizeof coded))
        return false;
    whole->coded = coded;
    for (int axis = 0; cache->format.codec == AMB_CODEC_SOURCE && axis < 3; axis++)
        is_out_of_reach |= gap(whole->anchor[axis], coded.steps[axis]) > AMB_SOURCE_REACH_STEPS;
    if (is_redefined || is_out_of_reach) {
        memcpy(whole->anchor, coded.steps, sizeof whole->anchor);
        whole->anchor_tick = entities->tick;
        cache->has_new_anchors |= !is_redefined;
    }
    amb_writer_t writer = amb_writer(whole->record.bytes, sizeof whole->record.bytes);
    amb_write_whole_record(
        &writer, &cache->format,
        &(amb_whole_record_t){
            .kind = entity->kind, .flags = entity->flags, .anchor = whole->anchor, .pose = &coded});
    whole->record.bits = (uint16_t)writer.bit;
    cache->hot.items[index].max_steps_per_tick = STEPS_UNKNOWN;
    return true;
}

// The values go with the pose: within a stride they are those of the last move, unless the entity `rests`.
// Returns whether they have changed for clients, and raises `*time_ns` to their time.
static bool take_sampled(pose_cache_t *cache, const entities_t *entities, uint32_t index, bool rests,
                         int64_t *time_ns) {
    const sampled_values_t *values = sampled_values(entities, index);
    const body_t *body = body_at(entities, index);
    bool are_held = !rests && body->authority && pace_awaits_move(body, body->authority->ticks) &&
                    sampled_are_newer(values, body) && cache->records.items[index].time_ns <= body->time_ns;
    if (!sampled_cache_take(&cache->sampled, entities, index, values->bytes + (are_held ? values->size : 0)))
        return false;
    if (!are_held && values->size)
        *time_ns = amb_max_ns(*time_ns, values->time_ns);
    return true;
}

// Whether the entity's worker has since had a tick that would have changed it, as a worker that is faster
// than the gateway may.
static bool has_stopped_already(const entities_t *entities, uint32_t index) {
    const body_t *body = body_at(entities, index);
    if (!body->authority || body->moved_at == body->authority->ticks ||
        pace_awaits_move(body, body->authority->ticks))
        return false;
    const sampled_values_t *values = sampled_values(entities, index);
    return !values || !values->size || values->changed_at != body->authority->ticks;
}

// For an entity that leaves rest. Clients take the lead to be one tick unless they are told.
static bool take_lead(pose_cache_t *cache, const instance_t *instance, uint32_t index) {
    const entity_t *entity = entity_at(&instance->entities, index);
    if (entity->departed_tick != instance->entities.tick || !entity->departed_ns)
        return false;
    int64_t lead_ns = amb_tame_time(cache->records.items[index].time_ns) - entity->departed_ns;
    cache->extras.items[index].lead_us = (uint32_t)amb_clamp_ns(lead_ns / 1000, 0, UINT32_MAX);
    return lead_ns >= 1000 && llabs(lead_ns - instance->period_ns) > instance->period_ns / LEAD_TOLERANCE;
}

// The time slot that was last looked up.
typedef struct recent_slot {
    int64_t time_ns;
    uint8_t slot;
} recent_slot_t;

// How a pose ends a pause in which sampled fields kept the record from resting.
typedef enum departure {
    DEPARTURE_NONE,
    DEPARTURE_FROM_HIDDEN_REST, // the entity was at rest for clients that may not read those fields
    DEPARTURE_LURCH,            // see pose_record_t
} departure_t;

// For an entity whose pose has changed.
static departure_t find_departure(const pose_cache_t *cache, const entities_t *entities, uint32_t index) {
    const sampled_values_t *values = sampled_values(entities, index);
    if (!body_at(entities, index)->stride)
        return values->is_restricted ? DEPARTURE_FROM_HIDDEN_REST : DEPARTURE_NONE;
    const pose_record_t *record = &cache->records.items[index];
    const entity_t *entity = entity_at(entities, index);
    return values->size && !record->resting && entity->departed_tick == entities->tick &&
                   entity->departed_ns < amb_tame_time(record->time_ns)
               ? DEPARTURE_LURCH
               : DEPARTURE_NONE;
}

static inline void note_change(pose_cache_t *cache, const instance_t *instance, uint32_t index,
                               int64_t time_ns, departure_t departure, recent_slot_t *recent) {
    const entities_t *entities = &instance->entities;
    pose_record_t *record = &cache->records.items[index];
    bool may_lead = pose_is_sent_resting(record) || departure;
    if (may_lead)
        record->has_lurched =
            departure == DEPARTURE_LURCH || (record->has_lurched && time_ns <= record->time_ns);
    // The entity's next worker may have ticked, or have set its clock, a little earlier than the last.
    record->time_ns = record->time_ns ? amb_max_ns(record->time_ns, time_ns) : time_ns;
    if (!recent->slot || record->time_ns != recent->time_ns)
        *recent = (recent_slot_t){record->time_ns,
                                  time_slots_find(&cache->time_slots, record->time_ns, entities->tick)};
    if ((may_lead | record->has_lead) && record->changed_tick != entities->tick)
        record->has_lead = may_lead && take_lead(cache, instance, index);
    record->resting = has_stopped_already(entities, index);
    cache->hot.items[index].time_slot =
        (pose_is_sent_resting(record) | record->has_lead | record->is_refined) ? 0 : recent->slot;
    record->changed_tick = entities->tick;
    if (!record->listed_moving)
        amb_array_append(&cache->moving, index);
    record->listed_moving = true;
}

// Returns whether the entity's own refinement has changed.
__attribute__((noinline)) static bool refine_family(pose_cache_t *cache, const instance_t *instance,
                                                    uint32_t index) {
    const entities_t *entities = &instance->entities;
    uint32_t ancestors[AMB_MAX_DEPTH];
    for (size_t i = refinement_raise_reach(cache, entities, index, ancestors); i-- > 0;) {
        uint32_t ancestor = ancestors[i];
        if (!refinement_update(cache, entities, ancestor))
            continue;
        cache->extras.items[ancestor].pose_tick = entities->tick;
        int64_t time_ns = body_at(entities, ancestor)->time_ns;
        if (cache->sampled.width)
            take_sampled(cache, entities, ancestor, cache->records.items[ancestor].resting, &time_ns);
        note_change(cache, instance, ancestor, time_ns, DEPARTURE_NONE, &(recent_slot_t){0});
    }
    return refinement_update(cache, entities, index);
}

// Returns how many of these entities, at most POSES_AT_ONCE, have changed for clients.
static size_t encode(pose_cache_t *restrict cache, const instance_t *restrict instance,
                     const uint32_t *indices, size_t count) {
    const entities_t *entities = &instance->entities;
    const bool is_cell = cache->format.codec == AMB_CODEC_CELL;
    size_t changed = 0;
    cell_t cells[POSES_AT_ONCE];
    recent_slot_t recent = {0};
    if (is_cell)
        encode_cells(cache, entities->bodies.items, indices, count, cells);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = indices[i];
        const pose_record_t *record = &cache->records.items[index];
        bool has_changed =
            is_cell ? take_cell(cache, entities, index, &cells[i]) : encode_whole(cache, entities, index);
        if (entity_traits(entities, index) & (TRAIT_PARENT | TRAIT_CHILD) || record->is_refined)
            has_changed |= refine_family(cache, instance, index);
        int64_t time_ns = body_at(entities, index)->time_ns;
        departure_t departure = DEPARTURE_NONE;
        if (cache->sampled.width) {
            if (has_changed)
                departure = find_departure(cache, entities, index);
            if (has_changed && sampled_values(entities, index)->is_restricted)
                cache->extras.items[index].pose_tick = entities->tick;
            has_changed |= take_sampled(cache, entities, index, record->resting && !has_changed, &time_ns);
        }
        if (has_changed)
            note_change(cache, instance, index, time_ns, departure, &recent);
        changed += has_changed;
    }
    return changed;
}

static bool has_stopped(const body_t *body, const pose_record_t *record, const instance_t *instance,
                        int64_t now_ns) {
    const host_t *authority = body->authority;
    if (!authority)
        return instance->entities.tick - record->changed_tick >= ORPHAN_TICKS;
    // A move that was too small for clients to hear of ends a stride.
    bool is_striding = pace_awaits_move(body, authority->ticks) && body->time_ns <= record->time_ns;
    return (authority->has_ticked && !is_striding) ||
           now_ns - authority->ticked_ns >
               IDLE_TICKS * amb_max_ns(instance->period_ns, authority->interval_ns);
}

// Gives one last record, marked as resting, to each entity that has stopped. It has the time of the last
// change.
static void settle(pose_cache_t *cache, const instance_t *instance, int64_t now_ns) {
    const entities_t *entities = &instance->entities;
    for (size_t i = cache->moving.count; i-- > 0;) {
        uint32_t index = cache->moving.items[i];
        pose_record_t *record = &cache->records.items[index];
        if (!record->resting && record->changed_tick != entities->tick) {
            uint16_t *slot = &cache->hot.items[index].time_slot;
            record->resting = has_stopped(body_at(entities, index), record, instance, now_ns);
            // The ring may have given the slot to a later tick.
            if (record->resting || cache->time_slots.items[*slot].tick != record->changed_tick)
                *slot = 0;
            if (record->resting)
                record->changed_tick = entities->tick;
            if (record->resting && cache->sampled.width)
                take_sampled(cache, entities, index, true, &record->time_ns);
        }
        if (record->resting) {
            record->listed_moving = false;
            amb_array_swap_remove(&cache->moving, i);
        }
    }
}

// A pose from before a step back would lie in the clients' future.
static void bring_back_records(pose_cache_t *cache, int64_t time_ns) {
    for (size_t index = 1; index < cache->records.count; index++) {
        if (cache->records.items[index].time_ns <= time_ns)
            continue;
        cache->records.items[index].time_ns = time_ns;
        cache->hot.items[index].time_slot = 0;
    }
}

void pose_cache_update(pose_cache_t *cache, const instance_t *instance, encoding_prefetch_t *prefetch,
                       int64_t now_ns) {
    const uint32_t *moved = instance->entities.moved.items;
    size_t changed = 0;
    cache->has_new_anchors = false;
    if (instance->entities.moved.count || cache->moving.count)
        cache->changed_tick = instance->entities.tick;
    if (instance->timeline.has_stepped_back)
        bring_back_records(cache, instance->time_ns);
    for (size_t left = instance->entities.moved.count, batch; left; left -= batch, moved += batch) {
        batch = left < POSES_AT_ONCE ? left : POSES_AT_ONCE;
        prefetch(cache, &instance->entities, moved, left);
        changed += encode(cache, instance, moved, batch);
    }
    if (changed < cache->moving.count)
        settle(cache, instance, now_ns);
}

void pose_cache_forget_gone(pose_cache_t *cache, const entities_t *entities) {
    for (size_t i = 0; i < entities->dirty.count; i++) {
        uint32_t index = entities->dirty.items[i];
        if (!(entity_traits(entities, index) & TRAIT_GONE))
            continue;
        pose_record_t *record = &cache->records.items[index];
        *record = (pose_record_t){.resting = true, .listed_moving = record->listed_moving};
        cache->hot.items[index] = (hot_state_t){0};
        cache->extras.items[index] = (pose_extras_t){0};
    }
}

void pose_cache_renumber(pose_cache_t *cache, uint32_t *plan) {
    amb_array_permute(&cache->hot, plan);
    amb_array_permute(&cache->heads, plan);
    amb_array_permute(&cache->records, plan);
    amb_array_permute(&cache->extras, plan);
    amb_array_permute(&cache->wholes, plan);
    amb_permute(cache->sampled.bytes.items, cache->sampled.count, cache->sampled.width, plan);
    cache->moving.count = 0; // listed afresh, so that settle reads the records in order
    for (uint32_t index = 1; index < cache->records.count; index++)
        if (cache->records.items[index].listed_moving)
            amb_array_append(&cache->moving, index);
}
