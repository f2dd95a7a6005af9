// How many of a world's entities there are of each class in each cell, for the tiles that gateways watch. An
// entity counts in the region of its root, so a move within a region costs nothing. New tiles are filled by a
// sweep over the store, a bounded part at a time. While nothing is watched, a census has no memory and no
// cost.
//
// Invariants, unless it has failed:
// - After an update, the record of each slot that a sweep has passed gives its entity's region and class.
// - A ready tile holds the sum of all the records in it, and a filling one the sum of those before `cursor`.
#pragma once

#include "proto/count_tiles.h"
#include "worker_api/entities/count_classes.h"

enum { AMB_CENSUS_STEP = 131072, AMB_CENSUS_STEP_MS = 20 }; // a sweep's pace, in slots times levels

typedef enum amb_tile_state { AMB_TILE_WAITING, AMB_TILE_FILLING, AMB_TILE_READY } amb_tile_state_t;

typedef struct amb_census_tile {
    amb_tile_state_t state;
    uint32_t watchers;
    amb_map_t rows;          // the class above the cell's 6 bits, to the count
    size_t grouped_rows;     // those whose classes name a group
    uint64_t version;        // the census's, at the tile's last change
    uint64_t urgent_version; // at the last that should not wait: a handover, or the end of its sweep
} amb_census_tile_t;

typedef struct amb_census_record {
    uint64_t region;
    uint32_t class_number; // 0 if the slot counts for nothing
} amb_census_record_t;

typedef struct amb_census {
    amb_map_t tiles; // by key
    uint32_t tiles_of_level[AMB_MAX_COUNT_LEVEL + 1];
    AMB_ARRAY(amb_census_record_t) records; // by slot
    amb_count_classes_t classes;
    amb_store_terms_t terms; // that the records were made under
    uint64_t version, urgent_version;

    bool has_waiting_tiles;
    bool has_swept;        // once, so that every slot has its record
    uint32_t swept_levels; // by bit: those of the filling tiles. 0 between sweeps
    amb_slot_t cursor;
    int64_t step_at_ns;

    bool failed; // for want of memory. It is of no use until nothing is watched
} amb_census_t;

// The key's level must be valid. False without memory.
bool amb_census_watch(amb_census_t *census, uint64_t key);
void amb_census_unwatch(amb_census_t *census, uint64_t key);

static inline amb_census_tile_t *amb_census_tile(const amb_census_t *census, uint64_t key) {
    return amb_map_get_pointer(&census->tiles, key);
}

// Takes in the tick's changes, and sweeps on. Call it before the store ends each tick.
void amb_census_update(amb_census_t *census, const amb_store_t *store, int64_t now_ns);
void amb_census_validate(const amb_census_t *census, const amb_store_t *store);
