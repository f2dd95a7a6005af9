#include "tests/sim/model/audit.h"

#include "tests/sim/model/rules.h"

#include <stdio.h>

// The earliest versions that can explain what a client was last told of an entity.
typedef struct knowledge {
    size_t pose_version, style_version, field_versions[FIELDS];
    bool seen_since_rest;
} knowledge_t;

typedef struct hearing {
    uint64_t kind, entity, order;
} hearing_t;

typedef struct ledger {

    size_t world;
    knowledge_t entities[WORLDS][IDS + 1];      // an id in another world is another entity
    amb_map_t heard;                            // the kinds of events
    AMB_ARRAY(hearing_t) hearings;              // of the reliable ones in this world
    uint64_t last_numbers[WORKERS][2][IDS + 1]; // of inputs and of messages, by the entity that they name
    amb_map_t awaited;                          // the numbers of messages to the seat's holder
} ledger_t;

static ledger_t ledgers[PLAYERS + 1];
static amb_map_t arrived_numbers;
static uint64_t last_number;
static size_t events_before_rest;

typedef struct question {
    uint64_t player;
    const ambit_client_event_t *event;
    bool (*explains)(const struct question *question, const entity_state_t *state, groups_t groups);
} question_t;

static knowledge_t *knowledge_of(uint64_t player, uint64_t id) {
    return &ledgers[player].entities[ledgers[player].world][id];
}

static bool ends_before(span_t a, span_t b, int64_t skew_ns) {
    return b.from_ns - skew_ns >= a.until_ns + (a.from_ns == a.until_ns);
}

