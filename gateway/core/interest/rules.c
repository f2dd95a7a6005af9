#include "gateway/core/interest/rules.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/family.h"
#include "gateway/core/world/teams.h"

// A trusted client counts as a member of every group.
static bool is_member(const policy_t *policy, uint64_t group) {
    for (uint32_t i = 0; i < policy->group_count; i++)
        if (policy->groups[i] == group)
            return true;
    return policy->trusted || group == amb_own_group(policy->player);
}

// NULL if the client is in none of them.
static const uint64_t *first_membership(const policy_t *policy, const group_list_t *groups) {
    for (uint32_t i = 0; groups && i < groups->count; i++)
        if (is_member(policy, groups->items[i]))
            return &groups->items[i];
    return NULL;
}

static denial_t deny_by_groups(const policy_t *policy, const entities_t *entities, uint32_t index) {
    if (!(entity_traits(entities, index) & TRAIT_HAS_RULES) || policy->trusted)
        return (denial_t){0};
    const entity_details_t *details = entity_at(entities, index)->details;
    if (!details)
        return (denial_t){0};
    const uint64_t *hidden_from = first_membership(policy, details->hidden);
    if (hidden_from)
        return (denial_t){DENIAL_HIDDEN, index, *hidden_from};
    if (details->only && !first_membership(policy, details->only))
        return (denial_t){DENIAL_RESTRICTED, index, details->only->items[0]};
    return (denial_t){0};
}

uint32_t rules_find_exempt(const policy_t *policy, const entities_t *entities, uint32_t top) {
    for (uint32_t index = top; index;) {
        const entity_t *entity = entity_at(entities, index);
        bool is_allowed = !deny_by_groups(policy, entities, index).rule;
        if (is_allowed && (entity->global || rules_owns(policy, entity) || rules_pins(policy, entity->id) ||
                           (entity_team(entity) && is_member(policy, entity_team(entity)))))
            return index;
        index = family_next(entities, top, index, is_allowed);
    }
    return 0;
}

sight_verdict_t rules_sight(const policy_t *policy, uint32_t index) {
    return sight_judge(policy->sight, index, policy->groups, policy->group_count, policy->player);
}

static denial_t deny_by_sight(const policy_t *policy, const entities_t *entities, uint32_t index) {
    bool is_occluded = policy->sight && entity_traits(entities, index) & TRAIT_HAS_RULES &&
                       entity_kind_rules(entities, index)->needs_sight &&
                       !rules_find_exempt(policy, entities, index) &&
                       sight_is_hidden(rules_sight(policy, index));
    return is_occluded ? (denial_t){DENIAL_OCCLUDED, index, 0} : (denial_t){0};
}

denial_t rules_deny_itself(const policy_t *policy, const entities_t *entities, uint32_t index) {
    denial_t denial = deny_by_groups(policy, entities, index);
    return denial.rule ? denial : deny_by_sight(policy, entities, index);
}

denial_t rules_deny_by_groups(const policy_t *policy, const entities_t *entities, uint32_t index) {
    for (;; index = entity_at(entities, index)->parent) {
        denial_t denial = deny_by_groups(policy, entities, index);
        if (denial.rule || !(entity_traits(entities, index) & TRAIT_CHILD))
            return denial;
    }
}

static bool is_in_any(const policy_t *policy, const uint64_t *groups, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_member(policy, groups[i]))
            return true;
    return false;
}

bool rules_allow_groups(const policy_t *policy, const uint64_t *hidden, size_t hidden_count,
                        const uint64_t *only, size_t only_count) {
    return policy->trusted ||
           (!is_in_any(policy, hidden, hidden_count) && (!only_count || is_in_any(policy, only, only_count)));
}

denial_t rules_deny(const policy_t *policy, const entities_t *entities, uint32_t index) {
    denial_t denial = rules_deny_by_groups(policy, entities, index);
    for (; policy->sight && index && !denial.rule; index = entity_at(entities, index)->parent)
        denial = deny_by_sight(policy, entities, index);
    return denial;
}

bool rules_pins(const policy_t *policy, uint64_t id) {
    for (uint32_t i = 0; i < policy->pin_count; i++)
        if (policy->pins[i] == id)
            return true;
    return false;
}

bool rules_always_relevant(const policy_t *policy, const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    return (entity->global || rules_owns(policy, entity) || rules_pins(policy, entity->id)) &&
           rules_allow(policy, entities, index);
}

uint32_t rules_find_always_relevant(const policy_t *policy, const entities_t *entities, uint32_t top,
                                    bool with_gone) {
    uint32_t index = top;
    while (index && !((with_gone || !(entity_traits(entities, index) & TRAIT_GONE)) &&
                      rules_always_relevant(policy, entities, index)))
        index = family_next(entities, top, index, true);
    return index;
}

static bool is_in_audience(const policy_t *policy, const entity_t *entity, audience_t audience,
                           uint64_t group) {
    return audience == AUDIENCE_GROUP
               ? is_member(policy, group)
               : audience != AUDIENCE_OWNER || policy->trusted || rules_owns(policy, entity);
}

uint32_t rules_readable_sampled(const policy_t *policy, const entity_t *entity) {
    uint32_t readable = 0;
    for (uint32_t i = 0; entity->sampled && i < entity->sampled->count; i++) {
        const sampled_field_t *field = &entity->sampled->items[i];
        readable |= (uint32_t)is_in_audience(policy, entity, field->audience, field->group) << field->index;
    }
    return readable;
}

uint32_t rules_readable_fields(const policy_t *policy, const entity_t *entity) {
    uint32_t readable = entity_fields(entity);
    for (uint32_t left = policy->trusted ? 0 : readable; left; left &= left - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(left);
        const field_t *field = entity_field(entity, index);
        if (!is_in_audience(policy, entity, field->audience, field->group))
            readable &= ~(1u << index);
    }
    return readable;
}

bool rules_allow_event(const policy_t *policy, const event_t *event) {
    return !event->group || is_member(policy, event->group);
}
