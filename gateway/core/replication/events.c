// A client's events, each behind the state of its commit. Reliable ones go in the stream. While the stream is
// backed up they are held, so that the state before them is queued once and not in every tick. Unreliable
// ones go in the stream only where their place matters, and otherwise stay in snapshot->events for the
// payloads.
#include "gateway/core/replication/steps.h"

enum { MAX_UNRELIABLE_BYTES = 1024 }; // a larger event does not fit a payload beside the rest

// Followed by the event's data.
typedef struct held_event {
    amb_event_message_t message;
    uint64_t source;
    uint32_t handle;
} held_event_t;

static const event_t *event_of(const snapshot_t *snapshot, view_event_t seen) {
    return event_at(&snapshot->instance->events, seen.index);
}

amb_event_message_t events_message(const snapshot_t *snapshot, uint32_t index) {
    const events_t *events = &snapshot->instance->events;
    const event_t *event = event_at(events, index);
    return (amb_event_message_t){event->target == EVENT_TO_ENTITY ? event->id : 0,
                                 event->kind,
                                 event->time_ns,
                                 events->data.items + event->data_at,
                                 event->size,
                                 event->number};
}

static uint32_t handle_of(const snapshot_t *snapshot, view_event_t seen) {
    return seen.slot == NO_SLOT ? NO_HANDLE : snapshot->replica->handle_of.items[seen.slot];
}

static bool is_reliable(const snapshot_t *snapshot, view_event_t seen) {
    amb_event_message_t message = events_message(snapshot, seen.index);
    return event_of(snapshot, seen)->reliable ||
           (!snapshot->congested && amb_event_body_size(&message) > MAX_UNRELIABLE_BYTES);
}

static void write_event(snapshot_t *snapshot, const amb_event_message_t *message, uint64_t source,
                        uint32_t handle) {
    if (handle != NO_HANDLE)
        fields_flush_handle(snapshot, handle);
    if (message->number && snapshot->replica->source != source)
        checkpoints_write(snapshot, (amb_cursor_t){source, message->number - 1});
    amb_writer_t head = CHANNEL_BODY(AMB_MAX_EVENT_HEAD_BYTES);
    amb_write_event_head(&head, message);
    channel_write_owed(snapshot->channel, AMB_MESSAGE_EVENT, &head, message->data, message->size);
    snapshot->counters.events_sent++;
}

static void hold(snapshot_t *snapshot, view_event_t seen) {
    replica_t *replica = snapshot->replica;
    held_event_t held = {events_message(snapshot, seen.index), event_of(snapshot, seen)->source,
                         handle_of(snapshot, seen)};
    if (held.handle != NO_HANDLE)
        replica->handles.details[held.handle].has_held_events = true;
    if (!amb_buffer_append(&replica->held_events, &held, sizeof held) ||
        !amb_buffer_append(&replica->held_events, held.message.data, held.message.size))
        snapshot->channel->failure = AMBIT_ENOMEM;
}

static void flush_and_release(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    snapshot_flush(snapshot);
    held_event_t held;
    for (size_t at = 0; at < replica->held_events.count; at += sizeof held + held.message.size) {
        memcpy(&held, replica->held_events.items + at, sizeof held);
        held.message.data = replica->held_events.items + at + sizeof held;
        if (held.handle != NO_HANDLE)
            replica->handles.details[held.handle].has_held_events = false;
        write_event(snapshot, &held.message, held.source, held.handle);
    }
    amb_array_free(&replica->held_events);
}

static void queue_in_stream(snapshot_t *snapshot, view_event_t seen) {
    const event_t *event = event_of(snapshot, seen);
    if (snapshot->delta->last_view_count)
        appearances_bring_on_last_view(snapshot, event);
    uint32_t handle = event->target == EVENT_TO_ENTITY ? appearances_bring_on(snapshot, seen) : NO_HANDLE;
    amb_event_message_t message = events_message(snapshot, seen.index);
    if (event->target != EVENT_TO_ENTITY || handle != NO_HANDLE)
        write_event(snapshot, &message, event->source, handle);
}

