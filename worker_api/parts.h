// The parts of a worker, for the public calls and the two directions of its loop. The parts never see the
// whole.
#pragma once

#include "worker_api/handover/handover.h"

typedef struct amb_token_request {
    const amb_uplink_t *link;
    char world[AMB_NAME_BYTES];
} amb_token_request_t;

struct ambit_worker {
    amb_report_t report;
    amb_fleet_t fleet;
    amb_worlds_t worlds;
    amb_seating_t seating;
    amb_handover_t handover;

    ambit_float_policy_t float_policy;
    bool warned_of_floats, game_decides_joins, game_marks_inputs;
    int64_t opened_monotonic_ns, opened_unix_ns;
    int64_t commit_time_ns; // the latest
    int64_t sweep_at_ns;
    size_t event_bytes; // emitted since the last commit
    bool backed_up;     // the game is not reading its events, so the links are not read either
    bool has_declared;  // since the last poll or commit
    amb_columns_t columns;
    AMB_ARRAY(amb_io_watch_t) watches;
    AMB_ARRAY(amb_token_request_t) token_requests;
    size_t token_turn;
};

// receive.c

// Handles what a link has to read, up to a bound. Returns whether there was anything.
bool amb_worker_receive(ambit_worker_t *worker, amb_uplink_t *link);
// Forgets and hangs up the links that have failed.
void amb_worker_drop_failed_links(ambit_worker_t *worker);

// publish.c

void amb_worker_publish_tick(ambit_worker_t *worker, int64_t time_ns);
// Between ticks, and only while the state is the committed one: sends what gateways are waiting for.
void amb_worker_answer(ambit_worker_t *worker);

// calls/token.c

// Answers the link's oldest request. False if it has none.
bool amb_worker_answer_token_request(ambit_worker_t *worker, const amb_uplink_t *link, int error,
                                     ProtobufCBinaryData token);

// calls/rows.c

// Once the profile is agreed, applies the float policy to what was placed before.
void amb_worker_judge_early_floats(ambit_worker_t *worker, amb_declaration_t *world);
