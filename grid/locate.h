// ambit_grid_locate for loops over many entities. Inline, the near band costs no call and no copy.
#pragma once

#include "grid/axis.h"

// Defines the key of every position. Without `clamp`, one beyond the far band gives AMBIT_ERANGE.
int amb_locate_anywhere(const ambit_grid_t *grid, const ambit_vec3_t *absolute, bool clamp, uint64_t *key);

static inline int amb_locate(const ambit_grid_t *grid, const ambit_vec3_t *absolute, uint64_t *key) {
    const double near_limit = AMBIT_CELL_MAX;
    double x = amb_axis_quotient(amb_axis_x(grid), absolute->x);
    double z = amb_axis_quotient(amb_axis_z(grid), absolute->z);
    // A planar grid ignores the height, but times zero it still turns to NaN if it is not finite.
    double y = grid->planar ? absolute->y * 0 : amb_axis_quotient(amb_axis_y(grid), absolute->y);
    if (!(fabs(x) < near_limit && fabs(y) < near_limit && fabs(z) < near_limit))
        return amb_locate_anywhere(grid, absolute, false, key);
    *key = amb_pack_key(amb_floor(x), grid->planar ? 0 : amb_floor(y), amb_floor(z));
    return 0;
}
