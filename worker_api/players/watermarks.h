// For each target in one world, the last message and the last input that it has taken from each sender. They
// let a worker take each once, however often and by whichever way it comes, and they go along in a handover.
//
// Invariant: `counts` has the number of each player's watermarks, which is within the limit.
#pragma once

#include "base/map.h"
#include "proto/handover.pb-c.h"
#include "worker_api/players/seats.h"

enum { AMB_MAX_WATERMARKS = 65536 }; // of one player

// An entity, or with entity 0 the player's seat.
typedef struct amb_target {
    uint64_t entity, player;
} amb_target_t;

typedef struct amb_watermark {
    uint64_t player;
    uint64_t message, input; // numbers, or 0
    uint32_t used_sweep;
} amb_watermark_t;

// Whether a target's watermarks may lack what another worker has taken.
typedef enum amb_doubt {
    AMB_DOUBT_NONE,
    AMB_DOUBT_OPEN,    // that worker has been asked
    AMB_DOUBT_LASTING, // it cannot say
} amb_doubt_t;

typedef struct amb_watermarks {
    amb_map_t entities, seats; // id or player to the target's record
    amb_map_t counts;          // by player
    uint32_t sweeps;
} amb_watermarks_t;

void amb_watermarks_free(amb_watermarks_t *all);

static inline bool amb_watermarks_are_empty(const amb_watermarks_t *all) {
    return !all->entities.count && !all->seats.count;
}

// Numbers are compared as an input's are, by their low 32 bits, which wrap.
static inline bool amb_watermark_covers(uint64_t taken, uint64_t number) {
    return taken && (int32_t)((uint32_t)number - (uint32_t)taken) <= 0;
}

// NULL if there is none. Finding a watermark keeps it from expiring.
amb_watermark_t *amb_watermarks_find(amb_watermarks_t *all, amb_target_t target, uint64_t sender);
// Finds or adds one for target.player. AMBIT_ELIMIT, AMBIT_ENOMEM.
int amb_watermarks_open(amb_watermarks_t *all, amb_target_t target, uint64_t sender, amb_watermark_t **mark);

amb_doubt_t amb_watermarks_doubt(const amb_watermarks_t *all, amb_target_t target);
// A doubt that is open turns into a lasting one after 30 s, and ends after a minute. False when out of
// memory.
bool amb_watermarks_open_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets);
// Of a target that is in doubt.
uint32_t amb_watermarks_doubt_age_s(const amb_watermarks_t *all, amb_target_t target);
// Takes over another worker's doubts, as lasting ones. False when out of memory.
bool amb_watermarks_inherit_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets,
                                   uint32_t age_s);
// Ends the doubts that are open or, unless the other worker `knows`, makes them last.
void amb_watermarks_answer_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets, bool knows);
// A lasting one too, which no answer ends.
void amb_watermarks_end_doubt(amb_watermarks_t *all, amb_target_t target);

// Start with *cursor = 0. False at the end.
bool amb_watermarks_next(const amb_watermarks_t *all, amb_target_t target, size_t *cursor,
                         Amb__Handover__Watermark *message);
// Raises the watermarks to another worker's. False when out of memory.
bool amb_watermarks_merge(amb_watermarks_t *all, Amb__Handover__Watermark *const *messages, size_t count);

// Call it four times a second. Age is counted in sweeps, so that a paused worker forgets nothing. A watermark
// goes after five minutes without use, unless it is that of a seat which is still here.
void amb_watermarks_sweep(amb_watermarks_t *all, const amb_seats_t *seats);

void amb_watermarks_validate(const amb_watermarks_t *all);
