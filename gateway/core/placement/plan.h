// Which gateway serves which stretch of the curve. A plan that has ranges covers the whole curve: the first
// starts at zero, the starts rise, and no gateway has two. One gateway makes it, and the others follow it.
#pragma once

#include "gateway/core/placement/curve.h"

enum { PLAN_MAX_RANGES = 256 }; // so that a plan fits an entry of the roster

// Zero stands for no plan.
typedef struct plan_name {
    uint64_t number, author;
} plan_name_t;

typedef struct plan_range {
    spot_t start;
    uint64_t owner;
} plan_range_t;

typedef struct plan {
    size_t count;
    plan_range_t items[PLAN_MAX_RANGES];
} plan_t;

static inline bool plan_is_newer(plan_name_t a, plan_name_t b) {
    return a.number != b.number ? a.number > b.number : a.author > b.author;
}

static inline bool plan_is_same(plan_name_t a, plan_name_t b) {
    return a.number == b.number && a.author == b.author;
}

// Whether ranges from outside start at zero and rise.
bool plan_is_in_order(const plan_t *plan);
bool plan_equals(const plan_t *a, const plan_t *b);

// These need a plan that has ranges.
uint64_t plan_owner(const plan_t *plan, spot_t spot);
// Whether the gateway has a part of any cell within `margin_m` on both axes. The margin is at most a cell.
bool plan_owns_near(const plan_t *plan, uint64_t owner, const curve_t *curve, ambit_vec3_t absolute,
                    double margin_m);
