#include "gateway/core/replication/sampled_cache.h"

bool sampled_cache_reserve(amb_rows_t *cache, const entities_t *entities) {
    if (!entities->sampled.width)
        return true;
    size_t width = offsetof(sampled_row_t, bytes) + 2 * (size_t)entities->widest_sampled;
    return amb_rows_fit(cache, entities->all.count, (width + 3) & ~(size_t)3);
}

bool sampled_cache_take(amb_rows_t *cache, const entities_t *entities, uint32_t index, const uint8_t *block) {
    sampled_row_t *row = sampled_row(cache, index);
    if (entity_traits(entities, index) & TRAIT_REDEFINED) {
        const sampled_values_t *values = sampled_values(entities, index);
        *row = (sampled_row_t){entities->tick, values->size, values->is_restricted};
        memcpy(row->bytes, block, row->size);
        memset(row->bytes + row->size, 0, row->size);
        return true;
    }
    const size_t size = row->size;
    size_t same = 0;
    while (same < size && row->bytes[same] == block[same])
        same++;
    if (same == size)
        return false;
    uint32_t since = entities->tick - row->tick < OLD_BYTE ? entities->tick - row->tick : OLD_BYTE;
    uint8_t *ages = row->bytes + size;
    for (size_t i = 0; i < size; i++) {
        uint32_t age = row->bytes[i] == block[i] ? ages[i] + since : 0;
        ages[i] = (uint8_t)(age < OLD_BYTE ? age : OLD_BYTE);
        row->bytes[i] = block[i];
    }
    row->tick = entities->tick;
    return true;
}
