#include "gateway/core/inspect/cap_places.h"

#include "gateway/core/interest/cap.h"
#include "gateway/core/replication/handles.h"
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

static bool is_incumbent(const view_t *view, const uint32_t *handle_of, uint32_t slot) {
    return slot != NO_SLOT && handle_of[slot] != NO_HANDLE && !(view->state[slot] & VIEW_OUT_OF_RANGE);
}

cap_places_t cap_places(const viewer_t *viewer, const instance_t *instance, const uint32_t *handle_of,
                        uint32_t root, uint8_t cap) {
    const entities_t *entities = &instance->entities;
    const view_t *view = &viewer->view;
    float distance_m = cap_rank(viewer, entities, root, false),
          rank = cap_rank(viewer, entities, root, is_incumbent(view, handle_of, view_find(view, root)));
    cap_places_t places = {.size = cap_size(viewer, instance, cap),
                           .needed = cap ? 1 : count_allowed(&viewer->policy, entities, root)};
    for (uint32_t slot = 0; places.size && slot < view->length; slot++) {
        uint32_t top = slot;
        while (view->entity[top] && view->parent[top] != NO_SLOT)
            top = view->parent[top];
        uint32_t other = view->entity[top];
        if (!other || (cap && (top != slot || entity_rule_set(entities, other) != cap)))
            continue;
        if (view->state[slot] & VIEW_ALWAYS) {
            places.always++;
            places.needed -= other == root && places.needed;
            continue;
        }
        float other_rank = cap_rank(viewer, entities, other, is_incumbent(view, handle_of, top));
        if (other != root && (other_rank < rank || (other_rank == rank && other < root)))
            ++*(cap_rank(viewer, entities, other, false) < distance_m ? &places.nearer : &places.earlier);
    }
    return places;
}
