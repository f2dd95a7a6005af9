// Judges views of walkers by brute force, against the positions that the worker really published.
// It remembers the last few seconds of them, and may be used from any thread.
#pragma once

#include "tools/load/judging.h"
#include "tools/load/scenario.h"

#include <pthread.h>

enum { REFEREE_TICKS = 96 };

typedef struct referee {
    pthread_mutex_t lock;
    ambit_vec3f_t *positions; // a ring of REFEREE_TICKS ticks, each by id - 1
    float *yaws;              // with scopes: a ring likewise, of the entities that clients follow
    scenario_t scenario;
    int64_t first_ns, ticks; // the time of tick 0, and how many there have been
    leave_rule_t leave;
} referee_t;

typedef struct observed_entity {
    uint64_t id;
    int64_t time_ns;       // for a rider, its mount's
    ambit_vec3_t position; // absolute
    uint32_t fields, health;
    int phase; // -1 without that field
} observed_entity_t;

// A client's view, as of a snapshot.
typedef struct observed_view {
    uint64_t follows;
    int64_t time_ns;
    double resolution_m;
    AMB_ARRAY(observed_entity_t) entities; // by id
    AMB_ARRAY(ambit_count_t) counts;
} observed_view_t;

// False when out of memory; free it either way.
bool referee_open(referee_t *referee, const scenario_t *scenario, leave_rule_t leave);
// Each tick, before its commit. Ticks are LOAD_TICK_NS apart. Riders' poses are not used.
void referee_record(referee_t *referee, int64_t time_ns, const ambit_pose_t *poses);
// Replaces the faults, by id. False if it cannot tell: the snapshot is too old, or memory ran out.
bool referee_judge(referee_t *referee, const observed_view_t *observed_view, faults_t *faults);
void referee_free(referee_t *referee);
