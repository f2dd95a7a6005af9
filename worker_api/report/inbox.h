// The queue of events for the game, with copies of everything that they point to.
// New events go to one buffer while the game reads the other, so the event that the game holds never moves.
// Invariant: each buffer is a whole number of records, and `read_offset` is at the start of one.
#pragma once

#include "base/array.h"

#include <ambit/worker.h>

typedef struct amb_inbox {
    amb_buffer_t reading, filling;
    size_t read_offset; // the game has taken the records of `reading` before this offset
} amb_inbox_t;

void amb_inbox_free(amb_inbox_t *inbox);

// Makes room, so that `events` pushes cannot fail. `bytes` is the total size of their data and families.
bool amb_inbox_reserve(amb_inbox_t *inbox, size_t events, size_t bytes);
bool amb_inbox_push(amb_inbox_t *inbox, ambit_worker_event_t event);
bool amb_inbox_take(amb_inbox_t *inbox, ambit_worker_event_t *event);

static inline size_t amb_inbox_bytes(const amb_inbox_t *inbox) {
    return inbox->reading.count - inbox->read_offset + inbox->filling.count;
}

// Steps through the unread events, from *cursor = 0 until NULL. An event lives until the next push.
ambit_worker_event_t *amb_inbox_peek(amb_inbox_t *inbox, size_t *cursor);

void amb_inbox_validate(const amb_inbox_t *inbox);
