// One thread's share of the clients, on one epoll set. It joins them at a pace that the gateway sets,
// counts what they decode, and has a sample of their views audited.
#pragma once

#include "tools/load/audit.h"
#include "tools/session/spectator.h"

#include <stdatomic.h>

typedef enum phase { PHASE_JOINING, PHASE_MEASURING, PHASE_ENDING } phase_t;

// Sums over the clients, at a moment.
typedef struct tally {
    double at_s;
    uint64_t updates, enters, leaves, snapshots, bytes, bytes_sent, payloads, payloads_lost, resumes, events;
    uint64_t most_resumes; // of one client
} tally_t;

typedef struct client_thread {
    // Set before the thread starts.
    const workload_t *workload;
    void *state; // the workload's
    const spectator_t *spectator;
    const _Atomic phase_t *phase;
    uint32_t first, count; // its clients have the numbers from `first`
    double wait_s;
    ambit_simulated_network_t network;
    audit_t audit;

    // For any thread, at any time.
    atomic_uint joined; // clients whose view has been complete
    atomic_bool ended;

    // For after the thread has ended.
    tally_t at_start, at_end; // of PHASE_MEASURING
    uint64_t turned_away;
    uint64_t join_bytes; // that its clients received until their views were complete
    int status;          // an exit status; the cause has been told
} client_thread_t;

// A thread's function, which takes a client_thread_t. It ends after PHASE_ENDING, or when a client fails.
void *client_thread_run(void *client_thread);
