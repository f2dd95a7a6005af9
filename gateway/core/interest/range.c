#include "gateway/core/interest/range.h"

#include "gateway/core/interest/region_search.h"

enum { MIN_OUTSIDERS = 64 }; // room from the start, so that steady ticks need not grow the list

static void search_focus(decision_t *decision, const focus_t *focus) {
    const entities_t *entities = decision->entities;
    const bool all = decision->due.searches;
    double horizon_m = focus_regions_horizon_m(decision->instance->settings);
    amb_u32s_t *outsiders = &decision->due.outsiders;
    uint32_t *found = outsiders->items + outsiders->count, *end = found;
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));) {
        const shape_t shape = held->layer ? focus_layer_shape(focus, entities, held->layer) : focus->shape;
        for (size_t i = 0; i < held->searched; i++)
            if (all || held->list.items[i]->outlier_tick == entities->tick)
                end = region_search(held->list.items[i], &shape, horizon_m, end);
    }
    uint32_t *next = found;
    for (const uint32_t *index = found; index < end; index++) {
        *next = *index;
        next += (all || entity_traits(entities, *index) & TRAIT_OUTLIER) && !mark_of(decision, *index);
    }
    outsiders->count += (size_t)(next - found);
    for (; found < next; found++)
        mark_set(decision, *found, MARK_FOUND);
}

void range_search(decision_t *decision) {
    recheck_schedule_t *schedule = &decision->viewer->schedule;
    const speed_bound_t *bound = &decision->entities->speed_bound;
    if (decision->due.searches) {
        mark_whole_view(decision);
        schedule->outsiders.count = 0;
        schedule->until_search =
            amb_array_reserve(&schedule->outsiders, MIN_OUTSIDERS)
                ? recheck_leeway(bound, focus_regions_horizon_m(decision->instance->settings))
                : 0;
    }
    for (uint32_t i = 0; (decision->due.searches || bound->has_outliers) && i < decision->viewer->foci.count;
         i++)
        if (!focus_is_cone(&decision->viewer->foci.items[i]))
            search_focus(decision, &decision->viewer->foci.items[i]);
}

// Whether a root in ZONE_LINGER may still stay.
static bool lingers(const decision_t *decision, uint32_t slot, bool has_begun) {
    viewer_t *viewer = decision->viewer;
    int64_t *end_ns = &viewer->view.linger_end_ns[slot];
    if (!has_begun)
        *end_ns = decision->now_ns + amb_to_ns(decision->instance->settings->linger_s);
    if (decision->now_ns >= *end_ns)
        return false;
    viewer->schedule.linger_end_ns = amb_min_ns(viewer->schedule.linger_end_ns, *end_ns);
    viewer->view.state[slot] |= VIEW_LINGERING;
    return true;
}

// Also sets when the slot is next due. The speed bound covers only the regions, so any other entity is due at
// once.
static bool stays_in_range(const decision_t *decision, uint32_t slot, uint8_t traits) {
    viewer_t *viewer = decision->viewer;
    const world_settings_t *world = decision->instance->settings;
    uint32_t index = viewer->view.entity[slot];
    uint16_t *check_at = &viewer->view.check_at[slot];
    uint8_t state = viewer->view.state[slot];
    if (!recheck_is_due(viewer->schedule.odometer, *check_at) &&
        !(traits & (TRAIT_OUTLIER | TRAIT_CHILD | TRAIT_GONE)) &&
        !(state & (VIEW_OUT_OF_RANGE | VIEW_LINGERING)))
        return true;
    *check_at = viewer->schedule.odometer;
    viewer->view.state[slot] &= (uint8_t)~VIEW_LINGERING;
    if (traits & (TRAIT_CHILD | TRAIT_GONE))
        return false;
    double excess_m = foci_excess(&viewer->foci, decision->entities, index),
           leeway_m = world->exit_margin_m - excess_m;
    range_zone_t zone = range_zone(world, excess_m);
    if (state & VIEW_OUT_OF_RANGE)
        return zone == ZONE_IN_RANGE;
    if (zone == ZONE_BEYOND || (zone == ZONE_LINGER && !lingers(decision, slot, state & VIEW_LINGERING)))
        return false;
    if (zone == ZONE_LINGER)
        leeway_m = fmin(-leeway_m, world_margins_m(world) - excess_m);
    if (viewer->foci.has_cones) // a cone can turn away in any tick
        leeway_m = world->exit_margin_m - foci_steady_excess(&viewer->foci, decision->entities, index);
    if (body_at(decision->entities, index)->region)
        *check_at = (uint16_t)(*check_at + recheck_leeway(&decision->entities->speed_bound, leeway_m));
    return true;
}

