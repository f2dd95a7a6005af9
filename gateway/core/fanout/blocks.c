#include "gateway/core/fanout/blocks.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

bool blocks_are_available(void) {
    return __builtin_cpu_supports("avx2");
}

// All but the pose, as 16-bit numbers: four of the time, two of the tick, the stride, and the two flags.
AVX2_INLINE __m128i load_facts(const entity_record_t *record) {
    _Static_assert(offsetof(entity_record_t, resting) == offsetof(entity_record_t, time_ns) + 15, "as above");
    return _mm_loadu_si128((const __m128i *)&record->time_ns);
}

// How many handles from the first have the baseline and no barred state.
AVX2_INLINE size_t count_in_step(const likeness_t *likeness, const uint32_t *acked, const uint8_t *state,
                                 size_t count) {
    const __m256i baseline = _mm256_set1_epi32((int)likeness->acked_tick),
                  barred = _mm256_set1_epi32(likeness->barred_states);
    for (size_t first = 0; first < count; first += BLOCK_HANDLES) {
        __m256i flaws = (_mm256_loadu_si256((const __m256i *)(acked + first)) ^ baseline) |
                        (_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(state + first))) & barred);
        int lanes =
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(flaws, _mm256_setzero_si256())));
        if (lanes != 0xff) {
            first += (size_t)__builtin_ctz((unsigned)~lanes);
            return first < count ? first : count;
        }
    }
    return count;
}

// Like records lie between two bounds in each of those numbers. The last block overlaps the one before it.
AVX2 size_t blocks_count_alike(const likeness_t *likeness, const entity_record_t *records,
                               const uint32_t *held, const uint32_t *acked, const uint8_t *state,
                               size_t count) {
    count = count_in_step(likeness, acked, state, count);
    if (count < BLOCK_HANDLES)
        return 0;
    const uint64_t top =
        likeness->changed_tick | (uint64_t)likeness->most_stride << 32 | (uint64_t)UINT8_MAX << 48;
    const uint64_t widths =
        (uint64_t)(likeness->most_stride - likeness->least_stride) << 32 | (uint64_t)UINT8_MAX << 48;
    const __m128i most = _mm_set_epi64x((int64_t)top, likeness->time_ns),
                  spans = _mm_set_epi64x((int64_t)widths, 0);
    for (size_t first = 0; first < count; first += BLOCK_HANDLES) {
        const uint32_t *block = held + (first < count - BLOCK_HANDLES ? first : count - BLOCK_HANDLES);
        __m128i gaps = _mm_setzero_si128();
#pragma GCC unroll 8
        for (size_t i = 0; i < BLOCK_HANDLES; i++)
            gaps = _mm_max_epu16(gaps, _mm_sub_epi16(most, load_facts(&records[block[i]])));
        gaps = _mm_subs_epu16(gaps, spans);
        if (!_mm_testz_si128(gaps, gaps))
            return first;
    }
    return count;
}

AVX2_INLINE __m256i load_heads(const entity_record_t *records, const uint32_t *held) {
    __m256i even = _mm256_loadu2_m128i((const __m128i *)&records[held[2]].head,
                                       (const __m128i *)&records[held[0]].head),
            odd = _mm256_loadu2_m128i((const __m128i *)&records[held[3]].head,
                                      (const __m128i *)&records[held[1]].head);
    return _mm256_unpacklo_epi64(even, odd);
}

// Where four records lie in a block's bytes.
typedef struct places {
    size_t byte[4];
    __m256i shift, spill; // to the record's first bit in that byte; to the last bits of the one before
} places_t;

AVX2_INLINE places_t places_from(size_t bit, size_t width) {
    __m256i shift = (_mm256_set1_epi64x((int64_t)bit) +
                     _mm256_setr_epi64x(0, (int64_t)width, 2 * (int64_t)width, 3 * (int64_t)width)) &
                    7;
    return (places_t){{bit / 8, (bit + width) / 8, (bit + 2 * width) / 8, (bit + 3 * width) / 8},
                      shift,
                      (int64_t)width - shift};
}

// Each word overwrites the end of the one before it. `*last` has the record before these in its first lane.
AVX2_INLINE void put_four(uint8_t *at, const places_t *places, __m256i values, __m256i *last) {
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
AVX2 size_t blocks_put_heads(bits_t *bits, const entity_record_t *records, const uint32_t *held, size_t count,
                             uint64_t tag, unsigned width) {
    const places_t early = places_from(bits->used, width), late = places_from(bits->used + 4 * width, width);
    const int64_t mask = (int64_t)amb_low_bits(UINT64_MAX, width);
    __m256i last = _mm256_set1_epi64x((int64_t)(bits->word << (width - bits->used)));
    uint8_t *at = bits->at;
    for (size_t first = 0; first < count; first += BLOCK_HANDLES, at += width) {
        put_four(at, &early, (load_heads(records, held + first) & mask) | (int64_t)tag, &last);
        put_four(at, &late, (load_heads(records, held + first + 4) & mask) | (int64_t)tag, &last);
    }
    size_t end = bits->used + count * width;
    bits->at += end / 8;
    bits->used = end % 8;
    bits->word = amb_low_bits(*bits->at, bits->used);
    return count;
}

#else

bool blocks_are_available(void) {
    return false;
}

size_t blocks_count_alike(const likeness_t *likeness, const entity_record_t *records, const uint32_t *held,
                          const uint32_t *acked, const uint8_t *state, size_t count) {
    (void)likeness, (void)records, (void)held, (void)acked, (void)state, (void)count;
    return 0;
}

size_t blocks_put_heads(bits_t *bits, const entity_record_t *records, const uint32_t *held, size_t count,
                        uint64_t tag, unsigned width) {
    (void)bits, (void)records, (void)held, (void)count, (void)tag, (void)width;
    return 0;
}

#endif
