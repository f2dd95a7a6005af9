#include "gateway/core/inspect/counted.h"

#include "gateway/core/interest/count_rules.h"
#include "gateway/core/world/family.h"

static counted_t judge_window(const count_window_t *window, const policy_t *policy,
                              const instance_t *instance, uint32_t index) {
    const entities_t *entities = &instance->entities;
    const ambit_grid_t *grid = &instance->settings->grid;
    uint32_t root = index ? family_root(entities, index) : 0;
    if (!root || !count_window_covers(window, grid, entity_position(entities, root)))
        return (counted_t){.verdict = COUNTED_OUTSIDE};
    if (!amb_narrowing_admits(&window->narrowing, entity_at(entities, root)->kind))
        return (counted_t){.verdict = COUNTED_NOT_NAMED};
    for (; index; index = entity_at(entities, index)->parent)
        if (count_leaves_out_kind(policy, &entities->kinds, entity_at(entities, index)->kind))
            return (counted_t){COUNTED_NEEDS_SIGHT, .by = index};
    return (counted_t){COUNTED_IN_CELL, .cell_m = ldexp(grid->edge.x, (int)window->level)};
}

counted_t counted_judge(const viewer_t *viewer, const instance_t *instance, uint32_t index) {
    counted_t best = {0};
    for (unsigned focus = 0; viewer->counting && focus < AMB_COUNT_FOCI; focus++) {
        const count_window_t *window = &viewer->counting->windows[focus];
        counted_t counted = window->is_open ? judge_window(window, &viewer->policy, instance, index) : best;
        best = counted.verdict > best.verdict ? counted : best;
    }
    return best;
}
