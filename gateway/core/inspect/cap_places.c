#include "gateway/core/inspect/cap_places.h"

#include "gateway/core/world/family.h"

static size_t count_allowed(const policy_t *policy, const entities_t *entities, uint32_t root) {
    size_t count = 0;
    for (uint32_t member = root; member;) {
        bool is_allowed =
            !(entity_traits(entities, member) & TRAIT_GONE) && rules_allow_itself(policy, entities, member);
        count += is_allowed;
        member = family_next(entities, root, member, is_allowed);
    }
    return count;
}

cap_places_t cap_places(const viewer_t *viewer, const entities_t *entities, uint32_t root) {
    const view_t *view = &viewer->view;
    double distance_m = foci_distance(&viewer->foci, entity_position(entities, root));
    cap_places_t places = {.needed = count_allowed(&viewer->policy, entities, root)};
    for (uint32_t slot = 0; slot < view->length; slot++) {
        if (!view->entity[slot])
            continue;
        uint32_t other = family_root(entities, view->entity[slot]);
        if (view->state[slot] & VIEW_ALWAYS) {
            places.always++;
            places.needed -= other == root && places.needed;
        } else if (foci_distance(&viewer->foci, entity_position(entities, other)) < distance_m) {
            places.nearer++;
        } else {
            places.further++;
        }
    }
    return places;
}
