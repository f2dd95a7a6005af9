#include "tests/sim/model/audit.h"

#include "tests/sim/model/field_values.h"
#include "tests/sim/model/heard.h"
#include "tests/sim/model/sampled_game.h"
#include "tests/sim/model/sent.h"
#include "tests/sim/model/stays.h"

// The earliest versions that can explain what a client was last told of an entity.
typedef struct knowledge {
    size_t pose_version, style_version, field_versions[FIELDS];
    bool has_appeared; // as it was at an event that the client had missed
} knowledge_t;

typedef struct ledger {

    size_t world;
    knowledge_t entities[WORLDS][IDS + 1]; // an id in another world is another entity

} ledger_t;

static ledger_t ledgers[PLAYERS + 1];

typedef struct question {
    uint64_t player;
    const ambit_client_event_t *event;
    bool (*explains)(const struct question *question, const entity_state_t *state, groups_t groups);
} question_t;

static knowledge_t *knowledge_of(uint64_t player, uint64_t id) {
    return &ledgers[player].entities[ledgers[player].world][id];
}

static bool version_explains(const question_t *question, const version_t *version) {
    const true_player_t *player = &truth.players[question->player];
    // A child that a gateway keeps from a cut link may meet a later state of its parent, which is audited by
    // itself.
    entity_state_t state = version->state;
    if (truth.faulty)
        memset(state.gates + 1, 0, DEPTH * sizeof *state.gates);
    for (size_t i = player->memberships.count; i--;) {
        const membership_t *membership = &player->memberships.items[i];
        if (membership->world == ledgers[question->player].world &&
            spans_overlap(membership->span, version->span, truth.skew_ns) &&
            is_allowed(&state, membership->world, membership->groups) &&
            question->explains(question, &state, membership->groups))
            return true;
    }
    return false;
}

static size_t first_explanation(const question_t *question, size_t from) {
    const true_entity_t *entity = &truth.entities[question->event->entity];
    while (from < entity->versions.count && !version_explains(question, &entity->versions.items[from]))
        from++;
    return from;
}

static bool explains_appearance(const question_t *question) {
    const true_entity_t *entity = &truth.entities[question->event->entity];
    bool has_appeared = knowledge_of(question->player, question->event->entity)->has_appeared;
    for (size_t i = 0; (i = first_explanation(question, i)) < entity->versions.count; i++)
        if (has_appeared ||
            heard_may_appear(question->player, question->event->entity, entity->versions.items[i].span))
            return true;
    return false;
}

// Returns whether it is no older than what the client knew.
static bool require_explanation(const question_t *question, const char *what, size_t *known) {
    // Nor does an appearance outdate what a gateway shows of a worker that it has not heard from.
    knowledge_t *knowledge = knowledge_of(question->player, question->event->entity);
    ambit_client_event_type_t type = question->event->type;
    bool may_appear = type == AMBIT_CLIENT_ENTER || (knowledge->has_appeared && type != AMBIT_CLIENT_UPDATE);
    if ((truth.faulty || fleet.workers.count > 1) && may_appear && explains_appearance(question)) {
        knowledge->has_appeared = true;
        return false;
    }
    size_t versions = truth.entities[question->event->entity].versions.count,
           found = first_explanation(question, *known);
    if (found < versions) {
        *known = found;
        return true;
    }
    REQUIRE(explains_appearance(question), "player %" PRIu64 " was told %s of entity %" PRIu64 " that %s",
            question->player, what, question->event->entity,
            first_explanation(question, 0) < versions ? "is older than it knew"
                                                      : "was never true while allowed");
    knowledge->has_appeared = true;
    return false;
}

static bool has_pose(const question_t *question, const entity_state_t *state, groups_t groups) {
    (void)groups;
    return state->parent == question->event->parent && pose_matches(&question->event->pose, &state->pose);
}

static bool has_style(const question_t *question, const entity_state_t *state, groups_t groups) {
    (void)groups;
    return state->kind == question->event->wide_kind && state->flags == question->event->flags;
}

static bool has_field(const question_t *question, const entity_state_t *state, groups_t groups) {
    const ambit_client_event_t *event = question->event;
    const field_t *field = &state->fields[event->number];
    return field->stamp && is_value_of(field->stamp, event->data, event->data_size) &&
           may_read(state, field, question->player, groups);
}

