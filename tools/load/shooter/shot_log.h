// The shots that are under way, each with the place at which its shooter drew the target. That place goes
// from the clients' threads to the worker's through this log, so that the measurement adds nothing to the
// wire.
#pragma once

#include "tools/load/shot_errors.h"

#include <ambit/worker.h>
#include <pthread.h>

enum { SHOTS_KEPT = 16 }; // of each client: ten seconds' worth

typedef struct shot {
    uint32_t input; // its number; 0 once it has been answered
    uint64_t target;
    ambit_vec3_t drawn;
} shot_t;

typedef struct shot_log {
    pthread_mutex_t lock; // a shooter holds it from before the shot is sent, so no answer can come first
    struct shooter_shots {
        uint64_t count;
        shot_t kept[SHOTS_KEPT];
    } * clients; // by number - 1
    uint64_t fired, answered;
    shot_errors_t errors;
} shot_log_t;

// False when out of memory; free it either way.
bool shot_log_open(shot_log_t *log, uint32_t clients);
// With the lock held.
void shot_log_add(shot_log_t *log, uint32_t client, shot_t shot);
// Takes the REWOUND event of one of that client's inputs.
void shot_log_answer(shot_log_t *log, uint32_t client, const ambit_worker_event_t *event);
bool shot_log_awaits_answers(shot_log_t *log);
void shot_log_free(shot_log_t *log);
