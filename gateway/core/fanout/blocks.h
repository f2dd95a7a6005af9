// The two loops that every ordinary update goes through, in AVX2. Each returns how many handles it took,
// and leaves the rest to its portable twin. They may read a block past `count`, and write one.
#pragma once

#include "gateway/core/world/entity.h"

// What the records and handles of one run have in common.
typedef struct likeness {
    int64_t time_ns;
    uint32_t changed_tick, acked_tick;
    uint16_t least_stride, most_stride;
    uint8_t barred_states;
} likeness_t;

// Bits on their way into bytes. Every put stores a whole word.
typedef struct bits {
    uint8_t *at;
    uint64_t word;
    unsigned used; // of the word: fewer than 8
} bits_t;

enum { BLOCK_HANDLES = 8, BLOCK_SPARE_BYTES = BLOCK_HANDLES * AMB_MAX_BITS / 8 + 8 };

// Whether this processor can run the rest.
bool blocks_are_available(void);

size_t blocks_count_alike(const likeness_t *likeness, const entity_record_t *records, const uint32_t *held,
                          const uint32_t *acked, const uint8_t *state, size_t count);
// Puts the low `width` bits of each head, from 8 to AMB_MAX_BITS, with the tag added.
size_t blocks_put_heads(bits_t *bits, const entity_record_t *records, const uint32_t *held, size_t count,
                        uint64_t tag, unsigned width);
