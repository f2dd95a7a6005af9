// Has the referee check a sample of clients. A late packet or a byte budget can make any view lag, so an
// entity that is missing, surplus or stale is an error only if it stays so for a second of snapshots.
#pragma once

#include "tools/load/workload.h"

// The faults in one client's view that may yet turn out to be lag. A zeroed one has none.
typedef struct recheck {
    faults_t faults;
    uint32_t snapshots_left;
} recheck_t;

typedef struct audit {
    const workload_t *workload;
    void *state; // the workload's
    uint64_t checks, errors;
    uint64_t lagging; // checks that led to a recheck
    size_t open_rechecks;
    faults_t faults;
} audit_t;

// Call at a snapshot of a complete view: to check it, or while the client has a recheck open.
void audit_view(audit_t *audit, const ambit_client_t *client, uint32_t number, int64_t time_ns,
                recheck_t *recheck);
void audit_free(audit_t *audit);
