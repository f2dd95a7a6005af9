// When each part of a field's value last changed. From that follows one patch from any recent version to the
// present one, however many lie between. It holds no byte of any value, and versions are any numbers that do
// not fall.
//
// Invariant: `runs` is empty, or its runs that have not been removed add up to the value's size.
#pragma once

#include "base/array.h"
#include "proto/patches/patch.h"

// Neighbouring bytes with one past. Versions count from the log's `oldest`, and 0 is then or earlier.
typedef struct amb_byte_run {
    uint32_t size;
    uint32_t inserted, written;
    uint32_t removed; // 0 while the bytes are there
} amb_byte_run_t;

typedef struct amb_change_log {
    uint64_t oldest; // the earliest version that a patch can start from
    AMB_ARRAY(amb_byte_run_t) runs;
} amb_change_log_t;

// Starts afresh from the value of this version. A zeroed log starts from version 0.
void amb_change_log_restart(amb_change_log_t *log, uint64_t version);
void amb_change_log_free(amb_change_log_t *log);

// Notes changes to a value of `old_size`. One version may have several calls. A log that has grown too long
// forgets its oldest versions, and without memory all of them.
void amb_change_log_add(amb_change_log_t *log, uint64_t version, size_t old_size,
                        const ambit_field_change_t *changes, size_t count);
// What has changed since the end of version `base`. False if the log does not reach back that far.
bool amb_change_log_since(const amb_change_log_t *log, uint64_t base, amb_changes_t *changes);
