// Takes a sample of clients to the referee. A late packet or a byte budget can make any view lag, so an
// entity that is missing, surplus or stale is an error only if it stays so for a second of snapshots.
#pragma once

#include "tools/load/referee.h"

#include <ambit/client.h>

// What is held against one client. A zeroed one is nothing.
typedef struct suspicion {
    faults_t faults;
    uint32_t snapshots_left;
} suspicion_t;

typedef struct audit {
    referee_t *referee;
    uint64_t checks, errors;
    uint64_t lagging; // checks that raised a suspicion
    size_t open_suspicions;
    testimony_t testimony;
    faults_t faults;
    amb_u64s_t ids;
} audit_t;

// Call at a snapshot of a complete view: to check it, or while the client is under suspicion.
void audit_view(audit_t *audit, const ambit_client_t *client, uint64_t follows, int64_t time_ns,
                suspicion_t *suspicion);
void audit_free(audit_t *audit);
