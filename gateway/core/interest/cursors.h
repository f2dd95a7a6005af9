// Where a client stands in each source's numbered events. It is in step with a source, and takes its events
// as they come, unless it has a cursor there. sessions/catch_up.c brings it into step again, between the
// turns.
//
// Invariant: the cursors are sorted by source.
#pragma once

#include "gateway/core/world/events.h"

typedef enum cursor_state {
    CURSOR_BEHIND, // the client takes none of the source's events
    CURSOR_LOST,   // the stream has broken off since the last tick, and its events up to there are still due
    CURSOR_REPLAYING, // this tick has the replay that brings the client into step
    CURSOR_CAUGHT_UP, // it needed none
} cursor_state_t;

typedef struct cursor {
    uint64_t source;
    uint64_t number; // the client has had its share of the events up to this one
    cursor_state_t state;
    uint64_t asked_serial;   // of the replay that was asked for with the client in mind, or 0
    uint64_t replay_through; // while replaying
} cursor_t;

typedef enum cursors_phase {
    CURSORS_KNOWN,
    CURSORS_AWAITED, // the client comes from another gateway, and has yet to say what it has heard
    CURSORS_GIVEN,   // it is behind every host, but does not have a cursor for each yet
} cursors_phase_t;

typedef struct cursors {
    cursors_phase_t phase;
    bool is_catching_up;    // it is behind a source that is linked, or may be
    bool has_passing;       // some cursors are in a state that lasts one tick
    uint64_t version;       // a host must have answered this version of the subscription before it replays
    unsigned postponements; // how often `version` has been raised
    int64_t restating_until_ns; // how long events wait for the other hosts to answer too; 0 once they do not
    size_t room_bytes;          // for replayed events in this tick
    AMB_ARRAY(cursor_t) list;
} cursors_t;

// NULL if the client is in step with the source.
cursor_t *cursors_find(const cursors_t *cursors, uint64_t source);
// Does nothing if the source has a cursor. False without memory.
bool cursors_add(cursors_t *cursors, cursor_t cursor);

// Whether the client is to get an event that is for it. Call it in the events' order.
bool cursors_take(cursors_t *cursors, const event_t *event);
