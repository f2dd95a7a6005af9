#include "gateway/core/inspect/explain.h"

#include "gateway/core/inspect/cap_places.h"
#include "gateway/core/inspect/counted.h"
#include "gateway/core/inspect/metres_text.h"
#include "gateway/core/inspect/sight_text.h"
#include "gateway/core/inspect/survey.h"
#include "gateway/core/interest/range.h"
#include "gateway/core/interest/rate.h"
#include "gateway/core/state.h"
#include "gateway/core/world/family.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct question {
    const client_t *client;
    const policy_t *policy;
    const entities_t *entities;
    uint32_t index, root;
    explanation_t *answer;
} question_t;

typedef struct phrase {
    char text[320];
} phrase_t;

// Returns true, so that rules chain with ||.
__attribute__((format(printf, 3, 4))) static bool decide(explanation_t *answer, const char *rule,
                                                         const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(answer->text, sizeof answer->text, format, arguments);
    va_end(arguments);
    answer->rule = rule;
    return true;
}

static uint64_t id_of(const question_t *question, uint32_t index) {
    return entity_at(question->entities, index)->id;
}

static phrase_t subject(const question_t *question, uint32_t index) {
    phrase_t phrase = {"It"};
    if (index != question->index)
        (void)snprintf(phrase.text, sizeof phrase.text, "Its %s, entity %" PRIu64 ",",
                       index == question->root ? "root" : "ancestor", id_of(question, index));
    return phrase;
}

// Sight is not asked about an entity that is out of range anyway.
static bool as_occluded(const question_t *question, uint32_t index) {
    if (foci_excess(&question->client->viewer.foci, question->entities, question->root) > 0)
        return false;
    sight_verdict_t verdict = rules_sight(question->policy, index);
    question->answer->occluder = verdict.by;
    return decide(question->answer, "occluded", "%s %s", subject(question, index).text,
                  sight_text(verdict).text);
}

static bool by_rules(const question_t *question) {
    denial_t denial = rules_deny(question->policy, question->entities, question->index);
    phrase_t who = subject(question, denial.entity);
    bool is_player = denial.group == amb_own_group(denial.group);
    switch (denial.rule) {
    case DENIAL_NONE:
        break;
    case DENIAL_OCCLUDED:
        return as_occluded(question, denial.entity);
    case DENIAL_HIDDEN:
        return is_player ? decide(question->answer, "hidden", "%s is hidden from this player.", who.text)
                         : decide(question->answer, "hidden",
                                  "%s is hidden from group %" PRIu64 ", which the player is in.", who.text,
                                  denial.group);
    case DENIAL_RESTRICTED:
        return decide(
            question->answer, "restricted", "%s is only for %s %" PRIu64 "%s, which leaves this player out.",
            who.text, is_player ? "player" : "group", denial.group & ~amb_own_group(0),
            entity_at(question->entities, denial.entity)->details->only->count > 1 ? " and others" : "");
    }
    return false;
}

static bool as_entering(const question_t *question, const char *reason) {
    const channel_t *channel = &question->client->channel;
    return decide(question->answer, "entering", "%s Its enter is not sent yet: %s.", reason,
                  channel->blocked ? "the client has stopped reading"
                                   : "it waits for the next tick, the byte budget or the client's answers");
}

static bool by_relevance(const question_t *question) {
    uint32_t index = rules_find_always_relevant(question->policy, question->entities, question->index, false);
    if (!index)
        return false;
    const entity_t *entity = entity_at(question->entities, index);
    const char *rule = rules_owns(question->policy, entity)       ? "owned"
                       : rules_pins(question->policy, entity->id) ? "pinned"
                                                                  : "global";
    phrase_t reason;
    if (index == question->index)
        (void)snprintf(reason.text, sizeof reason.text, "It is %s, so distance does not matter.", rule);
    else
        (void)snprintf(reason.text, sizeof reason.text,
                       "Its descendant, entity %" PRIu64 ", is %s and brings it along.", entity->id, rule);
    return question->answer->visible ? decide(question->answer, rule, "%s", reason.text)
                                     : as_entering(question, reason.text);
}

static int decimals_of(const explanation_t *answer) {
    double excess_m = answer->distance_m - answer->radius_m;
    return distance_decimals(answer->radius_m,
                             excess_m > answer->exit_margin_m ? excess_m - answer->exit_margin_m : excess_m);
}

// The active focus that comes nearest to holding the root, or NULL.
static const focus_t *find_nearest_focus(const question_t *question) {
    const foci_t *foci = &question->client->viewer.foci;
    double least_m = foci_excess(foci, question->entities, question->root);
    for (const focus_t *focus = foci->items; focus < foci->items + foci->count; focus++)
        if (focus->active && focus_excess(focus, question->entities, question->root) == least_m)
            return focus;
    return NULL;
}

