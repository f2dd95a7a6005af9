#include "tests/sim/model/player_game.h"

#include "grid/vec3.h"
#include "tests/sim/model/audit.h"
#include "tests/sim/model/count_game.h"
#include "tests/sim/model/entity_game.h"
#include "tests/sim/model/heard.h"
#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/rewinds.h"
#include "tests/sim/model/sent.h"
#include "tests/sim/model/stays.h"

static float random_max_radius(void) {
    return chance(0.3) ? 0 : (float)random_between(50, 300);
}

static ambit_claims_t random_claims(uint64_t player) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = player;
    claims.group_count = (uint32_t)list_groups(random_groups(GAME_GROUPS, 0.4), claims.groups);
    claims.start = random_point(truth.origin, 150);
    claims.max_radius_m = random_max_radius();
    claims.free_focus = chance(0.7);
    claims.counts = random_right_to_counts();
    const char *world = WORLD_NAMES[chance(0.15)];
    memcpy(claims.world, world, strlen(world) + 1);
    return claims;
}

void log_in(uint64_t player) {
    true_player_t *record = &truth.players[player];
    if (record->client) {
        // Unless its goodbye gets through, the new login finds the old session still there.
        record->client->unreachable = chance(0.5);
        quit_client(record->client);
    }
    const sim_gateway_t *gateway = fleet.gateways.items[random_below(fleet.gateways.count)];
    ambit_client_options_t options = ambit_client_defaults();
    options.history = chance(0.5);
    record->client = add_client_with(random_claims(player), gateway, options);
    trace("player %" PRIu64 " logs in to %s at gateway %zu", player, record->client->claims.world,
          gateway->index);
    record->client->renews_tokens = true;
    record->foci = (foci_t){0};
    record->chose_foci = false;
    record->logged_in_ns = fleet.now_ns;
    stays_note_end(player);
    audit_client(record->client);
}

static foci_t random_foci(void) {
    foci_t foci = {.count = chance(0.5) ? 1 : random_below(FOCI + 1)};
    for (ambit_focus_t *focus = foci.items; focus < foci.items + foci.count; focus++) {
        focus->kind = chance(0.2) ? AMBIT_FOCUS_BOX : chance(0.3) ? AMBIT_FOCUS_FOLLOW : AMBIT_FOCUS_DISC;
        focus->entity = random_below(IDS + 1);
        focus->center = random_place();
        focus->radius_m = random_between(10, 220);
        ambit_vec3_t half = random_point((ambit_vec3_t){60, 30, 60}, 50);
        focus->box = (ambit_box_t){amb_vec3_subtract(focus->center, half), amb_vec3_add(focus->center, half)};
        widen_at_random(focus);
        trace("  focus kind %d entity %" PRIu64 " (%.3f, %.3f, %.3f) radius %.3f", focus->kind, focus->entity,
              focus->center.x, focus->center.y, focus->center.z, focus->radius_m);
        foci.narrowings[focus - foci.items] = random_narrowing(focus);
    }
    return foci;
}

void choose_foci(uint64_t player) {
    true_player_t *record = &truth.players[player];
    if (record->client->journal.closed)
        return;
    trace("player %" PRIu64 " chooses foci", player);
    record->foci = random_foci();
    record->chose_foci = true;
    ambit_narrow_focus_t narrow[FOCI];
    list_narrow_foci(&record->foci, narrow);
    MUST(ambit_client_set_narrow_foci(record->client->api, narrow, record->foci.count));
    stays_update();
}

void log_in_if_closed(uint64_t player) {
    if (truth.players[player].client->journal.closed)
        log_in(player);
}

void act_at_random(uint64_t player, bool holds_still) {
    log_in_if_closed(player);
    sim_client_t *client = truth.players[player].client;
    if (chance(0.001))
        log_in(player);
    else if (!holds_still && chance(0.015))
        choose_foci(player);
    else if (chance(0.3))
        send_numbered(client, chance(0.7) ? 0 : 1 + random_below(IDS), chance(0.4));
}

typedef struct seat {
    sim_worker_t *worker;
    const char *world;
    uint64_t player;
    policy_t *policy;
} seat_t;

