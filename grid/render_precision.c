// How much a float can hold, and two ways to make floats hold more.
#include "grid/vec3.h"

#include <ambit/render.h>

#include <float.h>

// Volatile, because GCC 12 can vectorise a narrowing and a widening into nothing, which makes `low` zero.
static void split_axis(double absolute, float *high, float *low) {
    volatile float narrowed = (float)absolute;
    *high = narrowed;
    *low = (float)(absolute - narrowed);
}

ambit_split_t ambit_point_split(ambit_vec3_t absolute) {
    ambit_split_t split;
    split_axis(absolute.x, &split.high.x, &split.low.x);
    split_axis(absolute.y, &split.high.y, &split.low.y);
    split_axis(absolute.z, &split.high.z, &split.low.z);
    return split;
}

static void cell_axis(double absolute, double cell_m, int64_t *cell, float *local) {
    double index = floor(absolute / cell_m);
    *cell = (int64_t)index;
    *local = (float)fmax(absolute - index * cell_m, 0);
    // Just below a border the offset rounds up to a whole cell, which is the start of the next.
    if (*local >= cell_m) {
        *local = 0;
        ++*cell;
    }
}

int ambit_point_to_cell(ambit_vec3_t absolute, double cell_m, ambit_cell_offset_t *offset) {
    if (!amb_vec3_is_finite(absolute) || !isfinite(cell_m))
        return AMBIT_ENOTFINITE;
    if (cell_m < FLT_MIN || cell_m > FLT_MAX)
        return AMBIT_EINVAL;
    if (amb_vec3_largest(absolute) / cell_m > 0x1p53)
        return AMBIT_ELIMIT;
    cell_axis(absolute.x, cell_m, &offset->x, &offset->local.x);
    cell_axis(absolute.y, cell_m, &offset->y, &offset->local.y);
    cell_axis(absolute.z, cell_m, &offset->z, &offset->local.z);
    return 0;
}

ambit_vec3_t ambit_point_from_cell(const ambit_cell_offset_t *offset, double cell_m) {
    ambit_vec3_t cell = {(double)offset->x, (double)offset->y, (double)offset->z};
    return ambit_point_from_render(amb_vec3_scale(cell, cell_m), offset->local);
}

// The largest power of two that is not above a positive value.
static double power_below(double value) {
    return ldexp(1, ilogb(value));
}

double ambit_float_step(double distance_m) {
    if (isnan(distance_m))
        return NAN;
    return fabs(distance_m) > FLT_MAX ? INFINITY : power_below(fmax(fabs(distance_m), FLT_MIN)) * FLT_EPSILON;
}

double ambit_float_budget(double step_m) {
    return step_m >= FLT_TRUE_MIN ? fmin(2 * power_below(step_m) / FLT_EPSILON, FLT_MAX) : 0;
}

bool ambit_object_is_safe(ambit_vec3_t origin, ambit_vec3_t center, double radius_m, double budget_m) {
    ambit_vec3_t offset = amb_vec3_subtract(center, origin);
    return amb_vec3_is_finite(offset) && amb_vec3_largest(offset) + fabs(radius_m) < budget_m;
}

bool ambit_view_is_safe(ambit_vec3_t origin, const ambit_transform_t *camera, double far_m, double budget_m) {
    return ambit_object_is_safe(origin, camera->position, far_m, budget_m);
}
