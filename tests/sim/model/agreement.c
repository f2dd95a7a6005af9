#include "tests/sim/model/agreement.h"

#include "tests/sim/model/count_game.h"
#include "tests/sim/model/entity_game.h"
#include "tests/sim/model/field_values.h"
#include "tests/sim/model/heard.h"
#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/sampled_game.h"
#include "tests/sim/model/sent.h"
#include "tests/sim/model/stays.h"

#include <math.h>
#include <stdio.h>

static const char *complain(uint64_t player, uint64_t id, const char *complaint) {
    static char text[256];
    if (complaint)
        snprintf(text, sizeof text, "player %" PRIu64 ", entity %" PRIu64 ": %s", player, id, complaint);
    return complaint ? text : NULL;
}

static const sighting_t *sighting(const viewer_t *viewer, uint64_t id) {
    return journal_find(&truth.players[viewer->player].client->journal, id);
}

// The policy is NULL unless exactly one worker holds a seat for the player.
static viewer_t find_viewer(uint64_t player) {
    viewer_t viewer = {.player = player};
    size_t seats = 0;
    for (size_t i = 0; i < fleet.workers.count; i++)
        for (size_t world = 0; world < WORLDS; world++) {
            const policy_t *policy = seat_at(fleet.workers.items[i], world, player);
            if (policy && !seats++)
                viewer = (viewer_t){player, world, policy};
        }
    return seats == 1 ? viewer : (viewer_t){.player = player};
}

static size_t count_relatives(const viewer_t *viewer, uint64_t root, bool absent_only) {
    size_t count = 0;
    for (uint64_t id = 1; id <= IDS; id++)
        count += descends_from(id, root) && !(absent_only && sighting(viewer, id)->present) &&
                 judge(viewer, id) != FORBIDDEN;
    return count;
}

// Families come whole, so a large one that does not fit may keep out smaller ones behind it.
static bool cap_explains_absence(const viewer_t *viewer, uint64_t id) {
    size_t cap = fleet.worlds[0].max_visible, present = truth.players[viewer->player].client->journal.present;
    double distance_m = nearness_m(viewer, root_of(id));
    bool is_full = false, has_farther = false;
    for (uint64_t root = 1; cap && root <= IDS; root++) {
        verdict_t verdict = judge(viewer, root);
        if (root != root_of(root) || verdict < EITHER)
            continue;
        double other_m = nearness_m(viewer, root);
        is_full |= !(other_m * 0.94 > distance_m) && present + count_relatives(viewer, root, true) > cap;
        has_farther |=
            verdict != ALWAYS && sighting(viewer, root)->present && other_m * 0.94 > distance_m + 1;
    }
    return is_full && (!has_farther || count_relatives(viewer, root_of(id), false) > 1);
}

static bool holds_root_of_kind(const viewer_t *viewer, uint64_t root, uint16_t kind) {
    return sighting(viewer, root)->present && root == root_of(root) && truth.entities[root].now.kind == kind;
}

static bool kind_cap_explains_absence(const viewer_t *viewer, uint64_t id) {
    uint16_t kind = truth.entities[root_of(id)].now.kind;
    double distance_m = nearness_m(viewer, root_of(id));
    size_t ahead = 0;
    for (uint64_t root = 1; root <= IDS; root++)
        ahead += root != root_of(id) && holds_root_of_kind(viewer, root, kind) &&
                 (judge(viewer, root) == ALWAYS || !(nearness_m(viewer, root) * 0.94 > distance_m + 1));
    return kind_cap(kind) && ahead >= kind_cap(kind) && judge(viewer, root_of(id)) != ALWAYS;
}

static bool exceeds_kind_cap(const viewer_t *viewer, uint64_t id) {
    uint16_t kind = truth.entities[id].now.kind;
    size_t held = 0;
    for (uint64_t root = 1; root <= IDS; root++)
        held += holds_root_of_kind(viewer, root, kind);
    return id == root_of(id) && kind_cap(kind) && held > kind_cap(kind) && judge(viewer, id) != ALWAYS;
}

static const char *wrong_absence(const viewer_t *viewer, uint64_t id) {
    verdict_t verdict = judge(viewer, id);
    if (verdict == ALWAYS)
        return "is always relevant, but is not in view";
    return verdict == IN_RANGE && !cap_explains_absence(viewer, id) && !kind_cap_explains_absence(viewer, id)
               ? "is in range, but is not in view"
               : NULL;
}

static const char *wrong_fields(const viewer_t *viewer, uint64_t id) {
    const entity_state_t *state = &truth.entities[id].now;
    for (uint32_t index = 0; index < FIELDS; index++) {
        const field_t *field = &state->fields[index];
        const uint8_t *held;
        int held_size = ambit_client_get_field(truth.players[viewer->player].client->api, id, index, &held);
        bool is_due = field->stamp && may_read(state, field, viewer->player, viewer->policy->groups);
        if (is_due != (held_size >= 0))
            return is_due ? "lacks a field" : "has a field that is gone or forbidden";
        if (is_due && !is_value_of(field->stamp, held, (size_t)held_size))
            return "has an old field";
    }
    return NULL;
}

