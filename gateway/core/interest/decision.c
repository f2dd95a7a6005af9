#include "gateway/core/interest/decision.h"

#include "gateway/core/world/family.h"

enum { MAX_VIEW_SEARCHES = 8 }; // marking the whole view costs about as much as this many

bool decision_reserve(decision_t *decision, const instance_t *instance) {
    size_t room = instance->entities.all.count + BLOCK_POINTS, events = instance->events.all.count;
    if (!amb_array_reserve(&decision->marks, room))
        return false;
    while (decision->marks.count < room)
        amb_array_append(&decision->marks, (mark_t){0});
    view_delta_t *delta = &decision->delta;
    // The outsiders are those that were due, those that searches have found, and one focus's unfiltered
    // finds.
    return amb_array_reserve(&decision->due.slots, room) &&
           amb_array_reserve(&decision->due.outsiders, 3 * room) &&
           amb_array_reserve(&decision->due.flags, room + AMB_COLUMN_SPARE) &&
           amb_array_reserve(&decision->review, room) && amb_array_reserve(&decision->entering, room) &&
           amb_array_reserve(&decision->ranking, room + events) && amb_array_reserve(&delta->entered, room) &&
           amb_array_reserve(&delta->left, room) && amb_array_reserve(&delta->changed, room) &&
           amb_array_reserve(&delta->events, events) && amb_array_reserve(&delta->owned, room);
}

void decision_free(decision_t *decision) {
    amb_array_free(&decision->marks);
    amb_array_free(&decision->due.slots);
    amb_array_free(&decision->due.outsiders);
    amb_array_free(&decision->due.flags);
    amb_array_free(&decision->review);
    amb_array_free(&decision->entering);
    amb_array_free(&decision->ranking);
    amb_array_free(&decision->delta.entered);
    amb_array_free(&decision->delta.left);
    amb_array_free(&decision->delta.changed);
    amb_array_free(&decision->delta.events);
    amb_array_free(&decision->delta.owned);
}

void decision_clear(decision_t *decision) {
    if (!++decision->stamp) {
        memset(decision->marks.items, 0, decision->marks.count * sizeof(mark_t));
        decision->stamp = 1;
    }
    view_delta_t *delta = &decision->delta;
    delta->entered.count = delta->left.count = delta->changed.count = delta->events.count =
        delta->owned.count = 0;
    decision->review.count = decision->entering.count = decision->view_searches = 0;
    decision->marks_whole_view = delta->has_promotions = delta->overflowed = false;
}

void mark_whole_view(decision_t *decision) {
    if (decision->marks_whole_view)
        return;
    decision->marks_whole_view = true;
    const view_t view = decision->viewer->view;
    const uint32_t stamp = decision->stamp;
    mark_t *marks = decision->marks.items;
    for (uint32_t slot = 0; slot < view.length; slot++) {
        mark_t *mark = &marks[view.entity[slot]];
        uint32_t is_marked = 0u - (mark->stamp == stamp); // a mask, since a branch would be taken at random
        *mark = (mark_t){stamp, (mark->bits & is_marked) | (mark_of_slot(&view, slot) & ~is_marked)};
    }
    marks[0] = (mark_t){0}; // the free slots have written to it
}

uint32_t mark_resolve(decision_t *decision, uint32_t entity) {
    if (mark_of(decision, entity) || decision->marks_whole_view)
        return mark_of(decision, entity);
    uint32_t slot = NO_SLOT;
    if (decision->view_searches++ < MAX_VIEW_SEARCHES)
        slot = view_find(&decision->viewer->view, entity);
    else
        mark_whole_view(decision);
    if (slot != NO_SLOT)
        mark_set(decision, entity, mark_of_slot(&decision->viewer->view, slot));
    return mark_of(decision, entity);
}

void decision_resolve_family(decision_t *decision, uint32_t root) {
    if (mark_of(decision, root) & MARK_IN_VIEW)
        for (uint32_t member = root;
             !decision->marks_whole_view && (member = family_next(decision->entities, root, member, true));)
            mark_resolve(decision, member);
}

void decision_review(decision_t *decision, uint32_t entity) {
    if (!(mark_of(decision, entity) & MARK_REVIEW))
        amb_array_append(&decision->review, mark_of(decision, entity) & MARK_SLOT);
    mark_add(decision, entity, MARK_REVIEW);
}

void decision_enter(decision_t *decision, uint32_t root) {
    if (!(mark_of(decision, root) & MARK_ENTERING))
        amb_array_append(&decision->entering, root);
    mark_add(decision, root, MARK_ENTERING);
}

uint32_t decision_next_wanted(const decision_t *decision, uint32_t root, uint32_t member) {
    const entities_t *entities = decision->entities;
    bool in_range = mark_of(decision, root) & MARK_IN_RANGE;
    member = member ? family_next(entities, root, member, true) : root;
    while (member && !(mark_of(decision, member) & MARK_ALWAYS) &&
           !(in_range && !(entity_traits(entities, member) & TRAIT_GONE) &&
             rules_allow_itself(&decision->viewer->policy, entities, member)))
        member = family_next(entities, root, member, false);
    return member;
}