static void require_true_time(uint64_t player, const ambit_client_event_t *event) {
    const true_entity_t *entity = &truth.entities[event->entity];
    span_t instant = {event->time_ns, event->time_ns};
    for (size_t i = entity->versions.count; i--;)
        if (spans_overlap(entity->versions.items[i].span, instant, truth.skew_ns) &&
            pose_matches(&event->pose, &entity->versions.items[i].state.pose))
            return;
    fail_test(__FILE__, __LINE__,
              "player %" PRIu64 ": entity %" PRIu64 " did not have that pose at that time", player,
              event->entity);
}

static bool has_sampled(const question_t *question, const entity_state_t *state, groups_t groups) {
    return has_pose(question, state, groups) &&
           holds_sampled(question->player, question->event->entity, (uint32_t)question->event->number, state,
                         groups);
}

// A value for everyone may date from the entity's last move, before the player could see the entity. The pose
// is audited by itself.
static bool has_sampled_in(const question_t *question, const version_t *version) {
    const sampled_state_t *sampled = &version->state.sampled[question->event->number];
    return sampled->size && sampled->field.audience == AMBIT_AUDIENCE_EVERYONE
               ? has_sampled(question, &version->state, 0)
               : version_explains(question, version);
}

// A gateway that refuses a new parent keeps the pose under the old one, and takes the rest of the update.
static bool explains_sampled(const question_t *question, const true_entity_t *entity, size_t at) {
    if (has_sampled_in(question, &entity->versions.items[at]))
        return true;
    version_t version = entity->versions.items[at];
    if (!truth.cramped || !at || entity->versions.items[at - 1].state.parent == version.state.parent)
        return false;
    version.state.parent = entity->versions.items[at - 1].state.parent;
    version.state.pose = entity->versions.items[at - 1].state.pose;
    return has_sampled_in(question, &version);
}

// The view may be ahead of the event, so this asks about the view: each sampled field, or its absence, goes
// with the pose of some one commit.
static void audit_sampled(uint64_t player, uint64_t id) {
    const ambit_client_t *api = truth.players[player].client->api;
    ambit_client_entity_t held = {.size = sizeof held};
    ambit_client_world_t world = {.size = sizeof world};
    if (ambit_client_get_entity(api, id, &held) || ambit_client_get_world(api, &world) ||
        world_named(world.name) != ledgers[player].world)
        return;
    const true_entity_t *entity = &truth.entities[id];
    for (uint32_t slot = 0; slot < SAMPLED_FIELDS; slot++) {
        ambit_client_event_t shown = {
            .entity = id, .parent = held.parent, .number = slot, .pose = held.local};
        size_t i = entity->versions.count;
        while (i && !explains_sampled(&(question_t){player, &shown, has_sampled}, entity, i - 1))
            i--;
        REQUIRE(i,
                "player %" PRIu64 " holds sampled field %u of entity %" PRIu64
                " as it never was with that pose while allowed",
                player, slot, id);
    }
}

static void audit_state(uint64_t player, const ambit_client_event_t *event) {
    knowledge_t *known = knowledge_of(player, event->entity);

    bool had_appeared = known->has_appeared;
    bool is_in_order =
        require_explanation(&(question_t){player, event, has_pose}, "a pose", &known->pose_version);
    is_in_order &= require_explanation(&(question_t){player, event, has_style}, "a kind or flags",
                                       &known->style_version);
    // The entities of a worker that a gateway has lost leave as destroyed too. So does a child that left its
    // parent just in time, if another worker's reuse of the parent's id is heard of first.
    int64_t known_ns = truth.entities[event->entity].versions.items[known->pose_version].span.from_ns;
    REQUIRE(event->cause != AMBIT_LEAVE_DESTROYED || truth.faulty || known->has_appeared ||
                truth.entities[event->entity].died_ns >= known_ns ||
                (fleet.workers.count > 1 && truth.entities[event->parent].died_ns >= known_ns),
            "player %" PRIu64 " was told that entity %" PRIu64 " is destroyed, which it is not", player,
            event->entity);
    known->has_appeared &= event->type != AMBIT_CLIENT_LEAVE && !is_in_order;
    // When a lost worker's entity gives way, an earlier one with its id may yet come in from a stalled link.
    if (event->cause == AMBIT_LEAVE_DESTROYED && truth.crashed && fleet.workers.count > 1)
        *known = (knowledge_t){0};
    if ((event->type == AMBIT_CLIENT_ENTER ||
         (event->type == AMBIT_CLIENT_UPDATE && is_in_order && !had_appeared)) &&
        !fleet.clocks_are_wrong)
        require_true_time(player, event);
    if (event->type != AMBIT_CLIENT_LEAVE)
        audit_sampled(player, event->entity);
}