static void set_groups(const seat_t *seat) {
    groups_t groups = random_groups(GAME_GROUPS, 0.4);
    seat->policy->groups = groups | own_group(seat->player);
    uint64_t list[AMBIT_CLAIMS_MAX_GROUPS];
    MUST(ambit_worker_set_groups(seat->worker->api, seat->world, seat->player, list,
                                 list_groups(groups, list)));
}

static void set_pins(const seat_t *seat) {
    size_t count = random_below(PINS + 1), first = random_below(IDS);
    for (size_t i = 0; i < PINS; i++)
        seat->policy->pins[i] = i < count ? 1 + (first + 7 * i) % IDS : 0;
    MUST(ambit_worker_set_pins(seat->worker->api, seat->world, seat->player, seat->policy->pins, count));
}

static void set_limits(const seat_t *seat) {
    policy_t *policy = seat->policy;
    policy->free_focus = chance(0.7);
    policy->max_radius_m = random_max_radius();
    policy->counts = random_right_to_counts();
    MUST(ambit_worker_set_counts(seat->worker->api, seat->world, seat->player, policy->counts));
    MUST(ambit_worker_set_free_focus(seat->worker->api, seat->world, seat->player, policy->free_focus));
    MUST(ambit_worker_set_max_radius(seat->worker->api, seat->world, seat->player, policy->max_radius_m));
    set_random_max_cone(seat->worker, seat->world, seat->player, policy);
}

static void set_foci(const seat_t *seat) {
    foci_t *foci = &seat->policy->foci;
    *foci = chance(0.6) ? (foci_t){0} : random_foci();
    ambit_narrow_focus_t narrow[FOCI];
    list_narrow_foci(foci, narrow);
    MUST(ambit_worker_set_narrow_foci(seat->worker->api, seat->world, seat->player, narrow, foci->count));
}

static void set_avatar(const seat_t *seat) {
    uint64_t id = random_entity_of(seat->worker);
    if (!id || is_avatar(id) || truth.entities[id].now.world != world_named(seat->world))
        return;
    MUST(ambit_worker_set_avatar(seat->worker->api, seat->world, seat->player, id));
    truth.entities[id].now.owner = seat->player;
    seat->policy->avatar = id;
    seat->policy->lost_avatar = false;
}

static void send_away(const seat_t *seat) {
    true_player_t *record = &truth.players[seat->player];
    if (chance(0.6))
        return;
    // The last tick of a stay may go by the groups that it sets, or by those before.
    APPEND(&record->memberships, (membership_t){world_named(seat->world),
                                                seat->policy->groups,
                                                {fleet_unix_ns(), fleet_unix_ns() + seconds(0.2)}});
    bool kicks = chance(0.3);
    if (kicks)
        MUST(ambit_worker_kick(seat->worker->api, seat->world, seat->player, "at random"));
    else if (ambit_worker_move_player(seat->worker->api, seat->world, seat->player,
                                      WORLD_NAMES[!world_named(seat->world)], random_point(truth.origin, 150),
                                      NULL, 0))
        return;
    heard_note_departure(seat->worker, seat->player);
    record->kicks += kicks;
    stay_t *stay = stay_of(seat->player);
    stay->is_seated = false;
    stay->is_moving = !kicks;
    if (kicks)
        stays_note_end(seat->player);
    else
        stay->moved_ns = fleet.now_ns;
}

