// The two loops that every ordinary update goes through, in AVX2. They may read a block of handles past
// `count`, and write BLOCK_SPARE_BYTES past what they put.
#pragma once

#include "gateway/core/world/entities.h"

// What the handles of one run have in common.
typedef struct likeness {
    uint32_t acked_tick;
    uint16_t least_stride, most_stride;
    uint8_t moment, barred_states;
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

// How many handles from the first are alike.
size_t blocks_count_alike(const likeness_t *likeness, const gist_t *gists, const uint32_t *acked,
                          const uint8_t *state, size_t count);
// Puts the low `width` bits of the heads of those entities, from 8 to AMB_MAX_BITS.
void blocks_put_heads(bits_t *bits, const uint64_t *heads, const uint32_t *held, size_t count,
                      unsigned width);
