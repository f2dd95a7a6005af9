#include "gateway/core/interest/events.h"

#include "gateway/core/interest/range.h"
#include "gateway/core/world/family.h"

#define LINK_SLACK_NS (500 * AMB_MS)

// The client's policy and foci at the time of the event that is being judged.
typedef struct judge {
    decision_t *decision;
    const policy_t *policy;
    const foci_t *foci;
    moment_t moment;
    sight_t sight; // of the moment
} judge_t;

// Takes the event of this index, and the earlier ones that are chained to it.
static void gather_chain(decision_t *decision, uint32_t index) {
    for (; index; index = event_at(&decision->instance->events, index)->previous)
        amb_array_append(&decision->ranking, (amb_ranked_t){.index = index});
}

void events_gather(decision_t *decision, uint32_t entity) {
    if ((entity_traits(decision->entities, entity) & (TRAIT_EVENTS | TRAIT_GONE)) == TRAIT_EVENTS)
        gather_chain(decision, entity_at(decision->entities, entity)->last_event);
}

static void go_to_past(judge_t *judge, int64_t at_ns) {
    const viewer_t *viewer = judge->decision->viewer;
    moment_t *moment = &judge->moment;
    past_go_to(&viewer->past, &viewer->policy, &viewer->foci,
               entities_find(judge->decision->entities, viewer->policy.avatar), at_ns, moment);
    if (!viewer->policy.sight)
        return;
    sight_recall(viewer->policy.sight, moment->avatar, AMB_WAYPOINT_SPACING_M, &judge->sight);
    moment->policy.sight = &judge->sight;
}

// False if the client was not seated then.
static bool turn_to(judge_t *judge, const event_t *event) {
    const viewer_t *viewer = judge->decision->viewer;
    bool is_past = event->is_late || event->is_replayed;
    // The two times came over different links, and it is better to hear too much than to miss an event.
    int64_t first_ns = judge->decision->instance->hosts.count > 1 && event->is_replayed
                           ? amb_min_ns(viewer->past.seated_ns - LINK_SLACK_NS, viewer->past.earliest_ns)
                           : viewer->past.seated_ns;
    if (event->emitted_ns > viewer->past.ended_ns || (is_past && event->emitted_ns < first_ns))
        return false;
    if (is_past)
        go_to_past(judge, event->emitted_ns);
    judge->policy = is_past ? &judge->moment.policy : &viewer->policy;
    judge->foci = is_past ? &judge->moment.foci : &viewer->foci;
    return true;
}

// A living entity that is in range and yet not in view is kept out by the cap.
static bool is_capped(const judge_t *judge, uint32_t entity) {
    const entities_t *entities = judge->decision->entities;
    const viewer_t *viewer = judge->decision->viewer;
    return viewer->is_capped && entity && !(entity_traits(entities, entity) & TRAIT_GONE) &&
           foci_excess(&viewer->foci, entities, family_root(entities, entity)) <= 0;
}

// Whether the event's entity was in view at any distance, for its own sake or a descendant's.
static bool was_always_relevant(const judge_t *judge, const event_t *event) {
    const policy_t *policy = judge->policy;
    const amb_u64s_t *relatives = &judge->decision->instance->events.relatives;
    for (size_t i = 0; i < (size_t)event->descendant_count + event->owner_count; i++) {
        uint64_t relative = relatives->items[event->relatives_at + i];
        if (i < event->descendant_count ? rules_pins(policy, relative)
                                        : !policy->trusted && relative == policy->player)
            return true;
    }
    return (event->ghost && event->has_global_descendant) ||
           rules_always_relevant(policy, judge->decision->entities, event_subject(event));
}

// Returns whether the client saw the event's entity, and fills in how it can be shown.
static bool saw_entity(const judge_t *judge, const event_t *event, view_event_t *seen) {
    const decision_t *decision = judge->decision;
    const entities_t *entities = decision->entities;
    uint32_t subject = event_subject(event), mark = event->entity ? mark_of(decision, event->entity) : 0;
    seen->slot = mark & MARK_IN_VIEW ? mark & MARK_SLOT : NO_SLOT;
    if (!(entity_traits(entities, subject) & TRAIT_GONE))
        return true; // it was gathered from the view
    for (uint32_t member = subject; member; member = entity_at(entities, member)->parent)
        if (entity_at(entities, member)->is_partial)
            return seen->slot != NO_SLOT && rules_allow(judge->policy, entities, subject);
    double excess_m = foci_excess(judge->foci, entities, family_root(entities, subject));
    bool was_in_reach = excess_m <= 0 || was_always_relevant(judge, event);
    if (!was_in_reach && seen->slot == NO_SLOT)
        return false;
    // A ghost comes without the descendants that may have exempted it from line of sight.
    denial_rule_t denied = rules_deny(judge->policy, entities, subject).rule;
    if (denied && !(denied == DENIAL_OCCLUDED && was_always_relevant(judge, event)))
        return false;
    seen->may_appear = was_in_reach;
    if (seen->slot == NO_SLOT)
        return !is_capped(judge, event->entity);
    // The entity is in view now, which says little about a replayed event.
    return seen->may_appear || !event->is_replayed || mark & MARK_ALWAYS ||
           range_zone(decision->instance->settings, excess_m) <= ZONE_EXIT_MARGIN;
}

static bool is_for_client(judge_t *judge, const event_t *event, view_event_t *seen) {
    if (event->is_dropped || !turn_to(judge, event) || !rules_allow_event(judge->policy, event))
        return false;
    switch (event->target) {
    case EVENT_TO_PLAYER:
        return event->id == judge->policy->player && !judge->policy->trusted;
    case EVENT_TO_DISC:
        return foci_distance(judge->foci, event->center) <= event->radius_m;
    case EVENT_TO_ENTITY:
        return saw_entity(judge, event, seen);
    default:
        return true;
    }
}

// Most of a list is for other clients, and need not be sorted.
static void gather_list(judge_t *judge, const amb_u32s_t *list) {
    decision_t *decision = judge->decision;
    for (size_t i = 0; i < list->count; i++)
        if (is_for_client(judge, event_at(&decision->instance->events, list->items[i]), &(view_event_t){0}))
            amb_array_append(&decision->ranking, (amb_ranked_t){.index = list->items[i]});
}

static bool is_replaying(const cursors_t *cursors) {
    for (size_t i = 0; i < cursors->list.count; i++)
        if (cursors->list.items[i].state == CURSOR_REPLAYING)
            return true;
    return false;
}

void events_select(decision_t *decision) {
    const events_t *events = &decision->instance->events;
    viewer_t *viewer = decision->viewer;
    amb_ranking_t *indices = &decision->ranking;
    judge_t judge; // not zeroed, since it is large
    judge.decision = decision;
    judge.moment.changes = judge.moment.waypoints = 0;
    gather_chain(decision, (uint32_t)amb_map_get(&events->last_by_player, viewer->policy.player));
    gather_list(&judge, &events->unchained);
    if (events->replayed.count && is_replaying(&viewer->cursors))
        gather_list(&judge, &events->replayed);
    amb_ranking_sort(indices->items, indices->count);
    for (size_t i = 0; i < indices->count; i++) {
        view_event_t seen = {indices->items[i].index, NO_SLOT, false};
        const event_t *event = event_at(events, seen.index);
        if (is_for_client(&judge, event, &seen) && cursors_take(&viewer->cursors, event))
            amb_array_append(&decision->delta.events, seen);
    }
}
