#include "base/line_pool.h"

enum { FIRST_SLAB_BYTES = 4096 };

struct amb_spare_piece {
    struct amb_spare_piece *next;
};

static size_t piece_bytes(unsigned order) {
    return (size_t)AMB_CACHE_LINE_BYTES << order;
}

// Windows has no aligned_alloc. The byte before the lines says how far back their block starts.
static uint8_t *allocate_lines(size_t size) {
    uint8_t *block = malloc(size + AMB_CACHE_LINE_BYTES);
    if (!block)
        return NULL;
    uint8_t skipped = (uint8_t)(AMB_CACHE_LINE_BYTES - (uintptr_t)block % AMB_CACHE_LINE_BYTES);
    block[skipped - 1] = skipped;
    return block + skipped;
}

static void free_lines(uint8_t *lines) {
    if (lines)
        free(lines - lines[-1]);
}

// Each slab doubles the pool. Pages that are never used cost nothing.
static bool add_slab(amb_line_pool_t *pool, size_t least_bytes) {
    size_t size = pool->slab_bytes + least_bytes + FIRST_SLAB_BYTES;
    uint8_t *slab = allocate_lines(size);
    if (!slab || !amb_array_push(&pool->slabs, slab)) {
        free_lines(slab);
        return false;
    }
    pool->unused = slab;
    pool->unused_bytes = size;
    pool->slab_bytes += size;
    return true;
}

void *amb_line_pool_take(amb_line_pool_t *pool, unsigned order) {
    size_t size = piece_bytes(order);
    if (order >= AMB_POOLED_ORDERS)
        return allocate_lines(size);
    struct amb_spare_piece *spare = pool->spare[order];
    if (spare) {
        pool->spare[order] = spare->next;
        return spare;
    }
    if (pool->unused_bytes < size && !add_slab(pool, size))
        return NULL;
    pool->unused_bytes -= size;
    pool->unused += size;
    return pool->unused - size;
}

void amb_line_pool_give(amb_line_pool_t *pool, void *piece, unsigned order) {
    if (order >= AMB_POOLED_ORDERS) {
        free_lines(piece);
        return;
    }
    struct amb_spare_piece *spare = piece;
    spare->next = pool->spare[order];
    pool->spare[order] = spare;
}

void amb_line_pool_free(amb_line_pool_t *pool) {
    for (size_t i = 0; i < pool->slabs.count; i++)
        free_lines(pool->slabs.items[i]);
    amb_array_free(&pool->slabs);
    *pool = (amb_line_pool_t){0};
}
