#include "tests/sim/model/field_values.h"

enum {
    STAMP_BYTES = sizeof(uint32_t),
    MAX_VALUE_BYTES = 5000,
    SMALL_EDIT_BYTES = 12,
    LARGE_EDIT_BYTES = 1500
};

const amb_buffer_t *value_of(uint32_t stamp) {
    return &truth.values.items[stamp - 1];
}

bool is_value_of(uint32_t stamp, const uint8_t *bytes, size_t size) {
    return size == value_of(stamp)->count && !memcmp(bytes, value_of(stamp)->items, size);
}

static uint32_t add_value(const uint8_t *bytes, size_t size) {
    amb_buffer_t value = {copy_bytes(bytes, size), size, size};
    truth.stamps++;
    memcpy(value.items, &truth.stamps, STAMP_BYTES);
    APPEND(&truth.values, value);
    return truth.stamps;
}

uint32_t make_small_or_large_value(void) {
    size_t size;
    const uint8_t *bytes = field_bytes(truth.stamps + 1, &size);
    return add_value(bytes, size);
}

// Mostly zeros, so that its parts are easily taken for one another.
uint32_t make_large_value(void) {
    uint8_t bytes[MAX_VALUE_BYTES] = {0};
    size_t size = 40 + random_below(chance(0.5) ? 300 : 2500);
    for (size_t at = 0; at < size; at += 1 + random_below(20))
        bytes[at] = (uint8_t)random_u64();
    return add_value(bytes, size);
}

static size_t edit(uint8_t bytes[MAX_VALUE_BYTES], size_t size) {
    size_t at = chance(0.15) ? size : STAMP_BYTES + random_below(size - STAMP_BYTES);
    size_t reach = chance(0.03) ? LARGE_EDIT_BYTES : SMALL_EDIT_BYTES, added = random_below(reach);
    size_t removed = chance(0.6) ? added : random_below(reach);
    removed = removed < size - at ? removed : size - at;
    if (size - removed + added > MAX_VALUE_BYTES)
        return size;
    memmove(bytes + at + added, bytes + at + removed, size - at - removed);
    for (size_t i = 0; i < added; i++)
        bytes[at + i] = (uint8_t)random_u64();
    return size - removed + added;
}

uint32_t make_edited_value(uint32_t stamp) {
    uint8_t bytes[MAX_VALUE_BYTES + STAMP_BYTES];
    size_t size = value_of(stamp)->count;
    memcpy(bytes, value_of(stamp)->items, size);
    do
        size = edit(bytes, size);
    while (chance(0.4));
    return add_value(bytes, size);
}
