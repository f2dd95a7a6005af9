#include "tools/load/shot_errors.h"

#include <math.h>

void shot_errors_add(shot_errors_t *errors, double error_m) {
    errors->count++;
    errors->within_tolerance += error_m <= SHOT_TOLERANCE_CM / 100.0;
    errors->worst_m = fmax(errors->worst_m, error_m);
    errors->bins[(int)fmin(error_m * SHOT_BINS_PER_M, SHOT_BINS - 1)]++;
}

static double percentile_m(const shot_errors_t *errors, uint64_t rank) {
    uint64_t below = 0;
    for (int bin = 0; bin < SHOT_BINS - 1; bin++) {
        below += errors->bins[bin];
        if (100 * below >= rank * errors->count)
            return fmin((bin + 1.0) / SHOT_BINS_PER_M, errors->worst_m);
    }
    return errors->worst_m;
}

shot_summary_t shot_errors_sum_up(const shot_errors_t *errors, uint64_t fired) {
    return (shot_summary_t){.fired = fired,
                            .rewound = errors->count,
                            .share_within_tolerance =
                                fired ? (double)errors->within_tolerance / (double)fired : 0,
                            .median_m = percentile_m(errors, 50),
                            .p99_m = percentile_m(errors, 99),
                            .worst_m = errors->worst_m};
}
