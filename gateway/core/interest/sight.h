// One client's line of sight: its eyes, and what it has found out about each entity that needs sight. The
// eyes come from the seat alone, so nothing that a client sends can move them.
//
// An entity is tested at most once between two updates, so every rule gets the same answer within a tick.
// Most ticks need no test: a clear view counts for a while, and an entity that is hidden with room to spare
// stays hidden until either end has used up that room.
#pragma once

#include "gateway/core/interest/look_ahead.h"
#include "gateway/core/world/instance.h"

enum { MAX_EYES = 1 + AMB_MAX_FOCI };

typedef enum sight_reason {
    SIGHT_BLOCKED, // `by` is the id of an occluder
    SIGHT_NO_EYE,
    SIGHT_NO_LEVEL, // the client is new, and a worker that may have occluders has yet to answer
    SIGHT_CLEAR,    // from here on, the entity is sent
    SIGHT_HEARD,
    SIGHT_SHARED, // `by` is the id of a lookout
    SIGHT_LATELY, // it is hidden, but the client may still be drawing it where it was not
} sight_reason_t;

typedef struct sight_verdict {
    sight_reason_t reason;
    uint64_t by;
} sight_verdict_t;

static inline bool sight_is_hidden(sight_verdict_t verdict) {
    return verdict.reason < SIGHT_CLEAR;
}

// An eye's place is tight or loose: as far as it can get by the time that the client draws, or further.
enum { TIGHT, LOOSE };

typedef struct eye {
    uint64_t key; // of its entity
    tracking_t tracking;
    place_t places[2];
} eye_t;

// What is known of one entity.
typedef struct sight_record {
    uint64_t key;
    uint32_t update; // in which it was last judged
    sight_verdict_t verdict;
    int64_t seen_ns; // when it was last in sight; 0 for never
    tracking_t tracking;

    // The last test, if it found the entity hidden from every eye.
    bool is_hidden;
    uint8_t fit; // TIGHT or LOOSE
    uint32_t occluder, eyes_version, level_version;
    bounds_t reach;
} sight_record_t;

typedef struct sight {
    const instance_t *instance;
    uint32_t update; // counts them
    int64_t now_ns, began_ns;
    double body_ahead_s;
    bool is_frozen; // a copy that shares the records, and only reads them

    uint32_t eye_count;
    bool has_avatar;           // it has the first eye
    uint32_t eyes_versions[2]; // by fit: rises when some eye's place is made anew
    eye_t eyes[MAX_EYES];

    amb_map_t by_key; // places in `records`, plus 1
    AMB_ARRAY(sight_record_t) records;
} sight_t;

// The entities whose eyes a client has.
typedef struct sight_sources {
    bool has_avatar; // it is the first
    uint32_t count, entities[MAX_EYES];
} sight_sources_t;

// NULL without memory.
sight_t *sight_new(const instance_t *instance, int64_t now_ns);
// `sight` may be NULL.
void sight_free(sight_t *sight);

// Before each tick. `round_trip_ns` is 0 while it is not known.
void sight_update(sight_t *sight, const sight_sources_t *sources, int64_t round_trip_ns, int64_t now_ns);
// For an entity whose kind needs sight. `teams` are the groups that the client is in, and `player` has one
// more.
sight_verdict_t sight_judge(sight_t *sight, uint32_t index, const uint64_t *teams, uint32_t team_count,
                            uint64_t player);

// A copy for questions that must leave no trace. It lives until the original's next use.
void sight_freeze(const sight_t *sight, sight_t *copy);
// A copy for judging the past. It has no records, and its avatar is within `spread_m` of `*avatar`, or where
// it is now if that is NULL.
void sight_recall(const sight_t *sight, const ambit_vec3_t *avatar, double spread_m, sight_t *copy);
