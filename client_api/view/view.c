// Entities entering the view, being restated by a further entity record, and leaving.
#include "client_api/view/view.h"

#include "proto/schema/schema.h"

// While a family is rearranged record by record, it may for a moment be deeper than the limit.
enum { MAX_TRANSIENT_DEPTH = 2 * AMB_MAX_DEPTH };

static void push_event(amb_view_t *view, const amb_entity_t *entity, ambit_client_event_type_t type,
                       ambit_leave_cause_t cause) {
    if (!amb_events_want(view->events, type))
        return;
    ambit_client_event_t event = amb_view_describe(view, entity, type);
    event.cause = cause;
    amb_events_push(view->events, &event);
}

// An unread UPDATE is filled in from its handle when it is read. Call this to fill it in at once, before the
// entity leaves, loses its handle or changes its parent.
static void freeze_update(amb_view_t *view, const amb_entity_t *entity) {
    amb_pose_state_t *state = entity->stale ? NULL : &view->poses.items[entity->handle];
    if (!state || !state->queued_update)
        return;
    ambit_client_event_t event = amb_view_describe(view, entity, AMBIT_CLIENT_UPDATE);
    amb_events_store_update(view->events, state->queued_update, &event);
    state->queued_update = 0;
}

static void set_parent(amb_entity_t *entity, amb_entity_t *parent) {
    if (entity->parent)
        entity->parent->child_count--;
    if (parent)
        parent->child_count++;
    entity->parent = parent;
}

static void free_entity(amb_entity_t *entity) {
    amb_fields_free(&entity->fields);
    free(entity->sampled);
    free(entity->saved_sampled);
    free(entity);
}

static void keep_for_handlers(amb_view_t *view, const amb_entity_t *entity) {
    ambit_client_entity_t last = amb_view_entity(view, entity);
    amb_events_keep_earlier(view->events, entity->id, AMB_EARLIER_ENTITY, &last, sizeof last);
}

static void leave(amb_view_t *view, amb_entity_t *entity, ambit_leave_cause_t cause, int64_t time_ns) {
    if (amb_events_await_handler(view->events))
        keep_for_handlers(view, entity);
    amb_view_keep_fields(view, entity);
    freeze_update(view, entity);
    push_event(view, entity, AMBIT_CLIENT_LEAVE, cause);
    view->stats->leaves_total++;
    if (entity->track)
        amb_scene_remove(view->scene, entity->track, cause == AMBIT_LEAVE_DESTROYED, time_ns);
    if (entity->stale) {
        view->stale_count--;
    } else {
        view->poses.items[entity->handle].in_use = false;
        view->handles.items[entity->handle] = NULL;
    }
    if (view->partial.entity == entity)
        view->partial.entity = NULL;
    set_parent(entity, NULL);
    amb_map_remove(&view->by_id, entity->id);
    view->entities.items[view->entities.count - 1]->index = entity->index;
    amb_array_swap_remove(&view->entities, entity->index);
    free_entity(entity);
}

static bool descends_from(const amb_entity_t *entity, const amb_entity_t *ancestor) {
    while (entity && entity->parent != ancestor)
        entity = entity->parent;
    return entity != NULL;
}

// Each pass drops the stale entities that have no children left. With a NULL ancestor, it drops all stale
// ones.
static void drop_stale_below(amb_view_t *view, const amb_entity_t *ancestor, ambit_leave_cause_t cause) {
    for (size_t before = 0; view->stale_count && view->stale_count != before;) {
        before = view->stale_count;
        for (size_t i = view->entities.count; i--;) {
            amb_entity_t *entity = view->entities.items[i];
            if (entity->stale && !entity->child_count && descends_from(entity, ancestor))
                leave(view, entity, cause, 0);
        }
    }
}

void amb_view_drop_stale(amb_view_t *view, ambit_leave_cause_t cause) {
    drop_stale_below(view, NULL, cause);
}

