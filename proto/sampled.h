// An entity's sampled fields, as one block of bytes in the order of their indices. A zeroed one has none.
#pragma once

#include "base/bytes.h"
#include "base/compiler.h"
#include "proto/limits.h"

enum { AMB_MAX_SAMPLED_LIST_BYTES = 1 + 2 * AMB_MAX_FIELDS + AMBIT_MAX_SAMPLED_BYTES };

typedef struct amb_sampled {
    uint32_t present; // a bit for each index
    uint8_t size;     // of the block
    uint8_t bytes[AMBIT_MAX_SAMPLED_BYTES];
    uint8_t sizes[AMB_MAX_FIELDS]; // by index; 0 for an absent field
} amb_sampled_t;

// Where the field is in the block, or would be.
size_t amb_sampled_offset(const amb_sampled_t *sampled, uint32_t index);
// NULL if there is no such field. `sampled` may be NULL, and `index` anything.
const uint8_t *amb_sampled_get(const amb_sampled_t *sampled, uint32_t index, size_t *size);
// Adds, replaces or, with a size of 0, removes a field. False, with nothing changed, if the block has no
// room.
bool amb_sampled_put(amb_sampled_t *sampled, uint32_t index, const uint8_t *value, size_t size);

static inline bool amb_sampled_same_layout(const amb_sampled_t *a, const amb_sampled_t *b) {
    return !memcmp(a->sizes, b->sizes, sizeof a->sizes);
}

// A mask has a bit for each byte of a block. This one has those of the first `size`.
static inline uint64_t amb_byte_mask(size_t size) {
    return size < 64 ? amb_low_bits(UINT64_MAX, (unsigned)size) : UINT64_MAX;
}

// Reads a byte for each bit of the mask, into its place in the block.
static inline void amb_read_masked(amb_reader_t *bits, uint64_t mask, uint8_t *block) {
    for (; mask; mask &= mask - 1)
        block[amb_lowest_bit(mask)] = (uint8_t)amb_read_bits(bits, 8);
}

// As an entity record lists them.
void amb_write_sampled(amb_writer_t *writer, const amb_sampled_t *sampled);
void amb_read_sampled(amb_reader_t *reader, amb_sampled_t *sampled);
