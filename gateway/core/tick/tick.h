// Runs the ticks that are due. A tick moves the foci, publishes the subscription and encodes the poses on the
// main thread. Then each client takes its turn, on any thread: interest decides, and replication sends. A
// turn reads nothing that changes meanwhile and writes only to its client and its thread, so turns need no
// locks.
#pragma once

#include "gateway/core/interest/decision.h"
#include "gateway/core/replication/snapshot.h"
#include "gateway/core/sessions/timers.h"
#include "gateway/core/tick/locality.h"
#include "gateway/core/tick/scarcity.h"

#include <stdatomic.h>

typedef struct tick_options {
    unsigned threads;
    void *context;
    void (*run_threads)(void *context, void (*job)(void *argument, unsigned thread), void *argument);
    bool portable, validate; // as in gateway_options_t
} tick_options_t;

typedef struct tick_thread {
    decision_t decision;
    snapshot_t snapshot;
} tick_thread_t;

typedef struct ticker {
    tick_options_t options;
    sessions_t *sessions;
    directory_t *directory;
    counters_t *counters;
    tick_thread_t *threads;
    locality_t locality;
    scarcity_t scarcity;
    int64_t timers_ns;    // when the timers last ran
    uint32_t turns_start; // where among the clients the turns begin, as a fraction of 2^32

    // Of the ticks under way.
    int64_t now_ns;
    AMB_ARRAY(population_t *) due;
    AMB_ARRAY(client_t *) turns;
    atomic_size_t next_turn;
    size_t turns_per_claim;
} ticker_t;

// False without memory. Call ticker_free either way.
bool ticker_init(ticker_t *ticker, tick_options_t options, sessions_t *sessions, directory_t *directory,
                 counters_t *counters);
void ticker_free(ticker_t *ticker);
// Each does what is due, and returns when more will be. Timers run about 20 times a second.
int64_t ticker_run(ticker_t *ticker, int64_t now_ns);
int64_t ticker_run_timers(ticker_t *ticker, drain_t *drain, int64_t now_ns);
