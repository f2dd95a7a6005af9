// The workers whose links have ended lately. One may be alive behind a partition, with events for this
// gateway's clients, until another process takes its name.
#pragma once

#include "gateway/core/workers/worker.h"

typedef struct absentee {
    char name[AMB_NAME_BYTES];
    int64_t lost_ns;
    declarations_t declarations; // without their schemas
} absentee_t;

// For a worker whose link has ended, and for one that has linked.
void absentees_add(const worker_t *worker);
void absentees_remove(const worker_t *worker);
void absentees_expire(workers_t *workers);
void absentees_free(workers_t *workers);

// When the latest absent host of the instance was lost, or 0 if there is none. `except` is a worker's name.
int64_t absentees_last_lost_ns(const workers_t *workers, const instance_t *instance, const char *except);
