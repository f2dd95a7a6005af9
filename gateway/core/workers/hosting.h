// Which worker hosts which instance. A linked worker hosts exactly the running instances that it declares.
#pragma once

#include "gateway/core/workers/subscription.h"

// The declaration that covers an instance, or NULL. *exact is false for a pattern such as "dungeon/*".
const declaration_t *declarations_find(const declarations_t *declarations, const char *instance, bool *exact);

// After a worker's declarations have changed.
void hosting_match_worker(worker_t *worker);
// Takes a worker out of its instances for good. A second call does nothing.
void hosting_release_worker(worker_t *worker);
// After an instance has opened, and just before it is freed.
void hosting_match_instance(workers_t *workers, instance_t *instance);
void hosting_release_instance(const instance_t *instance);

// NULL unless the worker hosts the instance, which may be NULL.
static inline hosting_t *hosting_find(const worker_t *worker, const instance_t *instance) {
    return amb_map_get_pointer(&worker->hostings, (uintptr_t)instance);
}

// Start with *cursor = 0. NULL at the end.
static inline hosting_t *hosting_next(const worker_t *worker, size_t *cursor) {
    amb_map_entry_t entry;
    return amb_map_next(&worker->hostings, cursor, &entry) ? amb_map_pointer(entry.value) : NULL;
}