static const char *wrong_presence(const viewer_t *viewer, uint64_t id) {
    verdict_t verdict = judge(viewer, id);
    if (verdict < EITHER)
        return verdict == FORBIDDEN ? "is in view, but is gone or forbidden"
                                    : "is in view, but is out of range";
    if (exceeds_kind_cap(viewer, id))
        return "is in view beyond the cap of its kind";
    const entity_state_t *state = &truth.entities[id].now;
    ambit_client_entity_t held = {.size = sizeof held};
    MUST(ambit_client_get_entity(truth.players[viewer->player].client->api, id, &held));
    if (held.parent != state->parent || held.wide_kind != state->kind || held.flags != state->flags)
        return "has the wrong parent, kind or flags";
    if (held.owned != (state->owner == viewer->player))
        return "has the wrong owner";
    if (!pose_matches(&held.local, &state->pose) || !pose_matches(&sighting(viewer, id)->pose, &state->pose))
        return "has the wrong pose";
    for (uint32_t slot = 0; slot < SAMPLED_FIELDS; slot++)
        if (!holds_sampled(viewer->player, id, slot, state, viewer->policy->groups))
            return "has a wrong sampled field";
    return held.resting ? wrong_fields(viewer, id) : "is not known to rest";
}

static const char *wrong_seat(const viewer_t *viewer) {
    const sim_client_t *client = truth.players[viewer->player].client;
    ambit_client_world_t world = {.size = sizeof world};
    if (ambit_client_state(client->api) != AMBIT_CLIENT_STATE_CONNECTED ||
        ambit_client_get_world(client->api, &world))
        return "is not connected";
    if (!viewer->policy || count_seats(viewer->player) != 1)
        return "does not have exactly one seat";
    if (world_named(world.name) != viewer->world || world.avatar != viewer->policy->avatar ||
        world.free_focus != viewer->policy->free_focus)
        return "has the wrong world, avatar or freedom";
    size_t always = 0, cap = fleet.worlds[0].max_visible;
    for (uint64_t id = 1; id <= IDS; id++)
        always += judge(viewer, id) == ALWAYS;
    if (cap && client->journal.present > cap && client->journal.present > always)
        return "has a view beyond the cap";
    if (!ambit_client_view_is_complete(client->api))
        return "has a view that is not complete";
    const char *complaint = sent_undelivered(viewer->player);
    return complaint ? complaint : heard_undelivered(viewer->player);
}

static const char *wrong_view(uint64_t player) {
    viewer_t viewer = find_viewer(player);
    const char *complaint = complain(player, 0, wrong_seat(&viewer));
    for (uint64_t id = 1; id <= IDS && !complaint; id++)
        complaint = complain(player, id,
                             sighting(&viewer, id)->present ? wrong_presence(&viewer, id)
                                                            : wrong_absence(&viewer, id));
    return complaint ? complaint : complain(player, 0, wrong_counts(&viewer));
}

static bool lists_as_ready(const sim_gateway_t *knower, const sim_gateway_t *other) {
    const member_t *member;
    for (size_t at = 0; (member = gateway_report_member(knower->core, at)); at++)
        if (member->id == gateway_report_self(other->core)->id)
            return member_is_ready(member) && amb_address_list_has(&member->addresses, &other->address);
    return false;
}

static const char *wrong_roster(const sim_gateway_t *knower) {
    if (gateway_report(knower->core).pool_members > fleet.gateways.count)
        return "a roster has a gateway that is gone";
    for (size_t i = 0; i < fleet.gateways.count; i++)
        if (!lists_as_ready(knower, fleet.gateways.items[i]))
            return "a roster lacks a gateway that is ready";
    return NULL;
}

const char *disagreement(void) {
    for (uint64_t id = 1; id <= IDS; id++) {
        size_t holders;
        const true_entity_t *entity = &truth.entities[id];
        if (find_holder(id, &holders) != entity->holder || holders != entity->now.alive || entity->frozen)
            return complain(0, id,
                            holders > 1 ? "has several workers"
                            : holders   ? "has the wrong worker"
                                        : "has no worker");
    }
    const char *complaint = NULL;
    for (uint64_t player = 1; player <= PLAYERS && !complaint; player++)
        complaint = wrong_view(player);
    for (size_t i = 0; i < fleet.gateways.count && !complaint; i++)
        complaint = wrong_roster(fleet.gateways.items[i]);
    return complaint;
}

const char *missing_from_view(uint64_t player) {
    viewer_t viewer = find_viewer(player);
    for (uint64_t id = 1; id <= IDS && viewer.policy; id++)
        if (!sighting(&viewer, id)->present && judge(&viewer, id) >= IN_RANGE)
            return complain(player, id, "is missing from a view that is said to be complete");
    return viewer.policy ? complain(player, 0, wrong_counts(&viewer)) : NULL;
}

const char *split_family(uint64_t player) {
    viewer_t viewer = find_viewer(player);
    uint64_t latest_poll = truth.players[player].client->journal.poll - 1;
    for (uint64_t id = 1; id <= IDS && viewer.policy; id++) {
        const sighting_t *root = sighting(&viewer, root_of(id));
        if (root->present && root->enter_poll == latest_poll && !sighting(&viewer, id)->present &&
            judge(&viewer, id) >= IN_RANGE)
            return complain(player, id, "did not enter with its root");
    }
    return NULL;
}
