// The struct behind the public handle. Only calls/ includes this header: each public call checks its
// arguments, and gives the modules below the few members that they need.
#pragma once

#include "worker_api/calls/publish.h"
#include "worker_api/handover/retirement.h"
#include "worker_api/links/token_requests.h"
#include "worker_api/players/sessions.h"
#include "worker_api/worlds/float_policy.h"

struct ambit_worker {
    amb_report_t report;
    amb_gateways_t gateways;
    amb_token_requests_t token_requests;
    amb_sessions_t sessions;
    amb_worlds_t worlds;
    amb_float_policy_t float_policy;
    amb_handover_t handover;
    amb_retirement_t retirement;
    amb_publisher_t publisher;

    // From the options.
    amb_worker_io_t io;
    char name[AMB_NAME_BYTES];
    size_t max_queued_bytes;
    int64_t seat_grace_ns;
    bool game_decides_joins, game_marks_inputs;

    // The loop's own state.
    int64_t opened_monotonic_ns, opened_unix_ns;
    int64_t now_ns; // monotonic and above 0, as of the latest poll or commit
    int64_t sweep_at_ns;
    bool backed_up;          // the game is not reading its events, so the links are not read either
    bool declarations_dirty; // the gateways have not been sent the latest declarations
    AMB_ARRAY(amb_io_watch_t) watches;
    amb_buffer_t encoded; // scratch space of values.c
};
