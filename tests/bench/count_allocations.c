// Preloaded into a gateway, counts its allocations in the 8-byte file that AMBIT_BENCH_COUNTER names.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for its allocator
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static _Atomic uint64_t before_start, *counter = &before_start;

__attribute__((constructor)) static void map_counter(void) {
    const char *path = getenv("AMBIT_BENCH_COUNTER");
    counter =
        mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, path ? open(path, O_RDWR) : -1, 0);
    if (counter == MAP_FAILED)
        abort();
}

__attribute__((visibility("default"))) void *malloc(size_t size) {
    ++*counter;
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t count, size_t size) {
    ++*counter;
    return __libc_calloc(count, size);
}

__attribute__((visibility("default"))) void *realloc(void *memory, size_t size) {
    ++*counter;
    return __libc_realloc(memory, size);
}

__attribute__((visibility("default"))) void *aligned_alloc(size_t alignment, size_t size) {
    ++*counter;
    return __libc_memalign(alignment, size);
}