static bool overlap(span_t a, span_t b, int64_t skew_ns) {
    return !ends_before(a, b, skew_ns) && !ends_before(b, a, skew_ns);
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
            overlap(membership->span, version->span, truth.skew_ns) &&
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

static void require_explanation(const question_t *question, const char *what, size_t *known) {
    size_t versions = truth.entities[question->event->entity].versions.count;
    *known = first_explanation(question, *known);
    REQUIRE(*known < versions, "player %" PRIu64 " was told %s of entity %" PRIu64 " that %s",
            question->player, what, question->event->entity,
            first_explanation(question, 0) < versions ? "is older than it knew"
                                                      : "was never true while allowed");
}

static bool has_pose(const question_t *question, const entity_state_t *state, groups_t groups) {
    (void)groups;
    return state->parent == question->event->parent && pose_matches(&question->event->pose, &state->pose);
}

static bool has_style(const question_t *question, const entity_state_t *state, groups_t groups) {
    (void)groups;
    return state->kind == question->event->kind && state->flags == question->event->flags;
}

static bool has_field(const question_t *question, const entity_state_t *state, groups_t groups) {
    const ambit_client_event_t *event = question->event;
    const field_t *field = &state->fields[event->number];
    if (event->data_size < sizeof field->stamp ||
        memcmp(event->data, &field->stamp, sizeof field->stamp) != 0)
        return false;
    size_t size;
    const uint8_t *bytes = field_bytes(field->stamp, &size);
    return may_read(state, field, question->player, groups) && size == event->data_size &&
           !memcmp(bytes, event->data, size);
}

static void require_true_time(uint64_t player, const ambit_client_event_t *event) {
    const true_entity_t *entity = &truth.entities[event->entity];
    span_t instant = {event->time_ns, event->time_ns};
    for (size_t i = entity->versions.count; i--;)
        if (overlap(entity->versions.items[i].span, instant, truth.skew_ns) &&
            pose_matches(&event->pose, &entity->versions.items[i].state.pose))
            return;
    fail_test(__FILE__, __LINE__,
              "player %" PRIu64 ": entity %" PRIu64 " did not have that pose at that time", player,
              event->entity);
}

static void audit_state(uint64_t player, const ambit_client_event_t *event) {
    knowledge_t *known = knowledge_of(player, event->entity);

    require_explanation(&(question_t){player, event, has_pose}, "a pose", &known->pose_version);
    require_explanation(&(question_t){player, event, has_style}, "a kind or flags", &known->style_version);
    // The entities of a worker that a gateway has lost leave as destroyed too.
    REQUIRE(event->cause != AMBIT_LEAVE_DESTROYED || truth.faulty ||
                truth.entities[event->entity].died_ns >=
                    truth.entities[event->entity].versions.items[known->pose_version].span.from_ns,
            "player %" PRIu64 " was told that entity %" PRIu64 " is destroyed, which it is not", player,
            event->entity);
    if (event->type == AMBIT_CLIENT_LEAVE)
        known->seen_since_rest = false;
    else if (!fleet.clocks_are_wrong)
        require_true_time(player, event);
}

static bool was_member(uint64_t player, const true_event_t *sent) {
    const true_player_t *record = &truth.players[player];
    // A gateway may fan out a tick after the next has been applied.
    int64_t skew_ns = truth.skew_ns + seconds(0.3);
    for (size_t i = 0; i < record->memberships.count; i++) {
        const membership_t *membership = &record->memberships.items[i];
        if (membership->world == sent->world && membership->groups >> sent->emission.group & 1 &&
            overlap(membership->span, (span_t){sent->time_ns, sent->time_ns}, skew_ns))
            return true;
    }
    return false;
}

// Each worker's come in its order. Only those of an entity that leaves may go ahead, so that its id can
// return.
static void require_in_order(uint64_t player, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    const journal_t *journal = &truth.players[player].client->journal;
    for (size_t i = 0; i < ledger->hearings.count; i++) {
        const hearing_t *earlier = &ledger->hearings.items[i];
        REQUIRE(earlier->kind < event->number ||
                    truth.events.items[earlier->kind].worker != truth.events.items[event->number].worker ||
                    journal_find(journal, earlier->entity)->leave_order > earlier->order,
                "player %" PRIu64 " heard event %" PRIu64 " after %" PRIu64, player, event->number,
                earlier->kind);
    }
    APPEND(&ledger->hearings, (hearing_t){event->number, event->entity, journal->order});
}

static void audit_game_event(uint64_t player, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    REQUIRE(event->number < truth.events.count, "player %" PRIu64 " heard an event that was never sent",
            player);
    const true_event_t *sent = &truth.events.items[event->number];
    const ambit_emission_t *emission = &sent->emission;
    size_t size;
    const uint8_t *bytes = field_bytes(emission->kind, &size);
    bool intact = (event->time_ns == sent->time_ns || fleet.clocks_are_wrong) &&
                  event->data_size == emission->data_size &&
                  (!event->data_size || !memcmp(event->data, bytes, size)) &&
                  event->entity == (emission->target == AMBIT_TO_VIEWERS ? emission->id : 0);
    bool addressed = ledger->world == sent->world &&
                     (emission->target != AMBIT_TO_PLAYER || emission->id == player) &&
                     (!emission->group || was_member(player, sent));
    REQUIRE(intact && addressed, "player %" PRIu64 " heard event %u, which %s", player, emission->kind,
            intact ? "was not for it" : "has changed");
    REQUIRE(!amb_map_get(&ledger->heard, emission->kind), "player %" PRIu64 " heard event %u twice", player,
            emission->kind);
    REQUIRE(amb_map_put(&ledger->heard, emission->kind, 1), "the test ran out of memory");
    if (emission->reliable)
        require_in_order(player, event);
}

// Once it has joined, no fault of a gateway, a worker or the network closes a client that can get tokens.
static void audit_close(uint64_t player, const ambit_client_event_t *event) {
    true_player_t *record = &truth.players[player];
    int error = event->error;
    bool was_kicked = error == AMBIT_EKICKED && record->kicks;
    // An earlier login's handshake may finish after this one's.
    bool was_overtaken = error == AMBIT_EREPLACED && record->disturbed;
    bool was_starved = error == AMBIT_ENOMEM && record->client->heap.failures;
    // A client whose clock is wrong blames the token for silence.
    bool was_unanswered =
        error == AMBIT_ETIMEOUT || (error == AMBIT_EEXPIRED && record->client->unix_offset_ns > 0);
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

// Nothing orders one world's events against another's.
static void enter_world(ledger_t *ledger, size_t world) {
    ledger->world = world;
    ledger->hearings.count = 0;
}

static void audit_event(sim_client_t *client, const ambit_client_event_t *event) {
    uint64_t player = client->claims.player;
    REQUIRE(event->entity <= IDS, "player %" PRIu64 " heard of entity %" PRIu64, player, event->entity);

    if (event->type == AMBIT_CLIENT_ENTER || event->type == AMBIT_CLIENT_UPDATE ||
        event->type == AMBIT_CLIENT_LEAVE)
        audit_state(player, event);
    else if (event->type == AMBIT_CLIENT_FIELD && event->data)
        require_explanation(&(question_t){player, event, has_field}, "a field",
                            &knowledge_of(player, event->entity)->field_versions[event->number]);
    else if (event->type == AMBIT_CLIENT_EVENT)
        audit_game_event(player, event);
    else if (event->type == AMBIT_CLIENT_WORLD)
        enter_world(&ledgers[player], world_named(event->text));

    else if (event->type == AMBIT_CLIENT_CLOSED)
        audit_close(player, event);
    if (event->type == AMBIT_CLIENT_WORLD || event->type == AMBIT_CLIENT_RESUMED)
        truth.players[player].disturbed = true;
}

static void free_ledger(ledger_t *ledger) {
    amb_map_free(&ledger->heard);
    amb_array_free(&ledger->hearings);
    amb_map_free(&ledger->awaited);
    *ledger = (ledger_t){0};
}

void audit_client(sim_client_t *client) {
    free_ledger(&ledgers[client->claims.player]);

    client->on_event = audit_event;
}

void send_numbered(sim_client_t *client, uint64_t entity, bool reliable) {
    uint64_t content[] = {++last_number, client->claims.player, entity};
    if (!reliable)
        ambit_client_send_input(client->api, entity, content, sizeof content);
    else if (!ambit_client_send_message(client->api, entity, content, sizeof content) && !entity)
        REQUIRE(amb_map_put(&ledgers[client->claims.player].awaited, last_number, 1),
                "the test ran out of memory");
}

void audit_numbered(const sim_worker_t *worker, const ambit_worker_event_t *event) {
    uint64_t content[3];
    REQUIRE(event->data_size == sizeof content, "%s got %zu bytes", worker->name, event->data_size);
    memcpy(content, event->data, sizeof content);
    uint64_t number = content[0], player = content[1], entity = content[2];
    REQUIRE(player == event->player && (!entity || entity == event->entity),
            "number %" PRIu64 " is mislabelled", number);
    REQUIRE(!amb_map_get(&arrived_numbers, number), "number %" PRIu64 " arrived twice", number);
    REQUIRE(amb_map_put(&arrived_numbers, number, 1), "the test ran out of memory");
    amb_map_remove(&ledgers[player].awaited, number);
    uint64_t *last =
        &ledgers[player].last_numbers[index_of(worker)][event->type == AMBIT_WORKER_MESSAGE][entity];
    // A message that a giver forwards can be overtaken by one that goes straight to the taker.
    int64_t arrived_ns = entity ? truth.entities[entity].arrived_ns : truth.players[player].arrived_ns;
    bool may_be_overtaken = event->type == AMBIT_WORKER_MESSAGE && arrived_ns &&
                            fleet.now_ns - arrived_ns < seconds(truth.faulty ? 15 : 2);
    REQUIRE(number > *last || may_be_overtaken || truth.players[player].disturbed,
            "%s got player %" PRIu64 "'s number %" PRIu64 " after %" PRIu64, worker->name, player, number,
            *last);
    *last = number;
}

void audit_restarted(const sim_worker_t *worker) {
    for (uint64_t player = 1; player <= PLAYERS; player++)
        memset(ledgers[player].last_numbers[index_of(worker)], 0, sizeof *ledgers[player].last_numbers);
}

static bool is_owed(uint64_t player, size_t world, const true_event_t *sent) {
    const ambit_emission_t *emission = &sent->emission;
    if (!emission->reliable || emission->group || sent->world != world)
        return false;
    if (emission->target == AMBIT_TO_VIEWERS)
        return knowledge_of(player, emission->id)->seen_since_rest;
    return emission->target == AMBIT_TO_WORLD ||
           (emission->target == AMBIT_TO_PLAYER && emission->id == player);
}

const char *undelivered(uint64_t player, size_t world) {
    static char text[64];
    if (truth.faulty || truth.players[player].disturbed)
        return NULL;
    for (size_t kind = events_before_rest; kind < truth.events.count; kind++)
        if (is_owed(player, world, &truth.events.items[kind]) && !amb_map_get(&ledgers[player].heard, kind)) {
            snprintf(text, sizeof text, "has not heard event %zu", kind);
            return text;
        }
    return ledgers[player].awaited.count ? "sent a message that has not arrived" : NULL;
}

void audit_mark_rest(void) {
    events_before_rest = truth.events.count;
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        truth.players[player].disturbed = false;
        amb_map_clear(&ledgers[player].awaited);
        for (uint64_t id = 1; id <= IDS; id++)
            knowledge_of(player, id)->seen_since_rest =
                journal_find(&truth.players[player].client->journal, id)->present;
    }
}

void audit_free(void) {
    for (uint64_t player = 1; player <= PLAYERS; player++)
        free_ledger(&ledgers[player]);
    amb_map_free(&arrived_numbers);
    last_number = events_before_rest = 0;
}
