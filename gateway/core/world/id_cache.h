// Entities' indices by the low bits of their ids. Most games count their ids up, so a commit reads this in
// order, where a hash map would miss the processor's cache on every row. A zeroed one has no room.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cached_id {
    uint64_t id;
    uint32_t index; // 0 if the place is empty
} cached_id_t;

typedef struct id_cache {
    cached_id_t *places;
    size_t capacity; // a power of two
} id_cache_t;

// Growing forgets everything.
bool id_cache_reserve(id_cache_t *cache, size_t count);
void id_cache_free(id_cache_t *cache);

static inline cached_id_t *id_cache_place(const id_cache_t *cache, uint64_t id) {
    return &cache->places[id & (cache->capacity - 1)];
}

// 0 if it is not cached.
static inline uint32_t id_cache_get(const id_cache_t *cache, uint64_t id) {
    const cached_id_t *place = id_cache_place(cache, id);
    return place->id == id ? place->index : 0;
}

static inline void id_cache_forget(id_cache_t *cache, uint64_t id) {
    id_cache_place(cache, id)->index = 0;
}
