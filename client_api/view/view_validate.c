// Asserts the invariants that view.h states.
#include "client_api/view/view.h"

#include <assert.h>

static bool holds(const amb_view_t *view, const amb_entity_t *entity) {
    return entity->index < view->entities.count && view->entities.items[entity->index] == entity;
}

static void validate_entity(const amb_view_t *view, const amb_entity_t *entity) {
    assert(amb_view_find(view, entity->id) == entity);
    assert(entity->stale ? view->saved != NULL : amb_view_at(view, entity->handle) == entity);
    if (entity->parent)
        assert(holds(view, entity->parent) && (entity->stale || !entity->parent->stale));
    size_t depth = 0;
    for (const amb_entity_t *ancestor = entity->parent; ancestor; ancestor = ancestor->parent) {
        depth++;
        assert(depth < view->entities.count);
    }
    amb_fields_validate(&entity->fields);
}

// Counts down and up again, because a validator must not allocate.
static void validate_child_counts(const amb_view_t *view) {
    for (size_t i = 0; i < view->entities.count; i++)
        if (view->entities.items[i]->parent)
            view->entities.items[i]->parent->child_count--;
    for (size_t i = 0; i < view->entities.count; i++)
        assert(view->entities.items[i]->child_count == 0);
    for (size_t i = 0; i < view->entities.count; i++)
        if (view->entities.items[i]->parent)
            view->entities.items[i]->parent->child_count++;
}

static void validate_handles(const amb_view_t *view) {
    assert(view->poses.count == view->handles.count);
    for (uint32_t handle = 0; handle < view->handles.count; handle++) {
        const amb_entity_t *entity = view->handles.items[handle];
        const amb_pose_state_t *state = &view->poses.items[handle];
        assert(state->in_use == (entity != NULL));
        if (!entity)
            continue;
        assert(holds(view, entity) && !entity->stale && entity->handle == handle);
        assert(!state->behind || (view->any_behind && view->saved));
        assert(!view->scene || view->tracks.items[handle] == entity->track);
        assert(view->sampled.items[handle] == entity->sampled);
    }
}

static void validate_queued_updates(const amb_view_t *view) {
    const amb_events_t *events = view->events;
    size_t in_queue = 0, in_poses = 0;
    for (size_t i = events->read; i < events->queue.count; i++) {
        const amb_queued_event_t *queued = &events->queue.items[i];
        if (queued->is_stored)
            continue;
        assert(amb_view_at(view, (uint32_t)queued->where));
        assert(view->poses.items[queued->where].queued_update == i + 1);
        in_queue++;
    }
    for (size_t handle = 0; handle < view->poses.count; handle++)
        in_poses += view->poses.items[handle].queued_update != 0;
    assert(in_queue == in_poses);
}

static void validate_tracks(const amb_view_t *view) {
    for (size_t i = 0; i < view->entities.count; i++) {
        const amb_entity_t *entity = view->entities.items[i];
        const amb_track_t *track = entity->track;
        assert(track && !track->gone && track->id == entity->id && track->kind == entity->kind);
        assert(track->leg.parent == (entity->parent ? entity->parent->track : NULL));
    }
    size_t present_count = 0;
    for (size_t i = 0; i < view->scene->tracks.count; i++)
        present_count += !view->scene->tracks.items[i]->gone;
    assert(present_count == view->entities.count);
}

void amb_view_validate(const amb_view_t *view) {
    size_t stale_count = 0;
    for (size_t i = 0; i < view->entities.count; i++) {
        assert(view->entities.items[i]->index == i);
        validate_entity(view, view->entities.items[i]);
        stale_count += view->entities.items[i]->stale;
    }
    assert(view->by_id.count == view->entities.count && view->stale_count == stale_count);
    validate_child_counts(view);
    validate_handles(view);
    validate_queued_updates(view);
    if (view->scene)
        validate_tracks(view);
    const amb_partial_field_t *partial = &view->partial;
    if (partial->entity)
        assert(holds(view, partial->entity) && !partial->entity->stale &&
               partial->bytes.count < partial->size);
}
