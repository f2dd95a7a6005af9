// Asks for memory that will be read soon. Any address will do, NULL too.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { AMB_CACHE_LINE_BYTES = 64 };

static inline void amb_prefetch(const void *memory) {
    __builtin_prefetch(memory, 0, 2); // to the second level of the cache, which lets more be on their way
    __asm__ volatile("");             // GCC deletes a function that only prefetches, as having no effect
}

// It adds to integers, since adding to NULL is undefined.
static inline void amb_prefetch_span(const void *memory, size_t size) {
    // NOLINTBEGIN(performance-no-int-to-ptr)
    for (size_t at = 0; at < size; at += AMB_CACHE_LINE_BYTES)
        amb_prefetch((const void *)((uintptr_t)memory + at));
    if (size)
        amb_prefetch((const void *)((uintptr_t)memory + size - 1));
    // NOLINTEND(performance-no-int-to-ptr)
}
