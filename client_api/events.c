#include "client_api/events.h"

#include <string.h>

static size_t attachment_size(const ambit_client_event_t *event) {
    return event->text ? strlen(event->text) + 1 : event->data_size;
}

static bool store(amb_events_t *events, const ambit_client_event_t *event, amb_queued_event_t *queued) {
    size_t offset = events->bytes.count, size = attachment_size(event);
    const void *attachment = event->text ? (const void *)event->text : event->data;
    if (!amb_buffer_append(&events->bytes, event, sizeof *event) ||
        (size && !amb_buffer_append(&events->bytes, attachment, size)))
        return false;
    *queued = (amb_queued_event_t){.described = true, .where = offset};
    return true;
}

void amb_events_push(amb_events_t *events, const ambit_client_event_t *event) {
    amb_queued_event_t queued;
    // What follows a lost event would make no sense, such as the fields of an entity that never entered.
    if (!events->failed && amb_events_want(events, event->type) &&
        !(store(events, event, &queued) && amb_array_push(&events->queue, queued)))
        events->failed = true;
}

void amb_events_describe(amb_events_t *events, uint32_t place, const ambit_client_event_t *event) {
    if (store(events, event, &events->queue.items[place - 1]))
        return;
    // Its handle must not be looked up any more.
    events->queue.items[place - 1] = (amb_queued_event_t){.described = true, .where = SIZE_MAX};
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
    while (events->read < events->queue.count) {
        const amb_queued_event_t *queued = &events->queue.items[events->read++];
        if (queued->where == SIZE_MAX)
            continue;
        if (queued->described)
            load(events->bytes.items + queued->where, event);
        return queued;
    }
    return NULL;
}

void amb_events_recycle(amb_events_t *events) {
    if (events->read == events->queue.count)
        events->read = events->queue.count = events->bytes.count = 0;
}

void amb_events_reserve_one(amb_events_t *events) {
    if (!amb_array_reserve(&events->bytes, events->bytes.count + sizeof(ambit_client_event_t)))
        events->failed = true;
}

bool amb_events_are_full(const amb_events_t *events) {
    return events->queue.count >= events->limit || events->bytes.count >= AMB_MAX_EVENT_BYTES;
}

void amb_events_free(amb_events_t *events) {
    amb_array_free(&events->queue);
    amb_array_free(&events->bytes);
}
