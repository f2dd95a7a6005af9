// Entering, restating and leaving.
#include "client_api/view.h"

#include "proto/pose_section.h"

// While a family is rearranged record by record, it may for a moment be deeper than the limit.
enum { MAX_PASSING_DEPTH = 2 * AMB_MAX_DEPTH };

static void announce(amb_view_t *view, const amb_entity_t *entity, ambit_client_event_type_t type,
                     ambit_leave_cause_t cause) {
    if (!amb_events_want(view->events, type))
        return;
    ambit_client_event_t event = amb_view_describe(view, entity, type);
    event.cause = cause;
    amb_events_push(view->events, &event);
}

// An unread update would show whatever becomes of its handle, so this fixes its content now.
static void settle_update(amb_view_t *view, const amb_entity_t *entity) {
    amb_motion_t *motion = entity->stale ? NULL : &view->motions.items[entity->handle];
    if (!motion || !motion->update_place)
        return;
    ambit_client_event_t event = amb_view_describe(view, entity, AMBIT_CLIENT_UPDATE);
    amb_events_describe(view->events, motion->update_place, &event);
    motion->update_place = 0;
}

static void set_parent(amb_entity_t *entity, amb_entity_t *parent) {
    if (entity->parent)
        entity->parent->children--;
    if (parent)
        parent->children++;
    entity->parent = parent;
}

static void free_entity(amb_entity_t *entity) {
    amb_fields_free(&entity->fields);
    free(entity);
}

static void leave(amb_view_t *view, amb_entity_t *entity, ambit_leave_cause_t cause, int64_t time_ns) {
    settle_update(view, entity);
    announce(view, entity, AMBIT_CLIENT_LEAVE, cause);
    view->stats->leaves_total++;
    if (entity->track)
        amb_scene_remove(view->scene, entity->track, cause == AMBIT_LEAVE_DESTROYED, time_ns);
    if (entity->stale) {
        view->stale_count--;
    } else {
        view->motions.items[entity->handle].in_use = false;
        view->handles.items[entity->handle] = NULL;
    }
    if (view->partial.entity == entity)
        view->partial.entity = NULL;
    set_parent(entity, NULL);
    amb_map_remove(&view->by_id, entity->id);
    view->entities.items[view->entities.count - 1]->place = entity->place;
    amb_array_swap_remove(&view->entities, entity->place);
    free_entity(entity);
}

static bool descends_from(const amb_entity_t *entity, const amb_entity_t *ancestor) {
    while (entity && entity->parent != ancestor)
        entity = entity->parent;
    return entity != NULL;
}

// Each pass takes the childless ones. Every entity descends from NULL.
static void drop_stale_below(amb_view_t *view, const amb_entity_t *ancestor, ambit_leave_cause_t cause) {
    for (size_t before = 0; view->stale_count && view->stale_count != before;) {
        before = view->stale_count;
        for (size_t place = view->entities.count; place--;) {
            amb_entity_t *entity = view->entities.items[place];
            if (entity->stale && !entity->children && descends_from(entity, ancestor))
                leave(view, entity, cause, 0);
        }
    }
}

void amb_view_drop_stale(amb_view_t *view, ambit_leave_cause_t cause) {
    drop_stale_below(view, NULL, cause);
}

// The gateway cannot take away the children that only an earlier gateway had sent.
static int leave_after_children(amb_view_t *view, amb_entity_t *entity, ambit_leave_cause_t cause,
                                int64_t time_ns) {
    if (entity->children)
        drop_stale_below(view, entity, AMBIT_LEAVE_MISSING);
    if (entity->children)
        return AMBIT_EPROTOCOL;
    leave(view, entity, cause, time_ns);
    return 0;
}

int amb_view_take_leaves(amb_view_t *view, amb_reader_t *body) {
    int64_t time_ns = (int64_t)amb_read_u64(body);
    int error = body->failed ? AMBIT_EPROTOCOL : 0;
    while (!error && amb_reader_left(body)) {
        amb_entity_t *entity = amb_view_at(view, amb_read_varint(body));
        uint8_t cause = amb_read_u8(body);
        if (body->failed || !entity || cause < AMBIT_LEAVE_DESTROYED || cause > AMBIT_LEAVE_HIDDEN)
            return AMBIT_EPROTOCOL;
        error = leave_after_children(view, entity, (ambit_leave_cause_t)cause, time_ns);
    }
    return error;
}