// The gateway knows nothing of stale children, so the client drops those itself. Any other child is an error.
static int leave_after_children(amb_view_t *view, amb_entity_t *entity, ambit_leave_cause_t cause,
                                int64_t time_ns) {
    if (entity->child_count)
        drop_stale_below(view, entity, AMBIT_LEAVE_MISSING);
    if (entity->child_count)
        return AMBIT_EPROTOCOL;
    leave(view, entity, cause, time_ns);
    return 0;
}

int amb_view_take_leaves(amb_view_t *view, amb_reader_t *body) {
    int64_t time_ns = amb_read_leaves_head(body);
    int error = body->failed ? AMBIT_EPROTOCOL : 0;
    while (!error && amb_reader_left(body)) {
        amb_leave_t entry = amb_read_leave(body);
        amb_entity_t *entity = amb_view_at(view, entry.handle);
        if (body->failed || !entity)
            return AMBIT_EPROTOCOL;
        error = leave_after_children(view, entity, entry.cause, time_ns);
    }
    return error;
}

static void save_sampled(const amb_view_t *view, amb_entity_t *entity) {
    if (amb_view_sampled(view, entity) == entity->saved_sampled)
        return;
    free(entity->saved_sampled);
    entity->saved_sampled = entity->sampled;
    entity->sampled = NULL;
}

int amb_view_mark_stale(amb_view_t *view) {
    amb_pose_state_t *saved = malloc((view->entities.count + 1) * sizeof *saved);
    if (!saved)
        return AMBIT_ENOMEM;
    for (uint32_t i = 0; i < view->entities.count; i++) {
        freeze_update(view, view->entities.items[i]);
        amb_view_keep_fields(view, view->entities.items[i]);
        saved[i] = *amb_view_shown(view, view->entities.items[i]);
        save_sampled(view, view->entities.items[i]);
        view->entities.items[i]->saved_index = i;
        view->entities.items[i]->stale = true;
    }
    free(view->saved);
    view->saved = saved;
    view->stale_count = view->entities.count;
    view->poses.count = view->handles.count = 0;
    view->partial.entity = NULL;
    return 0;
}

void amb_view_release_saved(amb_view_t *view) {
    if (!view->saved || view->stale_count || view->any_behind)
        return;
    free(view->saved);
    view->saved = NULL;
}

static int make_handle(amb_view_t *view, uint32_t handle) {
    size_t count = (size_t)handle + 1, known = view->handles.count;
    if (count <= known)
        return 0;
    // A gateway reuses a handle only after its leave has arrived, so allow twice as many handles as entities.
    if (handle / 2 >= view->max_entities)
        return AMBIT_ELIMIT;
    if (!amb_array_reserve(&view->poses, count) || !amb_array_reserve(&view->handles, count) ||
        !amb_array_reserve(&view->sampled, count) ||
        (view->scene && !amb_array_reserve(&view->tracks, count)) ||
        (view->format.codec == AMB_CODEC_SOURCE && !amb_array_reserve(&view->anchors, count)))
        return AMBIT_ENOMEM;
    memset(view->poses.items + known, 0, (count - known) * sizeof *view->poses.items);
    memset(view->handles.items + known, 0, (count - known) * sizeof *view->handles.items);
    view->poses.count = view->handles.count = count;
    return 0;
}

// An entity record, with what its message and its payload add.
typedef struct incoming_record {
    amb_entity_record_t record;
    amb_entity_t *parent;
    uint32_t tick;
    int64_t header_time_ns;
} incoming_record_t;

// Before a record is applied. False without memory.
static bool reserve_sampled(amb_sampled_t **sampled, const amb_entity_record_t *record) {
    return !record->sampled.present || *sampled || (*sampled = calloc(1, sizeof **sampled));
}

static void take_sampled(amb_view_t *view, amb_entity_t *entity, const amb_entity_record_t *record) {
    if (record->sampled.present) {
        *entity->sampled = record->sampled;
    } else {
        free(entity->sampled);
        entity->sampled = NULL;
    }
    view->sampled.items[record->handle] = entity->sampled;
}

