// Charges every allocation to the host whose code is running, and can make some fail.
// The linker sends malloc and its kin here.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct heap {
    int64_t bytes; // held now
    uint64_t allocations, failures;
    double failure_rate;
    unsigned fails_in; // if not 0, the allocation that counts it down to 0 fails
} heap_t;

// Returns the heap that was in use. NULL is the test's own, which is not counted and never fails.
heap_t *use_heap(heap_t *heap);

// Both are for the test's own memory, whichever heap is in use, and end the test if there is none.
void *allocate_zeroed(size_t size);
// Adds a terminator. NULL for NULL.
void *copy_bytes(const void *bytes, size_t size);
