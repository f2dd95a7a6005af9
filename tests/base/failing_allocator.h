// Makes one allocation fail. Include it in one file of a program that is linked by ambit_failing_allocator().
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The allocation that brings this to zero fails.
static unsigned allocations_until_failure;

static bool allocation_fails(void) {
    return allocations_until_failure && !--allocations_until_failure;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) {
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return allocation_fails() ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)