static void check_slot(decision_t *decision, uint32_t slot) {
    viewer_t *viewer = decision->viewer;
    uint32_t index = viewer->view.entity[slot];
    if (!index) {
        viewer->view.check_at[slot] = (uint16_t)(viewer->schedule.odometer + MAX_LEEWAY);
        return;
    }
    uint8_t traits = entity_traits(decision->entities, index);
    bool in_range = stays_in_range(decision, slot, traits) &&
                    rules_allow_itself(&viewer->policy, decision->entities, index);
    mark_set(decision, index, MARK_IN_VIEW | slot | (in_range ? MARK_IN_RANGE : 0));
    if (!in_range || viewer->policy_changed || traits & ~TRAIT_OUTLIER ||
        viewer->view.state[slot] & ~VIEW_LINGERING)
        decision_review(decision, index);
}

// For a root that may be out of view. Returns how far out of range it is.
static double check_root(decision_t *decision, uint32_t index) {
    const viewer_t *viewer = decision->viewer;
    double excess_m = foci_excess(&viewer->foci, decision->entities, index);
    if (range_zone(decision->instance->settings, excess_m) == ZONE_IN_RANGE &&
        rules_allow_itself(&viewer->policy, decision->entities, index) &&
        !(mark_resolve(decision, index) & MARK_IN_VIEW)) {
        mark_add(decision, index, MARK_IN_RANGE);
        decision_enter(decision, index);
    }
    return excess_m;
}

// One that is in range but hidden, or that the cap may keep out, stays on the list.
static void check_outsider(decision_t *decision, uint32_t index) {
    if (!body_at(decision->entities, index)->region)
        return;
    double excess_m = check_root(decision, index);
    uint32_t settled =
        decision->instance->settings->max_visible ? MARK_IN_VIEW : MARK_IN_VIEW | MARK_ENTERING;
    if (excess_m > 0 || !(mark_of(decision, index) & settled))
        recheck_watch(&decision->viewer->schedule, index,
                      recheck_leeway(&decision->entities->speed_bound, excess_m));
}

// A turn sweeps a cone's far end further than any speed bound would allow. So a cone takes no part in the
// schedule, and what lies before it is checked in every tick.
static void check_cone(decision_t *decision, const focus_t *focus) {
    const entities_t *entities = decision->entities;
    const wedge_t wedge = cone_wedge(&focus->cone, focus->shape.core.min);
    uint32_t *found = decision->due.outsiders.items + decision->due.outsiders.count;
    mark_whole_view(decision);
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));) {
        const shape_t shape = focus_layer_shape(focus, entities, held->layer);
        ambit_vec3_t edge = entities->regions.layers.items[held->layer].grid.edge;
        double corner_m = 0.501 * hypot(edge.x, edge.z);
        for (size_t i = 0; i < held->searched; i++) {
            const region_t *region = held->list.items[i];
            if (!region->points || !(region->is_far || wedge_touches(&wedge, region->origin, corner_m)))
                continue;
            for (const uint32_t *end = region_search(region, &shape, 0, found), *at = found; at < end; at++)
                if (!mark_of(decision, *at) && focus_excess(focus, entities, *at) <= 0)
                    check_root(decision, *at);
        }
    }
}

void range_check(decision_t *decision) {
    const entities_t *entities = decision->entities;
    const due_checks_t *due = &decision->due;
    recheck_schedule_t *schedule = &decision->viewer->schedule;
    for (size_t i = 0; i < due->slots.count; i++)
        check_slot(decision, due->slots.items[i]);
    for (size_t i = 0; i < due->outsiders.count; i++)
        check_outsider(decision, due->outsiders.items[i]);
    if (due->searches)
        schedule->max_outsiders = 2 * (uint32_t)schedule->outsiders.count + MIN_OUTSIDERS / 2;
    const foci_t *foci = &decision->viewer->foci;
    for (uint32_t i = 0; foci->has_cones && i < foci->count; i++)
        if (foci->items[i].active && focus_is_cone(&foci->items[i]))
            check_cone(decision, &foci->items[i]);
    for (size_t i = 0; i < entities->far_seen.count; i++) {
        uint32_t index = entities->far_seen.items[i];
        const entity_t *entity = entity_at(entities, index);
        if (entity->range_m > 0 && !entity->parent && !mark_of(decision, index))
            check_root(decision, index);
    }
}