// Outside the stream, an event could pass the WORLD message, its entity's enter or its commit's fields, or
// trail its entity's leave.
static bool needs_stream(const snapshot_t *snapshot, view_event_t seen) {
    uint32_t handle = handle_of(snapshot, seen);
    if (event_of(snapshot, seen)->target == EVENT_TO_ENTITY &&
        (handle == NO_HANDLE ||
         snapshot->replica->handles.state[handle] & (HANDLE_UNCONFIRMED | HANDLE_LEAVING)))
        return true;
    return snapshot->wrote_fields || snapshot->channel->out.delivered < snapshot->replica->world_message_end;
}

static void queue_up_to(snapshot_t *snapshot, size_t end, bool holds, bool drops_unreliable) {
    for (; snapshot->next_event < end && !snapshot->channel->failure; snapshot->next_event++) {
        view_event_t seen = snapshot->delta->events.items[snapshot->next_event];
        bool reliable = is_reliable(snapshot, seen);
        if (reliable && holds)
            hold(snapshot, seen);
        else if (!reliable && drops_unreliable)
            snapshot->counters.events_dropped++;
        else if (reliable || snapshot->defers_reused || needs_stream(snapshot, seen))
            queue_in_stream(snapshot, seen);
        else
            amb_array_append(&snapshot->events, seen);
    }
}

static bool is_predecessor(const snapshot_t *snapshot, uint32_t index) {
    return entity_traits(snapshot->entities, index) & TRAIT_GONE &&
           amb_map_get(&snapshot->instance->events.reused_ids, entity_at(snapshot->entities, index)->id);
}

// Whether the event's entity, or an ancestor that it has or that the client knows, must make way for a
// successor.
static bool precedes_reuse(const snapshot_t *snapshot, view_event_t seen) {
    const handles_t *handles = &snapshot->replica->handles;
    for (uint32_t index = event_subject(event_of(snapshot, seen)); index;
         index = entity_at(snapshot->entities, index)->parent)
        if (is_predecessor(snapshot, index))
            return true;
    for (uint32_t handle = handle_of(snapshot, seen); handle != NO_HANDLE;
         handle = handles->details[handle].parent)
        if (is_predecessor(snapshot, handles->entity[handle]))
            return true;
    return false;
}

void events_queue_early(snapshot_t *snapshot) {
    const view_events_t *events = &snapshot->delta->events;
    size_t end = events->count;
    while (end && !(precedes_reuse(snapshot, events->items[end - 1]) &&
                    (!snapshot->congested || is_reliable(snapshot, events->items[end - 1]))))
        end--;
    if (!end && !(snapshot->replica->held_events.count && snapshot->leaving.count))
        return;
    snapshot->defers_reused = true;
    flush_and_release(snapshot);
    queue_up_to(snapshot, end, false, snapshot->congested);
    snapshot->defers_reused = false;
}

// A leave that a commit has caused must follow that commit's events, and any leave those of its entity.
static bool may_hold(const snapshot_t *snapshot) {
    const replica_t *replica = snapshot->replica;
    if (snapshot->has_room || replica->may_not_hold || snapshot->delta->last_view_count ||
        replica->held_events.count > snapshot->channel->max_queue_bytes / 2)
        return false;
    for (size_t i = 0; i < snapshot->leaving.count; i++)
        if (replica->handles.details[snapshot->leaving.items[i]].leave_cause != AMBIT_LEAVE_OUT_OF_RANGE)
            return false;
    for (size_t i = snapshot->next_event; i < snapshot->delta->events.count; i++) {
        view_event_t seen = snapshot->delta->events.items[i];
        uint32_t handle = handle_of(snapshot, seen);
        if (event_of(snapshot, seen)->target == EVENT_TO_ENTITY && is_reliable(snapshot, seen) &&
            (handle == NO_HANDLE || replica->handles.state[handle] & (HANDLE_LEAVING | HANDLE_CHILD)))
            return false;
    }
    for (size_t i = 0; i < snapshot->leaving.count; i++)
        if (replica->handles.details[snapshot->leaving.items[i]].has_held_events)
            return false;
    return true;
}

void events_queue(snapshot_t *snapshot) {
    const view_events_t *events = &snapshot->delta->events;
    bool any_reliable = snapshot->replica->held_events.count > 0;
    for (size_t i = snapshot->next_event; i < events->count && !any_reliable; i++)
        any_reliable = is_reliable(snapshot, events->items[i]);
    bool holds = any_reliable && may_hold(snapshot);
    if (any_reliable && !holds)
        flush_and_release(snapshot);
    queue_up_to(snapshot, events->count, holds, snapshot->congested || fields_lag(snapshot));
}
