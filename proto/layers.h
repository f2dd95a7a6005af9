// The layers of a world's regions. The roots of a rule set that has a range are filed, and subscribed, in a
// layer of their own, which has the set's number. All other roots are in layer 0. So a focus asks for each
// layer only as far as it sees it, and a long range has larger regions.
#pragma once

#include "proto/kind_table.h"

#include <ambit/grid.h>

enum { AMB_MAX_LAYERS = AMB_MAX_RULE_SETS };

// Some numbers below it may have no layer.
static inline size_t amb_layer_count(const amb_kind_table_t *table) {
    return table->sets.count ? table->sets.count : 1;
}

// 0 for layer 0, and for a number that has no layer.
static inline double amb_layer_range_m(const amb_kind_table_t *table, size_t layer) {
    return layer ? table->sets.items[layer].range_m : 0;
}

static inline uint8_t amb_kind_layer(const amb_kind_table_t *table, uint16_t kind) {
    uint8_t set = amb_kind_set(table, kind);
    return amb_layer_range_m(table, set) > 0 ? set : 0;
}

// The world's grid, with its edges doubled until the range is at most four of them.
static inline ambit_grid_t amb_layer_grid(ambit_grid_t grid, double range_m) {
    while (range_m > 4 * grid.edge.x && range_m > 4 * grid.edge.z)
        grid.edge = (ambit_vec3_t){2 * grid.edge.x, 2 * grid.edge.y, 2 * grid.edge.z};
    return grid;
}
