// The disc and box collectors. Each axis is cut down to the cells that the shape reaches before it is walked,
// and rows along z are counted whole, so the work follows the capacity and not the shape's size.
#include "grid/axis.h"
#include "grid/vec3.h"

#include <limits.h>

enum { X, Y, Z, AXES };

// The far indices whose space the near band covers.
enum { HOLE_FIRST = AMBIT_CELL_MIN / AMBIT_FAR_SCALE, HOLE_LAST = AMBIT_CELL_MAX / AMBIT_FAR_SCALE };

// Indices from first to last, both included. Empty when first > last.
typedef struct span {
    int32_t first, last;
} span_t;

// A shape's bounding box in one band, and for a disc what decides which of those cells it touches.
typedef struct band {
    amb_axis_t axes[AXES];
    span_t spans[AXES];
    bool far;
    bool is_disc;
    double center[AXES];
    double radius_squared;
    int32_t nearest[AXES]; // the index in each span with the smallest gap to the centre
} band_t;

typedef struct sink {
    uint64_t *keys; // NULL to count only
    size_t count, capacity;
} sink_t;

static double gap_squared(const band_t *band, int axis, int32_t index) {
    return amb_gap_squared(amb_axis_bounds(band->axes[axis], index, band->far), band->center[axis]);
}

static int32_t find_nearest(const band_t *band, int axis) {
    int32_t low = band->spans[axis].first, high = band->spans[axis].last;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (amb_axis_bounds(band->axes[axis], middle, band->far).max < band->center[axis])
            low = middle + 1;
        else
            high = middle;
    }
    // Rounding can leave a sliver between two cells, with the centre in it.
    bool before =
        low > band->spans[axis].first && gap_squared(band, axis, low - 1) < gap_squared(band, axis, low);
    return before ? low - 1 : low;
}

static bool touches(const band_t *band, double gaps[AXES], int axis, int32_t index) {
    gaps[axis] = gap_squared(band, axis, index);
    return gaps[X] + gaps[Y] + gaps[Z] <= band->radius_squared;
}

// The last index that touches, going from the nearest one, which does, to `end`.
static int32_t find_rim(const band_t *band, double gaps[AXES], int axis, int32_t end) {
    int32_t inside = band->nearest[axis], step = end < inside ? -1 : 1;
    while (inside != end) {
        int32_t middle = end - (end - inside) / 2;
        if (touches(band, gaps, axis, middle))
            inside = middle;
        else
            end = middle - step;
    }
    return inside;
}

// The indices on one axis that the shape reaches, with the other two axes held at `cell`.
static span_t reach(const band_t *band, int axis, const int32_t cell[AXES]) {
    span_t span = band->spans[axis];
    if (!band->is_disc)
        return span;
    double gaps[AXES] = {gap_squared(band, X, cell[X]), gap_squared(band, Y, cell[Y]),
                         gap_squared(band, Z, cell[Z])};
    if (!touches(band, gaps, axis, band->nearest[axis]))
        return (span_t){0, -1};
    span.first = find_rim(band, gaps, axis, span.first);
    span.last = find_rim(band, gaps, axis, span.last);
    return span;
}

static bool emit_run(sink_t *sink, uint64_t row_key, int32_t first, int32_t last) {
    if (first > last)
        return true;
    size_t length = (size_t)(last - first) + 1;
    if (length > sink->capacity - sink->count)
        return false;
    if (sink->keys)
        for (int32_t z = first; z <= last; z++)
            sink->keys[sink->count + (size_t)(z - first)] = row_key | amb_pack_key(0, 0, z);
    sink->count += length;
    return true;
}

static bool in_hole(int32_t index) {
    return index >= HOLE_FIRST && index <= HOLE_LAST;
}

