#include "tests/sim/model/count_game.h"

#include "grid/vec3.h"
#include "tests/sim/model/kind_game.h"

#include <float.h>

enum { MAX_ROWS = 2 * FOCI * IDS };

static bool plays_with_counts(void) {
    return fleet.seed % 5 == 2 || fleet.seed % 5 == 3;
}

bool random_right_to_counts(void) {
    return plays_with_counts() && chance(0.7);
}

void widen_at_random(ambit_focus_t *focus) {
    if (!plays_with_counts() || chance(0.7))
        return;
    double factor = pow(10, random_between(0, 4));
    ambit_vec3_t half = amb_vec3_scale(amb_vec3_subtract(focus->box.max, focus->center), factor);
    focus->box = (ambit_box_t){amb_vec3_subtract(focus->center, half), amb_vec3_add(focus->center, half)};
    focus->radius_m *= factor;
}

static bool needs_sight(uint64_t id) {
    for (; id; id = truth.entities[id].now.parent)
        if (kind_rules_of(truth.entities[id].now.kind)->needs_sight)
            return true;
    return false;
}

static bool is_countable(const viewer_t *viewer, const counted_focus_t *focus, uint64_t id) {
    if (judge(viewer, id) == FORBIDDEN || needs_sight(id))
        return false;
    bool is_named = !focus->narrowing->kind_count;
    for (size_t i = 0; i < focus->narrowing->kind_count; i++)
        is_named |= focus->narrowing->kinds[i] == truth.entities[root_of(id)].now.kind;
    return is_named;
}

static ambit_vec3_t place_of(uint64_t id) {
    return truth.entities[root_of(id)].now.pose.position;
}

// A position is rounded to the world's profile before it is filed.
static double doubt_m(ambit_vec3_t point) {
    return 1e-9 + amb_vec3_largest(point) * 4 *
                      (fleet.worlds[0].profile == AMBIT_PROFILE_COMPACT ? FLT_EPSILON : DBL_EPSILON);
}

static bool holds(const ambit_box_t *cell, ambit_vec3_t p, double pad_m) {
    return p.x >= cell->min.x - pad_m && p.x < cell->max.x + pad_m && p.y >= cell->min.y - pad_m &&
           p.y < cell->max.y + pad_m && p.z >= cell->min.z - pad_m && p.z < cell->max.z + pad_m;
}

static double gap_m(const ambit_box_t *a, const ambit_box_t *b) {
    return amb_vec3_length((ambit_vec3_t){fmax(0, fmax(a->min.x - b->max.x, b->min.x - a->max.x)),
                                          fmax(0, fmax(a->min.y - b->max.y, b->min.y - a->max.y)),
                                          fmax(0, fmax(a->min.z - b->max.z, b->min.z - a->max.z))});
}

static const char *wrong_row(const viewer_t *viewer, const counted_focus_t *focus, const ambit_count_t *row) {
    uint32_t least = 0, most = 0;
    for (uint64_t id = 1; id <= IDS; id++) {
        if (!is_countable(viewer, focus, id) || truth.entities[id].now.kind != row->kind)
            continue;
        least += holds(&row->cell, place_of(id), -doubt_m(place_of(id)));
        most += holds(&row->cell, place_of(id), doubt_m(place_of(id)));
    }
    if (row->count < least || row->count > most)
        return row->count > most ? "counts more than it may" : "counts too few";
    if (!focus->is_placed)
        return NULL;
    double width_m = 2 * focus->radius_m + amb_vec3_distance(focus->core.min, focus->core.max);
    if (row->cell.max.x - row->cell.min.x >
        1.001 * fmax(width_m / 16, fleet.worlds[0].grid.edge.x * AMBIT_FAR_SCALE))
        return "has cells that are too coarse";
    return gap_m(&row->cell, &focus->core) > focus->radius_m + 1 ? "has a cell outside its focus" : NULL;
}

static bool is_of(const ambit_count_t *row, const counted_focus_t *focus) {
    return row->focus == focus->number && row->from_worker == focus->from_worker;
}

static bool lacks_a_cell(const viewer_t *viewer, const counted_focus_t *focus, const ambit_count_t *rows,
                         size_t count) {
    for (uint64_t id = 1; id <= IDS && focus->is_placed; id++) {
        if (!is_countable(viewer, focus, id) ||
            gap_m(&(ambit_box_t){place_of(id), place_of(id)}, &focus->core) > fmax(focus->radius_m - 1, 0))
            continue;
        bool is_found = false;
        for (const ambit_count_t *row = rows; row < rows + count; row++)
            is_found |= is_of(row, focus) && row->kind == truth.entities[id].now.kind &&
                        holds(&row->cell, place_of(id), doubt_m(place_of(id)));
        if (!is_found)
            return true;
    }
    return false;
}

const char *wrong_counts(const viewer_t *viewer) {
    ambit_count_t rows[MAX_ROWS];
    counted_focus_t foci[2 * FOCI];
    int count = ambit_client_counts(truth.players[viewer->player].client->api, rows, MAX_ROWS), judged = 0;
    if (count < 0)
        return "has more counts than there are entities";
    for (size_t at = list_counted_foci(viewer, foci); at-- > 0;) {
        if (lacks_a_cell(viewer, &foci[at], rows, (size_t)count))
            return "lacks a count";
        for (const ambit_count_t *row = rows; row < rows + count; row++) {
            const char *complaint = is_of(row, &foci[at]) ? wrong_row(viewer, &foci[at], row) : NULL;
            if (complaint)
                return complaint;
            judged += is_of(row, &foci[at]);
        }
    }
    return judged < count ? "has counts for a focus that gets none" : NULL;
}
