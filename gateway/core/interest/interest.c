#include "gateway/core/interest/interest.h"

#include "gateway/core/interest/cap.h"
#include "gateway/core/interest/events.h"
#include "gateway/core/world/family.h"

enum { MAX_URGENT = 16 }; // beside the avatar. A whole army must keep to the budget

void interest_begin(decision_t *decision, viewer_t *viewer, const instance_t *instance, unsent_t unsent,
                    int64_t now_ns) {
    decision_clear(decision);
    decision->viewer = viewer;
    decision->instance = instance;
    decision->entities = &instance->entities;
    decision->now_ns = now_ns;
    decision->handle_of = unsent.handle_of;
    for (size_t i = 0; i < unsent.recent->count; i++)
        viewer->view.check_at[unsent.recent->items[i]] = viewer->schedule.odometer;
    cap_begin(viewer, instance);
    recheck_advance(&viewer->schedule, &viewer->view, &instance->entities, viewer->foci.shift_m,
                    viewer->policy_changed, now_ns, &decision->due);
    viewer->foci.shift_m = 0;
}

// Marks an entity and its ancestors if it is always relevant. `reason` is MARK_GLOBAL or MARK_CLAIMED.
static void mark_always(decision_t *decision, uint32_t index, uint32_t reason) {
    const entities_t *entities = decision->entities;
    if (!index || !rules_always_relevant(&decision->viewer->policy, entities, index))
        return;
    for (; index && !(mark_resolve(decision, index) & reason); index = entity_at(entities, index)->parent) {
        mark_add(decision, index, reason);
        if (mark_of(decision, index) & MARK_IN_VIEW)
            decision_review(decision, index);
        else
            decision_enter(decision, family_root(entities, index));
    }
}

// Lists entities in delta.owned, which become slots once they have entered.
static void mark_owned(decision_t *decision) {
    const policy_t *policy = &decision->viewer->policy;
    const entities_t *entities = decision->entities;
    uint32_t owned = (uint32_t)amb_map_get(&entities->by_owner, policy->player);
    for (; owned && rules_owns(policy, entity_at(entities, owned));
         owned = entity_at(entities, owned)->next_owned) {
        mark_always(decision, owned, MARK_CLAIMED);
        if (!(mark_of(decision, owned) & MARK_CLAIMED))
            continue;
        amb_array_append(&decision->delta.owned, owned);
        if (decision->delta.owned.count <= MAX_URGENT || entity_at(entities, owned)->id == policy->avatar)
            for (uint32_t index = owned; index; index = entity_at(entities, index)->parent)
                mark_add(decision, index, MARK_URGENT);
    }
}

// A global entity that no rule can hide is marked once, and keeps VIEW_GLOBAL until its family changes.
static void mark_always_relevant(decision_t *decision) {
    const policy_t *policy = &decision->viewer->policy;
    const entities_t *entities = decision->entities;
    mark_owned(decision);
    for (uint32_t i = 0; i < policy->pin_count; i++)
        mark_always(decision, entities_find(entities, policy->pins[i]), MARK_CLAIMED);
    const amb_u32s_t *globals =
        decision->viewer->policy_changed ? &entities->far_seen : &entities->unsettled_globals;
    for (const uint32_t *index = globals->items, *end = index + globals->count; index < end; index++)
        if (entity_at(entities, *index)->global)
            mark_always(decision, *index,
                        family_lineage_traits(entities, *index) & TRAIT_HAS_RULES ? MARK_CLAIMED
                                                                                  : MARK_GLOBAL);
}

// The state of an entity that is to be in view, but for VIEW_LINGERING and VIEW_RULES_BELOW.
static uint8_t state_of(decision_t *decision, uint32_t index, uint32_t root) {
    uint32_t mark = mark_of(decision, index);
    return (uint8_t)((mark_resolve(decision, root) & MARK_IN_RANGE ? 0 : VIEW_OUT_OF_RANGE) |
                     (mark & MARK_GLOBAL ? VIEW_GLOBAL : 0) | (mark & MARK_CLAIMED ? VIEW_CLAIMED : 0) |
                     (mark & MARK_URGENT ? VIEW_URGENT : 0));
}

// 0 if the entity stays.
static ambit_leave_cause_t leave_cause(const decision_t *decision, uint32_t index, uint8_t state) {
    denial_rule_t denied = rules_deny(&decision->viewer->policy, decision->entities, index).rule;
    if (denied)
        return denied == DENIAL_OCCLUDED ? AMBIT_LEAVE_OCCLUDED : AMBIT_LEAVE_HIDDEN;
    if (entity_traits(decision->entities, index) & TRAIT_GONE)
        return entity_at(decision->entities, index)->gone_cause;
    return state & VIEW_OUT_OF_RANGE && !(state & VIEW_ALWAYS) ? AMBIT_LEAVE_OUT_OF_RANGE : 0;
}

static bool would_have_stayed(const decision_t *decision, uint32_t index, uint32_t root) {
    const viewer_t *viewer = decision->viewer;
    return range_zone(decision->instance->settings, foci_excess(&viewer->foci, decision->entities, root)) !=
               ZONE_BEYOND ||
           rules_find_always_relevant(&viewer->policy, decision->entities, index, true);
}

