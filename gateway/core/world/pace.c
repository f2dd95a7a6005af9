#include "gateway/core/world/pace.h"

// The limit doubles when more than one mover in 16 outran it, and halves when under one in 32 would have.
enum { STRAY_SHARE = 16, FEW_STRAYS = 4 };

pace_t pace_start(double radius_m) {
    return (pace_t){.units_per_m = PACE_UNITS_PER_RADIUS / radius_m, .limit = PACE_MIN_LIMIT};
}

void pace_end_tick(pace_t *pace, size_t moved) {
    uint32_t limit = pace->limit;
    if (pace->outran > moved / STRAY_SHARE + FEW_STRAYS && limit < PACE_MAX_LIMIT)
        limit *= 2;
    else if (pace->brisk < moved / STRAY_SHARE / 2 && limit > PACE_MIN_LIMIT)
        limit /= 2;
    *pace = (pace_t){.units_per_m = pace->units_per_m, .limit = limit};
}
