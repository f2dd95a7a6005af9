#include "gateway/core/interest/range.h"

#include "gateway/core/interest/region_search.h"
#include "gateway/core/world/family.h"

static void search_focus(decision_t *decision, const focus_t *focus) {
    const entities_t *entities = decision->entities;
    const bool all = decision->due.searches;
    double horizon_m = focus_regions_horizon_m(decision->instance->settings);
    amb_u32s_t *outsiders = &decision->due.outsiders;
    uint32_t *found = outsiders->items + outsiders->count, *end = found;
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));) {
        const shape_t shape = held->layer ? focus_layer_shape(focus, entities, held->layer) : focus->shape;
        const region_t *region;
        for (size_t cursor = 0; (region = focus_regions_next(held, &entities->regions, &cursor));)
            if (all || region->outlier_tick == entities->tick)
                end = region_search(region, &shape, horizon_m, end);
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
    if (!recheck_is_due(viewer->schedule.odometer, *check_at) && !(traits & TRAIT_OUTLIER) &&
        !(state & VIEW_LINGERING))
        return !(state & VIEW_OUT_OF_RANGE);
    *check_at = viewer->schedule.odometer;
    viewer->view.state[slot] &= (uint8_t)~VIEW_LINGERING;
    if (traits & TRAIT_GONE)
        return false;
    double excess_m = foci_excess(&viewer->foci, decision->entities, index),
           leeway_m = world->exit_margin_m - excess_m;
    range_zone_t zone = range_zone(world, excess_m);
    bool has_margins = decision_has_margins(decision, slot);
    if (!has_margins)
        leeway_m = fabs(excess_m);
    else if (zone == ZONE_BEYOND || (zone == ZONE_LINGER && !lingers(decision, slot, state & VIEW_LINGERING)))
        return false;
    else if (zone == ZONE_LINGER)
        leeway_m = fmin(-leeway_m, world_margins_m(world) - excess_m);
    if (viewer->foci.has_cones) // a cone can turn away in any tick
        leeway_m = (has_margins ? world->exit_margin_m : 0) -
                   foci_steady_excess(&viewer->foci, decision->entities, index);
    if (body_at(decision->entities, index)->region)
        *check_at = (uint16_t)(*check_at + recheck_leeway(&decision->entities->speed_bound, leeway_m));
    return has_margins || zone == ZONE_IN_RANGE;
}

// For an entity in view whose family has changed. What is still global is among the unsettled globals.
static void unsettle(decision_t *decision, uint32_t index) {
    uint32_t mark = mark_of(decision, index);
    decision->viewer->view.state[mark & MARK_SLOT] &= (uint8_t)~VIEW_GLOBAL;
    mark_set(decision, index, mark & ~(uint32_t)MARK_GLOBAL);
    decision_review(decision, index);
}

// A child goes with its root, so its own distance is never due.
static void check_slot(decision_t *decision, uint32_t slot) {
    viewer_t *viewer = decision->viewer;
    view_t *view = &viewer->view;
    const entities_t *entities = decision->entities;
    uint32_t index = view->entity[slot];
    uint8_t traits = entity_traits(entities, index);
    if (!index || traits & TRAIT_CHILD) {
        view->check_at[slot] = (uint16_t)(viewer->schedule.odometer + MAX_LEEWAY);
        view->state[slot] &= (uint8_t) ~(VIEW_LINGERING | VIEW_RULES_BELOW);
    }
    if (!index)
        return;
    uint32_t was = mark_of_slot(view, slot), mark = was;
    if (!(traits & TRAIT_CHILD))
        mark = stays_in_range(decision, slot, traits) && rules_allow_itself(&viewer->policy, entities, index)
                   ? was | MARK_IN_RANGE
                   : was & ~(uint32_t)MARK_IN_RANGE;
    mark_set(decision, index, mark | (mark_of(decision, index) & MARK_REVIEW));
    if (traits & TRAIT_OUTLIER && (traits & (TRAIT_PARENT | TRAIT_CHILD) || mark & MARK_GLOBAL))
        unsettle(decision, index);
    else if (mark != was || viewer->policy_changed ||
             traits & ~(TRAIT_OUTLIER | TRAIT_PARENT | TRAIT_CHILD) || view->state[slot] & VIEW_RESTLESS)
        decision_review(decision, index);
    if (traits & TRAIT_OUTLIER && traits & TRAIT_PARENT)
        for (uint32_t member = index; (member = family_next(entities, index, member, true));)
            if (mark_resolve(decision, member) & MARK_IN_VIEW)
                unsettle(decision, member);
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

// One that is in range but occluded stays on the list. One that groups keep out does not, since a change of
// anybody's groups brings a search. A cap lists those that it keeps out.
static void check_outsider(decision_t *decision, uint32_t index) {
    if (!body_at(decision->entities, index)->region ||
        (entity_traits(decision->entities, index) & TRAIT_HAS_RULES &&
         rules_deny_by_groups(&decision->viewer->policy, decision->entities, index).rule))
        return;
    double excess_m = check_root(decision, index);
    if (excess_m > 0 || !(mark_of(decision, index) & (MARK_IN_VIEW | MARK_IN_RANGE)))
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
        const region_t *region;
        for (size_t cursor = 0; (region = focus_regions_next(held, &entities->regions, &cursor));) {
            if (!region->points || !(region->is_far || wedge_touches(&wedge, region->origin, corner_m)))
                continue;
            for (const uint32_t *end = region_search(region, &shape, 0, found), *at = found; at < end; at++)
                if (!mark_of(decision, *at) && focus_excess(focus, entities, *at) <= 0)
                    check_root(decision, *at);
        }
    }
}

static void check_outsiders(decision_t *decision) {
    const due_checks_t *due = &decision->due;
    for (size_t i = 0; i < due->outsiders.count; i++)
        check_outsider(decision, due->outsiders.items[i]);
}

void range_check(decision_t *decision) {
    const entities_t *entities = decision->entities;
    for (size_t i = 0; i < decision->due.slots.count; i++)
        check_slot(decision, decision->due.slots.items[i]);
    check_outsiders(decision);
    const foci_t *foci = &decision->viewer->foci;
    for (uint32_t i = 0; foci->has_cones && i < foci->count; i++)
        if (foci->items[i].active && focus_is_cone(&foci->items[i]))
            check_cone(decision, &foci->items[i]);
    for (size_t i = 0; i < entities->ranged.count; i++)
        if (!mark_of(decision, entities->ranged.items[i]))
            check_root(decision, entities->ranged.items[i]);
}

void range_search_late(decision_t *decision) {
    decision->due.searches = true;
    range_search(decision);
    check_outsiders(decision);
}
