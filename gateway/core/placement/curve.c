#include "gateway/core/placement/curve.h"

#include "base/bytes.h"
#include "gateway/core/world/directory.h"

#include <math.h>

enum { AXIS_BITS = 28, LOT_BITS = 64 - 2 * AXIS_BITS };

// Maps are centred on the origin or start there, and their areas are most compact if they line up with the
// curve's squares. But players also gather at the origin. So it is the middle of a square of 4 regions, in a
// corner of one of 64, which lies about a third of the way into every larger square and on no long border.
#define ORIGIN_REGION 0x5555542

int spot_compare(const void *a, const void *b) {
    const spot_t *first = a, *second = b;
    return spot_is_before(*second, *first) - spot_is_before(*first, *second);
}

curve_t curve_of(const char *instance, const ambit_grid_t *grid, double radius_m) {
    curve_t curve = {grid, (uint32_t)(directory_hash(instance) >> 34) << 1 | (strchr(instance, '/') != NULL),
                     0};
    while (curve.level < CURVE_MAX_LEVEL && ldexp(fmin(grid->edge.x, grid->edge.z), curve.level) < radius_m)
        curve.level++;
    return curve;
}

// The curve's square repeats, so every position is on it.
static uint32_t region_on_axis(double position, double offset, double edge) {
    double region = fmax(-0x1p62, fmin(floor((position - offset) / edge), 0x1p62));
    return (uint32_t)amb_low_bits((uint64_t)((int64_t)region + ORIGIN_REGION), AXIS_BITS);
}

// Turns a quadrant, whose coordinates have the bits of `mask`, so that its curve joins its neighbours'.
static void turn(uint32_t *x, uint32_t *z, uint32_t mask, bool is_right, bool is_up) {
    if (is_up)
        return;
    uint32_t flip = is_right ? mask : 0, old_x = *x;
    *x = *z ^ flip;
    *z = old_x ^ flip;
}

static uint64_t hilbert_index(uint32_t x, uint32_t z) {
    uint64_t index = 0;
    for (uint32_t bit = 1u << (AXIS_BITS - 1); bit; bit >>= 1) {
        bool is_right = x & bit, is_up = z & bit;
        index = 4 * index + ((is_right ? 3u : 0u) ^ is_up);
        turn(&x, &z, bit - 1, is_right, is_up);
    }
    return index;
}

spot_t curve_locate(const curve_t *curve, ambit_vec3_t absolute, uint64_t lot) {
    const ambit_grid_t *grid = curve->grid;
    uint64_t index = hilbert_index(region_on_axis(absolute.x, grid->offset.x, grid->edge.x),
                                   region_on_axis(absolute.z, grid->offset.z, grid->edge.z));
    uint64_t lot_mask = amb_low_bits(UINT64_MAX, LOT_BITS + 2u * curve->level);
    return (spot_t){(index << LOT_BITS & ~lot_mask) | (lot & lot_mask), curve->instance, curve->level};
}

ground_cell_t spot_cell(spot_t spot) {
    uint64_t index = spot.along >> (LOT_BITS + 2 * spot.level);
    uint32_t x = 0, z = 0;
    for (uint32_t bit = 1; bit < 1u << (AXIS_BITS - spot.level); bit <<= 1, index >>= 2) {
        bool is_right = index & 2, is_up = (index & 1) != is_right;
        turn(&x, &z, bit - 1, is_right, is_up);
        x |= is_right ? bit : 0;
        z |= is_up ? bit : 0;
    }
    return (ground_cell_t){(int32_t)x, (int32_t)z};
}

spot_t spot_border_between(spot_t a, spot_t b) {
    if (a.instance != b.instance)
        return (spot_t){.instance = b.instance};
    unsigned below = 63 - (unsigned)__builtin_clzll(a.along ^ b.along);
    return (spot_t){.along = b.along >> below << below, .instance = b.instance};
}
