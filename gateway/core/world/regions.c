#include "gateway/core/world/regions.h"

#include <math.h>

enum { MAX_SPARE_REGIONS = 256, MAX_SPARE_BLOCKS = 64 };

static region_t *find_or_make(regions_t *regions, uint64_t key) {
    region_t *region = amb_map_get_pointer(&regions->by_key, key);
    if (region)
        return region;
    if (!amb_map_reserve(&regions->by_key, regions->by_key.count + 1))
        return NULL;
    region = regions->spare.count ? regions->spare.items[--regions->spare.count] : calloc(1, sizeof *region);
    if (!region)
        return NULL;
    amb_map_put_pointer(&regions->by_key, key, region);
    region->key = key;
    return region;
}

static void free_region(region_t *region) {
    amb_array_free(&region->blocks);
    free(region);
}

static void free_if_unused(regions_t *regions, region_t *region) {
    if (region->subscribed || region->points)
        return;
    amb_map_remove(&regions->by_key, region->key);
    if (regions->spare.count == MAX_SPARE_REGIONS || region->blocks.capacity > MAX_SPARE_BLOCKS ||
        !amb_array_push(&regions->spare, region))
        free_region(region);
}

region_t *regions_hold(regions_t *regions, uint64_t key) {
    region_t *region = find_or_make(regions, key);
    if (!region)
        return NULL;
    if (!region->subscribed && !key_set_hold(&regions->subscribed, key)) {
        free_if_unused(regions, region);
        return NULL;
    }
    region->subscribed = true;
    region->holders++;
    return region;
}

static void unsubscribe(regions_t *regions, region_t *region) {
    key_set_drop(&regions->subscribed, region->key);
    region->subscribed = false;
    free_if_unused(regions, region);
}

void regions_release(regions_t *regions, region_t *region, int64_t keep_until_ns) {
    region->keep_until_ns = keep_until_ns;
    if (--region->holders || region->lingering)
        return;
    if (regions->lingering.count < MAX_LINGERING_REGIONS && amb_array_push(&regions->lingering, region))
        region->lingering = true;
    else
        unsubscribe(regions, region);
}

void regions_expire(regions_t *regions, int64_t now_ns) {
    for (size_t i = regions->lingering.count; i-- > 0;) {
        region_t *region = regions->lingering.items[i];
        if (!region->holders && now_ns < region->keep_until_ns)
            continue;
        amb_array_swap_remove(&regions->lingering, i);
        region->lingering = false;
        if (!region->holders)
            unsubscribe(regions, region);
    }
}

region_t *regions_add_point(regions_t *regions, uint64_t key, uint32_t entity) {
    static const point_block_t unused = {.x = {INFINITY, INFINITY, INFINITY, INFINITY}};
    region_t *region = find_or_make(regions, key);
    if (!region)
        return NULL;
    uint32_t place = region->points;
    if (place % BLOCK_POINTS == 0 && !amb_array_push(&region->blocks, unused)) {
        free_if_unused(regions, region);
        return NULL;
    }
    region->blocks.items[place / BLOCK_POINTS].entity[place % BLOCK_POINTS] = entity;
    region->points++;
    return region;
}

uint32_t regions_remove_point(regions_t *regions, region_t *region, uint32_t place) {
    uint32_t last = --region->points, at = last % BLOCK_POINTS;
    point_block_t *block = &region->blocks.items[last / BLOCK_POINTS];
    uint32_t moved = block->entity[at];
    region_move_point(region, place, (ambit_vec3_t){block->x[at], block->y[at], block->z[at]});
    region->blocks.items[place / BLOCK_POINTS].entity[place % BLOCK_POINTS] = moved;
    block->x[at] = INFINITY;
    if (!at)
        region->blocks.count--;
    free_if_unused(regions, region);
    return place == last ? 0 : moved;
}

void regions_free(regions_t *regions) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&regions->by_key, &cursor, &entry);)
        free_region(amb_map_pointer(entry.value));
    for (size_t i = 0; i < regions->spare.count; i++)
        free_region(regions->spare.items[i]);
    amb_array_free(&regions->spare);
    amb_map_free(&regions->by_key);
    key_set_free(&regions->subscribed);
    amb_array_free(&regions->lingering);
}
