// One tile of a census as a Counts message for one gateway. Classes lose the groups that none of the
// gateway's counting clients is in, and those that become equal are added up. So a thousand entities that are
// each hidden from another player make one row, unless those players are there.
#pragma once

#include "worker_api/entities/census.h"

// Scratch space, which a message points into. A zeroed one is ready.
typedef struct amb_tile_writer {
    amb_u64s_t words;
    amb_u32s_t cells, classes, counts;
    amb_map_t class_places; // by the hash of a class: its place in `words`, plus 1
    amb_map_t row_places;   // by that place and a cell: the place of the row, plus 1
} amb_tile_writer_t;

// `groups` is the gateway's set. The message lives until the writer's next use. False without memory.
bool amb_tile_to_message(amb_tile_writer_t *writer, const amb_census_t *census, uint64_t key,
                         const amb_map_t *groups, Amb__Link__Counts *message);
void amb_tile_writer_free(amb_tile_writer_t *writer);
