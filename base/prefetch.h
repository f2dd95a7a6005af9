// Asks for memory that will be read soon. Any address will do, NULL too.
#pragma once

#include "base/compiler.h"

#include <stddef.h>

enum { AMB_CACHE_LINE_BYTES = 64 };

// More lines can be on their way to the second level of the cache than to the first, so it suits bursts. But
// on AMD's Zen 4, about half of those that have lain unused for a tick do not arrive unless they are asked to
// the first.
typedef enum amb_cache_level { AMB_L1, AMB_L2 } amb_cache_level_t;

static inline void amb_prefetch(amb_cache_level_t level, const void *memory) {
    if (level == AMB_L1)
        AMB_PREFETCH(memory, 3);
    else
        AMB_PREFETCH(memory, 2);
}

// It adds to integers, since adding to NULL is undefined.
static inline void amb_prefetch_span(amb_cache_level_t level, const void *memory, size_t size) {
    // NOLINTBEGIN(performance-no-int-to-ptr)
    for (size_t at = 0; at < size; at += AMB_CACHE_LINE_BYTES)
        amb_prefetch(level, (const void *)((uintptr_t)memory + at));
    if (size)
        amb_prefetch(level, (const void *)((uintptr_t)memory + size - 1));
    // NOLINTEND(performance-no-int-to-ptr)
}
