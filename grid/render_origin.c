// Where the render origin is, and when it moves.
#include "grid/vec3.h"

#include <ambit/render.h>

static const double DEFAULT_HYSTERESIS_CELLS = 0.75;

// Adding 0 turns -0 into 0.
static ambit_vec3_t round_to_cell(ambit_vec3_t point, double cell_m) {
    return (ambit_vec3_t){round(point.x / cell_m) * cell_m + 0.0, round(point.y / cell_m) * cell_m + 0.0,
                          round(point.z / cell_m) * cell_m + 0.0};
}

static ambit_vec3_t next_cell_origin(const ambit_origin_t *origin, ambit_vec3_t camera) {
    double cell_m = origin->cell_m > 0 ? origin->cell_m : AMBIT_DEFAULT_ORIGIN_CELL_M;
    double hysteresis_m = origin->hysteresis_m > 0 ? origin->hysteresis_m : DEFAULT_HYSTERESIS_CELLS * cell_m;
    // Per axis: a cell's corner is 0.87 cells from its middle, so a sphere would leave no slack there.
    bool strayed = amb_vec3_largest(amb_vec3_subtract(camera, origin->current)) > hysteresis_m;
    bool settings_changed = !amb_vec3_equals(round_to_cell(origin->current, cell_m), origin->current);
    return strayed || settings_changed ? round_to_cell(camera, cell_m) : origin->current;
}

int ambit_origin_update(ambit_origin_t *origin, ambit_vec3_t camera, ambit_vec3_t *shift) {
    if (!amb_vec3_is_finite(camera) || !isfinite(origin->cell_m) || !isfinite(origin->hysteresis_m))
        return AMBIT_ENOTFINITE;
    if ((unsigned)origin->mode > AMBIT_ORIGIN_CELL || origin->cell_m < 0 || origin->hysteresis_m < 0)
        return AMBIT_EINVAL;
    ambit_vec3_t next = {0, 0, 0};
    if (origin->mode == AMBIT_ORIGIN_CAMERA)
        next = camera;
    else if (origin->mode == AMBIT_ORIGIN_CELL)
        next = next_cell_origin(origin, camera);
    if (!amb_vec3_is_finite(next))
        return AMBIT_ENOTFINITE;
    origin->previous = origin->current;
    origin->current = next;
    if (shift)
        *shift = amb_vec3_subtract(next, origin->previous);
    return !amb_vec3_equals(next, origin->previous);
}
