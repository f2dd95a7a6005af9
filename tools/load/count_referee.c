#include "tools/load/count_referee.h"

#include "tools/load/game_rules.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_CELLS_ACROSS = 33, MIDDLE = MAX_CELLS_ACROSS, WIDTH = 2 * MIDDLE + 1 };

// By column of cells, around the first cell: what was counted less what is there.
typedef struct balance {
    ambit_box_t first;
    int32_t columns[WIDTH][WIDTH];
    int64_t on_borders; // entities that the referee's floats cannot place
} balance_t;

ambit_focus_t counted_focus(const scenario_t *scenario) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = fmax(scenario->width_m, 2 * LOAD_RADIUS_M)};
}

static double column_of(balance_t *balance, double at, double min, double max) {
    double place = (at - min) / (max - min);
    balance->on_borders += fabs(place - round(place)) * (max - min) <= fabs(at) * FLT_EPSILON;
    return floor(place) + MIDDLE;
}

// False if the place is further from the first cell than a focus is wide.
static bool add(balance_t *balance, double x, double z, int32_t amount) {
    const ambit_box_t *first = &balance->first;
    double across = column_of(balance, x, first->min.x, first->max.x),
           down = column_of(balance, z, first->min.z, first->max.z);
    if (!(across >= 0 && across < WIDTH && down >= 0 && down < WIDTH))
        return false;
    balance->columns[(int)across][(int)down] += amount;
    return true;
}

bool counts_match(const scenario_t *scenario, uint64_t viewer, const ambit_vec3f_t *positions,
                  const ambit_count_t *counts, size_t count) {
    if (!count)
        return false;
    balance_t balance = {.first = counts->cell};
    int64_t total = 0, misplaced = 0;
    for (const ambit_count_t *row = counts; row < counts + count; total += row++->count)
        if (row->kind || row->count > scenario->entities ||
            !add(&balance, (row->cell.min.x + row->cell.max.x) / 2, (row->cell.min.z + row->cell.max.z) / 2,
                 (int32_t)row->count))
            return false;
    for (uint64_t id = 1; id <= scenario->entities; id++) {
        ambit_vec3f_t position = positions[game_root(scenario, id) - 1];
        if (!game_may_see(scenario, viewer, id))
            continue;
        if (!add(&balance, position.x, position.z, -1))
            return false;
        total--;
    }
    for (size_t x = 0; x < WIDTH; x++)
        for (size_t z = 0; z < WIDTH; z++)
            misplaced += abs(balance.columns[x][z]);
    return !total && misplaced <= 2 * balance.on_borders;
}
