// Each entity's sampled values as clients get them, with the age of each byte, so that a client's turn finds
// the bytes that have changed since its baseline without comparing any.
#pragma once

#include "base/bytes.h"
#include "gateway/core/world/sampled.h"

enum { OLD_BYTE = 127 }; // the greatest age, in ticks

typedef struct sampled_row {
    uint32_t tick; // of the last change
    uint8_t size;
    bool is_restricted;
    uint8_t bytes[]; // the block, and then each byte's age as of `tick`
} sampled_row_t;

// The table has no rows until some entity has had a sampled field. False without memory.
bool sampled_cache_reserve(amb_rows_t *cache, const entities_t *entities);
// Takes the entity's block. Returns whether a byte has changed, or the entity is redefined.
bool sampled_cache_take(amb_rows_t *cache, const entities_t *entities, uint32_t index, const uint8_t *block);

static inline sampled_row_t *sampled_row(const amb_rows_t *cache, uint32_t index) {
    return amb_row(cache, index);
}

// A bit for each byte that has changed in the last `ticks`, up to and with the tick `now`. May have bits
// beyond the block, and has all once OLD_BYTE ticks cannot tell.
static inline uint64_t sampled_changed_within(const sampled_row_t *row, uint32_t now, uint32_t ticks) {
    const uint64_t ones = 0x0101010101010101, tops = ones << 7;
    uint32_t since = now - row->tick;
    if (since >= ticks || ticks - since > OLD_BYTE)
        return since >= ticks ? 0 : UINT64_MAX;
    uint64_t mask = 0;
    for (unsigned at = 0; at < row->size; at += 8) {
        uint64_t ages;
        memcpy(&ages, row->bytes + row->size + at, sizeof ages);
        // A byte's top bit survives the subtraction unless its age is less. The product gathers the eight
        // bits.
        uint64_t younger = ~((amb_little_endian(ages) | tops) - (ticks - since) * ones) & tops;
        mask |= ((younger >> 7) * 0x0102040810204080 >> 56) << at;
    }
    return mask;
}
