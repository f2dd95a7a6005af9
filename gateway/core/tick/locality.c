#include "gateway/core/tick/locality.h"

#include "base/permutation.h"
#include "gateway/core/world/family.h"

#include <assert.h>

enum {
    CURVE_BITS = 12, // on each of two axes; together they are exact in a float
    CLIENTS_SORTED_EVERY_TICKS = 64,
    MIN_DISPLACED = 16,
    MAX_RENUMBERED = 1 << 19, // more would hold up a tick for too long
};

static uint32_t curve_cell(double position, double edge) {
    double cell = floor(position / edge);
    return isfinite(cell) ? (uint32_t)(int32_t)fmod(cell, 1 << CURVE_BITS) : 0;
}

// The position along a Z-order curve over the ground, which repeats itself in a large world.
static float curve_place(ambit_vec3_t edge, ambit_vec3_t absolute) {
    uint32_t x = curve_cell(absolute.x, edge.x), z = curve_cell(absolute.z, edge.z), place = 0;
    for (unsigned bit = 0; bit < CURVE_BITS; bit++)
        place |= (x >> bit & 1) << 2 * bit | (z >> bit & 1) << (2 * bit + 1);
    return (float)place;
}

static void sort_clients(locality_t *locality, population_t *population) {
    ambit_vec3_t edge = population->instance.settings->grid.edge;
    size_t count = population->clients.count;
    for (uint32_t i = 0; i < count; i++)
        locality->order.items[i] = (amb_ranked_t){
            curve_place(edge, population->clients.items[i]->viewer.foci.items[0].shape.core.min), i};
    amb_ranking_sort(locality->order.items, count);
    for (uint32_t i = 0; i < count; i++)
        locality->plan.items[locality->order.items[i].index] = i;
    population_reorder(population, locality->plan.items);
}

// Returns how many regions have entities. locality->order has their places in locality->regions.
static size_t sort_regions(locality_t *locality, const regions_t *regions) {
    size_t count = 0;
    for (size_t number = 0; number < regions->layers.count; number++) {
        const region_layer_t *layer = &regions->layers.items[number];
        const amb_map_t *map = regions->grid.planar ? &layer->by_key : &layer->occupied;
        amb_map_entry_t entry;
        for (size_t cursor = 0; amb_map_next(map, &cursor, &entry);) {
            const region_t *region = locality->regions.items[count] = amb_map_pointer(entry.value);
            locality->order.items[count] =
                (amb_ranked_t){curve_place(regions->grid.edge, region->origin), (uint32_t)count};
            count += region->points != 0;
        }
    }
    amb_ranking_sort(locality->order.items, count);
    return count;
}

// Gives each entity a new index: region by region, each root with its family, and then all the rest.
static void plan_indices(locality_t *locality, const entities_t *entities) {
    uint32_t *plan = locality->plan.items, next = 1;
    memset(plan, 0, entities->all.count * sizeof *plan);
    for (size_t i = 0, count = sort_regions(locality, &entities->regions); i < count; i++) {
        const region_t *region = locality->regions.items[locality->order.items[i].index];
        for (uint32_t place = 0; place < region->points; place++)
            for (uint32_t root = *region_entity(region, place), member = root; member;
                 member = family_next(entities, root, member, true))
                plan[member] = next++;
    }
    for (uint32_t index = 1; index < entities->all.count; index++)
        plan[index] = plan[index] ? plan[index] : next++;
    assert(next == entities->all.count);
}

static void renumber_entities(locality_t *locality, population_t *population) {
    plan_indices(locality, &population->instance.entities);
    entities_renumber(&population->instance.entities, locality->plan.items);
    pose_cache_renumber(&population->poses, locality->plan.items);
    for (size_t i = 0; i < population->clients.count; i++) {
        viewer_renumber(&population->clients.items[i]->viewer, locality->plan.items);
        replica_renumber(&population->clients.items[i]->replica, locality->plan.items);
    }
}

void locality_restore(locality_t *locality, population_t *population) {
    const entities_t *entities = &population->instance.entities;
    size_t clients = population->clients.count, regions = 0;
    for (size_t layer = 0; layer < entities->regions.layers.count; layer++)
        regions += entities->regions.layers.items[layer].by_key.capacity;
    if (!clients)
        return;
    // Room is made as clients and regions come, so that the steady tick which sorts them allocates nothing.
    bool can_sort =
        amb_array_reserve(&locality->order, clients) && amb_array_reserve(&locality->plan, clients);
    bool can_renumber = entities->all.count <= MAX_RENUMBERED &&
                        amb_array_reserve(&locality->order, regions) &&
                        amb_array_reserve(&locality->regions, regions) &&
                        amb_array_reserve(&locality->plan, entities->all.count);
    if (can_sort && entities->tick % CLIENTS_SORTED_EVERY_TICKS == 0)
        sort_clients(locality, population);
    else if (can_renumber && entities->displaced > MIN_DISPLACED + entities->all.count / 2)
        renumber_entities(locality, population);
}

void locality_free(locality_t *locality) {
    amb_array_free(&locality->order);
    amb_array_free(&locality->regions);
    amb_array_free(&locality->plan);
}
