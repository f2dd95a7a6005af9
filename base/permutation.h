// Reorders arrays in place. A plan gives the new place of the item at each old one, and has under 2^31
// entries.
#pragma once

#include <stdint.h>
#include <string.h>

enum { AMB_MAX_PERMUTED_BYTES = 144 }; // of an item

// Moves each item to its place. The plan is written to meanwhile, and is left as it was.
static inline void amb_permute(void *items, size_t count, size_t item_size, uint32_t *plan) {
    const uint32_t done = UINT32_C(1) << 31;
    uint8_t *bytes = items, carried[AMB_MAX_PERMUTED_BYTES], displaced[AMB_MAX_PERMUTED_BYTES];

    for (size_t first = 0; first < count; first++) {
        memcpy(carried, bytes + first * item_size, item_size);
        for (size_t from = first, to; !((to = plan[from]) & done); from = to) {
            memcpy(displaced, bytes + to * item_size, item_size);
            memcpy(bytes + to * item_size, carried, item_size);
            memcpy(carried, displaced, item_size);
            plan[from] |= done;
        }
    }
    for (size_t i = 0; i < count; i++)
        plan[i] &= ~done;
}

// An item that is too large is a negative array size to the compiler.
#define amb_array_permute(array, plan)                                                                       \
    ((void)sizeof(char[sizeof *(array)->items <= AMB_MAX_PERMUTED_BYTES ? 1 : -1]),                          \
     amb_permute((array)->items, (array)->count, sizeof *(array)->items, plan))

// For a list of places in a permuted array.
static inline void amb_renumber(uint32_t *places, size_t count, const uint32_t *plan) {
    for (size_t i = 0; i < count; i++)
        places[i] = plan[places[i]];
}
