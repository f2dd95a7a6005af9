#include "gateway/core/placement/figures.h"

#include <assert.h>
#include <stdlib.h>

void figures_validate(const placement_figures_t *figures) {
    assert(figures->takes_part || (!figures->players && !figures->plan.count && !figures->is_held));
    assert(figures->sample_count ==
           (figures->players < PLACEMENT_SAMPLES ? figures->players : PLACEMENT_SAMPLES));
    for (const spot_t *sample = figures->samples; sample < figures->samples + figures->sample_count; sample++)
        assert(spot_is_before(*sample, SPOT_END) && sample->level <= CURVE_MAX_LEVEL);
    assert(figures->plan.count <= PLAN_MAX_RANGES && plan_is_in_order(&figures->plan));
}

static int compare_ids(const void *id, const void *member) {
    uint64_t a = *(const uint64_t *)id, b = ((const placement_member_t *)member)->id;
    return (a > b) - (a < b);
}

const placement_member_t *members_find(const placement_members_t *members, uint64_t id) {
    return bsearch(&id, members->items, members->count, sizeof *members->items, compare_ids);
}
