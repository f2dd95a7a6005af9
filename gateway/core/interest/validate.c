#include "gateway/core/interest/validate.h"

#include "gateway/core/interest/cap.h"
#include "gateway/core/interest/range.h"
#include "gateway/core/world/family.h"

#include <assert.h>

// An entity in view is alive and allowed, has its parent in view, and is there by range or as always
// relevant.
// Counts its children that must be in view too.
static void validate_slot(const viewer_t *viewer, const instance_t *instance, uint32_t slot,
                          size_t *children) {
    const entities_t *entities = &instance->entities;
    const view_t *view = &viewer->view;
    uint32_t index = view->entity[slot], parent = entity_at(entities, index)->parent;
    uint8_t state = view->state[slot];
    assert(entity_at(entities, index)->id && !(entity_traits(entities, index) & TRAIT_GONE));
    assert(rules_allow(&viewer->policy, entities, index));
    assert(parent ? view->entity[view->parent[slot]] == parent : view->parent[slot] == NO_SLOT);
    assert(!(state & VIEW_ALWAYS) == !rules_find_always_relevant(&viewer->policy, entities, index, false));
    assert(state & VIEW_ALWAYS || !(state & (VIEW_OUT_OF_RANGE | VIEW_URGENT)));
    for (uint32_t child = entity_at(entities, index)->first_child; child;
         child = entity_at(entities, child)->next_sibling)
        *children += !(entity_traits(entities, child) & TRAIT_GONE) &&
                     (state & VIEW_OUT_OF_RANGE
                          ? rules_find_always_relevant(&viewer->policy, entities, child, false) != 0
                          : rules_allow(&viewer->policy, entities, child));
    if (parent || state & VIEW_OUT_OF_RANGE)
        return;
    range_zone_t zone = range_zone(instance->settings, foci_excess(&viewer->foci, entities, index));
    assert(zone != ZONE_BEYOND && (zone == ZONE_LINGER) == !!(state & VIEW_LINGERING));
}

static bool is_in_range(const viewer_t *viewer, const focus_t *focus, const entities_t *entities,
                        uint32_t index) {
    return body_at(entities, index)->region && focus_excess(focus, entities, index) <= 0 &&
           rules_allow(&viewer->policy, entities, index);
}

// Unless the cap binds, the view has every allowed root that the focus's regions hold within its range.
static void validate_focus(const viewer_t *viewer, const focus_t *focus, const entities_t *entities) {
    size_t in_regions = 0, in_view = 0;
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));)
        for (size_t i = 0; i < held->list.count; i++) {
            const region_t *region = held->list.items[i];
            assert(region->holders);
            for (uint32_t place = 0; place < region->points; place++)
                in_regions += is_in_range(viewer, focus, entities, *region_entity(region, place));
        }
    for (uint32_t slot = 0; slot < viewer->view.length; slot++)
        in_view += is_in_range(viewer, focus, entities, viewer->view.entity[slot]);
    assert(viewer->is_capped || in_view >= in_regions);
}

static bool must_be_seen_from_afar(const viewer_t *viewer, const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    return rules_always_relevant(&viewer->policy, entities, index) ||
           (!viewer->is_capped && entity->range_m > 0 && !entity->parent &&
            foci_excess(&viewer->foci, entities, index) <= 0 &&
            rules_allow(&viewer->policy, entities, index));
}

// The view has all that is owned, pinned or global, and all that its own range brings. Each is counted once.
static void validate_far_entities(const viewer_t *viewer, const entities_t *entities) {
    const policy_t *policy = &viewer->policy;
    size_t in_world = 0, in_view = 0;
    for (size_t i = 0; i < entities->far_seen.count; i++)
        in_world += must_be_seen_from_afar(viewer, entities, entities->far_seen.items[i]);
    for (uint32_t index = (uint32_t)amb_map_get(&entities->by_owner, policy->player); index;
         index = entity_at(entities, index)->next_owned)
        in_world +=
            !entity_at(entities, index)->far_seen_place && must_be_seen_from_afar(viewer, entities, index);
    for (uint32_t slot = 0; slot < viewer->view.length; slot++) {
        uint32_t index = viewer->view.entity[slot];
        const entity_t *entity = entity_at(entities, index);
        in_view += index && (entity->far_seen_place || entity->owner == policy->player) &&
                   must_be_seen_from_afar(viewer, entities, index);
    }
    assert(in_world == in_view);
    for (uint32_t i = 0; i < policy->pin_count; i++) {
        uint32_t index = entities_find(entities, policy->pins[i]);
        assert(!index || !rules_allow(policy, entities, index) || view_find(&viewer->view, index) != NO_SLOT);
    }
}

// No cap has given out more places than it has left, and the quotas are the sums of the charges.
static void validate_caps(const viewer_t *viewer, const instance_t *instance) {
    const view_t *view = &viewer->view;
    const cap_state_t *caps = &viewer->caps;
    for (size_t cap = 0; cap < caps->quotas.count; cap++) {
        const quota_t *quota = &caps->quotas.items[cap];
        size_t count = 0, always = 0, won = 0;
        for (uint32_t slot = 0; slot < view->length; slot++) {
            uint32_t index = view->entity[slot];
            if (!index || (cap && (view->parent[slot] != NO_SLOT ||
                                   entity_rule_set(&instance->entities, index) != cap)))
                continue;
            count++;
            always += (view->state[slot] & VIEW_ALWAYS) != 0;
        }
        for (size_t slot = 0; slot < caps->charges.count; slot++) {
            charge_t charge = caps->charges.items[slot];
            won += !cap ? charge.won : charge.set == cap && !charge.always && charge.won;
        }
        assert(quota->size == cap_size(viewer, instance, (uint8_t)cap) && won == quota->taken.won);
        assert(!quota->size || count <= quota->size || count == always);
    }
    assert(!viewer->is_capped || caps->quotas.count);
}

void viewer_validate(const viewer_t *viewer, const instance_t *instance) {
    const view_t *view = &viewer->view;
    size_t count = 0, children = 0;
    assert(view->lowest_free <= view->length && (!view->length || view->entity[view->length - 1]));
    for (uint32_t slot = 0; slot < view->length; slot++) {
        if (view->entity[slot])
            validate_slot(viewer, instance, slot, &children);
        else
            assert(slot >= view->lowest_free && !view->state[slot]);
        count += view->entity[slot] != 0;
        children -= view->entity[slot] && view->parent[slot] != NO_SLOT;
    }
    assert(!children);
    validate_caps(viewer, instance);
    if (viewer->sees_nothing) {
        assert(!count);
        return;
    }

    validate_far_entities(viewer, &instance->entities);
    for (uint32_t i = 0; i < viewer->foci.count; i++)
        if (viewer->foci.items[i].active)
            validate_focus(viewer, &viewer->foci.items[i], &instance->entities);
}
