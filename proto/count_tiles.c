#include "proto/count_tiles.h"

#include "grid/axis.h"

enum { TILE_BITS = 19, TILE_BIAS = 1 << (TILE_BITS - 1), TILE_MASK = (1 << TILE_BITS) - 1 };

static unsigned width_bits(bool planar) {
    return planar ? 3 : 2;
}

static uint64_t pack_axis(int32_t index, unsigned bits) {
    return (uint64_t)(amb_coarser_index(index, bits) + TILE_BIAS) & TILE_MASK;
}

static int32_t unpack_axis(uint64_t field, uint32_t within, unsigned bits) {
    return ((int32_t)(field & TILE_MASK) - TILE_BIAS) * (1 << bits) + (int32_t)(within & ((1u << bits) - 1));
}

amb_tile_cell_t amb_tile_of_cell(bool planar, unsigned level, ambit_cell_t cell) {
    unsigned bits = width_bits(planar);
    uint32_t mask = (1u << bits) - 1, x = (uint32_t)cell.x & mask, y = (uint32_t)cell.y & mask,
             z = (uint32_t)cell.z & mask;
    uint64_t tile = (uint64_t)level << 3 * TILE_BITS | pack_axis(cell.x, bits) << 2 * TILE_BITS |
                    pack_axis(cell.y, bits) << TILE_BITS | pack_axis(cell.z, bits);
    return (amb_tile_cell_t){tile, planar ? x << 3 | z : x << 4 | y << 2 | z};
}

ambit_cell_t amb_cell_of_tile(bool planar, amb_tile_cell_t place) {
    unsigned bits = width_bits(planar);
    return (ambit_cell_t){unpack_axis(place.tile >> 2 * TILE_BITS, place.cell >> (6 - bits), bits),
                          planar ? 0 : unpack_axis(place.tile >> TILE_BITS, place.cell >> 2, bits),
                          unpack_axis(place.tile, place.cell, bits)};
}

bool amb_cell_of_region(uint64_t region, unsigned level, ambit_cell_t *cell) {
    unsigned own_level = ambit_region_key_is_far(region) ? AMB_FAR_COUNT_LEVEL : 0;
    if (level < own_level)
        return false;
    ambit_cell_t own = ambit_region_key_unpack(region);
    unsigned bits = level - own_level;
    *cell = (ambit_cell_t){(int32_t)amb_coarser_index(own.x, bits), (int32_t)amb_coarser_index(own.y, bits),
                           (int32_t)amb_coarser_index(own.z, bits)};
    return true;
}

static amb_interval_t axis_bounds(amb_axis_t axis, unsigned level, int32_t first, int32_t width) {
    if (axis.unbounded)
        return (amb_interval_t){-INFINITY, INFINITY};
    double scale = (double)(UINT32_C(1) << level);
    return (amb_interval_t){axis.offset + first * scale * axis.edge,
                            axis.offset + ((double)first + width) * scale * axis.edge};
}

ambit_box_t amb_cells_bounds(const ambit_grid_t *grid, unsigned level, ambit_cell_t first, int32_t width) {
    amb_interval_t x = axis_bounds(amb_axis_x(grid), level, first.x, width),
                   y = axis_bounds(amb_axis_y(grid), level, first.y, width),
                   z = axis_bounds(amb_axis_z(grid), level, first.z, width);
    return (ambit_box_t){{x.min, y.min, z.min}, {x.max, y.max, z.max}};
}
