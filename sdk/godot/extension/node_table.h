// The node that stands for each entity. Nodes are kept by instance id, so a game may free one at any time.
#pragma once

#include "base/array.h"
#include "base/map.h"

#include <ambit/types.h>

typedef struct node_row {
    uint64_t entity;
    uint64_t node; // or 0

    // A client's
    uint64_t frame; // the latest that held the entity
    ambit_posef_t drawn;
    ambit_vec3f_t scale;
    uint16_t kind;
    bool is_placed; // the node stands at `drawn`

    // A worker's
    float eye_height_m;
    bool teleports; // in the next commit
} node_row_t;

typedef struct node_table {
    AMB_ARRAY(node_row_t) rows;
    amb_map_t places; // by entity, from 1
} node_table_t;

// A row lives until the table changes. NULL if there is none.
node_row_t *node_table_find(const node_table_t *table, uint64_t entity);
// Finds the row, or adds a zeroed one. NULL when out of memory.
node_row_t *node_table_add(node_table_t *table, uint64_t entity);
// The last row takes its place.
void node_table_remove(node_table_t *table, node_row_t *row);
void node_table_free(node_table_t *table);
