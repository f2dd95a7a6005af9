// How far the rewound targets of shots were from where their shooters drew them. A histogram, so that a run
// of any length takes the same memory.
#pragma once

#include <stdint.h>

enum { SHOT_BINS_PER_M = 10000, SHOT_BINS = 4 * SHOT_BINS_PER_M, SHOT_TOLERANCE_CM = 3 };

// A zeroed one is empty.
typedef struct shot_errors {
    uint64_t count, within_tolerance;
    double worst_m;
    uint32_t bins[SHOT_BINS]; // the last also holds all larger errors
} shot_errors_t;

typedef struct shot_summary {
    uint64_t fired, rewound;
    double share_within_tolerance;   // of all that were fired
    double median_m, p99_m, worst_m; // of those that were rewound; the first two are rounded up to a bin
} shot_summary_t;

void shot_errors_add(shot_errors_t *errors, double error_m);
shot_summary_t shot_errors_sum_up(const shot_errors_t *errors, uint64_t fired);
