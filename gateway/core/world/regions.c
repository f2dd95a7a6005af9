#include "gateway/core/world/regions.h"

#include <assert.h>
#include <string.h>

enum { REGION_ORDER = 0, BLOCK_ORDER = 1 };

_Static_assert(sizeof(region_t) <= AMB_CACHE_LINE_BYTES << REGION_ORDER &&
                   sizeof(point_block_t) == AMB_CACHE_LINE_BYTES << BLOCK_ORDER,
               "each is a piece of the pool");

// Keys and bounds each round by a few ulps of the largest coordinate in the near band.
static double sure_reach(double edge, double offset) {
    return edge / 2 - 1e-14 * (fabs(offset) + edge * AMBIT_CELL_MAX);
}

static region_layer_t make_layer(ambit_grid_t grid) {
    return (region_layer_t){.grid = grid,
                            .sure_reach = {sure_reach(grid.edge.x, grid.offset.x),
                                           grid.planar ? INFINITY : sure_reach(grid.edge.y, grid.offset.y),
                                           sure_reach(grid.edge.z, grid.offset.z)}};
}

bool regions_init(regions_t *regions, const ambit_grid_t *grid) {
    *regions = (regions_t){.grid = *grid};
    return amb_array_push(&regions->layers, make_layer(*grid));
}

static void drop_layers(regions_t *regions, size_t kept) {
    while (regions->layers.count > kept) {
        region_layer_t *layer = &regions->layers.items[--regions->layers.count];
        amb_map_free(&layer->by_key);
        amb_map_free(&layer->occupied);
        key_set_free(&layer->subscribed);
    }
}

void regions_set_layers(regions_t *regions, const amb_kind_table_t *kinds) {
    while (regions->lingering.count)
        regions_end_lingering(regions, regions->lingering.items[--regions->lingering.count].region);
    assert(!regions->count);
    drop_layers(regions, 1);
    for (size_t layer = 1; layer < amb_layer_count(kinds); layer++)
        amb_array_append(&regions->layers,
                         make_layer(amb_layer_grid(regions->grid, amb_layer_range_m(kinds, layer))));
}

region_t *regions_next(const regions_t *regions, size_t *cursor) {
    size_t within = *cursor / AMB_MAX_LAYERS;
    for (size_t layer = *cursor % AMB_MAX_LAYERS; layer < regions->layers.count; layer++, within = 0) {
        amb_map_entry_t entry;
        if (amb_map_next(&regions->layers.items[layer].by_key, &within, &entry)) {
            *cursor = within * AMB_MAX_LAYERS + layer;
            return amb_map_pointer(entry.value);
        }
    }
    return NULL;
}

size_t regions_count_subscribed(const regions_t *regions) {
    size_t count = 0;
    for (size_t layer = 0; layer < regions->layers.count; layer++)
        count += regions->layers.items[layer].subscribed.count;
    return count;
}

static region_t *find_or_make(regions_t *regions, uint8_t number, uint64_t key) {
    region_layer_t *layer = &regions->layers.items[number];
    region_t *region = amb_map_get_pointer(&layer->by_key, key);
    if (region)
        return region;
    size_t count = regions->count + 1;
    if (!amb_map_reserve(&layer->by_key, layer->by_key.count + 1) ||
        !amb_array_reserve(&regions->lingering,
                           count < MAX_LINGERING_REGIONS ? count : MAX_LINGERING_REGIONS) ||
        !(region = amb_line_pool_take(&regions->pool, REGION_ORDER)))
        return NULL;
    ambit_box_t bounds = ambit_grid_bounds(&layer->grid, key);
    if (regions->grid.planar)
        bounds.min.y = bounds.max.y = 0;
    *region = (region_t){.origin = amb_vec3_mix(bounds.min, bounds.max, 0.5),
                         .key = key,
                         .layer = number,
                         .is_far = ambit_region_key_is_far(key)};
    amb_map_put_pointer(&layer->by_key, key, region);
    regions->count++;
    return region;
}

static void free_if_unused(regions_t *regions, region_t *region) {
    if (region->subscribed || region->points)
        return;
    amb_map_remove(&regions->layers.items[region->layer].by_key, region->key);
    regions->count--;
    amb_line_pool_give(&regions->pool, region, REGION_ORDER);
}

