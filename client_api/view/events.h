// The queue of events for the application. Most events are stored whole. An UPDATE is queued as a bare handle
// and filled in when it is read, so it is cheap and shows the latest state. Storage is reused once all are
// read. The FIELD event of a patch borrows the value from the view, so that a small change copies no large
// value.
//
// Invariants: each stored event lies within `bytes`, with its data unless that is borrowed, and is of a type
// that is not ignored.
#pragma once

#include "client_api/view/earlier.h"

#include <ambit/client.h>

enum { AMB_MAX_EVENT_BYTES = 16 * 1024 * 1024 };

typedef struct amb_queued_event {
    bool is_stored, borrows_data;
    uint32_t first_change; // in `changes`
    size_t where;          // a stored event's offset in `bytes`, or else the handle of the updated entity
} amb_queued_event_t;

typedef struct amb_events {
    AMB_ARRAY(amb_queued_event_t) queue;
    amb_buffer_t bytes;                      // stored events, each followed by its data or text
    AMB_ARRAY(ambit_field_change_t) changes; // of the stored events
    uint64_t recycled;                       // how many events came before those in `queue`
    size_t read;                             // the index in `queue` of the first unread event
    uint32_t ignored, limit;                 // the options ignored_events and max_events
    size_t game_events_end;                  // the place in `queue` behind the newest EVENT, or 0
    bool is_handling; // the event that the game took last is an EVENT, and no poll has come since
    amb_earlier_t earlier;
    bool failed; // an event was lost for want of memory, so the client must close
} amb_events_t;

static inline bool amb_events_want(const amb_events_t *events, ambit_client_event_type_t type) {
    return !(events->ignored >> type & 1);
}

// Copies the event's data or text, and its changes.
void amb_events_push(amb_events_t *events, const ambit_client_event_t *event);
// Does not copy the data. Returns the event's serial, or 0 if it is not queued. Before the data changes or
// goes, call one of the next two.
uint64_t amb_events_push_borrowing(amb_events_t *events, const ambit_client_event_t *event);
// Gives the event its own copy of the data, if it is unread.
void amb_events_end_borrowing(amb_events_t *events, uint64_t serial);
// Takes the event out of the queue, if it is unread and no EVENT follows it. `event` then gets it, and lives
// until the next push.
bool amb_events_withdraw(amb_events_t *events, uint64_t serial, ambit_client_event_t *event);
// Returns the update's position in the queue, counted from 1, or 0 without memory.
uint32_t amb_events_push_update(amb_events_t *events, uint32_t handle);
// Replaces the bare handle at `position` by a stored event, for a handle whose meaning is about to change.
void amb_events_store_update(amb_events_t *events, uint32_t position, const ambit_client_event_t *event);

static inline bool amb_events_await_handler(const amb_events_t *events) {
    return events->game_events_end > events->read;
}

// Before a value changes or goes, while an EVENT awaits its handler. See amb_earlier_keep.
void amb_events_keep_earlier(amb_events_t *events, uint64_t id, uint32_t index, const void *value,
                             size_t size);
// NULL unless the game is handling an EVENT, and the value has changed since that.
const amb_earlier_value_t *amb_events_find_earlier(const amb_events_t *events, uint64_t id, uint32_t index);

// NULL when all have been read. Fills `event` only if the result is stored.
const amb_queued_event_t *amb_events_next(amb_events_t *events, ambit_client_event_t *event);
// Empties the queue if all has been read. The data and texts of those events are then invalid.
void amb_events_recycle(amb_events_t *events);
// Makes room for one event without data, so that pushing it moves no data that the application points to.
void amb_events_reserve_one(amb_events_t *events);
// A full queue still takes events, so that a payload can be finished, but no further payload should be begun.
bool amb_events_are_full(const amb_events_t *events);
void amb_events_free(amb_events_t *events);
void amb_events_validate(const amb_events_t *events);