static double to_degrees(double angle_rad) {
    return angle_rad * 180 / M_PI;
}

static void measure_angle(const question_t *question, const focus_t *focus, phrase_t *phrase) {
    explanation_t *answer = question->answer;
    answer->has_angle = true;
    answer->angle_rad =
        cone_angle_rad(&focus->cone, amb_vec3_subtract(entity_position(question->entities, question->root),
                                                       focus->shape.core.min));
    answer->max_angle_rad = fmin(focus->cone.enter_rad, M_PI);
    double angle = to_degrees(answer->angle_rad), most = to_degrees(answer->max_angle_rad);
    int decimals = distance_decimals(0, angle - most);
    size_t used = strlen(phrase->text);
    (void)snprintf(phrase->text + used, sizeof phrase->text - used,
                   ". It is %.*f degrees off the cone's axis, and enters within %.*f", decimals, angle,
                   decimals, most);
}

// Fills in the distances, and says them.
static phrase_t measure(const question_t *question) {
    static const char *const LIMITS[] = {[REACH_FOCUS] = "the radius",
                                         [REACH_OWN_RANGE] = "its own range",
                                         [REACH_KIND_RANGE] = "the range of its kind"};
    explanation_t *answer = question->answer;
    const focus_t *focus = find_nearest_focus(question);
    phrase_t phrase = {""}, who = subject(question, question->root);
    reach_t reach = focus ? focus_reach(focus, question->entities, question->root) : (reach_t){0};
    if (!focus || reach.rule == REACH_NOT_NAMED || !isfinite(reach.excess_m))
        return phrase;
    bool is_box = focus->asked.kind == AMBIT_FOCUS_BOX;
    answer->has_distance = true;
    answer->distance_m =
        sqrt(shape_distance_squared(&reach.shape, entity_position(question->entities, question->root)));
    answer->radius_m = reach.shape.radius_m;
    metres_text_t distance = distance_text(answer->distance_m, decimals_of(answer));
    if (is_box && reach.rule == REACH_FOCUS && answer->distance_m == 0)
        (void)snprintf(phrase.text, sizeof phrase.text, "%.60s is inside the client's box", who.text);
    else if (is_box && reach.rule == REACH_FOCUS)
        (void)snprintf(phrase.text, sizeof phrase.text, "%.60s is %s m outside the client's box", who.text,
                       distance.text);
    else
        (void)snprintf(phrase.text, sizeof phrase.text, "%.60s is %s m from the %s, and %s is %s m", who.text,
                       distance.text, is_box ? "centre of the client's box" : "focus", LIMITS[reach.rule],
                       limit_text(answer->radius_m).text);
    if (focus_is_cone(focus))
        measure_angle(question, focus, &phrase);
    return phrase;
}

static bool by_kind(const question_t *question) {
    const focus_t *focus = find_nearest_focus(question);
    return focus && focus_reach(focus, question->entities, question->root).rule == REACH_NOT_NAMED &&
           decide(question->answer, "kind_not_named",
                  "%s is of kind %u, and each of the client's foci is limited to other kinds.",
                  subject(question, question->root).text,
                  entity_at(question->entities, question->root)->kind);
}

// For an entity that is not in view, and that no focus has in range.
static bool by_counts(const question_t *question) {
    const viewer_t *viewer = &question->client->viewer;
    explanation_t *answer = question->answer;
    counted_t counted = counted_judge(viewer, question->client->instance, question->index);
    if (!counted.verdict || answer->visible || view_find(&viewer->view, question->index) != NO_SLOT ||
        foci_excess(&viewer->foci, question->entities, question->root) <= 0)
        return false;
    for (uint32_t index = question->index;
         counted.verdict == COUNTED_IN_CELL && !question->policy->trusted && index;
         index = entity_at(question->entities, index)->parent)
        if (entity_kind_rules(question->entities, index)->needs_sight)
            return decide(answer, "out_of_range", "%s needs line of sight, so no focus counts it.",
                          subject(question, index).text);
    if (counted.verdict == COUNTED_IN_CELL)
        return decide(
            answer, "counted",
            "It counts in a cell of %s m, of a focus that is too wide for entities. A smaller focus "
            "would be sent it.",
            limit_text(counted.cell_m).text);
    if (counted.verdict == COUNTED_NEEDS_SIGHT)
        return decide(answer, "not_counted",
                      "%s is of kind %u, which needs line of sight. So the focus that is too wide for "
                      "entities does not count it either.",
                      subject(question, counted.by).text, entity_at(question->entities, counted.by)->kind);
    if (answer->has_distance) // of a focus that is sent entities
        return false;
    if (counted.verdict == COUNTED_NOT_NAMED)
        return decide(answer, "kind_not_named",
                      "%s is of kind %u, and the focus that counts there is limited to other kinds.",
                      subject(question, question->root).text,
                      entity_at(question->entities, question->root)->kind);
    return decide(answer, "out_of_range", "%s is outside the cells that the client gets counts for.",
                  subject(question, question->root).text);
}