// Once it has joined, no fault of a gateway, a worker or the network closes a client that can get tokens.
static void audit_close(uint64_t player, const ambit_client_event_t *event) {
    true_player_t *record = &truth.players[player];
    int error = event->error;
    bool was_kicked = error == AMBIT_EKICKED && record->kicks;
    // An earlier login's handshake may finish after this one's.
    bool was_overtaken = error == AMBIT_EREPLACED && record->logged_in_ns >= truth.rested_ns;
    bool was_starved = error == AMBIT_ENOMEM && record->client->heap.failures;
    // A client blames the token for silence if its clock is wrong, or that of a gateway that passed it on.
    bool was_unanswered = error == AMBIT_ETIMEOUT ||
                          (error == AMBIT_EEXPIRED && (record->client->unix_offset_ns > 0 || truth.faulty));
    // A seat can die with its worker before the client has heard of it.
    bool was_turned_away = truth.faulty && (error == AMBIT_EFULL || error == AMBIT_ESHUTDOWN ||
                                            (error == AMBIT_ESEAT && truth.crashed));
    bool has_joined =
        ambit_client_get_world(record->client->api,
                               &(ambit_client_world_t){.size = sizeof(ambit_client_world_t)}) == 0;
    REQUIRE(was_kicked || was_overtaken || was_starved ||
                (!has_joined && (was_unanswered || was_turned_away)),
            "player %" PRIu64 " was closed: %s", player, event->text);
    record->kicks -= was_kicked;
}

// Only a worker that nobody can reach may pass for dead.
static void audit_lost_seat(uint64_t player) {
    REQUIRE(stay_of(player)->ended_ns >= truth.rested_ns || stays_may_lack_a_worker(),
            "player %" PRIu64 " was told that its seat is gone, which it is not", player);
}

static void note_appearance(uint64_t player, const true_event_t *sent) {
    for (uint64_t id = 1; id <= IDS; id++) {
        knowledge_t *known = knowledge_of(player, id);
        if (sent->lineage >> id & 1 && known->pose_version < truth.entities[id].versions.count)
            known->has_appeared |=
                sent->time_ns < truth.entities[id].versions.items[known->pose_version].span.from_ns;
    }
}

static void audit_event(sim_client_t *client, const ambit_client_event_t *event) {
    uint64_t player = client->claims.player;
    REQUIRE(event->entity <= IDS, "player %" PRIu64 " heard of entity %" PRIu64, player, event->entity);

    heard_note_client_event(player, ledgers[player].world, event);
    if (event->type == AMBIT_CLIENT_ENTER || event->type == AMBIT_CLIENT_UPDATE ||
        event->type == AMBIT_CLIENT_LEAVE)
        audit_state(player, event);
    else if (event->type == AMBIT_CLIENT_FIELD && event->data)
        require_explanation(&(question_t){player, event, has_field}, "a field",
                            &knowledge_of(player, event->entity)->field_versions[event->number]);
    else if (event->type == AMBIT_CLIENT_EVENT && event->entity)
        note_appearance(player, &truth.events.items[event->number]);
    else if (event->type == AMBIT_CLIENT_MESSAGE_LOST)
        sent_note_loss(client, event);
    else if (event->type == AMBIT_CLIENT_WORLD)
        ledgers[player].world = world_named(event->text);
    else if (event->type == AMBIT_CLIENT_NEED_TOKEN && event->error == AMBIT_ESEAT)
        audit_lost_seat(player);
    else if (event->type == AMBIT_CLIENT_CLOSED)
        audit_close(player, event);
    stays_note_client_event(player, event);
}

void audit_client(sim_client_t *client) {
    ledgers[client->claims.player] = (ledger_t){0};
    heard_restart(client->claims.player);
    client->on_event = audit_event;
}
