// What one world's entities were in its recent commits, for rewinding. Each entity has a trace: a ring of
// moments, one for each commit that changed its pose, its parent or its sampled fields. A trace outlives its
// entity for as long as a rewind can reach it. With max_rewind_ns = 0 the history stays empty.
//
// The history has a clock of its own, which follows the game's but never steps.
//
// Invariants: a trace is never empty, and its times rise strictly. A trace that is not on `active` has one
// moment, of a root that this worker held at its last commit or has adopted since.
#pragma once

#include "worker_api/entities/sampled.h"

enum { AMB_MAX_ROUNDING_NS = 5000000 }; // how far a sample's time may be from its commit's
enum { AMB_MAX_MOMENTS = 2048 };        // of one trace; one more drops the oldest

typedef struct amb_rewind_bounds {
    int64_t max_rewind_ns, max_chord_ns;
} amb_rewind_bounds_t;

typedef struct amb_moment {
    int64_t time_ns;     // of the commit
    int64_t named_ns;    // a little earlier: a sample's time from here on names this moment, despite rounding
    int64_t departed_ns; // when the entity set out from the moment before
    int64_t ended_ns;    // when the entity was destroyed, if this was its last moment; or AMB_NEVER
    uint64_t parent, owner;
    ambit_pose_t pose;
    uint16_t kind;
    bool jumps; // the entity was spawned or teleported here
    amb_sampled_t sampled;
} amb_moment_t;

typedef struct amb_trace {
    uint64_t id;
    uint64_t serial; // of the stored entity that the last moment is of
    amb_moment_t *moments;
    uint32_t first, count, capacity;
    uint32_t teleports;
    int64_t gap_ns;   // between the last two moments
    int64_t left_ns;  // when the entity went to another worker, or AMB_NEVER
    uint64_t path_mm; // no less than the length of the path through the moments
    uint64_t search;  // the latest search that has looked at it
    bool is_active;
} amb_trace_t;

typedef struct amb_pose_history {
    amb_rewind_bounds_t bounds;
    amb_map_t traces; // by id
    AMB_ARRAY(amb_trace_t *) active;
    int64_t newest_ns, previous_ns; // the last two commits
    int64_t game_ns;                // the last commit on the game's clock
    int64_t whole_ns; // memory ran out, and the history is not whole until a commit at this time; or 0
    bool needs_scan;  // likewise: the next commit must look at every entity
    uint64_t searches;
} amb_pose_history_t;

void amb_pose_history_free(amb_pose_history_t *history);

// Begins a commit at `game_ns`, which is `advance_ns` after the last one if no step of the clock is counted.
void amb_pose_history_advance(amb_pose_history_t *history, int64_t game_ns, int64_t advance_ns);
// Takes the store's changes, before they are published.
void amb_pose_history_record(amb_pose_history_t *history, const amb_store_t *store);
// Adds a moment that another worker recorded, of an entity that has just been adopted.
void amb_pose_history_adopt(amb_pose_history_t *history, const amb_stored_entity_t *entity,
                            const amb_moment_t *moment);

// From the game's clock to the history's.
int64_t amb_pose_history_time_ns(const amb_pose_history_t *history, int64_t game_ns);

static inline amb_trace_t *amb_trace_find(const amb_pose_history_t *history, uint64_t id) {
    return amb_map_get_pointer(&history->traces, id);
}

static inline amb_moment_t *amb_trace_at(const amb_trace_t *trace, uint32_t index) {
    uint32_t slot = trace->first + index;
    return &trace->moments[slot < trace->capacity ? slot : slot - trace->capacity];
}

static inline amb_moment_t *amb_trace_last(const amb_trace_t *trace) {
    return amb_trace_at(trace, trace->count - 1);
}

// False only if no moment, and no place between two of them, is in the sphere. It reads just the last moment.
bool amb_trace_may_cross(const amb_trace_t *trace, ambit_vec3_t center, double radius_m);

void amb_pose_history_validate(const amb_pose_history_t *history);
