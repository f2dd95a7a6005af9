// Recorded movement: movers that each exist from their first sample to their last, both included, and go in
// straight lines between them. Time is whole nanoseconds, so that "at the last sample" is exact.
#pragma once

#include "base/array.h"

#include <ambit/types.h>
#include <math.h>
#include <stdio.h>

typedef struct sample {
    uint64_t id;
    int64_t time_ns;
    ambit_vec3_t position;
    size_t line; // in its table, or 0
} sample_t;

typedef struct mover {
    const sample_t *first, *last;
    uint16_t kind;
} mover_t;

// A zeroed one is empty.
typedef struct trace {
    AMB_ARRAY(sample_t) samples;
    AMB_ARRAY(mover_t) movers; // by id
    int64_t duration_ns;
} trace_t;

static inline int64_t nanoseconds(long double seconds) {
    return llroundl(seconds * 1e9L);
}

// By id, then time, then line.
void trace_sort(trace_t *trace);
// Takes sorted samples, at least one and no two of a mover at one time. Starts time at 0 and lists the
// movers. False when out of memory.
bool trace_finish(trace_t *trace);
// As CSV, by time and then id. False when out of memory.
bool trace_print(const trace_t *trace, FILE *out);
void trace_free(trace_t *trace);

static inline bool mover_exists(const mover_t *mover, int64_t time_ns) {
    return time_ns >= mover->first->time_ns && time_ns <= mover->last->time_ns;
}

// At a time when it exists. It faces the way it goes, or while it stands, keeps the yaw that `pose` has.
void mover_pose(const mover_t *mover, int64_t time_ns, ambit_pose_t *pose);
