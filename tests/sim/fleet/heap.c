#include "tests/sim/fleet/heap.h"

#include "tests/sim/fleet/chance.h"
#include "tests/sim/fleet/require.h"

#include <malloc.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
char *__real_strdup(const char *text);
void __real_free(void *block);

static heap_t *current;

heap_t *use_heap(heap_t *heap) {
    heap_t *previous = current;
    current = heap;
    return previous;
}

static bool is_refused(void) {
    if (!current)
        return false;
    bool is_due = current->fails_in && !--current->fails_in;
    if (!is_due && !chance(current->failure_rate))
        return false;
    current->failures++;
    return true;
}

static void *charge(void *block) {
    if (current && block) {
        current->allocations++;
        current->bytes += (int64_t)malloc_usable_size(block);
    }
    return block;
}

static void refund(void *block) {
    if (current && block)
        current->bytes -= (int64_t)malloc_usable_size(block);
}

void *__wrap_malloc(size_t size) {
    return is_refused() ? NULL : charge(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_refused() ? NULL : charge(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return is_refused() ? NULL : charge(__real_aligned_alloc(alignment, size));
}

char *__wrap_strdup(const char *text) {
    return is_refused() ? NULL : charge(__real_strdup(text));
}

void *__wrap_realloc(void *block, size_t size) {
    if (is_refused())
        return NULL;
    refund(block);
    return charge(__real_realloc(block, size));
}

void __wrap_free(void *block) {
    refund(block);
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

void *allocate_zeroed(size_t size) {
    void *block = __real_calloc(1, size);
    REQUIRE(block, "the test ran out of memory");
    return block;
}

void *copy_bytes(const void *bytes, size_t size) {
    return bytes ? memcpy(allocate_zeroed(size + 1), bytes, size) : NULL;
}