static bool emit_row(const band_t *band, int32_t x, int32_t y, sink_t *sink) {
    span_t zs = reach(band, Z, (int32_t[]){x, y, band->nearest[Z]});
    uint64_t row_key = (band->far ? AMB_FAR_BIT : 0) | amb_pack_key(x, y, 0);
    if (!band->far || !in_hole(x) || !in_hole(y))
        return emit_run(sink, row_key, zs.first, zs.last);
    return emit_run(sink, row_key, zs.first, zs.last < HOLE_FIRST ? zs.last : HOLE_FIRST - 1) &&
           emit_run(sink, row_key, zs.first > HOLE_LAST ? zs.first : HOLE_LAST + 1, zs.last);
}

static bool emit_band(band_t *band, sink_t *sink) {
    for (int axis = X; axis < AXES; axis++) {
        if (band->spans[axis].first > band->spans[axis].last)
            return true;
        if (band->is_disc)
            band->nearest[axis] = find_nearest(band, axis);
    }
    span_t xs = reach(band, X, band->nearest);
    for (int32_t x = xs.first; x <= xs.last; x++) {
        span_t ys = reach(band, Y, (int32_t[]){x, band->nearest[Y], band->nearest[Z]});
        for (int32_t y = ys.first; y <= ys.last; y++)
            if (!emit_row(band, x, y, sink))
                return false;
    }
    return true;
}

static bool emit_shape(const band_t *shape, const ambit_box_t *box, sink_t *sink) {
    const double from[AXES] = {box->min.x, box->min.y, box->min.z};
    const double to[AXES] = {box->max.x, box->max.y, box->max.z};
    band_t near = *shape, far = *shape;
    for (int axis = X; axis < AXES; axis++) {
        int64_t first = amb_axis_index(shape->axes[axis], fmin(from[axis], to[axis]));
        int64_t last = amb_axis_index(shape->axes[axis], fmax(from[axis], to[axis]));
        bool outside = first > AMBIT_CELL_MAX || last < AMBIT_CELL_MIN;
        near.spans[axis] =
            outside ? (span_t){0, -1} : (span_t){amb_index_clamp(first), amb_index_clamp(last)};
        far.spans[axis] =
            (span_t){amb_index_clamp(amb_far_index(first)), amb_index_clamp(amb_far_index(last))};
        far.far |= !amb_index_fits(first) || !amb_index_fits(last);
    }
    return emit_band(&near, sink) && (!far.far || emit_band(&far, sink));
}

static int collect(const ambit_grid_t *grid, band_t shape, ambit_box_t box, uint64_t *keys, size_t capacity) {
    if (!ambit_grid_is_valid(grid))
        return 0;
    shape.axes[X] = amb_axis_x(grid);
    shape.axes[Y] = amb_axis_y(grid);
    shape.axes[Z] = amb_axis_z(grid);
    sink_t counter = {.capacity = capacity < INT_MAX ? capacity : INT_MAX};
    if (!emit_shape(&shape, &box, &counter))
        return AMBIT_ECAPACITY;
    if (keys)
        emit_shape(&shape, &box, &(sink_t){.keys = keys, .capacity = counter.count});
    return (int)counter.count;
}

int ambit_grid_collect_disc(const ambit_grid_t *grid, ambit_vec3_t center, double radius_m, uint64_t *keys,
                            size_t capacity) {
    if (!amb_vec3_is_finite(center) || !isfinite(radius_m))
        return AMBIT_ENOTFINITE;
    if (radius_m < 0)
        return 0;
    ambit_vec3_t half = {radius_m, radius_m, radius_m};
    band_t disc = {
        .is_disc = true, .center = {center.x, center.y, center.z}, .radius_squared = radius_m * radius_m};
    ambit_box_t box = {amb_vec3_subtract(center, half), amb_vec3_add(center, half)};
    return collect(grid, disc, box, keys, capacity);
}

int ambit_grid_collect_box(const ambit_grid_t *grid, ambit_box_t box, uint64_t *keys, size_t capacity) {
    if (!amb_vec3_is_finite(box.min) || !amb_vec3_is_finite(box.max))
        return AMBIT_ENOTFINITE;
    return collect(grid, (band_t){.is_disc = false}, box, keys, capacity);
}
