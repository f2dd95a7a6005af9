// The rules that do not depend on foci: what a client is allowed to see, and what it sees wherever that
// is. Each is a question about one policy and one entity, field or event. docs/interest.md states them for
// users.
#pragma once

#include "gateway/core/interest/sight.h"
#include "gateway/core/world/events.h"
#include "proto/focus.h"

// What a client's token and its seat holder have said about it.
typedef struct policy {
    uint64_t player;
    uint64_t avatar;
    uint32_t seat_tag; // see proto/tags.h
    bool trusted, free_focus, counts;
    float max_radius_m; // 0 stands for world.radius
    ambit_vec3_t start;
    sight_t *sight; // the viewer's; NULL unless some kind needs line of sight
    uint32_t group_count, pin_count, focus_count;
    uint64_t groups[AMB_MAX_GROUPS];
    uint64_t pins[AMB_MAX_PINS];
    amb_cone_limit_t max_cone;
    amb_focus_t foci[AMB_MAX_FOCI];
} policy_t;

typedef enum denial_rule { DENIAL_NONE, DENIAL_HIDDEN, DENIAL_RESTRICTED, DENIAL_OCCLUDED } denial_rule_t;

// Why a client may not see an entity.
typedef struct denial {
    denial_rule_t rule;
    uint32_t entity; // the entity that was asked about, or the ancestor that the rule stops
    uint64_t group;  // the one that it is hidden from, or the first that it is restricted to
} denial_t;

// Judges one entity, whatever its ancestors are. A new rule that keeps entities from clients goes here.
// The entities that it applies to need TRAIT_HAS_RULES.
denial_t rules_deny_itself(const policy_t *policy, const entities_t *entities, uint32_t index);
// Judges the entity and each ancestor: all by their groups, and only then by line of sight.
denial_t rules_deny(const policy_t *policy, const entities_t *entities, uint32_t index);

// The same by groups alone.
denial_t rules_deny_by_groups(const policy_t *policy, const entities_t *entities, uint32_t index);
// The entity, or the first descendant, that is sent through occluders: it is owned, pinned, global or a
// teammate. 0 if there is none.
uint32_t rules_find_exempt(const policy_t *policy, const entities_t *entities, uint32_t top);
// For a policy with a sight, and an entity whose kind needs it.
sight_verdict_t rules_sight(const policy_t *policy, uint32_t index);

static inline bool rules_allow_itself(const policy_t *policy, const entities_t *entities, uint32_t index) {
    return !rules_deny_itself(policy, entities, index).rule;
}

static inline bool rules_allow(const policy_t *policy, const entities_t *entities, uint32_t index) {
    return !rules_deny(policy, entities, index).rule;
}

// The same rule of groups, for an entity that is only counted.
bool rules_allow_groups(const policy_t *policy, const uint64_t *hidden, size_t hidden_count,
                        const uint64_t *only, size_t only_count);

// A trusted client is not a player, so it owns nothing.
static inline bool rules_owns(const policy_t *policy, const entity_t *entity) {
    return entity->owner == policy->player && !policy->trusted;
}

bool rules_pins(const policy_t *policy, uint64_t id);
// Whether the entity is allowed, and is owned, pinned or global. Such an entity brings its ancestors along.
bool rules_always_relevant(const policy_t *policy, const entities_t *entities, uint32_t index);
// The first of `top` and its descendants that is always relevant, or 0. Removed entities count only if
// `with_gone` is set.
uint32_t rules_find_always_relevant(const policy_t *policy, const entities_t *entities, uint32_t top,
                                    bool with_gone);

// The entity's fields that the client may read, by bit.
uint32_t rules_readable_fields(const policy_t *policy, const entity_t *entity);
uint32_t rules_readable_sampled(const policy_t *policy, const entity_t *entity);
// Whether the client is in the group that an event is for, if there is one.
bool rules_allow_event(const policy_t *policy, const event_t *event);
