#include "gateway/core/world/line_pool.h"

enum { FIRST_SLAB_BYTES = 4096 };

struct spare_piece {
    struct spare_piece *next;
};

static size_t piece_bytes(unsigned order) {
    return (size_t)AMB_CACHE_LINE_BYTES << order;
}

// Each slab doubles the pool. Pages that are never used cost nothing.
static bool add_slab(line_pool_t *pool, size_t least_bytes) {
    size_t size = pool->slab_bytes + least_bytes + FIRST_SLAB_BYTES;
    uint8_t *slab = aligned_alloc(AMB_CACHE_LINE_BYTES, size);
    if (!slab || !amb_array_push(&pool->slabs, slab)) {
        free(slab);
        return false;
    }
    pool->unused = slab;
    pool->unused_bytes = size;
    pool->slab_bytes += size;
    return true;
}

void *line_pool_take(line_pool_t *pool, unsigned order) {
    size_t size = piece_bytes(order);
    if (order >= POOLED_ORDERS)
        return aligned_alloc(AMB_CACHE_LINE_BYTES, size);
    struct spare_piece *spare = pool->spare[order];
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

void line_pool_give(line_pool_t *pool, void *piece, unsigned order) {
    if (order >= POOLED_ORDERS) {
        free(piece);
        return;
    }
    struct spare_piece *spare = piece;
    spare->next = pool->spare[order];
    pool->spare[order] = spare;
}

void line_pool_free(line_pool_t *pool) {
    for (size_t i = 0; i < pool->slabs.count; i++)
        free(pool->slabs.items[i]);
    amb_array_free(&pool->slabs);
    *pool = (line_pool_t){0};
}
