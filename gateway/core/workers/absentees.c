#include "gateway/core/workers/absentees.h"

#include "gateway/core/workers/hosting.h"

// After that it counts as dead, unless the workers say that another gateway still has it.
#define ABSENCE_NS (60 * AMB_SECOND)

static void forget(workers_t *workers, size_t place) {
    amb_array_free(&workers->absentees.items[place].declarations);
    amb_array_erase(&workers->absentees, place, 1);
}

// Without memory, the worker counts as dead.
void absentees_add(const worker_t *worker) {
    workers_t *workers = worker->workers;
    absentee_t absentee = {.lost_ns = workers->now_ns};
    memcpy(absentee.name, worker->name, sizeof absentee.name);
    if (workers->absentees.count > workers->options.max_workers)
        forget(workers, 0);
    if (!amb_array_reserve(&workers->absentees, workers->absentees.count + 1) ||
        !amb_array_reserve(&absentee.declarations, worker->declarations.count))
        return;
    for (size_t i = 0; i < worker->declarations.count; i++) {
        amb_array_append(&absentee.declarations, worker->declarations.items[i]);
        absentee.declarations.items[i].schema = NULL;
    }
    amb_array_append(&workers->absentees, absentee);
}

void absentees_remove(const worker_t *worker) {
    workers_t *workers = worker->workers;
    for (size_t i = workers->absentees.count; i-- > 0;)
        if (!strcmp(workers->absentees.items[i].name, worker->name))
            forget(workers, i);
}

void absentees_expire(workers_t *workers) {
    for (size_t i = workers->absentees.count; i-- > 0;)
        if (workers->now_ns - workers->absentees.items[i].lost_ns > ABSENCE_NS)
            forget(workers, i);
}

void absentees_free(workers_t *workers) {
    while (workers->absentees.count)
        forget(workers, workers->absentees.count - 1);
    amb_array_free(&workers->absentees);
}

int64_t absentees_last_lost_ns(const workers_t *workers, const instance_t *instance, const char *except) {
    for (size_t i = workers->absentees.count; i-- > 0;) {
        const absentee_t *absentee = &workers->absentees.items[i];
        bool is_exact;
        if (strcmp(absentee->name, except) != 0 &&
            declarations_find(&absentee->declarations, instance->name, &is_exact))
            return absentee->lost_ns;
    }
    return 0;
}
