// A patch turns one value of a field, its base, into another. Both links carry the same format: to the end,
// a varint count of bytes to keep, a varint of twice the new bytes' count (plus 1 if the count of replaced
// bytes differs, which then follows as a varint), and the new bytes. The rest of the base is kept.
#pragma once

#include "base/bytes.h"

#include <ambit/types.h>

enum {
    AMB_MIN_PATCHED_BYTES = 32, // a smaller value goes whole
    AMB_MAX_CHANGES = 1024,
};

// Ascending, and not overlapping. It is large, so set `count` and leave the rest uninitialised.
typedef struct amb_changes {
    size_t count;
    ambit_field_change_t items[AMB_MAX_CHANGES];
} amb_changes_t;

// Adds a change behind the others. It joins the last one if that is shorter on the wire, or if the list is
// full.
void amb_changes_add(amb_changes_t *changes, ambit_field_change_t change);

size_t amb_patch_size(const amb_changes_t *changes);
// `value` is the new one, and `patch` has room for amb_patch_size.
void amb_write_patch(uint8_t *patch, const amb_changes_t *changes, const uint8_t *value);

// A patch that has been read. It points into what it was read from.
typedef struct amb_patch {
    amb_changes_t changes;
    const uint8_t *bytes[AMB_MAX_CHANGES]; // the new ones of each change
    size_t base_size, size;                // of the two values
} amb_patch_t;

// False if it is malformed, reaches beyond the base, or gives more than a field can hold.
bool amb_read_patch(const uint8_t *bytes, size_t size, size_t base_size, amb_patch_t *patch);
// Whether it only writes the bytes that are there.
bool amb_patch_is_idle(const amb_patch_t *patch, const uint8_t *base);
// `value` holds the base, and has room for the larger of the two values. Bytes that stay in place are not
// touched.
void amb_patch_apply(const amb_patch_t *patch, uint8_t *value);
