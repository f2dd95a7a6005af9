// The reliable events that one world has published lately, for clients that missed them. An event for an
// entity's viewers is kept with the entity and its ancestors as they were, since they may be gone by then.
//
// Invariant: the records from `first` on are all the world's events after `forgotten`, by rising number.
#pragma once

#include "base/expiring_set.h"
#include "worker_api/entities/store.h"
#include "worker_api/links/message_queue.h"

enum { AMB_MAX_FREED_HISTORIES = 4096 };

// The last event of an instance that has been freed.
typedef struct amb_freed_history {
    char world[AMB_NAME_BYTES];
    uint64_t last;
    int64_t last_ns;
} amb_freed_history_t;

// What the histories of all a worker's worlds share. Numbers run across worlds, so that an instance that is
// freed and made again repeats none.
typedef struct amb_histories {
    int64_t keep_ns;
    size_t max_bytes;         // of each world
    uint64_t last, forgotten; // `forgotten` is the last event of any freed world that is not in `freed`
    int64_t last_ns, forgotten_ns;
    int64_t stamp_ns; // the monotonic time of the commit being written, or of the last. No two share one
    int64_t time_ns;  // that commit's time on the game's clock
    amb_buffer_t scratch;
    AMB_ARRAY(amb_freed_history_t) freed; // in the order in which they were freed
} amb_histories_t;

typedef struct amb_history {
    amb_histories_t *shared;
    const amb_store_t *store;
    amb_buffer_t records; // a message queue
    size_t first;
    uint64_t last, forgotten;    // numbers
    int64_t forgotten_ns;        // the stamp of `forgotten`
    amb_expiring_set_t recorded; // the entities in the records, by id and birth
    amb_expiring_set_t ended;    // the ids of those that have been destroyed
} amb_history_t;

void amb_histories_begin_commit(amb_histories_t *shared, int64_t time_ns, int64_t now_ns);

static inline int64_t amb_histories_age_ns(const amb_histories_t *shared, int64_t stamp_ns) {
    return stamp_ns < shared->stamp_ns ? shared->stamp_ns - stamp_ns : 0;
}

amb_history_t amb_history_start(amb_histories_t *shared, const char *world, const amb_store_t *store);
void amb_history_free(amb_history_t *history, const char *world);

// Completes one of the tick's events, and records it if it is reliable. Returns the packed event, which lives
// until the next call, or NULL when out of memory. A reliable event then counts as forgotten.
const uint8_t *amb_history_add(amb_history_t *history, amb_queued_t *event, const uint8_t *packed);
// Call it after the tick's events, before the store ends the tick.
void amb_history_note_removals(amb_history_t *history);
// Whether the records may have events of an earlier entity with this id.
bool amb_history_has_predecessor(const amb_history_t *history, uint64_t id);
void amb_history_expire(amb_history_t *history, int64_t now_ns);

static inline bool amb_history_is_empty(const amb_history_t *history) {
    return history->first == history->records.count;
}

// Writes an event with its lineage, its age, and whether its entity has been destroyed since.
void amb_history_write_event(const amb_history_t *history, amb_commit_writer_t *commit,
                             const amb_queued_t *event, const uint8_t *packed, bool replayed);

typedef struct amb_replay {
    uint64_t serial; // 0 if none is asked for
    uint64_t after;
    int64_t max_age_ns;
    amb_map_t players; // a set
} amb_replay_t;

// Writes the events that a gateway has asked for, up to number `through`.
void amb_history_write_replay(const amb_history_t *history, amb_commit_writer_t *commit,
                              const amb_replay_t *replay, uint64_t through);

void amb_history_validate(const amb_history_t *history);