static void change_seat(sim_worker_t *worker, bool holds_still) {
#define CHANGE(function)                                                                                     \
    { #function, function }
    static const struct {
        const char *name;
        void (*apply)(const seat_t *seat);
    } CHANGES[] = {CHANGE(set_groups), CHANGE(set_groups), CHANGE(set_pins),   CHANGE(set_limits),
                   CHANGE(set_foci),   CHANGE(set_avatar), CHANGE(set_avatar), CHANGE(send_away)};
    uint64_t player = 1 + random_below(PLAYERS);
    for (size_t world = 0; world < WORLDS; world++) {
        policy_t *policy = seat_at(worker, world, player);
        if (!policy || truth.entities[policy->avatar].frozen)
            continue;
        size_t count = sizeof CHANGES / sizeof *CHANGES,
               change = holds_still ? count - 1 : random_below(count);
        CHANGES[change].apply(&(seat_t){worker, WORLD_NAMES[world], player, policy});
        trace("%s: %s for player %" PRIu64 " in %s: groups %x avatar %" PRIu64 " free %d radius %g",
              worker->name, CHANGES[change].name, player, WORLD_NAMES[world], policy->groups, policy->avatar,
              policy->free_focus, policy->max_radius_m);
    }
}

void change_a_seat(sim_worker_t *worker) {
    change_seat(worker, false);
}

void send_a_player_away(sim_worker_t *worker) {
    if (chance(0.1))
        change_seat(worker, true);
}

void record_seats(const sim_worker_t *worker) {
    for (uint64_t player = 1; player <= PLAYERS; player++)
        for (size_t world = 0; world < WORLDS; world++) {
            policy_t *policy = seat_at(worker, world, player);
            if (policy)
                record_groups(player, world, policy);
        }
}

static policy_t policy_from(const ambit_claims_t *claims, uint64_t player) {
    policy_t policy = {.groups = own_group(player),
                       .free_focus = claims->free_focus,
                       .counts = claims->counts,
                       .max_radius_m = claims->max_radius_m,
                       .start = claims->start};
    for (size_t i = 0; i < claims->group_count; i++)
        policy.groups |= 1u << claims->groups[i];
    return policy;
}

static void note_seat_event(const sim_worker_t *worker, const ambit_worker_event_t *event) {
    stays_note_worker_event(event);
    if (event->type == AMBIT_WORKER_PLAYER_LEFT && (event->moved || event->error == AMBIT_EKICKED))
        heard_note_ending(worker, event->player);
    true_player_t *record = &truth.players[event->player];
    size_t world = world_named(event->world);
    policy_t *policy = &record->seats[index_of(worker)][world];
    policy_t *luggage = event->entity ? &truth.entities[event->entity].luggage : &record->luggage;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED) {
        *policy = policy_from(event->claims, event->player);
        // A seat made for a player whose worker died starts where the avatar was, to within the last tick.
        policy->lost_avatar =
            truth.faulty && !event->moved && !amb_vec3_equals(policy->start, record->client->claims.start);
        record_groups(event->player, world, policy);
    } else if (event->type == AMBIT_WORKER_PLAYER_ARRIVED) {
        *policy = *luggage;
    } else if (event->type == AMBIT_WORKER_PLAYER_DEPARTED) {
        *luggage = *policy;
        *policy = (policy_t){0};
    } else if (event->type == AMBIT_WORKER_PLAYER_LEFT) {
        end_membership(event->player, policy);
        *policy = (policy_t){0};
    }
}

void note_worker_event(sim_worker_t *worker, const ambit_worker_event_t *event) {
    REQUIRE(event->type != AMBIT_WORKER_REJECTED || truth.faulty ||
                (event->error == AMBIT_ERULES && truth.has_changed_rules),
            "%s: entity %" PRIu64 " was rejected: %s", worker->name, event->entity, event->text);
    for (size_t i = 0; event->type == AMBIT_WORKER_ENTITY_ARRIVED && i < event->family_count; i++) {
        truth.entities[event->family[i]].arrived_ns = fleet.now_ns;
        sent_note_adopted_copy(worker, event->family[i]);
        truth.entities[event->family[i]].is_doubted |= event->error && (truth.crashed || truth.forgetful);
    }
    for (size_t i = 0; event->type == AMBIT_WORKER_ENTITY_DEPARTED && event->error == AMBIT_EREPLACED &&
                       i < event->family_count;
         i++)
        sent_note_dropped_copy(worker, event->family[i]);
    for (uint64_t id = 1; event->type == AMBIT_WORKER_HANDOVER_DUE && id <= IDS; id++)
        truth.entities[id].frozen |= descends_from(id, event->entity);
    if (event->type == AMBIT_WORKER_INPUT || event->type == AMBIT_WORKER_MESSAGE)
        sent_note_arrival(worker, event);
    else if (event->player && event->type != AMBIT_WORKER_REWOUND)
        note_seat_event(worker, event);
    rewinds_note_event(worker, event);
}
