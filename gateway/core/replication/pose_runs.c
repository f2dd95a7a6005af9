#include "gateway/core/replication/pose_runs.h"

#if defined(__x86_64__)

#include "base/simd.h"

enum { ALL_LANES = (1 << BLOCK_HANDLES) - 1 };

// Of bits that are in their bytes already.
static void pass_over(bits_t *bits, size_t count) {
    size_t end = bits->used + count;
    bits->at += end / 8;
    bits->used = end % 8;
    bits->word = amb_low_bits(*bits->at, bits->used);
}

AMB_AVX2_INLINE __m256i load(const void *memory) {
    return _mm256_loadu_si256(memory);
}

// By bit.
AMB_AVX2_INLINE unsigned zero_lanes(__m256i values) {
    return (unsigned)_mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_cmpeq_epi32(values, _mm256_setzero_si256())));
}

// Read as one number, a hot state is its time slot and then its steps, so those of a run lie in one range.
AMB_AVX2 handle_span_t avx2_find_alike(const run_key_t *key, columns_t columns, size_t count) {
    _Static_assert(offsetof(hot_state_t, time_slot) == 2 && sizeof(hot_state_t) == 4, "as above");
    const __m256i baseline = _mm256_set1_epi32((int)key->acked_tick),
                  last_offset = _mm256_set1_epi32((int)key->acked_span - 1),
                  barred = _mm256_set1_epi32(key->barred_states),
                  least = _mm256_set1_epi32(key->time_slot << 16 | key->least_steps),
                  most = _mm256_set1_epi32(key->time_slot << 16 | key->most_steps);
    for (size_t first = 0, holes = 0;; first += BLOCK_HANDLES) {
        __m256i hot_state = load(columns.hot + first);
        __m256i flaws =
            _mm256_cmpgt_epi32(least, hot_state) | _mm256_cmpgt_epi32(hot_state, most) |
            (_mm256_max_epu32(_mm256_sub_epi32(load(columns.acked + first), baseline), last_offset) ^
             last_offset) |
            (_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(columns.state + first))) & barred);
        unsigned empty = zero_lanes(load(columns.entity + first)),
                 taken = empty == ALL_LANES ? 0 : empty | zero_lanes(flaws);
        if (taken != ALL_LANES || count - first <= BLOCK_HANDLES) {
            size_t last = (size_t)__builtin_ctz(~taken);
            last = last < count - first ? last : count - first;
            return (handle_span_t){first + last,
                                   holes + (size_t)__builtin_popcount(empty & ((1u << last) - 1))};
        }
        holes += (size_t)__builtin_popcount(empty);
    }
}

AMB_AVX2 size_t avx2_put_map(bits_t *bits, const uint32_t *entity, size_t count, uint32_t *listed) {
    const unsigned used = bits->used;
    uint8_t *at = bits->at;
    uint32_t *end = listed;
    unsigned word = (unsigned)bits->word;
    for (size_t first = 0; first < count; first += BLOCK_HANDLES, word >>= 8) {
        __m256i entities = load(entity + first);
        size_t left = count - first;
        unsigned present =
            ~zero_lanes(entities) & ALL_LANES >> (left < BLOCK_HANDLES ? BLOCK_HANDLES - left : 0);
        end = amb_append_lanes(end, entities, present);
        word |= present << used;
        *at++ = (uint8_t)word;
    }
    *at = (uint8_t)word;
    _mm256_storeu_si256((__m256i *)end, _mm256_setzero_si256()); // for the block that is read past them
    pass_over(bits, count);
    return (size_t)(end - listed);
}

AMB_AVX2_INLINE __m256i load_heads(const uint64_t *heads, const uint32_t *entity) {
    return _mm256_setr_epi64x((int64_t)heads[entity[0]], (int64_t)heads[entity[1]], (int64_t)heads[entity[2]],
                              (int64_t)heads[entity[3]]);
}

// Where four records lie in a block's bytes.
typedef struct places {
    size_t byte[4];
    __m256i shift, spill; // to the record's first bit in that byte; to the last bits of the one before
} places_t;

AMB_AVX2_INLINE places_t places_from(size_t bit, size_t width) {
    __m256i shift = (_mm256_set1_epi64x((int64_t)bit) +
                     _mm256_setr_epi64x(0, (int64_t)width, 2 * (int64_t)width, 3 * (int64_t)width)) &
                    7;
    return (places_t){{bit / 8, (bit + width) / 8, (bit + 2 * width) / 8, (bit + 3 * width) / 8},
                      shift,
                      (int64_t)width - shift};
}

// Each word overwrites the end of the one before it. `*last` has the record before these in its first lane.
AMB_AVX2_INLINE void put_four(uint8_t *at, const places_t *places, __m256i values, __m256i *last) {
    __m256i turned = _mm256_permute4x64_epi64(values, _MM_SHUFFLE(2, 1, 0, 3));
    __m256i words = _mm256_sllv_epi64(values, places->shift) |
                    _mm256_srlv_epi64(_mm256_blend_epi32(turned, *last, 3), places->spill);
    *last = turned;
    __m128i halves[2] = {_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1)};
    for (size_t i = 0; i < 2; i++) {
        _mm_storel_epi64((__m128i *)(at + places->byte[2 * i]), halves[i]);
        _mm_storeh_pi((__m64 *)(at + places->byte[2 * i + 1]), _mm_castsi128_ps(halves[i]));
    }
}

// A block fills `width` whole bytes, so its records have the same places in every one.
AMB_AVX2 void avx2_put_heads(bits_t *bits, const uint64_t *heads, const uint32_t *entity, size_t count,
                             unsigned width) {
    const places_t early = places_from(bits->used, width), late = places_from(bits->used + 4 * width, width);
    const int64_t mask = (int64_t)amb_low_bits(UINT64_MAX, width);
    __m256i last = _mm256_set1_epi64x((int64_t)(bits->word << (width - bits->used)));
    uint8_t *at = bits->at;
    for (size_t first = 0; first < count; first += BLOCK_HANDLES, at += width) {
        put_four(at, &early, load_heads(heads, entity + first) & mask, &last);
        put_four(at, &late, load_heads(heads, entity + first + 4) & mask, &last);
    }
    pass_over(bits, count * width);
}

#endif
