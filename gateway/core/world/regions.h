// The regions of one world: which are wanted, and roughly where the root entities in each are.
// A region exists while it is subscribed or holds an entity, and keeps its address meanwhile.
#pragma once

#include "base/line_pool.h"
#include "gateway/core/world/accounts.h"
#include "gateway/core/world/key_set.h"
#include "grid/vec3.h"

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
    bool is_far, subscribed, lingering;
} region_t;

typedef struct lingering_region {
    region_t *region;
    account_t *payer; // NULL for a trusted client
    uint32_t cost;    // that has been charged: the region, and the most entities that it was found with
    uint32_t roots;   // that it had then
} lingering_region_t;

typedef struct regions {
    ambit_grid_t grid;
    ambit_vec3_t sure_reach; // within this of a near region's origin, rounding cannot change the key
    amb_map_t by_key;
    key_set_t subscribed;
    AMB_ARRAY(lingering_region_t) lingering; // oldest first. Has room for every region, up to the limit
    accounts_t accounts;
    amb_line_pool_t pool;
} regions_t;

void regions_init(regions_t *regions, const ambit_grid_t *grid);
void regions_free(regions_t *regions);

// Subscribes for as long as the region is held, and then while it lingers. NULL without memory.
region_t *regions_hold(regions_t *regions, uint64_t key);
void regions_release(regions_t *regions, region_t *region, account_t *payer);
// Unsubscribes unless the region is held again. The caller takes it off the list.
void regions_end_lingering(regions_t *regions, region_t *region);

// Gives the entity the last place of the key's region. NULL without memory.
region_t *regions_add_point(regions_t *regions, uint64_t key, uint32_t entity, ambit_vec3_t absolute);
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
    return fabs(local.x) < regions->sure_reach.x && fabs(local.y) < regions->sure_reach.y &&
           fabs(local.z) < regions->sure_reach.z && !region->is_far;
}

static inline void region_move_point(region_t *region, uint32_t place, ambit_vec3_t absolute) {
    ambit_vec3f_t local = amb_vec3_narrow(amb_vec3_subtract(absolute, region->origin));
    point_block_t *block = &region->blocks[place / BLOCK_POINTS];
    block->x[place % BLOCK_POINTS] = local.x;
    block->y[place % BLOCK_POINTS] = local.y;
    block->z[place % BLOCK_POINTS] = local.z;
}
