#include "client_api/view/events.h"

#include <assert.h>
#include <string.h>

static const size_t LOST = SIZE_MAX; // the offset of an event that was withdrawn, or could not be stored

static size_t attachment_size(const ambit_client_event_t *event) {
    return event->text ? strlen(event->text) + 1 : event->data_size;
}

static bool store_bytes(amb_events_t *events, const ambit_client_event_t *event, amb_queued_event_t *queued) {
    size_t size = queued->borrows_data ? 0 : attachment_size(event);
    const void *attachment = event->text ? (const void *)event->text : event->data;
    queued->where = events->bytes.count;
    return amb_buffer_append(&events->bytes, event, sizeof *event) &&
           amb_buffer_append(&events->bytes, attachment, size);
}

static bool store(amb_events_t *events, const ambit_client_event_t *event, bool borrows_data,
                  amb_queued_event_t *queued) {
    *queued = (amb_queued_event_t){true, borrows_data, .first_change = (uint32_t)events->changes.count};
    if (!amb_array_reserve(&events->changes, events->changes.count + event->change_count))
        return false;
    for (size_t i = 0; i < event->change_count; i++)
        amb_array_append(&events->changes, event->changes[i]);
    return store_bytes(events, event, queued);
}

static void load(const amb_events_t *events, const amb_queued_event_t *queued, ambit_client_event_t *event) {
    const uint8_t *stored = events->bytes.items + queued->where;
    memcpy(event, stored, sizeof *event);
    if (event->text)
        event->text = (const char *)stored + sizeof *event;
    if (event->data && !queued->borrows_data)
        event->data = stored + sizeof *event;
    event->changes = event->change_count ? events->changes.items + queued->first_change : NULL;
}

// Nothing is queued after a lost event: the application might get the fields of an entity that never entered.
static bool push(amb_events_t *events, const ambit_client_event_t *event, bool borrows_data) {
    amb_queued_event_t queued;
    if (events->failed || !amb_events_want(events, event->type))
        return false;
    events->failed = !(store(events, event, borrows_data, &queued) && amb_array_push(&events->queue, queued));
    return !events->failed;
}

void amb_events_push(amb_events_t *events, const ambit_client_event_t *event) {
    push(events, event, false);
    if (event->type == AMBIT_CLIENT_EVENT && amb_events_want(events, event->type))
        events->game_events_end = events->queue.count;
}

uint64_t amb_events_push_borrowing(amb_events_t *events, const ambit_client_event_t *event) {
    return push(events, event, true) ? events->recycled + events->queue.count : 0;
}

// NULL unless the event is unread and still borrows.
static amb_queued_event_t *find_borrower(const amb_events_t *events, uint64_t serial) {
    amb_queued_event_t *queued =
        serial > events->recycled + events->read ? &events->queue.items[serial - events->recycled - 1] : NULL;
    return queued && queued->borrows_data ? queued : NULL;
}

static void lose(amb_queued_event_t *queued) {
    *queued = (amb_queued_event_t){.is_stored = true, .where = LOST};
}

void amb_events_end_borrowing(amb_events_t *events, uint64_t serial) {
    amb_queued_event_t *queued = find_borrower(events, serial);
    if (!queued)
        return;
    ambit_client_event_t event;
    load(events, queued, &event);
    queued->borrows_data = false;
    if (store_bytes(events, &event, queued))
        return;
    lose(queued);
    events->failed = true;
}

bool amb_events_withdraw(amb_events_t *events, uint64_t serial, ambit_client_event_t *event) {
    amb_queued_event_t *queued = find_borrower(events, serial);
    if (!queued || serial < events->recycled + events->game_events_end)
        return false;
    load(events, queued, event);
    lose(queued);
    return true;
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
    if (store(events, event, false, &events->queue.items[position - 1]))
        return;
    // The handle is about to mean something else, so the update cannot stay in the queue as it is.
    lose(&events->queue.items[position - 1]);
    events->failed = true;
}

uint32_t amb_events_push_update(amb_events_t *events, uint32_t handle) {
    if (!events->failed && amb_array_push(&events->queue, (amb_queued_event_t){.where = handle}))
        return (uint32_t)events->queue.count;
    events->failed = true;
    return 0;
}

const amb_queued_event_t *amb_events_next(amb_events_t *events, ambit_client_event_t *event) {
    events->is_handling = false;
    while (events->read < events->queue.count) {
        const amb_queued_event_t *queued = &events->queue.items[events->read++];
        if (queued->where == LOST)
            continue;
        if (queued->is_stored)
            load(events, queued, event);
        events->is_handling = queued->is_stored && event->type == AMBIT_CLIENT_EVENT;
        return queued;
    }
    return NULL;
}

void amb_events_recycle(amb_events_t *events) {
    events->is_handling = false;
    if (events->read < events->queue.count)
        return;
    events->recycled += events->queue.count;
    events->read = events->queue.count = events->bytes.count = events->changes.count =
        events->game_events_end = 0;
    if (events->earlier.values.count)
        amb_earlier_clear(&events->earlier);
}

void amb_events_reserve_one(amb_events_t *events) {
    if (!amb_array_reserve(&events->bytes, events->bytes.count + sizeof(ambit_client_event_t)))
        events->failed = true;
}

bool amb_events_are_full(const amb_events_t *events) {
    return events->queue.count >= events->limit ||
           events->bytes.count + events->changes.count * sizeof *events->changes.items +
                   events->earlier.bytes.count >=
               AMB_MAX_EVENT_BYTES;
}

void amb_events_free(amb_events_t *events) {
    amb_array_free(&events->queue);
    amb_array_free(&events->bytes);
    amb_array_free(&events->changes);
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
        load(events, queued, &event);
        assert(queued->borrows_data ||
               queued->where + sizeof event + attachment_size(&event) <= events->bytes.count);
        assert(queued->first_change + event.change_count <= events->changes.count);
        assert(amb_events_want(events, event.type));
    }
}
