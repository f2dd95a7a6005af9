#include "client_api/view/events.h"

#include <assert.h>
#include <string.h>

static const size_t LOST = SIZE_MAX; // the offset of an update that could not be stored

static size_t attachment_size(const ambit_client_event_t *event) {
    return event->text ? strlen(event->text) + 1 : event->data_size;
}

static bool store(amb_events_t *events, const ambit_client_event_t *event, amb_queued_event_t *queued) {
    size_t offset = events->bytes.count, size = attachment_size(event);
    const void *attachment = event->text ? (const void *)event->text : event->data;
    if (!amb_buffer_append(&events->bytes, event, sizeof *event) ||
        (size && !amb_buffer_append(&events->bytes, attachment, size)))
        return false;
    *queued = (amb_queued_event_t){.is_stored = true, .where = offset};
    return true;
}

void amb_events_push(amb_events_t *events, const ambit_client_event_t *event) {
    amb_queued_event_t queued;
    // Nothing is queued after a lost event: the application might get the fields of an entity that never
    // entered.
    if (!events->failed && amb_events_want(events, event->type) &&
        !(store(events, event, &queued) && amb_array_push(&events->queue, queued)))
        events->failed = true;
    if (event->type == AMBIT_CLIENT_EVENT && amb_events_want(events, event->type))
        events->game_events_end = events->queue.count;
}

void amb_events_keep_earlier(amb_events_t *events, uint64_t id, uint32_t index, const void *value,
                             size_t size) {
    events->failed |= !amb_earlier_keep(&events->earlier, id, index, value, size, events->game_events_end - 1,
                                        events->queue.count);
}

const amb_earlier_value_t *amb_events_find_earlier(const amb_events_t *events, uint64_t id, uint32_t index) {
    return events->is_handling ? amb_earlier_find(&events->earlier, id, index, events->read - 1) : NULL;
}

void amb_events_store_update(amb_events_t *events, uint32_t position, const ambit_client_event_t *event) {
    if (store(events, event, &events->queue.items[position - 1]))
        return;
    // The handle is about to mean something else, so the update cannot stay in the queue as it is.
    events->queue.items[position - 1] = (amb_queued_event_t){.is_stored = true, .where = LOST};
    events->failed = true;
}

uint32_t amb_events_push_update(amb_events_t *events, uint32_t handle) {
    if (!events->failed && amb_array_push(&events->queue, (amb_queued_event_t){.where = handle}))
        return (uint32_t)events->queue.count;
    events->failed = true;
    return 0;
}

static void load(const uint8_t *stored, ambit_client_event_t *event) {
    memcpy(event, stored, sizeof *event);
    if (event->text)
        event->text = (const char *)stored + sizeof *event;
    if (event->data)
        event->data = stored + sizeof *event;
}

const amb_queued_event_t *amb_events_next(amb_events_t *events, ambit_client_event_t *event) {
    events->is_handling = false;
    while (events->read < events->queue.count) {
        const amb_queued_event_t *queued = &events->queue.items[events->read++];
        if (queued->where == LOST)
            continue;
        if (queued->is_stored)
            load(events->bytes.items + queued->where, event);
        events->is_handling = queued->is_stored && event->type == AMBIT_CLIENT_EVENT;
        return queued;
    }
    return NULL;
}

void amb_events_recycle(amb_events_t *events) {
    events->is_handling = false;
    if (events->read < events->queue.count)
        return;
    events->read = events->queue.count = events->bytes.count = events->game_events_end = 0;
    if (events->earlier.values.count)
        amb_earlier_clear(&events->earlier);
}

void amb_events_reserve_one(amb_events_t *events) {
    if (!amb_array_reserve(&events->bytes, events->bytes.count + sizeof(ambit_client_event_t)))
        events->failed = true;
}

bool amb_events_are_full(const amb_events_t *events) {
    return events->queue.count >= events->limit ||
           events->bytes.count + events->earlier.bytes.count >= AMB_MAX_EVENT_BYTES;
}

void amb_events_free(amb_events_t *events) {
    amb_array_free(&events->queue);
    amb_array_free(&events->bytes);
    amb_earlier_free(&events->earlier);
}

void amb_events_validate(const amb_events_t *events) {
    assert(events->read <= events->queue.count);
    for (size_t i = events->read; i < events->queue.count; i++) {
        const amb_queued_event_t *queued = &events->queue.items[i];
        if (!queued->is_stored || queued->where == LOST)
            continue;
        ambit_client_event_t event;
        assert(queued->where + sizeof event <= events->bytes.count);
        load(events->bytes.items + queued->where, &event);
        assert(queued->where + sizeof event + attachment_size(&event) <= events->bytes.count);
        assert(amb_events_want(events, event.type));
    }
}