region_t *regions_hold(regions_t *regions, uint8_t layer, uint64_t key) {
    region_t *region = find_or_make(regions, layer, key);
    if (!region)
        return NULL;
    if (!region->subscribed && !key_set_hold(&regions->layers.items[layer].subscribed, key)) {
        free_if_unused(regions, region);
        return NULL;
    }
    region->subscribed = true;
    region->holders++;
    return region;
}

static void unsubscribe(regions_t *regions, region_t *region) {
    key_set_drop(&regions->layers.items[region->layer].subscribed, region->key);
    region->subscribed = false;
    free_if_unused(regions, region);
}

void regions_release(regions_t *regions, region_t *region, account_t *payer) {
    region->released_ns = 0;
    if (--region->holders || region->lingering)
        return;
    region->lingering = regions->lingering.count < MAX_LINGERING_REGIONS;
    if (region->lingering)
        regions->lingering.items[regions->lingering.count++] =
            (lingering_region_t){.region = region, .payer = payer};
    else
        unsubscribe(regions, region);
}

void regions_end_lingering(regions_t *regions, region_t *region) {
    region->lingering = false;
    if (!region->holders)
        unsubscribe(regions, region);
}

static size_t capacity(const region_t *region) {
    return region->blocks ? (size_t)BLOCK_POINTS << (region->order - BLOCK_ORDER) : 0;
}

static void drop_blocks(regions_t *regions, region_t *region) {
    if (region->blocks)
        amb_line_pool_give(&regions->pool, region->blocks, region->order);
    region->blocks = NULL;
}

static bool move_blocks(regions_t *regions, region_t *region, unsigned order) {
    point_block_t *blocks = amb_line_pool_take(&regions->pool, order);
    if (!blocks)
        return false;
    if (region->blocks)
        memcpy(blocks, region->blocks, region_block_count(region) * sizeof *blocks);
    drop_blocks(regions, region);
    region->blocks = blocks;
    region->order = (uint8_t)order;
    return true;
}

region_t *regions_add_point(regions_t *regions, uint8_t layer, uint64_t key, uint32_t entity,
                            ambit_vec3_t absolute) {
    static const point_block_t unused = {.x = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    region_t *region = find_or_make(regions, layer, key);
    if (!region)
        return NULL;
    uint32_t place = region->points;
    amb_map_t *occupied = place || regions->grid.planar ? NULL : &regions->layers.items[layer].occupied;
    if ((occupied && !amb_map_reserve(occupied, occupied->count + 1)) ||
        (place == capacity(region) &&
         !move_blocks(regions, region, place ? region->order + 1u : BLOCK_ORDER))) {
        free_if_unused(regions, region);
        return NULL;
    }
    if (occupied)
        amb_map_put_pointer(occupied, key, region);
    if (!place && regions->grid.planar)
        region->origin.y = absolute.y;
    point_block_t *block = &region->blocks[place / BLOCK_POINTS];
    if (place % BLOCK_POINTS == 0)
        *block = unused;
    block->entity[place % BLOCK_POINTS] = entity;
    region_move_point(region, region->points++, absolute);
    return region;
}

uint32_t regions_remove_point(regions_t *regions, region_t *region, uint32_t place) {
    uint32_t last = --region->points, from_lane = last % BLOCK_POINTS, to_lane = place % BLOCK_POINTS;
    point_block_t *from = &region->blocks[last / BLOCK_POINTS], *to = &region->blocks[place / BLOCK_POINTS];
    uint32_t moved = to->entity[to_lane] = from->entity[from_lane];
    to->x[to_lane] = from->x[from_lane];
    to->y[to_lane] = from->y[from_lane];
    to->z[to_lane] = from->z[from_lane];
    from->x[from_lane] = NAN;
    if (!region->points && !regions->grid.planar)
        amb_map_remove(&regions->layers.items[region->layer].occupied, region->key);
    if (!region->points)
        drop_blocks(regions, region);
    else if (region->order > BLOCK_ORDER && region->points <= capacity(region) / 4)
        move_blocks(regions, region, region->order - 1u); // without memory it stays roomy
    free_if_unused(regions, region);
    return place == last ? 0 : moved;
}

void regions_free(regions_t *regions) {
    region_t *region;
    for (size_t cursor = 0; (region = regions_next(regions, &cursor));)
        drop_blocks(regions, region);
    amb_line_pool_free(&regions->pool);
    drop_layers(regions, 0);
    amb_array_free(&regions->layers);
    amb_array_free(&regions->lingering);
    accounts_free(&regions->accounts);
}
