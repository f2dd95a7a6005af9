#include "gateway/core/world/id_cache.h"

#include <stdlib.h>

bool id_cache_reserve(id_cache_t *cache, size_t count) {
    size_t capacity = cache->capacity;
    while (capacity < count)
        capacity = capacity ? 2 * capacity : 8;
    if (capacity == cache->capacity)
        return true;
    cached_id_t *places = calloc(capacity, sizeof *places);
    if (!places)
        return false;
    free(cache->places);
    *cache = (id_cache_t){places, capacity};
    return true;
}

void id_cache_free(id_cache_t *cache) {
    free(cache->places);
    *cache = (id_cache_t){0};
}
