#include "base/array.h"

#include "base/compiler.h"

#include <assert.h>
#include <string.h>
#include <wchar.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

bool amb_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted > SIZE_MAX / 2 / item_size)
        return false;
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < wanted)
        grown = wanted;
    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, grown * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}

void amb_array_close_gap(void *items, size_t *count, size_t at, size_t length, size_t item_size) {
    assert(at + length <= *count);
    if (!length)
        return;
    uint8_t *gap = (uint8_t *)items + at * item_size;
    memmove(gap, gap + length * item_size, (*count - at - length) * item_size);
    *count -= length;
}

bool amb_buffer_append(amb_buffer_t *buffer, const void *bytes, size_t size) {
    if (!size)
        return true;
    if (size > SIZE_MAX - buffer->count || !amb_array_reserve(buffer, buffer->count + size))
        return false;
    memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
    return true;
}

// The C library's search of wide characters is its only one for 32-bit numbers, and uses vectors.
uint32_t amb_find_u32(const uint32_t *items, uint32_t first, uint32_t count, uint32_t value) {
#if WCHAR_MAX <= UINT16_MAX
    while (first < count && items[first] != value)
        first++;
    return first < count ? first : count;
#else
    const wchar_t *all = (const wchar_t *)items,
                  *found = first < count ? wmemchr(all + first, (wchar_t)value, count - first) : NULL;
    return found ? (uint32_t)(found - all) : count;
#endif
}

// A bit for each of 16 bytes.
static uint64_t flagged_bits(const uint8_t *bytes, uint8_t mask) {
#if defined(__SSE2__)
    __m128i flags = _mm_and_si128(_mm_loadu_si128((const __m128i *)bytes), _mm_set1_epi8((char)mask));
    return (uint16_t)~_mm_movemask_epi8(_mm_cmpeq_epi8(flags, _mm_setzero_si128()));
#else
    uint64_t bits = 0;
    for (unsigned i = 0; i < 16; i++)
        bits |= (uint64_t)((bytes[i] & mask) != 0) << i;
    return bits;
#endif
}

void amb_list_flagged(const uint8_t *bytes, uint32_t count, uint8_t mask, amb_u32s_t *places) {
    uint32_t *next = places->items;
    for (uint32_t first = 0; first < count; first += 64) {
        uint64_t bits = 0;
        for (uint32_t at = 0; at < 64 && first + at < count; at += 16)
            bits |= flagged_bits(bytes + first + at, mask) << at;
        for (bits &= count - first < 64 ? (UINT64_C(1) << (count - first)) - 1 : UINT64_MAX; bits;
             bits &= bits - 1)
            *next++ = first + amb_lowest_bit(bits);
    }
    places->count = (size_t)(next - places->items);
}

bool amb_columns_grow(const amb_column_t *columns, size_t count, uint32_t *capacity) {
    assert(count > 0);
    size_t grown = !*capacity        ? 32
                   : *capacity < 256 ? 256
                                     : 2 * (size_t)*capacity,
           row_size = columns[0].item_size;
    for (size_t i = 1; i < count; i++)
        row_size += columns[i].item_size;
    uint8_t *next = grown <= UINT32_MAX ? calloc(grown + AMB_COLUMN_SPARE, row_size) : NULL;
    if (!next)
        return false;
    void *old_block, *old;
    memcpy(&old_block, columns[0].items, sizeof old_block);
    for (size_t i = 0; i < count; next += (grown + AMB_COLUMN_SPARE) * columns[i++].item_size) {
        memcpy(&old, columns[i].items, sizeof old);
        if (*capacity)
            memcpy(next, old, *capacity * columns[i].item_size);
        memcpy(columns[i].items, &next, sizeof next);
    }
    free(old_block);
    *capacity = (uint32_t)grown;
    return true;
}
