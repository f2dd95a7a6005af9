// A story that uses every frame of the worker link. Each beat has a part for the workers and a part for the
// gateway and its clients, so that either side can be replaced by a recording.
// Older recordings replay the story as far as they go: add beats at its end, and leave the others as they
// are.
#pragma once

#include "tests/sim/story.h"

typedef struct beat {
    const char *name;
    void (*workers_do)(void), (*players_do)(void); // any may be NULL
    void (*workers_check)(void), (*players_check)(void);
    double duration_s; // 0: half a second
} beat_t;

extern const beat_t BEATS[];
extern const size_t BEAT_COUNT;

// Adds the gateway G. The workers are added by name when their beat comes, and commit only when told.
void set_stage(void);
sim_worker_t *add_named_worker(const char *name);