int amb_view_void_handles(amb_view_t *view) {
    amb_motion_t *kept = malloc((view->entities.count + 1) * sizeof *kept);
    if (!kept)
        return AMBIT_ENOMEM;
    for (uint32_t place = 0; place < view->entities.count; place++) {
        settle_update(view, view->entities.items[place]);
        kept[place] = *amb_view_shown(view, view->entities.items[place]);
        view->entities.items[place]->kept = place;
        view->entities.items[place]->stale = true;
    }
    free(view->kept);
    view->kept = kept;
    view->stale_count = view->entities.count;
    view->motions.count = view->handles.count = 0;
    view->partial.entity = NULL;
    return 0;
}

void amb_view_tidy(amb_view_t *view) {
    if (!view->kept || view->stale_count || view->any_behind)
        return;
    free(view->kept);
    view->kept = NULL;
}

static int make_handle(amb_view_t *view, uint32_t handle) {
    size_t count = (size_t)handle + 1, known = view->handles.count;
    if (count <= known)
        return 0;
    // A gateway reuses a handle only after its leave has arrived, so it needs more of them than entities.
    if (handle / 2 >= view->max_entities)
        return AMBIT_ELIMIT;
    if (!amb_array_reserve(&view->motions, count) || !amb_array_reserve(&view->handles, count) ||
        (view->scene && !amb_array_reserve(&view->tracks, count)) ||
        (view->format.codec == AMB_CODEC_SOURCE && !amb_array_reserve(&view->anchors, count)))
        return AMBIT_ENOMEM;
    memset(view->motions.items + known, 0, (count - known) * sizeof *view->motions.items);
    memset(view->handles.items + known, 0, (count - known) * sizeof *view->handles.items);
    view->motions.count = view->handles.count = count;
    return 0;
}

// An entity record with its surroundings.
typedef struct statement {
    amb_entity_record_t record;
    amb_entity_t *parent;
    uint32_t tick;
    int64_t header_time_ns;
} statement_t;

static void adopt(amb_view_t *view, amb_entity_t *entity, const statement_t *statement) {
    const amb_entity_record_t *record = &statement->record;
    amb_motion_t *motion = &view->motions.items[record->handle];
    *motion = (amb_motion_t){.coded = record->pose,
                             .time_ns = record->time_ns,
                             .tick = statement->tick,
                             .update_place = motion->update_place,
                             .guard = (uint16_t)statement->tick,
                             .in_use = true,
                             .resting = record->traits & AMB_TRAIT_RESTING};
    view->handles.items[record->handle] = entity;
    entity->handle = record->handle;
    entity->birth = record->birth;
    entity->kind = record->kind;
    entity->flags = record->flags;
    entity->teleports = record->teleports;
    entity->owned = record->traits & AMB_TRAIT_OWNED;
    if (view->format.codec == AMB_CODEC_SOURCE)
        memcpy(view->anchors.items[record->handle].steps, record->anchor, sizeof record->anchor);
    set_parent(entity, statement->parent);
    if (view->scene)
        view->tracks.items[record->handle] = entity->track;
    if (entity->track)
        entity->track->kind = record->kind;
}

static amb_sample_t first_sample(const amb_view_t *view, const statement_t *statement) {
    return (amb_sample_t){.time_ns = statement->record.time_ns,
                          .pose = amb_pose_decode(&view->format, &statement->record.pose),
                          .resting = statement->record.traits & AMB_TRAIT_RESTING};
}

static amb_track_t *track_of(const amb_entity_t *entity) {
    return entity ? entity->track : NULL;
}

static int enter(amb_view_t *view, const statement_t *statement, amb_reader_t *body) {
    size_t count = view->entities.count;
    if (count - view->stale_count >= view->max_entities)
        return AMBIT_ELIMIT;
    amb_entity_t *entity = malloc(sizeof *entity);
    if (!entity || !amb_array_reserve(&view->entities, count + 1) ||
        !amb_map_put_pointer(&view->by_id, statement->record.id, entity)) {
        free(entity);
        return AMBIT_ENOMEM;
    }
    view->entities.items[view->entities.count++] = entity;
    *entity =
        (amb_entity_t){.id = statement->record.id, .place = (uint32_t)count, .entered_tick = statement->tick};
    if (view->scene) {
        amb_sample_t sample = first_sample(view, statement);
        entity->track = amb_scene_add(view->scene, entity->id, track_of(statement->parent), &sample);
    }
    adopt(view, entity, statement);
    view->stats->enters_total++;
    announce(view, entity, AMBIT_CLIENT_ENTER, 0);
    if (view->scene && !entity->track)
        return AMBIT_ENOMEM;
    return amb_view_take_field_list(view, entity, body, statement->record.field_count, false);
}

