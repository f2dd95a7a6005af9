// Gives an event's entity a handle. An entity that is not in view, such as a bullet that came and went
// between two ticks, appears with its ancestors for the event's sake, and leaves at the end of the tick.
#include "gateway/core/replication/steps.h"

#include "gateway/core/world/family.h"

// The handle under which the client holds this id, or NO_HANDLE. A living entity with `birth` that waits to
// enter does so now.
static uint32_t handle_by_id(snapshot_t *snapshot, uint64_t id, uint64_t birth) {
    const view_t *view = &snapshot->viewer->view;
    uint32_t living = entities_find(snapshot->entities, id),
             slot = living ? view_find(view, living) : NO_SLOT;
    const uint32_t *handle_of = snapshot->replica->handle_of.items;
    if (slot != NO_SLOT && handle_of[slot] == NO_HANDLE &&
        entity_at(snapshot->entities, living)->birth == birth) {
        const policy_t *then = snapshot->policy;
        snapshot->policy = &snapshot->viewer->policy; // its fields are those of now
        enters_force(snapshot, family_root(snapshot->entities, living));
        snapshot->policy = then;
    }
    return slot != NO_SLOT && handle_of[slot] != NO_HANDLE ? handle_of[slot] : leaves_find(snapshot, id);
}

static uint32_t add_handle(snapshot_t *snapshot, uint32_t index) {
    handles_t *handles = &snapshot->replica->handles;
    uint32_t handle = handles_add(handles, index, NO_SLOT);
    if (handle == NO_HANDLE ||
        !snapshot_reserve(snapshot, 0, handles->capacity + snapshot->viewer->view.capacity, 0)) {
        snapshot->channel->failure = AMBIT_ENOMEM;
        return NO_HANDLE;
    }
    // An ancestor may be alive, and only out of view.
    ambit_leave_cause_t cause = entity_at(snapshot->entities, index)->gone_cause;
    snapshot_add_leaving(snapshot, handle, cause == AMBIT_LEAVE_DESTROYED ? cause : AMBIT_LEAVE_OUT_OF_RANGE);
    snapshot->counters.enters_sent++;
    return handle;
}

// Shows an entity that has appeared for an earlier event as it was at this one.
static void restate(snapshot_t *snapshot, uint32_t handle, uint32_t index, uint32_t parent) {
    handles_t *handles = &snapshot->replica->handles;
    handles->entity[handle] = index;
    entity_records_add(snapshot, handle, parent, false);
    entity_records_flush(snapshot);
    if (entity_at(snapshot->entities, index)->gone_cause == AMBIT_LEAVE_DESTROYED)
        handles->details[handle].leave_cause = AMBIT_LEAVE_DESTROYED;
    handles->details[handle].stale_fields = UINT32_MAX;
    handles->state[handle] |= HANDLE_STALE_FIELDS;
    fields_flush_handle(snapshot, handle);
}

// Whether the handle is as good as `index`: an entity of the view is at least as new as its ghost.
static bool stands_for(const snapshot_t *snapshot, uint32_t handle, uint32_t index) {
    const handles_t *handles = &snapshot->replica->handles;
    return handles->entity[handle] == index ||
           (handles->slot[handle] != NO_SLOT &&
            entity_at(snapshot->entities, handles->entity[handle])->birth ==
                entity_at(snapshot->entities, index)->birth);
}

// Makes way for the entity and its ancestors, up to the first that the client holds. Returns whether any
// handle had to leave, which may have taken that one along.
static bool evict_rivals(snapshot_t *snapshot, uint32_t index) {
    const entities_t *entities = snapshot->entities;
    for (; index; index = entity_at(entities, index)->parent) {
        const entity_t *entity = entity_at(entities, index);
        uint32_t handle = handle_by_id(snapshot, entity->id, entity->birth);
        if (handle == NO_HANDLE)
            continue;
        if (stands_for(snapshot, handle, index))
            return false;
        if (entity_at(entities, snapshot->replica->handles.entity[handle])->birth != entity->birth) {
            leaves_evict(snapshot, handle);
            return true;
        }
    }
    return false;
}

static bool descends_from(const handles_t *handles, uint32_t handle, uint32_t ancestor) {
    while (handle != NO_HANDLE && handle != ancestor)
        handle = handles->details[handle].parent;
    return handle != NO_HANDLE;
}

static uint32_t appear(snapshot_t *snapshot, uint32_t index) {
    const entity_t *entity = entity_at(snapshot->entities, index);
    uint32_t handle = handle_by_id(snapshot, entity->id, entity->birth);
    if (handle != NO_HANDLE && stands_for(snapshot, handle, index))
        return handle;
    uint32_t parent = entity->parent ? appear(snapshot, entity->parent) : NO_HANDLE;
    if (snapshot->channel->failure)
        return NO_HANDLE;
    if (handle != NO_HANDLE) {
        if (!descends_from(&snapshot->replica->handles, parent, handle))
            restate(snapshot, handle, index, parent);
    } else if ((handle = add_handle(snapshot, index)) != NO_HANDLE) {
        entity_records_add(snapshot, handle, parent, true);
    }
    return handle;
}

uint32_t appearances_bring_on(snapshot_t *snapshot, view_event_t seen) {
    const event_t *event = event_at(&snapshot->instance->events, seen.index);
    const uint32_t *handle_of = snapshot->replica->handle_of.items;
    if (seen.slot != NO_SLOT && handle_of[seen.slot] == NO_HANDLE && snapshot->viewer->view.entity[seen.slot])
        enters_force(snapshot, family_root(snapshot->entities, event->entity));
    if (seen.slot != NO_SLOT && handle_of[seen.slot] != NO_HANDLE)
        return handle_of[seen.slot];
    if (!seen.may_appear)
        return NO_HANDLE;
    // Each round makes way for one member, and the bound is for lineages that contradict the view.
    for (int round = 0; evict_rivals(snapshot, event_subject(event)); round++)
        if (round > 2 * AMB_MAX_DEPTH || snapshot->channel->failure)
            return NO_HANDLE;
    uint64_t written = snapshot->channel->out.written;
    const viewer_t *viewer = snapshot->viewer;
    moment_t moment = {0};
    if (event->is_late || event->is_replayed) {
        past_go_to(&viewer->past, &viewer->policy, &viewer->foci, true, event->emitted_ns, &moment);
        snapshot->policy = &moment.policy;
    }
    uint32_t handle = appear(snapshot, event_subject(event));
    snapshot->policy = &viewer->policy;
    entity_records_flush(snapshot);
    channel_count_unpaced(snapshot->channel, (size_t)(snapshot->channel->out.written - written));
    return handle;
}
