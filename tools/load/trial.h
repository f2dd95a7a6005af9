// One run of a scenario: the worker on this thread, the clients on others, and its phases.
#pragma once

#include "tools/load/outcome.h"
#include "tools/session/publisher.h"

enum { MAX_LOAD_THREADS = 64 };

typedef struct trial_options {
    scenario_t scenario;
    uint64_t seed;
    uint32_t threads; // for the clients; at most one for each
    double speed;     // of the simulation against the clock
    double for_s;     // or INFINITY
    leave_rule_t leave;
    ambit_simulated_network_t network; // of every client; each adds its number to the seed
    publisher_options_t publisher;
    const spectator_t *spectator;
} trial_options_t;

// Returns 0 if the outcome is worth printing, or an exit status after saying what went wrong.
int trial_run(const trial_options_t *options, outcome_t *outcome);
