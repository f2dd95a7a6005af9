// The regions of one world: which are wanted, and the positions of the root entities in each.
// A region exists while it is subscribed or holds an entity, and keeps its address meanwhile.
#pragma once

#include "gateway/core/world/key_set.h"

#include <ambit/types.h>

enum { BLOCK_POINTS = 4, MAX_LINGERING_REGIONS = 1 << 18 };

// Absolute doubles by column, for the vector kernel: a float would lose a planar region's heights.
// An unused place lies at infinity, so that the kernel needs no tail.
typedef struct point_block {
    double x[BLOCK_POINTS], y[BLOCK_POINTS], z[BLOCK_POINTS];
    uint32_t entity[BLOCK_POINTS];
} point_block_t;

typedef struct region {
    AMB_ARRAY(point_block_t) blocks;
    uint64_t key;
    uint32_t points;
    uint32_t holders; // foci
    bool subscribed, lingering;
    int64_t keep_until_ns;
} region_t;

typedef struct regions {
    amb_map_t by_key;
    key_set_t subscribed;
    AMB_ARRAY(region_t *) lingering;
    AMB_ARRAY(region_t *) spare; // so that foci on the move cause no allocations
} regions_t;

// Subscribes for as long as the region is held, and then until `keep_until_ns`. NULL without memory.
region_t *regions_hold(regions_t *regions, uint64_t key);
void regions_release(regions_t *regions, region_t *region, int64_t keep_until_ns);
void regions_expire(regions_t *regions, int64_t now_ns);

// Gives the entity the last place of the key's region. NULL without memory.
region_t *regions_add_point(regions_t *regions, uint64_t key, uint32_t entity);
// Returns the entity that has moved into the freed place, or 0.
uint32_t regions_remove_point(regions_t *regions, region_t *region, uint32_t place);

static inline void region_move_point(region_t *region, uint32_t place, ambit_vec3_t absolute) {
    point_block_t *block = &region->blocks.items[place / BLOCK_POINTS];
    block->x[place % BLOCK_POINTS] = absolute.x;
    block->y[place % BLOCK_POINTS] = absolute.y;
    block->z[place % BLOCK_POINTS] = absolute.z;
}

void regions_free(regions_t *regions);
