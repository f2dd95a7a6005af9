// What compilers spell differently. The libraries name no extension of a compiler but through this file.
#pragma once

#include <stdint.h>

enum { AMB_MAX_ALIGNMENT = 16 }; // MSVC has no max_align_t

#if defined(__GNUC__)

#if defined(__MINGW32__) && !defined(__clang__)
#define AMB_PRINTF(format_place, first_place) __attribute__((format(gnu_printf, format_place, first_place)))
#else
#define AMB_PRINTF(format_place, first_place) __attribute__((format(printf, format_place, first_place)))
#endif
#define AMB_NEVER_INLINE __attribute__((noinline))
#define AMB_ALWAYS_INLINE inline __attribute__((always_inline))
// GCC deletes a function that only prefetches, as having no effect.
#define AMB_PREFETCH(memory, locality)                                                                       \
    do {                                                                                                     \
        __builtin_prefetch(memory, 0, locality);                                                             \
        __asm__ volatile("");                                                                                \
    } while (0)

// The place of the lowest bit that is set. There must be one.
static inline uint32_t amb_lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits);
}

#else

#include <intrin.h>

#define AMB_PRINTF(format_place, first_place)
#define AMB_NEVER_INLINE __declspec(noinline)
#define AMB_ALWAYS_INLINE __forceinline
#define AMB_PREFETCH(memory, locality) _mm_prefetch((const char *)(memory), _MM_HINT_T0)

static inline uint32_t amb_lowest_bit(uint64_t bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return place;
}

#endif

static inline uint32_t amb_count_bits(uint64_t bits) {
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}
