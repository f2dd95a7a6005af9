// How often an entity moves. A worker may move one on every nth tick alone, and says nothing of that. Two
// like gaps between moves make n the entity's stride, and from then on a pause of under n ticks is no rest.
#pragma once

#include "gateway/core/world/entities.h"

// Notes that the entity had not changed for a while, until it did so after this time.
void pace_note_departure(entities_t *entities, uint32_t index, int64_t time_ns);
void pace_note_pause(entities_t *entities, uint32_t index, const host_tick_t *tick);

// Before a new pose is stored.
static inline void pace_note_move(entities_t *entities, uint32_t index, const host_tick_t *tick) {
    body_t *body = body_at(entities, index);
    uint32_t gap = tick->number - body->moved_at;
    if (gap == 1)
        body->stride = body->last_gap = 0;
    else if (gap)
        pace_note_pause(entities, index, tick);
    body->moved_at = tick->number;
}

// For an entity that is new or has teleported.
static inline void pace_restart(body_t *body, const host_tick_t *tick) {
    body->moved_at = tick->number;
    body->stride = body->last_gap = 0;
}

// Counts the entity's pause so far in the ticks of the host that takes it over.
void pace_change_host(body_t *body, const host_t *host, const host_tick_t *tick);

// Whether the entity's next move, by its stride, is still to come after this tick of its host.
static inline bool pace_awaits_move(const body_t *body, uint32_t tick_number) {
    return tick_number - body->moved_at < body->stride;
}

// Clients draw far enough in the past for a gap of this length.
static inline bool pace_is_slow(int64_t gap_ns, int64_t period_ns) {
    return gap_ns > period_ns + period_ns / 4;
}

// The time between the entity's poses while it moves, or 0 if that is not known.
static inline int64_t pace_interval_ns(const body_t *body) {
    return body->authority ? body->authority->gap_ns * (body->stride ? body->stride : 1) : 0;
}

// After each of a host's commits. A host's rate may become known only after its first entities have entered
// views. If it is slow, they are redefined.
void pace_note_commit(entities_t *entities, host_t *host, bool is_tick, int64_t period_ns);