static void review_children(decision_t *decision, uint32_t parent) {
    for (uint32_t child = entity_at(decision->entities, parent)->first_child; child;
         child = entity_at(decision->entities, child)->next_sibling)
        if (mark_resolve(decision, child) & MARK_IN_VIEW)
            decision_review(decision, child);
}

static void review(decision_t *decision, uint32_t slot) {
    viewer_t *viewer = decision->viewer;
    uint32_t index = viewer->view.entity[slot], root = family_root(decision->entities, index);
    uint8_t traits = entity_traits(decision->entities, index), was = viewer->view.state[slot];
    viewer->view.state[slot] = (was & (VIEW_LINGERING | VIEW_RULES_BELOW)) | state_of(decision, index, root);
    bool has_crossed = (was ^ viewer->view.state[slot]) & VIEW_OUT_OF_RANGE;
    decision->delta.has_promotions |= (viewer->view.state[slot] & ~was & (VIEW_ALWAYS | VIEW_URGENT)) &&
                                      decision->handle_of && decision->handle_of[slot] == UINT32_MAX;
    view_change_t change = {slot, traits & TRAIT_REDEFINED,
                            traits & TRAIT_FIELDS_CHANGED || viewer->policy_changed};
    if (change.redefined || change.fields_changed)
        amb_array_append(&decision->delta.changed, change);

    ambit_leave_cause_t cause = leave_cause(decision, index, viewer->view.state[slot]);
    if (cause)
        amb_array_append(&decision->delta.left, (view_leave_t){slot, cause,
                                                               cause == AMBIT_LEAVE_DESTROYED &&
                                                                   would_have_stayed(decision, index, root)});
    else if (index == root &&
             (traits & TRAIT_OUTLIER || was & VIEW_RULES_BELOW || (traits & TRAIT_PARENT && has_crossed)))
        decision_enter(decision, root); // the family may have changed, or have a newly allowed member
    if (traits & TRAIT_PARENT && (cause || has_crossed))
        review_children(decision, index);
    // An entity that goes out of range in the tick of its event was still seen. One that is hidden was not.
    if (!leave_is_denial(cause))
        events_gather(decision, index);
}

// Gives a slot to each wanted member that has none, and notes every member's parent.
static void add_family(decision_t *decision, uint32_t root) {
    view_t *view = &decision->viewer->view;
    decision_resolve_family(decision, root);
    for (uint32_t member = 0; (member = decision_next_wanted(decision, root, member));) {
        uint32_t slot = mark_of(decision, member) & MARK_SLOT;
        if (!(mark_of(decision, member) & MARK_IN_VIEW)) {
            if ((slot = view_add(view, member)) == NO_SLOT) {
                decision->delta.overflowed = true;
                return;
            }
            mark_add(decision, member, MARK_IN_VIEW | slot);
            view->check_at[slot] = decision->viewer->schedule.odometer;
            view->state[slot] = state_of(decision, member, root);
            amb_array_append(&decision->delta.entered, slot);
            events_gather(decision, member);
        }
        if (member == root)
            view->state[slot] =
                (uint8_t)((view->state[slot] & ~VIEW_RULES_BELOW) |
                          (family_has_rules_below(decision->entities, root) ? VIEW_RULES_BELOW : 0));
        view->parent[slot] =
            member == root ? NO_SLOT
                           : mark_of(decision, entity_at(decision->entities, member)->parent) & MARK_SLOT;
    }
}

const view_delta_t *interest_decide(decision_t *decision) {
    viewer_t *viewer = decision->viewer;
    view_delta_t *delta = &decision->delta;
    range_check(decision);
    mark_always_relevant(decision);
    while (!cap_apply(decision))
        range_search_late(decision);
    if (decision->due.searches)
        recheck_end_search(&viewer->schedule);
    decision->ranking.count = 0;
    for (size_t i = 0; i < decision->review.count; i++)
        review(decision, decision->review.items[i]);
    delta->last_view_count = 0;
    if (viewer->sees_nothing) {
        delta->last_view = viewer->last_view.items;
        delta->last_view_count = viewer->last_view.count;
        decision->entering.count = delta->owned.count = viewer->last_view.count = 0;
    }
    for (size_t i = 0; i < decision->entering.count; i++)
        add_family(decision, decision->entering.items[i]);
    for (size_t i = 0; i < delta->owned.count; i++)
        delta->owned.items[i] = mark_of(decision, delta->owned.items[i]) & MARK_SLOT;
    if (decision->instance->events.all.count)
        events_select(decision);
    for (size_t i = 0; i < delta->left.count; i++) {
        recheck_watch(&viewer->schedule, viewer->view.entity[delta->left.items[i].slot], 0);
        view_remove(&viewer->view, delta->left.items[i].slot);
    }
    viewer->schedule.is_plain &= !delta->entered.count;
    delta->focus_jumped = viewer->foci.jumped;
    delta->focus_outran = viewer->foci.outran;
    viewer->steered_enters = viewer->foci.is_steered ? (uint32_t)delta->entered.count : 0;
    viewer->policy_changed = viewer->foci.jumped = viewer->foci.outran = viewer->foci.is_steered = false;
    return delta;
}
