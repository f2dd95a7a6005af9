#include "gateway/core/inspect/counted.h"

#include "gateway/core/world/family.h"

static counted_t judge_window(const count_window_t *window, const instance_t *instance, uint32_t index) {
    const entities_t *entities = &instance->entities;
    const ambit_grid_t *grid = &instance->settings->grid;
    uint32_t root = index ? family_root(entities, index) : 0;
    if (!root || !count_window_covers(window, grid, entity_position(entities, root)))
        return (counted_t){.verdict = COUNTED_OUTSIDE};
    if (!amb_narrowing_admits(&window->narrowing, entity_at(entities, root)->kind))
        return (counted_t){.verdict = COUNTED_NOT_NAMED};
    return (counted_t){COUNTED_IN_CELL, .cell_m = ldexp(grid->edge.x, (int)window->level)};
}

counted_t counted_judge(const viewer_t *viewer, const instance_t *instance, uint32_t index) {
    counted_t best = {0};
    for (unsigned focus = 0; viewer->counting && focus < AMB_COUNT_FOCI; focus++) {
        const count_window_t *window = &viewer->counting->windows[focus];
        counted_t counted = window->is_open ? judge_window(window, instance, index) : best;
        best = counted.verdict > best.verdict ? counted : best;
    }
    return best;
}
