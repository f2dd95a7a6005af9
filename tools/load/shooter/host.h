// The worker's side of one match: it publishes the match in an instance of its own.
#pragma once

#include "tools/load/shooter/match_referee.h"

#include <ambit/worker.h>

typedef struct host {
    char world[AMBIT_CLAIMS_WORLD_BYTES + 8]; // the worker refuses a name that has become too long
    match_t match;
    match_referee_t referee;
    match_state_t published; // the previous tick
} host_t;

// These return 0 or an Ambit error.

// Gives the worker the match's present tick, which is committed next with this time.
int host_publish(host_t *host, ambit_worker_t *worker, int64_t time_ns);
// All that it has published.
int host_destroy_entities(const host_t *host, ambit_worker_t *worker);
