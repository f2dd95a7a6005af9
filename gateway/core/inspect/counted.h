// What a client's counts make of one entity, by the rules of interest/count_window.h.
#pragma once

#include "gateway/core/interest/viewer.h"

// Of several foci, the one with the last of these verdicts decides.
typedef enum counted_verdict {
    COUNTED_NO_FOCUS, // none gets counts
    COUNTED_OUTSIDE,
    COUNTED_NOT_NAMED,
    COUNTED_NEEDS_SIGHT,
    COUNTED_IN_CELL,
} counted_verdict_t;

typedef struct counted {
    counted_verdict_t verdict;
    uint32_t by;   // the entity or its ancestor whose kind needs line of sight
    double cell_m; // the edge along x
} counted_t;

// For an entity that the client's groups allow. With an `index` of 0, it only says whether a focus gets
// counts.
counted_t counted_judge(const viewer_t *viewer, const instance_t *instance, uint32_t index);
