// One axis of a grid: from positions to indices and from indices to bounds.
// The order of every operation is part of the key format, since another order rounds differently.
#pragma once

#include <ambit/grid.h>

#include <math.h>

#define AMB_FAR_BIT ((uint64_t)1 << 63)

enum { AMB_CELL_BITS = 21, AMB_CELL_MASK = (1 << AMB_CELL_BITS) - 1 };

typedef struct amb_axis {
    double edge, offset;
    bool unbounded; // y on a planar grid: one cell, index 0
} amb_axis_t;

typedef struct amb_interval {
    double min, max;
} amb_interval_t;

static inline amb_axis_t amb_axis_x(const ambit_grid_t *grid) {
    return (amb_axis_t){grid->edge.x, grid->offset.x, false};
}

static inline amb_axis_t amb_axis_y(const ambit_grid_t *grid) {
    return (amb_axis_t){grid->edge.y, grid->offset.y, grid->planar};
}

static inline amb_axis_t amb_axis_z(const ambit_grid_t *grid) {
    return (amb_axis_t){grid->edge.z, grid->offset.z, false};
}

static inline uint64_t amb_pack_key(int64_t x, int64_t y, int64_t z) {
    return ((uint64_t)x & AMB_CELL_MASK) << 2 * AMB_CELL_BITS |
           ((uint64_t)y & AMB_CELL_MASK) << AMB_CELL_BITS | ((uint64_t)z & AMB_CELL_MASK);
}

// The position in edges from the offset.
static inline double amb_axis_quotient(amb_axis_t axis, double position) {
    return axis.unbounded ? 0 : (position - axis.offset) / axis.edge;
}

// floor, not truncation: -0.5 belongs to cell -1, or cell 0 would be twice as wide as the rest.
// Baseline x86-64 has no instruction for it, and this is quicker than a call. The value must fit.
static inline int64_t amb_floor(double value) {
    int64_t truncated = (int64_t)value;
    return truncated - (value < (double)truncated);
}

// Saturates well outside the far band.
static inline int64_t amb_axis_index(amb_axis_t axis, double position) {
    const double limit = 0x1p53;
    double quotient = amb_axis_quotient(axis, position);
    return amb_floor(fabs(quotient) < limit ? quotient : copysign(limit, quotient));
}

static inline bool amb_index_fits(int64_t index) {
    return index >= AMBIT_CELL_MIN && index <= AMBIT_CELL_MAX;
}

static inline int32_t amb_index_clamp(int64_t index) {
    return (int32_t)(index < AMBIT_CELL_MIN   ? AMBIT_CELL_MIN
                     : index > AMBIT_CELL_MAX ? AMBIT_CELL_MAX
                                              : index);
}

// Not yet clamped.
static inline int64_t amb_far_index(int64_t index) {
    return index / AMBIT_FAR_SCALE - (index % AMBIT_FAR_SCALE < 0);
}

static inline amb_interval_t amb_axis_bounds(amb_axis_t axis, int32_t index, bool far) {
    if (axis.unbounded)
        return (amb_interval_t){-INFINITY, INFINITY};
    double scale = far ? AMBIT_FAR_SCALE : 1;
    double min = axis.offset + (index * scale) * axis.edge;
    return (amb_interval_t){min, min + scale * axis.edge};
}

static inline double amb_gap_squared(amb_interval_t bounds, double position) {
    double gap = position < bounds.min    ? bounds.min - position
                 : position <= bounds.max ? 0
                                          : position - bounds.max;
    return gap * gap;
}
