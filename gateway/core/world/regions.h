// The regions of one world: which are wanted, and roughly where the root entities in each are.
// Each layer (proto/layers.h) has regions of its own. A region exists while it is subscribed or holds an
// entity, and keeps its address meanwhile.
#pragma once

#include "base/line_pool.h"
#include "gateway/core/world/accounts.h"
#include "gateway/core/world/key_set.h"
#include "grid/vec3.h"
#include "proto/layers.h"

#include <ambit/grid.h>

enum { BLOCK_POINTS = 8, MAX_LINGERING_REGIONS = 1 << 18 };

// Positions from the region's origin, by column. They only filter: the entity's own doubles decide.
// An unused place has NaN for x, so that a search can take whole blocks.
typedef struct point_block {
    float x[BLOCK_POINTS], y[BLOCK_POINTS], z[BLOCK_POINTS];
    uint32_t entity[BLOCK_POINTS];
} point_block_t;

typedef struct region {
    ambit_vec3_t origin;   // its centre; in a column, at the height of its first entity
    point_block_t *blocks; // NULL while it has no points
    uint64_t key;
    int64_t released_ns; // 0 from its release until the next lingering_tend
    uint32_t points;
    uint32_t holders;      // how many foci hold it
    uint32_t outlier_tick; // when it last held an outlier
    uint8_t order;         // the size of `blocks` in the pool
    uint8_t layer;
    bool is_far : 1, subscribed : 1, lingering : 1;
} region_t;

typedef struct lingering_region {
    region_t *region;
    account_t *payer; // NULL for a trusted client
    uint32_t cost;    // that has been charged: the region, and the most entities that it was found with
    uint32_t roots;   // that it had then
} lingering_region_t;

typedef struct region_layer {
    ambit_grid_t grid;
    ambit_vec3_t sure_reach; // within this of a near region's origin, rounding cannot change the key
    amb_map_t by_key;
    amb_map_t occupied; // those with points. Only for a volumetric grid, where most are empty
    key_set_t subscribed;
} region_layer_t;

typedef struct regions {
    ambit_grid_t grid;                       // the world's, which is also that of layer 0
    AMB_ARRAY(region_layer_t) layers;        // by number
    size_t count;                            // of regions, in all layers
    AMB_ARRAY(lingering_region_t) lingering; // oldest first. Has room for every region, up to the limit
    accounts_t accounts;
    amb_line_pool_t pool;
} regions_t;

// It has only layer 0. False without memory; call regions_free either way.
bool regions_init(regions_t *regions, const ambit_grid_t *grid);
void regions_free(regions_t *regions);
// Starts the layers above 0 afresh, and ends all lingering. No region may be held or have a point, and
// `layers` must have room.
void regions_set_layers(regions_t *regions, const amb_kind_table_t *kinds);
// Walks all layers. Start with *cursor = 0. NULL at the end.
region_t *regions_next(const regions_t *regions, size_t *cursor);
// As last published, in all layers.
size_t regions_count_subscribed(const regions_t *regions);

static inline const region_layer_t *region_layer(const regions_t *regions, const region_t *region) {
    return &regions->layers.items[region->layer];
}

// Subscribes for as long as the region is held, and then while it lingers. NULL without memory.
region_t *regions_hold(regions_t *regions, uint8_t layer, uint64_t key);
void regions_release(regions_t *regions, region_t *region, account_t *payer);
// Unsubscribes unless the region is held again. The caller takes it off the list.
void regions_end_lingering(regions_t *regions, region_t *region);

// Gives the entity the last place of the key's region. NULL without memory.
region_t *regions_add_point(regions_t *regions, uint8_t layer, uint64_t key, uint32_t entity,
                            ambit_vec3_t absolute);
// Returns the entity that has moved into the freed place, or 0.
uint32_t regions_remove_point(regions_t *regions, region_t *region, uint32_t place);

static inline uint32_t region_block_count(const region_t *region) {
    return (region->points + BLOCK_POINTS - 1) / BLOCK_POINTS;
}

static inline uint32_t *region_entity(const region_t *region, uint32_t place) {
    return &region->blocks[place / BLOCK_POINTS].entity[place % BLOCK_POINTS];
}

// True only for a finite position that has this region's key, and for nearly all of those.
static inline bool region_surely_holds(const regions_t *regions, const region_t *region,
                                       ambit_vec3_t absolute) {
    ambit_vec3_t local = amb_vec3_subtract(absolute, region->origin);
    const ambit_vec3_t *reach = &region_layer(regions, region)->sure_reach;
    return fabs(local.x) < reach->x && fabs(local.y) < reach->y && fabs(local.z) < reach->z &&
           !region->is_far;
}

static inline void region_move_point(region_t *region, uint32_t place, ambit_vec3_t absolute) {
    ambit_vec3f_t local = amb_vec3_narrow(amb_vec3_subtract(absolute, region->origin));
    point_block_t *block = &region->blocks[place / BLOCK_POINTS];
    block->x[place % BLOCK_POINTS] = local.x;
    block->y[place % BLOCK_POINTS] = local.y;
    block->z[place % BLOCK_POINTS] = local.z;
}