// For a root that its angle puts in a further zone than its distance does.
static bool by_angle(const question_t *question, const char *where, range_zone_t zone) {
    explanation_t *answer = question->answer;
    const world_settings_t *world = question->client->instance->settings;
    if (!answer->has_angle || zone == range_zone(world, answer->distance_m - answer->radius_m))
        return false;
    if (answer->visible && zone == ZONE_EXIT_MARGIN)
        return decide(answer, "in_margin",
                      "%s. It was in the cone, and stays within a further world.cone_margin.", where);
    if (answer->visible)
        return decide(answer, "lingering", "%s. That is beyond world.cone_margin, so it leaves within %g s.",
                      where, world->linger_s);
    return view_find(&question->client->viewer.view, question->index) == NO_SLOT &&
           decide(answer, "outside_cone", "%s.", where);
}

static void add_interval(const question_t *question) {
    const viewer_t *viewer = &question->client->viewer;
    explanation_t *answer = question->answer;
    uint32_t slot = view_find(&viewer->view, question->index);
    if (!answer->visible || slot == NO_SLOT)
        return;
    answer->interval = viewer->view.state[slot] & VIEW_URGENT
                           ? 1
                           : rate_interval(viewer, question->client->instance, question->index, slot);
    size_t used = strlen(answer->text);
    if (answer->interval > 1)
        (void)snprintf(answer->text + used, sizeof answer->text - used, " Its pose is sent every %u ticks.",
                       answer->interval);
}

// False if the cap has room for the family. `cap` is 0 for the world's, or the root's rule set.
static bool by_cap(const question_t *question, const char *where, uint8_t cap) {
    const client_t *client = question->client;
    explanation_t *answer = question->answer;
    cap_places_t places =
        cap_places(&client->viewer, client->instance, client->replica.handle_of.items, question->root, cap);
    if (cap_places_suffice(places))
        return false;
    char name[96];
    if (cap)
        (void)snprintf(name, sizeof name, "the max_visible of kind %u, which is %zu",
                       entity_at(question->entities, question->root)->kind, places.size);
    else
        (void)snprintf(name, sizeof name, "world.max_visible, which is %zu", places.size);
    size_t ahead = places.always + places.nearer;
    if (places.always >= places.size)
        return decide(answer, "capped", "%s, but owned, pinned or global entities fill %s.", where, name);
    if (ahead >= places.size && places.always)
        return decide(
            answer, "capped",
            "%s, but %s, is full: owned, pinned or global entities take %zu, and nearer entities %zu.", where,
            name, places.always, places.nearer);
    if (ahead >= places.size)
        return decide(answer, "capped", "%s, but nearer entities fill %s.", where, name);
    if (ahead + places.needed > places.size)
        return decide(
            answer, "capped",
            "%s, but a family enters whole. Its family needs %zu places, and %s, has %zu left for it.", where,
            places.needed, name, places.size - ahead);
    return decide(
        answer, "capped",
        "%s, but entities that were in view first keep their places in %s, until it is clearly nearer "
        "than they are.",
        where, name);
}

static bool by_range(const question_t *question, phrase_t where) {
    explanation_t *answer = question->answer;
    const world_settings_t *world = question->client->instance->settings;
    double excess_m = foci_excess(&question->client->viewer.foci, question->entities, question->root);
    const viewer_t *viewer = &question->client->viewer;
    range_zone_t zone = range_zone(world, excess_m);
    if (!answer->has_distance)
        return decide(answer, "no_focus",
                      "The client has no focus in effect: it has set none and has no avatar, or "
                      "it follows an entity that is absent or not allowed.");
    if (by_angle(question, where.text, zone))
        return true;
    if (answer->visible && zone == ZONE_IN_RANGE)
        return decide(answer, "in_range", "%s.", where.text);
    if (answer->visible && zone == ZONE_EXIT_MARGIN)
        return decide(answer, "in_margin", "%s. It was in range, and stays within the exit margin of %s m.",
                      where.text, limit_text(world->exit_margin_m).text);
    if (answer->visible)
        return decide(answer, "lingering",
                      "%s. That is beyond the exit margin of %s m, so it leaves within %g s.", where.text,
                      limit_text(world->exit_margin_m).text, world->linger_s);
    bool is_waiting = view_find(&viewer->view, question->index) != NO_SLOT;
    if (!is_waiting && zone != ZONE_IN_RANGE)
        return decide(answer, "out_of_range", "%s. It must come %s m nearer.", where.text,
                      distance_text(excess_m, decimals_of(answer)).text);
    uint8_t set = entity_rule_set(question->entities, question->root);
    if (!is_waiting && ((set && by_cap(question, where.text, set)) || by_cap(question, where.text, 0)))
        return true;
    (void)snprintf(where.text + strlen(where.text), sizeof where.text - strlen(where.text), ".");
    return as_entering(question, where.text);
}

