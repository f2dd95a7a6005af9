// The space that entities are counted in. A *cell* of level n is a block of 2^n regions along each axis of
// the grid. A *tile* is a block of 64 cells: 8 by 8 on a planar grid, and 4 by 4 by 4 on a volumetric one.
// Gateways subscribe to tiles. docs/worker-protocol.md has the layout of their keys.
#pragma once

#include <ambit/grid.h>

enum {
    AMB_FAR_COUNT_LEVEL = 5,  // a cell is one region of the far band. Finer levels have only the near band
    AMB_MAX_COUNT_LEVEL = 25, // two cells span the far band
    AMB_TILE_CELLS = 64,
    AMB_MAX_COUNTS = 16384,           // of one focus, and in one tile of one worker
    AMB_MAX_TILE_CLASS_WORDS = 65536, // of the classes in one tile of one worker
    AMB_COUNT_INTERVAL_MS = 250,      // between updates, on both links
};

typedef struct amb_tile_cell {
    uint64_t tile;
    uint32_t cell; // within the tile
} amb_tile_cell_t;

// The keys of a level's tiles rise by x, then y, then z.
amb_tile_cell_t amb_tile_of_cell(bool planar, unsigned level, ambit_cell_t cell);
ambit_cell_t amb_cell_of_tile(bool planar, amb_tile_cell_t place);
// False for a region of the far band below AMB_FAR_COUNT_LEVEL.
bool amb_cell_of_region(uint64_t region, unsigned level, ambit_cell_t *cell);

static inline unsigned amb_tile_level(uint64_t tile) {
    return (unsigned)(tile >> 57);
}

// In cells, along each axis in use.
static inline int32_t amb_tile_width(bool planar) {
    return planar ? 8 : 4;
}

// A cell among those of its level, as one number that sorts by tile first.
static inline uint64_t amb_count_place(amb_tile_cell_t place) {
    return (place.tile << 6 | place.cell) & INT64_MAX;
}

static inline ambit_cell_t amb_cell_of_place(bool planar, uint64_t place) {
    return amb_cell_of_tile(planar, (amb_tile_cell_t){place >> 6, (uint32_t)(place % AMB_TILE_CELLS)});
}

// index / 2^bits, rounded down.
static inline int64_t amb_coarser_index(int64_t index, unsigned bits) {
    return index < 0 ? -1 - ((-1 - index) >> bits) : index >> bits;
}

// Of the block of `width` cells along each axis that starts at `first`. On a planar grid y is infinite.
ambit_box_t amb_cells_bounds(const ambit_grid_t *grid, unsigned level, ambit_cell_t first, int32_t width);
