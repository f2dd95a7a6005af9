#include "gateway/core/placement/plan.h"

bool plan_is_in_order(const plan_t *plan) {
    for (size_t i = 1; i < plan->count; i++)
        if (!spot_is_before(plan->items[i - 1].start, plan->items[i].start))
            return false;
    return !plan->count || !spot_is_before((spot_t){0}, plan->items[0].start);
}

bool plan_equals(const plan_t *a, const plan_t *b) {
    bool is_equal = a->count == b->count;
    for (size_t i = 0; is_equal && i < a->count; i++)
        is_equal = a->items[i].owner == b->items[i].owner && !spot_compare(&a->items[i], &b->items[i]);
    return is_equal;
}

static size_t find_range(const plan_t *plan, spot_t spot) {
    size_t low = 0;
    for (size_t high = plan->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (spot_is_before(spot, plan->items[middle].start))
            high = middle;
        else
            low = middle;
    }
    return low;
}

uint64_t plan_owner(const plan_t *plan, spot_t spot) {
    return plan->items[find_range(plan, spot)].owner;
}

static bool owns_part_of_cell(const plan_t *plan, uint64_t owner, const curve_t *curve,
                              ambit_vec3_t absolute) {
    size_t last = find_range(plan, curve_locate(curve, absolute, UINT64_MAX));
    for (size_t i = find_range(plan, curve_locate(curve, absolute, 0)); i <= last; i++)
        if (plan->items[i].owner == owner)
            return true;
    return false;
}

bool plan_owns_near(const plan_t *plan, uint64_t owner, const curve_t *curve, ambit_vec3_t absolute,
                    double margin_m) {
    for (int x = -1; x <= 1; x++)
        for (int z = -1; z <= 1; z++)
            if (owns_part_of_cell(plan, owner, curve,
                                  (ambit_vec3_t){absolute.x + x * margin_m, 0, absolute.z + z * margin_m}))
                return true;
    return false;
}
