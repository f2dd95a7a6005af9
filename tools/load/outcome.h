// What a run of `ambit load` came to, for people or as JSON.
#pragma once

#include "tools/load/client_thread.h"
#include "tools/load/scenario.h"

typedef struct outcome {
    scenario_t scenario;
    uint32_t clients;     // whose view became complete
    uint64_t updates;     // decoded in the whole run, joining included
    tally_t measured;     // from when every view was complete; at_s is for how long
    double join_s, cpu_s; // the second is this process's, while measuring
    uint64_t ticks, late_ticks, inputs, turned_away, join_bytes;
    uint64_t most_resumes; // of one client, in the whole run
    uint64_t view_checks, views_lagging, view_errors;
    shot_summary_t shots;
} outcome_t;

// `share` is the thread's part in the measured time: one over the number of threads.
void outcome_add(outcome_t *outcome, const client_thread_t *client_thread, double share);
void outcome_print(const outcome_t *outcome);
void outcome_print_json(const outcome_t *outcome);