static void apply_record(amb_view_t *view, amb_entity_t *entity, const incoming_record_t *incoming) {
    const amb_entity_record_t *record = &incoming->record;
    amb_pose_state_t *state = &view->poses.items[record->handle];
    *state = (amb_pose_state_t){.coded = record->pose,
                                .time_ns = record->time_ns,
                                .tick = incoming->tick,
                                .queued_update = state->queued_update,
                                .guard = (uint16_t)incoming->tick,
                                .in_use = true,
                                .resting = record->traits & AMB_TRAIT_RESTING};
    view->handles.items[record->handle] = entity;
    entity->handle = record->handle;
    entity->birth = record->birth;
    entity->kind = record->kind;
    view->has_met_wide_kind |= record->kind > UINT8_MAX;
    entity->flags = record->flags;
    entity->teleports = record->teleports;
    entity->owned = record->traits & AMB_TRAIT_OWNED;
    if (view->format.codec == AMB_CODEC_SOURCE)
        memcpy(view->anchors.items[record->handle].steps, record->anchor, sizeof record->anchor);
    set_parent(entity, incoming->parent);
    if (view->scene)
        view->tracks.items[record->handle] = entity->track;
    if (entity->track) {
        amb_track_set_kind(entity->track, record->kind);
        amb_track_expect(entity->track, &view->scene->rules, record->interval_us);
    }
    take_sampled(view, entity, record);
}

static amb_sample_t first_sample(const amb_view_t *view, const incoming_record_t *incoming) {
    return (amb_sample_t){.time_ns = incoming->record.time_ns,
                          .pose = amb_pose_decode(&view->format, &incoming->record.pose),
                          .resting = incoming->record.traits & AMB_TRAIT_RESTING,
                          .lead_us = incoming->record.interval_us,
                          .sampled = incoming->record.sampled.present ? &incoming->record.sampled : NULL};
}

static amb_track_t *track_of(const amb_entity_t *entity) {
    return entity ? entity->track : NULL;
}

static int enter(amb_view_t *view, const incoming_record_t *incoming, amb_reader_t *body) {
    size_t count = view->entities.count;
    if (count - view->stale_count >= view->max_entities)
        return AMBIT_ELIMIT;
    amb_entity_t *entity = malloc(sizeof *entity);
    amb_sampled_t *sampled = NULL;
    if (!entity || !reserve_sampled(&sampled, &incoming->record) ||
        !amb_array_reserve(&view->entities, count + 1) ||
        !amb_map_put_pointer(&view->by_id, incoming->record.id, entity)) {
        free(sampled);
        free(entity);
        return AMBIT_ENOMEM;
    }
    view->entities.items[view->entities.count++] = entity;
    *entity = (amb_entity_t){.id = incoming->record.id,
                             .index = (uint32_t)count,
                             .entered_tick = incoming->tick,
                             .sampled = sampled};
    if (view->scene) {
        amb_sample_t sample = first_sample(view, incoming);
        entity->track = amb_scene_add(view->scene, entity->id, track_of(incoming->parent), &sample);
        if (entity->track)
            entity->track->kind = incoming->record.kind;
    }
    apply_record(view, entity, incoming);
    view->stats->enters_total++;
    push_event(view, entity, AMBIT_CLIENT_ENTER, 0);
    if (view->scene && !entity->track)
        return AMBIT_ENOMEM;
    return amb_view_take_field_list(view, entity, body, incoming->record.field_count, false);
}

