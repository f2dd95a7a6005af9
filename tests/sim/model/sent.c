#include "tests/sim/model/sent.h"

#include "tests/sim/model/entity_game.h"
#include "tests/sim/model/stays.h"

static const double INPUT_DEADLINE_S = 3;

typedef struct sending {
    const sim_client_t *client;
    uint64_t entity;
    bool reliable, is_lost;
    int64_t sent_ns;
    const sim_worker_t *receiver; // NULL until it arrives
    int64_t arrived_ns;
    uint64_t receiving_entity;
    bool went_with_copy;     // the receiver's copy of that entity has since lost a race
    int64_t seat_known_ns;   // the seat that the client knew was still there at this time
    int64_t seat_reached_ns; // when the last message to arrive at the seat, by then, was sent
    bool was_seated, was_in_view;
    uint32_t leaves; // of its entity, until then
} sending_t;

// The last numbers that arrived from one player's client.
typedef struct progress {
    const sim_client_t *client;
    uint64_t last[WORLDS + 1]
                 [IDS + 1]; // of each world's inputs, and of messages, by the entity that they name
    int64_t seat_known_ns;
} progress_t;

static AMB_ARRAY(sending_t) sendings; // by number, less 1
static progress_t progresses[PLAYERS + 1];
static size_t first_unchecked, first_unchecked_input;
// By entity: a number that came again to a worker which does not hold it. The same poll must go on to say
// that the worker's copy has lost.
static uint64_t doubled_numbers[WORKERS][IDS + 1];
static int64_t adopted_ns[WORKERS][IDS + 1]; // when each worker last got a copy of each entity

static progress_t *progress_of(const sim_client_t *client) {
    progress_t *progress = &progresses[client->claims.player];
    if (progress->client != client)
        *progress = (progress_t){.client = client};
    return progress;
}

void send_numbered(sim_client_t *client, uint64_t entity, bool reliable) {
    uint64_t content[] = {sendings.count + 1, client->claims.player, entity};
    bool is_accepted = reliable ? !ambit_client_send_message(client->api, entity, content, sizeof content)
                                : ambit_client_send_input(client->api, entity, content, sizeof content) > 0;
    if (!is_accepted)
        return;
    const sighting_t *sighting = journal_find(&client->journal, entity);
    trace("player %" PRIu64 " sends %s %" PRIu64 " to %" PRIu64, content[1], reliable ? "message" : "input",
          content[0], entity);
    APPEND(&sendings,
           (sending_t){client, entity, reliable, .sent_ns = fleet.now_ns,
                       .seat_known_ns = amb_max_ns(progress_of(client)->seat_known_ns, truth.rested_ns),
                       .seat_reached_ns = progress_of(client)->seat_known_ns,
                       .was_seated = stay_of(content[1])->is_seated, .was_in_view = sighting->present,
                       .leaves = sighting->leaves});
}

static sending_t *sending_in(const uint8_t *data, size_t size, uint64_t player, uint64_t entity,
                             uint64_t *number) {
    uint64_t content[3];
    REQUIRE(size == sizeof content, "player %" PRIu64 " is said to have sent %zu bytes", player, size);
    memcpy(content, data, sizeof content);
    REQUIRE(content[0] - 1 < sendings.count && content[1] == player && (!content[2] || content[2] == entity),
            "number %" PRIu64 " is mislabelled", content[0]);
    *number = content[0];
    return &sendings.items[content[0] - 1];
}

void sent_note_arrival(const sim_worker_t *worker, const ambit_worker_event_t *event) {
    uint64_t number;
    sending_t *sending = sending_in(event->data, event->data_size, event->player, event->entity, &number);
    trace("%s gets number %" PRIu64, worker->name, number);
    REQUIRE(sending->reliable == (event->type == AMBIT_WORKER_MESSAGE), "number %" PRIu64 " changed its kind",
            number);
    // While two workers each hold a copy of the target, what one of them does with it is going to be dropped.
    size_t copies = stay_of(event->player)->doubled_ns >= sending->sent_ns ? 2 : count_seats(event->player);
    if (sending->receiver && event->entity)
        find_holder(event->entity, &copies);
    if (sending->receiver && event->entity && copies == 1 &&
        !ambit_worker_holds(worker->api, event->entity)) {
        doubled_numbers[index_of(worker)][event->entity] = number;
        copies++;
    }
    // The winner may be stalled, and read what the losing copy took only after that copy has gone.
    REQUIRE(!sending->receiver || (sending->receiver != worker && (copies > 1 || sending->went_with_copy)),
            "number %" PRIu64 " arrived twice", number);
    bool is_again = sending->receiver;
    sending->receiver = worker;
    sending->arrived_ns = fleet.now_ns;
    sending->receiving_entity = event->entity;
    sending->went_with_copy = false;
    if (is_again || sending->client != truth.players[event->player].client)
        return;
    progress_t *progress = progress_of(sending->client);
    uint64_t *last = &progress->last[sending->reliable ? WORLDS : world_named(event->world)][sending->entity];
    // A worker that is cut off with a copy that it has lost reads late what the sender has given up on.
    REQUIRE(number > *last || sending->is_lost ||
                (!sending->reliable && fleet.now_ns - sending->sent_ns > seconds(1)),
            "%s got player %" PRIu64 "'s number %" PRIu64 " after %" PRIu64, worker->name, event->player,
            number, *last);
    *last = number > *last ? number : *last;
    if (sending->reliable && !sending->entity && sending->was_seated)
        progress->seat_known_ns = amb_max_ns(progress->seat_known_ns, sending->sent_ns);
}

