// Gives an event's entity a handle. An entity that is not in view, such as a bullet that came and went
// between two ticks, appears with its ancestors for the event's sake, and leaves at the end of the tick. So
// does the last view of a seat that has ended.
#include "gateway/core/replication/steps.h"

#include "gateway/core/world/family.h"

// A copy that freshness holds back may be older than the ghost, and than what the client knows. In this tick
// only enters_force can let the copy in, and that makes the ghost leave first.
static bool gives_way_to(const snapshot_t *snapshot, uint32_t living, const entity_t *subject) {
    return subject->is_ghost && !freshness_admits(&snapshot->replica->freshness, snapshot->instance, living);
}

// The handle under which the client holds this entity's id, or NO_HANDLE. If the entity lives and waits to
// enter, it does so now.
static uint32_t handle_by_id(snapshot_t *snapshot, const entity_t *entity) {
    uint64_t id = entity->id;
    const view_t *view = &snapshot->viewer->view;
    uint32_t living = entities_find(snapshot->entities, id),
             slot = living ? view_find(view, living) : NO_SLOT;
    const uint32_t *handle_of = snapshot->replica->handle_of.items;
    if (slot != NO_SLOT && handle_of[slot] == NO_HANDLE &&
        entity_at(snapshot->entities, living)->birth == entity->birth &&
        !gives_way_to(snapshot, living, entity)) {
        const policy_t *then = snapshot->policy;
        snapshot->policy = &snapshot->viewer->policy; // its fields are those of now
        enters_force(snapshot, living);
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
    fields_forget(snapshot->replica, handle);
    handles->details[handle].stale_fields = UINT32_MAX;
    handles->state[handle] |= HANDLE_STALE_FIELDS;
    fields_flush_handle(snapshot, handle);
}

// Whether the handle is as good as `index`: an entity of the view, or of the last view, is at least as new as
// the ghost of any event.
static bool stands_for(const snapshot_t *snapshot, uint32_t handle, uint32_t index) {
    const handles_t *handles = &snapshot->replica->handles;
    const entity_t *held = entity_at(snapshot->entities, handles->entity[handle]);
    return handles->entity[handle] == index || ((handles->slot[handle] != NO_SLOT || held->is_last_seen) &&
                                                held->birth == entity_at(snapshot->entities, index)->birth);
}

// Makes way for the entity and its ancestors, up to the first that the client holds. Returns whether any
// handle had to leave, which may have taken that one along.
static bool evict_rivals(snapshot_t *snapshot, uint32_t index) {
    const entities_t *entities = snapshot->entities;
    for (; index; index = entity_at(entities, index)->parent) {
        const entity_t *entity = entity_at(entities, index);
        uint32_t handle = handle_by_id(snapshot, entity);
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
    uint32_t handle = handle_by_id(snapshot, entity);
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

// Shows the fields that `policy` may read.
static uint32_t bring_on(snapshot_t *snapshot, uint32_t index, const policy_t *policy) {
    // Each round makes way for one member, and the bound is for lineages that contradict the view.
    for (int round = 0; evict_rivals(snapshot, index); round++)
        if (round > 2 * AMB_MAX_DEPTH || snapshot->channel->failure)
            return NO_HANDLE;
    uint64_t written = snapshot->channel->out.written;
    snapshot->policy = policy;
    uint32_t handle = appear(snapshot, index);
    snapshot->policy = &snapshot->viewer->policy;
    entity_records_flush(snapshot);
    channel_count_unpaced(snapshot->channel, (size_t)(snapshot->channel->out.written - written));
    return handle;
}

// An entity of the last view leaves whenever an event needs its id for an earlier entity.
void appearances_bring_on_last_view(snapshot_t *snapshot, const event_t *event) {
    if (snapshot->last_view_leaves == snapshot->counters.leaves_sent + 1)
        return;
    const entity_t *subject = entity_at(snapshot->entities, event_subject(event));
    bool is_whole = true;
    for (size_t i = 0; i < snapshot->delta->last_view_count && !snapshot->channel->failure; i++) {
        const entity_t *entity = entity_at(snapshot->entities, snapshot->delta->last_view[i]);
        if (entity->id == subject->id && entity->birth != subject->birth)
            is_whole = false;
        else
            bring_on(snapshot, snapshot->delta->last_view[i], &snapshot->viewer->policy);
    }
    snapshot->last_view_leaves = is_whole ? snapshot->counters.leaves_sent + 1 : 0;
}

uint32_t appearances_bring_on(snapshot_t *snapshot, view_event_t seen) {
    const event_t *event = event_at(&snapshot->instance->events, seen.index);
    const uint32_t *handle_of = snapshot->replica->handle_of.items;
    if (seen.slot != NO_SLOT && handle_of[seen.slot] == NO_HANDLE &&
        snapshot->viewer->view.entity[seen.slot] &&
        !(seen.may_appear &&
          gives_way_to(snapshot, event->entity, entity_at(snapshot->entities, event->ghost))))
        enters_force(snapshot, event->entity);
    if (seen.slot != NO_SLOT && handle_of[seen.slot] != NO_HANDLE)
        return handle_of[seen.slot];
    if (!seen.may_appear)
        return NO_HANDLE;
    const viewer_t *viewer = snapshot->viewer;
    if (!event->is_late && !event->is_replayed)
        return bring_on(snapshot, event_subject(event), &viewer->policy);
    moment_t moment = {0};
    past_go_to(&viewer->past, &viewer->policy, &viewer->foci, true, event->emitted_ns, &moment);
    return bring_on(snapshot, event_subject(event), &moment.policy);
}
