// What a kind of scenario does in a trial: the worker's game, the clients' behaviour and the check of their
// views. The trial and the client threads know a workload only through this table.
#pragma once

#include "tools/load/judging.h"
#include "tools/load/scenario.h"
#include "tools/load/shot_errors.h"
#include "tools/session/publisher.h"

#include <ambit/client.h>

typedef struct workload_options {
    scenario_t scenario;
    uint64_t seed;
    leave_rule_t leave;
    uint64_t player_zero; // client n is this player plus n
} workload_options_t;

// `state` is what `open` returned. Clients are numbered from 1.
typedef struct workload {
    uint32_t tick_rate;

    // On the worker's thread.

    // May change the options with which the worker is then opened. NULL when out of memory.
    void *(*open)(const workload_options_t *options, ambit_worker_options_t *worker);
    // Once the worker is linked. Returns 0, or an exit status after saying what is wrong.
    int (*start)(void *state, publisher_t *publisher);
    // Simulates the next tick.
    void (*step)(void *state);
    // Gives the worker the tick that is committed next, with this time. Returns 0 or an Ambit error.
    int (*publish)(void *state, int64_t time_ns);
    void (*take_event)(void *state, const ambit_worker_event_t *event);
    // May be NULL.
    shot_summary_t (*sum_up_shots)(void *state);
    // Closes the publisher too.
    void (*close)(void *state, publisher_t *publisher);

    // On any client's thread.

    // Adds to the claims and the options, and returns the client's focus.
    ambit_focus_t (*describe_client)(const void *state, uint32_t number, ambit_claims_t *claims,
                                     ambit_client_options_t *options);
    // May be NULL. It may replace that focus, and returns 0 or an Ambit error.
    int (*look)(const void *state, uint32_t number, ambit_client_t *client);
    // Replaces the faults, by id. False if it cannot tell: the snapshot is too old, or memory ran out.
    bool (*judge)(void *state, uint32_t number, const ambit_client_t *client, int64_t snapshot_ns,
                  faults_t *faults);
    // The rest may be NULL. The first two are for a client that has joined: after each snapshot, and at the
    // tick rate. A frame that is late stands for several ticks. It returns 0 or an Ambit error.
    void (*take_snapshot)(void *state, ambit_client_t *client, int64_t snapshot_ns);
    int (*play_frame)(void *state, uint32_t number, ambit_client_t *client, uint32_t ticks, bool is_measured);
    // Whether something that a client did in the measured time has yet to reach the worker.
    bool (*awaits_clients)(void *state);
} workload_t;

extern const workload_t walking_workload; // all but shooter
extern const workload_t shooter_workload;
