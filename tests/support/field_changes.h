// What a list of changes promises about two values of a field.
#pragma once

#include <ambit/types.h>

#include <string.h>

static inline bool are_same_bytes(const uint8_t *a, size_t a_at, const uint8_t *b, size_t b_at, size_t size) {
    return !size || (a && b && !memcmp(a + a_at, b + b_at, size));
}

// Whether the changes are in order and within both values, and all bytes outside them are as before.
static inline bool changes_explain(const uint8_t *old, size_t old_size, const uint8_t *value, size_t size,
                                   const ambit_field_change_t *changes, size_t count) {
    size_t old_at = 0, at = 0;
    for (size_t i = 0; i < count; i++) {
        size_t kept = changes[i].offset - at;
        if (changes[i].offset < at || (size_t)changes[i].offset + changes[i].size > size ||
            old_at + kept + changes[i].old_size > old_size || !are_same_bytes(old, old_at, value, at, kept))
            return false;
        old_at += kept + changes[i].old_size;
        at += kept + changes[i].size;
    }
    return old_size - old_at == size - at && are_same_bytes(old, old_at, value, at, size - at);
}