void sent_note_loss(const sim_client_t *client, const ambit_client_event_t *event) {
    uint64_t number;
    sending_t *sending =
        sending_in(event->data, event->data_size, client->claims.player, event->entity, &number);
    REQUIRE(sending->reliable && !sending->is_lost && event->error, "number %" PRIu64 " cannot be lost",
            number);
    sending->is_lost = true;
}

void sent_note_adopted_copy(const sim_worker_t *worker, uint64_t id) {
    adopted_ns[index_of(worker)][id] = fleet.now_ns;
}

void sent_note_dropped_copy(const sim_worker_t *worker, uint64_t id) {
    doubled_numbers[index_of(worker)][id] = 0;
    for (size_t i = 0; i < sendings.count; i++) {
        sending_t *sending = &sendings.items[i];
        sending->went_with_copy |= sending->receiver == worker && sending->receiving_entity == id &&
                                   sending->arrived_ns >= adopted_ns[index_of(worker)][id];
    }
}

void sent_check_inputs(void) {
    for (size_t i = 0; i < fleet.workers.count; i++)
        for (uint64_t id = 1; id <= IDS; id++)
            REQUIRE(!doubled_numbers[i][id], "number %" PRIu64 " arrived twice", doubled_numbers[i][id]);
    for (; first_unchecked_input < sendings.count; first_unchecked_input++) {
        const sending_t *sending = &sendings.items[first_unchecked_input];
        if (fleet.now_ns - sending->sent_ns < seconds(INPUT_DEADLINE_S))
            return;
        const stay_t *stay = stay_of(sending->client->claims.player);
        REQUIRE(sending->reliable || sending->entity || sending->receiver ||
                    stay->troubled_ns >= sending->sent_ns || stay->doubted_ns > sending->seat_reached_ns ||
                    truth.entities[stay->policy.avatar].is_doubted,
                "player %" PRIu64 "'s input %zu has not arrived", sending->client->claims.player,
                first_unchecked_input + 1);
    }
}

const char *sent_undelivered(uint64_t player) {
    const sim_client_t *client = truth.players[player].client;
    return ambit_client_unconfirmed(client->api, NULL, 0) ? "has a message that is not confirmed" : NULL;
}

static bool may_be_lost(const sending_t *sending) {
    const sim_client_t *client = sending->client;
    const stay_t *stay = stay_of(client->claims.player);
    if (!client->api || stay->ended_ns >= sending->seat_known_ns)
        return true;
    if (!sending->entity)
        return stay->doubted_ns > sending->seat_reached_ns;
    // The client's view trails the gateway's, and may not show that an entity was out of sight for a moment.
    return !sending->was_in_view ||
           journal_find(&client->journal, sending->entity)->leaves != sending->leaves ||
           stay->moved_ns >= truth.rested_ns || stay->viewpoint_changed_ns >= truth.rested_ns ||
           truth.entities[sending->entity].unsettled_ns >= truth.rested_ns || truth.cramped ||
           truth.entities[sending->entity].is_doubted;
}

void sent_check_losses(void) {
    for (; first_unchecked < sendings.count; first_unchecked++) {
        const sending_t *sending = &sendings.items[first_unchecked];
        // A client that the game closes says so in its result, and cannot wait in a simulation.
        REQUIRE(!sending->reliable || sending->receiver || sending->is_lost || !sending->client->api,
                "message %zu was confirmed, but has not arrived", first_unchecked + 1);
        REQUIRE(!sending->is_lost || may_be_lost(sending),
                "player %" PRIu64 "'s message %zu was lost for no reason", sending->client->claims.player,
                first_unchecked + 1);
    }
}

void sent_free(void) {
    amb_array_free(&sendings);
    memset(progresses, 0, sizeof progresses);
    memset(adopted_ns, 0, sizeof adopted_ns);
    first_unchecked = first_unchecked_input = 0;
}