static int restate(amb_view_t *view, amb_entity_t *entity, const incoming_record_t *incoming,
                   amb_reader_t *body) {
    const amb_entity_record_t *record = &incoming->record;
    if (!reserve_sampled(&entity->sampled, record))
        return AMBIT_ENOMEM;
    bool resumed = entity->stale;
    if (resumed)
        amb_view_retype(view, entity, record->kind);
    if (entity->track && record->sampled.present)
        amb_sampled_track_renew(entity->track->sampled,
                                amb_schema_retyped_fields(view->schema, entity->kind, record->kind),
                                &record->sampled);
    bool was_waiting = resumed || view->poses.items[entity->handle].behind;
    int64_t shown_ns =
        was_waiting ? amb_view_saved(view, entity)->time_ns : view->poses.items[entity->handle].time_ns;
    bool reparented = incoming->parent != entity->parent;
    bool teleported = record->teleports != entity->teleports;
    if (reparented)
        freeze_update(view, entity);
    if (resumed) {
        amb_view_keep_fields(view, entity);
        entity->stale = false;
        entity->entered_tick = incoming->tick;
        view->stale_count--;
    }
    apply_record(view, entity, incoming);

    // After a resume, a gateway that trails the previous one must not move an entity back in time.
    bool trails = record->time_ns < shown_ns && !(view->scene && amb_scene_is_future(view->scene, shown_ns));
    bool behind = trails && was_waiting && !reparented;
    if (trails && !behind) // the pose must be shown at once, under its new parent or for an old event
        view->poses.items[entity->handle].time_ns = shown_ns;
    view->poses.items[entity->handle].behind = behind;
    view->any_behind |= behind;
    if (entity->track && teleported && behind)
        entity->track->teleport_due = true;
    if (entity->track && (reparented || teleported) && !behind) {
        amb_sample_t sample = first_sample(view, incoming);
        if (!amb_track_add_leg(entity->track, &view->scene->rules, track_of(entity->parent), teleported,
                               &sample))
            return AMBIT_ENOMEM;
    }
    int error = amb_view_publish(view, entity->handle, record->interval_us, incoming->header_time_ns);
    if (reparented)
        freeze_update(view, entity);
    return error ? error : amb_view_take_field_list(view, entity, body, record->field_count, resumed);
}

static bool may_be_parent(const amb_entity_t *parent, const amb_entity_t *child) {
    for (unsigned depth = 0; parent; parent = parent->parent)
        if (parent == child || ++depth > MAX_TRANSIENT_DEPTH)
            return false;
    return true;
}

static int take_record(amb_view_t *view, incoming_record_t *incoming, amb_reader_t *body) {
    const amb_entity_record_t *record = &incoming->record;
    amb_entity_t *entity = amb_view_find(view, record->id);
    if (amb_view_at(view, record->handle) != (entity && !entity->stale ? entity : NULL))
        return AMBIT_EPROTOCOL;
    if (record->traits & AMB_TRAIT_CHILD) {
        incoming->parent = amb_view_at(view, record->parent_handle);
        if (!incoming->parent || !may_be_parent(incoming->parent, entity))
            return AMBIT_EPROTOCOL;
    }
    int error = make_handle(view, record->handle);
    if (error)
        return error;
    if (entity && (!entity->stale || entity->birth == record->birth))
        return restate(view, entity, incoming, body);
    if (entity)
        error = leave_after_children(view, entity, AMBIT_LEAVE_DESTROYED, 0);
    return error ? error : enter(view, incoming, body);
}

int amb_view_take_entities(amb_view_t *view, amb_reader_t *body, int64_t header_time_ns) {
    uint32_t tick = amb_read_entities_head(body);
    int error = body->failed ? AMBIT_EPROTOCOL : 0;
    for (int64_t time_ns = 0; !error && amb_reader_left(body);) {
        incoming_record_t incoming = {.record = amb_read_entity_record(body, &view->format, time_ns),
                                      .tick = tick,
                                      .header_time_ns = header_time_ns};
        time_ns = incoming.record.time_ns;
        error = body->failed ? AMBIT_EPROTOCOL : take_record(view, &incoming, body);
    }
    return error;
}

void amb_view_free(amb_view_t *view) {
    for (size_t i = 0; i < view->entities.count; i++)
        free_entity(view->entities.items[i]);
    amb_array_free(&view->entities);
    amb_array_free(&view->handles);
    amb_array_free(&view->poses);
    amb_array_free(&view->tracks);
    amb_array_free(&view->sampled);
    amb_array_free(&view->anchors);
    free(view->saved);
    amb_array_free(&view->partial.bytes);
    amb_change_log_free(&view->joined_changes);
    amb_map_free(&view->by_id);
}
