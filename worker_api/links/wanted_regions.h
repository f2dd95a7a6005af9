// The regions that one gateway wants, in each layer of the rules by kind that it has in force
// (proto/layers.h). Those need not be this worker's own rules.
#pragma once

#include "proto/layers.h"
#include "worker_api/entities/store.h"

typedef struct amb_key_set {
    amb_map_t keys;
    uint64_t hash;
} amb_key_set_t;

typedef struct amb_wanted_layer {
    amb_key_set_t keys;
    ambit_grid_t grid;
    bool is_coarse; // its regions are larger than the world's
} amb_wanted_layer_t;

// A zeroed one wants nothing.
typedef struct amb_wanted_regions {
    amb_kind_table_t kinds;
    AMB_ARRAY(amb_wanted_layer_t) layers;
    bool has_coarse;
} amb_wanted_regions_t;

// Starts an empty one with the layers of a whole subscription. Errors are as in amb_kind_table_from_messages.
int amb_wanted_regions_start(amb_wanted_regions_t *wanted, const Amb__Link__Subscribe *whole,
                             const ambit_grid_t *grid, char *reason, size_t capacity);
void amb_wanted_regions_free(amb_wanted_regions_t *wanted);

static inline uint8_t amb_wanted_layer_of(const amb_wanted_regions_t *wanted, const amb_store_t *store,
                                          amb_slot_t root) {
    return wanted->layers.count > 1 ? amb_kind_layer(&wanted->kinds, amb_store_entity(store, root)->kind) : 0;
}

bool amb_wanted_regions_hold(const amb_wanted_regions_t *wanted, const amb_store_t *store, amb_slot_t root);
// Lists the keys of the world's own regions that a region of a coarse layer may overlap. False if they are
// more than `capacity`, or without memory.
bool amb_wanted_regions_cover(const amb_wanted_layer_t *layer, uint64_t key, const ambit_grid_t *grid,
                              size_t capacity, amb_u64s_t *keys);