static int restate(amb_view_t *view, amb_entity_t *entity, const statement_t *statement, amb_reader_t *body) {
    const amb_entity_record_t *record = &statement->record;
    bool resumed = entity->stale;
    bool was_waiting = resumed || view->motions.items[entity->handle].behind;
    bool reparented = statement->parent != entity->parent;
    bool teleported = record->teleports != entity->teleports;
    if (reparented)
        settle_update(view, entity);
    if (resumed) {
        entity->stale = false;
        entity->entered_tick = statement->tick;
        view->stale_count--;
    }
    adopt(view, entity, statement);

    // A gateway that trails the one before must not take a pose backwards.
    bool behind = was_waiting && !reparented && record->time_ns < amb_view_kept(view, entity)->time_ns;
    view->motions.items[entity->handle].behind = behind;
    view->any_behind |= behind;
    if (entity->track && teleported && behind)
        entity->track->teleport_due = true;
    if (entity->track && (reparented || teleported) && !behind) {
        amb_sample_t sample = first_sample(view, statement);
        if (!amb_track_turn(entity->track, &view->scene->rules, track_of(entity->parent), teleported,
                            &sample))
            return AMBIT_ENOMEM;
    }
    int error = amb_view_publish(view, entity->handle, statement->header_time_ns);
    if (reparented)
        settle_update(view, entity);
    return error ? error : amb_view_take_field_list(view, entity, body, record->field_count, resumed);
}

static bool may_carry(const amb_entity_t *parent, const amb_entity_t *child) {
    for (unsigned depth = 0; parent; parent = parent->parent)
        if (parent == child || ++depth > MAX_PASSING_DEPTH)
            return false;
    return true;
}

static int take_statement(amb_view_t *view, statement_t *statement, amb_reader_t *body) {
    const amb_entity_record_t *record = &statement->record;
    amb_entity_t *entity = amb_view_find(view, record->id);
    if (amb_view_at(view, record->handle) != (entity && !entity->stale ? entity : NULL))
        return AMBIT_EPROTOCOL;
    if (record->traits & AMB_TRAIT_CHILD) {
        statement->parent = amb_view_at(view, record->parent_handle);
        if (!statement->parent || !may_carry(statement->parent, entity))
            return AMBIT_EPROTOCOL;
    }
    int error = make_handle(view, record->handle);
    if (error)
        return error;
    if (entity && (!entity->stale || entity->birth == record->birth))
        return restate(view, entity, statement, body);
    if (entity)
        error = leave_after_children(view, entity, AMBIT_LEAVE_DESTROYED, 0);
    return error ? error : enter(view, statement, body);
}

int amb_view_take_entities(amb_view_t *view, amb_reader_t *body, int64_t header_time_ns) {
    uint32_t tick = amb_read_u32(body);
    int error = body->failed ? AMBIT_EPROTOCOL : 0;
    for (int64_t time_ns = 0; !error && amb_reader_left(body);) {
        statement_t statement = {.record = amb_read_entity_record(body, &view->format, time_ns),
                                 .tick = tick,
                                 .header_time_ns = header_time_ns};
        time_ns = statement.record.time_ns;
        error = body->failed ? AMBIT_EPROTOCOL : take_statement(view, &statement, body);
    }
    return error;
}

void amb_view_free(amb_view_t *view) {
    for (size_t place = 0; place < view->entities.count; place++)
        free_entity(view->entities.items[place]);
    amb_array_free(&view->entities);
    amb_array_free(&view->handles);
    amb_array_free(&view->motions);
    amb_array_free(&view->tracks);
    amb_array_free(&view->anchors);
    free(view->kept);
    amb_array_free(&view->partial.bytes);
    amb_map_free(&view->by_id);
}
