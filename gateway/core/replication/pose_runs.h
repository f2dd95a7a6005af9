// Runs of handles whose poses are written alike, and the loops over them in AVX2. Those may read a block of
// handles past `count`, and write RUN_SPARE_BYTES past what they put.
#pragma once

#include "gateway/core/replication/pose_cache.h"

// What the handles of one run have in common.
typedef struct run_key {
    uint32_t acked_tick, acked_span; // the baselines lie among so many ticks from this one
    uint16_t least_steps, most_steps;
    uint16_t time_slot;
    uint8_t barred_states;
} run_key_t;

// The handle table's columns, from one handle on.
typedef struct columns {
    const uint32_t *entity, *acked;
    const hot_state_t *hot;
    const uint8_t *state;
} columns_t;

typedef struct handle_span {
    size_t count, holes; // of handles; of those among them that hold nothing
} handle_span_t;

// Bits on their way into bytes. Every put stores a whole word.
typedef struct bits {
    uint8_t *at;
    uint64_t word;
    unsigned used; // of the word: fewer than 8
} bits_t;

enum { BLOCK_HANDLES = 8, RUN_SPARE_BYTES = BLOCK_HANDLES * AMB_MAX_BITS / 8 + 8 };

// Calls avx2_NAME where the code and the processor allow it, and NAME elsewhere.
#if defined(__x86_64__)
#define AVX2_OR_PORTABLE(uses_avx2, name) ((uses_avx2) ? avx2_##name : (name))
#else
#define AVX2_OR_PORTABLE(uses_avx2, name) name
#endif

// The handles from the first that are alike or holes, up to a block of nothing but holes.
handle_span_t avx2_find_alike(const run_key_t *key, columns_t columns, size_t count);
// Puts a bit for each handle, set unless it is a hole, and lists those entities. Returns how many.
size_t avx2_put_map(bits_t *bits, const uint32_t *entity, size_t count, uint32_t *listed);
// Puts the low `width` bits of the heads of those entities, from 8 to AMB_MAX_BITS.
void avx2_put_heads(bits_t *bits, const uint64_t *heads, const uint32_t *entity, size_t count,
                    unsigned width);