// An id is unique within a worker, but not between workers. So an entity of another world rules out one with
// its id in `instance` only if no other worker hosts `instance`.
static bool rules_out_namesake(const entity_t *entity, const instance_t *instance) {
    return entity->host && instance->hosts.count == 1 &&
           strcmp(entity->host->name, instance->hosts.items[0]->name) == 0;
}

static bool as_absent(const gateway_t *gateway, const instance_t *instance, uint64_t entity,
                      explanation_t *answer) {
    phrase_t namesake = {""};
    for (size_t at = 0; at < gateway->directory.instances.count; at++) {
        const instance_t *other = gateway->directory.instances.items[at];
        uint32_t index = entities_find(&other->entities, entity);
        if (!index)
            continue;
        if (rules_out_namesake(entity_at(&other->entities, index), instance))
            return decide(answer, "other_world", "It is in the world %s, but the client is in %s.",
                          other->name, instance->name);
        (void)snprintf(namesake.text, sizeof namesake.text, " The world %s has an entity with the same id.",
                       other->name);
    }
    if (!instance->hosts.count)
        return decide(answer, "no_worker", "No worker of the world %s is linked to this gateway.%s",
                      instance->name, namesake.text);
    return decide(
        answer, "not_held",
        "No worker has sent it. It does not exist in the world %s, or it lies outside every subscribed "
        "region, which is more than %s m out of every client's range for its kind.%s",
        instance->name, limit_text(world_margins_m(instance->settings)).text, namesake.text);
}

static void explain_absent(const gateway_t *gateway, const client_t *client, uint64_t entity,
                           explanation_t *answer) {
    as_absent(gateway, client->instance, entity, answer);
    size_t used = strlen(answer->text);
    if (strcmp(answer->rule, "not_held") == 0 && counted_judge(&client->viewer, client->instance, 0).verdict)
        (void)snprintf(answer->text + used, sizeof answer->text - used,
                       " A focus of this client is too wide for entities, so workers only count for it.");
}

static void add_sight(const question_t *question) {
    explanation_t *answer = question->answer;
    size_t length = strlen(answer->text);
    if (answer->visible)
        (void)snprintf(answer->text + length, sizeof answer->text - length, "%s",
                       sight_text_of_sent(question->policy, question->entities, question->index).text);
}

static bool explain_held(const client_t *client, uint32_t index, explanation_t *answer) {
    const entities_t *entities = &client->instance->entities;
    policy_t policy = client->viewer.policy;
    sight_t sight;
    if (policy.sight) {
        sight_freeze(policy.sight, &sight);
        policy.sight = &sight;
    }
    const question_t question = {client, &policy, entities, index, family_root(entities, index), answer};
    const host_t *host = entity_at(entities, index)->host;
    answer->visible = handles_hold(&client->replica.handles, index);
    answer->worker = host ? host->name : NULL;
    answer->root = id_of(&question, question.root);
    answer->absolute = family_absolute_position(entities, index);
    answer->exit_margin_m = client->instance->settings->exit_margin_m;
    phrase_t where = measure(&question);
    bool decided = by_rules(&question) || by_relevance(&question) || by_counts(&question) ||
                   by_kind(&question) || by_range(&question, where);
    add_interval(&question);
    add_sight(&question);
    return decided;
}

explanation_t gateway_explain(const gateway_t *gateway, uint64_t player, uint64_t entity) {
    explanation_t answer = {0};
    const client_t *client = survey_find_player(gateway, player);
    const instance_t *instance = client ? client->instance : NULL;
    uint32_t index = instance ? entities_find(&instance->entities, entity) : 0;
    answer.world = instance ? instance->name : NULL;
    if (!client)
        decide(&answer, "no_client", "The player is not connected to this gateway.");
    else if (!instance && client->phase == CLIENT_CLOSING)
        decide(&answer, "not_playing", "The client is being disconnected: %s.",
               client->close_text ? client->close_text : ambit_strerror(client->close_error));
    else if (!instance)
        decide(&answer, "not_playing",
               "The client is connected, but no worker of the world %s has seated it yet.",
               client->claims.world);
    else if (!index)
        explain_absent(gateway, client, entity, &answer);
    else
        explain_held(client, index, &answer);
    return answer;
}
