#include "gateway/core/occlusion/height_field.h"

enum { MAX_SECTIONS = 512 };

// A height within a cell that neither way of cutting the cell into triangles lies below. It is bilinear, so
// over a rectangle it is least at a corner. `x` and `z` are in cells from the origin.
static double floor_in_cell(const height_field_t *field, uint32_t column, uint32_t row, double x, double z) {
    const float *near = &field->heights[(size_t)row * field->columns + column], *far = near + field->columns;
    double u = x - column, v = z - row, twist = (double)near[0] - near[1] - far[0] + far[1];
    return field->origin.at[1] + near[0] + u * ((double)near[1] - near[0]) + v * ((double)far[0] - near[0]) +
           u * v * twist - fabs(twist) / 4;
}

static uint32_t cell_of(double at, uint32_t points) {
    return (uint32_t)lesser(at, points - 2);
}

// Whether all of the box is within the field's edges and below its surface.
static bool is_underground(const height_field_t *field, const bounds_t *box, int32_t *effort) {
    double x0 = (box->min[0] - field->origin.at[0]) / field->spacing_m,
           x1 = (box->max[0] - field->origin.at[0]) / field->spacing_m,
           z0 = (box->min[2] - field->origin.at[2]) / field->spacing_m,
           z1 = (box->max[2] - field->origin.at[2]) / field->spacing_m;
    if (!(x0 >= 0 && z0 >= 0 && x0 <= x1 && z0 <= z1 && x1 <= field->columns - 1 && z1 <= field->rows - 1))
        return false;
    for (uint32_t row = cell_of(z0, field->rows); row <= cell_of(z1, field->rows); row++) {
        for (uint32_t column = cell_of(x0, field->columns); column <= cell_of(x1, field->columns); column++) {
            double x[2] = {greater(x0, column), lesser(x1, column + 1)},
                   z[2] = {greater(z0, row), lesser(z1, row + 1)};
            if (--*effort < 0)
                return false;
            for (int corner = 0; corner < 4; corner++)
                if (floor_in_cell(field, column, row, x[corner & 1], z[corner >> 1]) <= box->max[1])
                    return false;
        }
    }
    return true;
}

// Whether the point is under the ground, by either way of cutting its cell into triangles.
static bool may_be_buried(const height_field_t *field, point_t point) {
    double x = (point.at[0] - field->origin.at[0]) / field->spacing_m,
           z = (point.at[2] - field->origin.at[2]) / field->spacing_m;
    if (!(x >= 0 && z >= 0 && x <= field->columns - 1 && z <= field->rows - 1))
        return false;
    uint32_t column = cell_of(x, field->columns), row = cell_of(z, field->rows);
    const float *near = &field->heights[(size_t)row * field->columns + column], *far = near + field->columns;
    double u = x - column, v = z - row, twist = (double)near[0] - near[1] - far[0] + far[1];
    return point.at[1] - field->origin.at[1] <
           near[0] + u * ((double)near[1] - near[0]) + v * ((double)far[0] - near[0]) +
               greater(twist * lesser(u, v), twist * greater(u + v - 1, 0));
}

// Looks for a cross-section of the shaft that is wholly underground.
bool height_field_blocks(const height_field_t *field, const shaft_t *shaft, int32_t *effort) {
    point_t start = shaft->ends[0].origin, way = point_minus(shaft->ends[1].origin, start);
    if (may_be_buried(field, start) || may_be_buried(field, shaft->ends[1].origin))
        return false;
    stretch_t over = {0, 1};
    for (int axis = 0; axis < 3; axis += 2) {
        double at = start.at[axis] - field->origin.at[axis],
               extent_m = field->spacing_m * ((axis ? field->rows : field->columns) - 1);
        stretch_keep(&over, at, at + way.at[axis]);
        stretch_keep(&over, extent_m - at, extent_m - at - way.at[axis]);
    }
    if (stretch_is_empty(over))
        return false;
    double span = over.last - over.first, length_m = span * greater(fabs(way.at[0]), fabs(way.at[2]));
    int sections = (int)lesser(length_m / lesser(field->spacing_m, 1) + 1, MAX_SECTIONS);
    for (int i = 0; i < sections && *effort >= 0; i++) {
        bounds_t section = shaft_section(shaft, over.first + span * (i + 0.5) / sections);
        if (is_underground(field, &section, effort))
            return true;
    }
    return false;
}
