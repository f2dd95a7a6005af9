#include "proto/patches/change_log.h"

enum {
    MAX_RUNS = 512, // beyond those of the latest version
    MIN_RUNS = 16,
    BYTES_PER_RUN = 8, // a smaller value has a shorter log
    MAX_RUNS_PER_CHANGE = 3,
};

void amb_change_log_restart(amb_change_log_t *log, uint64_t version) {
    log->oldest = version;
    log->runs.count = 0;
}

void amb_change_log_free(amb_change_log_t *log) {
    amb_array_free(&log->runs);
}

// The log has room. Bytes that came and went within one version were never in a base.
static void append(amb_change_log_t *log, amb_byte_run_t run) {
    if (!run.size || (run.removed && run.removed == run.inserted))
        return;
    amb_byte_run_t *last = log->runs.count ? &log->runs.items[log->runs.count - 1] : NULL;
    if (last && last->inserted == run.inserted && last->written == run.written &&
        last->removed == run.removed)
        last->size += run.size;
    else
        amb_array_append(&log->runs, run);
}

typedef enum fate { KEPT, WRITTEN, REMOVED } fate_t;

// Appends the runs of the next `size` bytes of the value, and returns the run to go on from.
static amb_byte_run_t *pass(amb_change_log_t *log, amb_byte_run_t *next, uint32_t size, fate_t fate,
                            uint32_t now) {
    while (size) {
        amb_byte_run_t part = *next;
        if (!part.removed) {
            part.size = part.size < size ? part.size : size;
            size -= part.size;
            part.written = fate == KEPT ? part.written : fate == WRITTEN ? now : 0;
            part.removed = fate == REMOVED ? now : 0;
        }
        next->size -= part.size;
        next += !next->size;
        append(log, part);
    }
    return next;
}

static uint32_t earlier_by(uint32_t version, uint32_t count) {
    return version > count ? version - count : 0;
}

static void forget_versions(amb_change_log_t *log, uint32_t count) {
    size_t runs = log->runs.count;
    log->oldest += count;
    log->runs.count = 0;
    for (size_t i = 0; i < runs; i++) {
        amb_byte_run_t run = log->runs.items[i];
        if (!run.removed || run.removed > count)
            append(log, (amb_byte_run_t){run.size, earlier_by(run.inserted, count),
                                         earlier_by(run.written, count), earlier_by(run.removed, count)});
    }
}

// The old runs move to the end of the array, and are rewritten from its start.
static bool rewrite(amb_change_log_t *log, uint32_t now, size_t old_size, const ambit_field_change_t *changes,
                    size_t count) {
    size_t spare = MAX_RUNS_PER_CHANGE * count;
    if (!amb_array_reserve(&log->runs, log->runs.count + 1 + spare))
        return false;
    if (!log->runs.count)
        append(log, (amb_byte_run_t){.size = (uint32_t)old_size});
    amb_byte_run_t *next = log->runs.items + spare, *end = next + log->runs.count;
    memmove(next, log->runs.items, log->runs.count * sizeof *next);
    log->runs.count = 0;
    uint32_t offset = 0;
    for (const ambit_field_change_t *change = changes; change < changes + count; change++) {
        uint32_t written = change->size < change->old_size ? change->size : change->old_size;
        next = pass(log, next, change->offset - offset, KEPT, now);
        next = pass(log, next, written, WRITTEN, now);
        next = pass(log, next, change->old_size - written, REMOVED, now);
        append(log, (amb_byte_run_t){.size = change->size - written, .inserted = now, .written = now});
        offset = change->offset + change->size;
    }
    while (next < end)
        append(log, *next++);
    return true;
}

void amb_change_log_add(amb_change_log_t *log, uint64_t version, size_t old_size,
                        const ambit_field_change_t *changes, size_t count) {
    if (version == log->oldest || !count)
        return;
    if (version - log->oldest > UINT32_MAX)
        amb_change_log_restart(log, version - 1);
    if (!rewrite(log, (uint32_t)(version - log->oldest), old_size, changes, count)) {
        amb_change_log_restart(log, version);
        return;
    }
    size_t limit = MIN_RUNS + old_size / BYTES_PER_RUN;
    while (log->runs.count > (limit < MAX_RUNS ? limit : MAX_RUNS) && version - log->oldest > 1)
        forget_versions(log, (uint32_t)((version - log->oldest) / 2));
}

bool amb_change_log_since(const amb_change_log_t *log, uint64_t base, amb_changes_t *changes) {
    if (base < log->oldest)
        return false;
    uint64_t then = base - log->oldest;
    uint32_t offset = 0;
    changes->count = 0;
    for (size_t i = 0; i < log->runs.count; i++) {
        const amb_byte_run_t *run = &log->runs.items[i];
        bool was_there = run->inserted <= then && (!run->removed || run->removed > then);
        uint32_t size = run->removed ? 0 : run->size;
        if (run->removed || run->written > then)
            amb_changes_add(changes, (ambit_field_change_t){offset, size, was_there ? run->size : 0});
        offset += size;
    }
    return true;
}
