#include "tests/worker/scripted_gateway.h"

#include "proto/handover.pb-c.h"

#include <inttypes.h>
#include <stdarg.h>

static void append(char *transcript, const char *format, ...) {
    size_t used = strlen(transcript);
    if (used > TRANSCRIPT_BYTES - 128)
        return;
    if (used)
        used += (size_t)sprintf(transcript + used, ", ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(transcript + used, TRANSCRIPT_BYTES - used, format, arguments);
    va_end(arguments);
}

#define note(gateway, ...) append((gateway)->transcript, __VA_ARGS__)

void send_to_worker(gateway_t *gateway, Amb__Link__ToWorker__BodyCase field, void *body) {
    Amb__Link__ToWorker message = AMB__LINK__TO_WORKER__INIT;
    message.body_case = field;
    message.challenge = body;
    if (field == AMB__LINK__TO_WORKER__BODY_CHALLENGE || field == AMB__LINK__TO_WORKER__BODY_ACCEPTANCE)
        ck_assert_int_eq(amb_output_add_opening(&gateway->to_worker, &message.base), 0);
    else
        ck_assert_int_eq(amb_append_frame(&gateway->to_worker.frames, &message.base), 0);
}

static void send_terms(gateway_t *gateway, char *world, bool closed) {
    amb_grid_message_t grid;
    amb_grid_to_message(&gateway->grid, &grid);
    Amb__Link__Terms terms = AMB__LINK__TERMS__INIT;
    terms.grid = &grid.message;
    terms.profile = (Amb__Link__Profile)gateway->profile;
    terms.rotation = AMB__LINK__ROTATION__ROTATION_YAW;
    terms.worker_grace_s = 5;
    Amb__Link__Subscribe message = AMB__LINK__SUBSCRIBE__INIT;
    message.world = world;
    message.number = ++gateway->number;
    message.whole = true;
    message.closed = closed;
    message.terms = &terms;
    SEND(gateway, SUBSCRIBE, &message);
}

void subscribe_whole(gateway_t *gateway) {
    for (int set = REGIONS; set <= OWNERS; set++)
        amb_map_clear(&gateway->sets[set]);
    send_terms(gateway, "default", false);
}

void subscribe(gateway_t *gateway, key_set_t set, uint64_t key, bool add) {
    Amb__Link__KeyChanges changes = AMB__LINK__KEY_CHANGES__INIT;
    changes.add = changes.remove = &key;
    *(add ? &changes.n_add : &changes.n_remove) = 1;
    if (add)
        amb_map_put(&gateway->sets[set], key, 1);
    else
        amb_map_remove(&gateway->sets[set], key);
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&gateway->sets[set], &cursor, &entry); changes.count++)
        changes.hash += amb_key_hash(entry.key);
    Amb__Link__Subscribe message = AMB__LINK__SUBSCRIBE__INIT;
    message.world = "default";
    message.number = ++gateway->number;
    *(set == REGIONS ? &message.regions : set == IDS ? &message.entities : &message.owners) = &changes;
    SEND(gateway, SUBSCRIBE, &message);
}

uint64_t region_at(const gateway_t *gateway, double x) {
    uint64_t key;
    ck_assert_int_eq(ambit_grid_locate(&gateway->grid, (ambit_vec3_t){x, 0, 0}, &key), 0);
    return key;
}

Amb__Link__Join join_message(uint64_t player, uint64_t session, uint64_t seat) {
    Amb__Link__Join message = AMB__LINK__JOIN__INIT;
    message.world = "default";
    message.player = player;
    message.session = session;
    message.seat = seat;
    message.assign = !seat;
    message.sender = SENDER;
    return message;
}

void join(gateway_t *gateway, uint64_t player, uint64_t session, uint64_t seat) {
    Amb__Link__Join message = join_message(player, session, seat);
    SEND(gateway, JOIN, &message);
}

Amb__Link__Order fresh(uint64_t number) {
    return behind(0, number);
}

Amb__Link__Order again(uint64_t number) {
    Amb__Link__Order order = fresh(number);
    order.repeat = true;
    return order;
}

Amb__Link__Order behind(uint64_t previous, uint64_t number) {
    Amb__Link__Order order = AMB__LINK__ORDER__INIT;
    order.sender = SENDER;
    order.previous = previous;
    order.number = number;
    return order;
}

Amb__Link__Input input_message(uint64_t player, uint64_t entity, Amb__Link__Order *order) {
    Amb__Link__Input message = AMB__LINK__INPUT__INIT;
    message.world = "default";
    message.player = player;
    message.entity = entity;
    message.order = order;
    return message;
}

void send_input(gateway_t *gateway, uint64_t player, uint64_t entity, Amb__Link__Order order) {
    Amb__Link__Input message = input_message(player, entity, &order);
    SEND(gateway, INPUT, &message);
}

void input(gateway_t *gateway, uint64_t player, uint64_t entity, uint32_t number) {
    send_input(gateway, player, entity, fresh(number));
}

void send_message(gateway_t *gateway, uint64_t player, uint64_t entity, Amb__Link__Order order) {
    Amb__Link__Message message = AMB__LINK__MESSAGE__INIT;
    message.world = "default";
    message.player = player;
    message.entity = entity;
    message.order = &order;
    message.data = (ProtobufCBinaryData){1, &(uint8_t){(uint8_t)order.number}};
    SEND(gateway, MESSAGE, &message);
}

// `field` is what field 0 began with before.
static replica_t replica_of(const Amb__Link__Entity *entity, uint8_t field) {
    for (size_t i = 0; i < entity->n_fields; i++)
        if (!entity->fields[i]->index)
            field = entity->fields[i]->removed ? 0 : entity->fields[i]->value.data[0];
    return (replica_t){true,          entity->follows_events, entity->epoch,
                       entity->birth, entity->parent,         amb_vec3_from_message(entity->position),
                       field};
}

static void hear_entity(gateway_t *gateway, const Amb__Link__Entity *entity) {
    note(gateway, entity->all_fields ? "entity %" PRIu64 : "state %" PRIu64 " with %zu fields", entity->id,
         entity->n_fields);
    if (entity->id >= MAX_ID)
        return;
    replica_t *replica = &gateway->entities[entity->id];
    if (!entity->all_fields)
        ck_assert(replica->present && replica->birth == entity->birth);
    *replica = replica_of(entity, entity->all_fields ? 0 : replica->field);
}

static void hear_event(gateway_t *gateway, const Amb__Link__Event *event) {
    note(gateway, "event %u", event->kind);
    heard_event_t heard = {
        event->kind,   event->number,    event->birth,    event->time_ns,
        event->age_ns, event->destroyed, event->replayed, .lineage_count = event->n_lineage};
    if (event->n_lineage) {
        heard.root = replica_of(event->lineage[0], 0);
        heard.entity = replica_of(event->lineage[event->n_lineage - 1], 0);
    }
    if (gateway->events < MAX_KEPT_EVENTS)
        gateway->kept_events[gateway->events] = heard;
    gateway->events++;
}

static void hear_receipt(gateway_t *gateway, const Amb__Link__Receipt *receipt) {
    static const char *const outcomes[] = {"taken", "later", "absent", "lost"};
    append(gateway->receipts, "%s %s%" PRIu64 "%s%s", outcomes[receipt->outcome],
           receipt->input ? "input " : "", receipt->number, *receipt->taker ? " at " : "", receipt->taker);
}

static void hear_poses(gateway_t *gateway, const Amb__Link__Poses *poses) {
    bool large = gateway->profile == AMBIT_PROFILE_LARGE;
    ck_assert(poses->n_large == (large ? 3 * poses->n_ids : 0) &&
              poses->n_compact == (large ? 0 : 3 * poses->n_ids));
    ck_assert_uint_eq(poses->n_rotations, poses->n_ids);
    gateway->rows += poses->n_ids;
    for (size_t i = 0; i < poses->n_ids; i++) {
        if (poses->ids[i] >= MAX_ID)
            continue;
        note(gateway, "row %" PRIu64, poses->ids[i]);
        ck_assert(gateway->entities[poses->ids[i]].present);
        gateway->entities[poses->ids[i]].position.x = large ? poses->large[3 * i] : poses->compact[3 * i];
    }
}

static void hear_seats(gateway_t *gateway, const Amb__Link__Changes *changes) {
    for (size_t i = 0; i < changes->n_seats; i++) {
        const Amb__Link__Seat *seat = changes->seats[i];
        note(gateway, "seat %" PRIu64 " in %zu groups", seat->session, seat->claims->n_groups);
        gateway->seat_number = seat->number;
        gateway->seat_version = seat->version;
        gateway->seat_rank = seat->rank;
        gateway->seat_events_after = seat->events_after;
    }
    for (size_t i = 0; i < changes->n_unseats; i++)
        note(gateway, "unseat %" PRIu64 " %s", changes->unseats[i]->session,
             ambit_error_name(changes->unseats[i]->error));
}

static void hear_changes(gateway_t *gateway, const Amb__Link__Changes *changes) {
    static const char *const causes[] = {"destroyed", "left", "handed over"};
    gateway->answered = changes->answers;
    for (size_t i = 0; i < changes->n_entities; i++)
        hear_entity(gateway, changes->entities[i]);
    if (changes->poses)
        hear_poses(gateway, changes->poses);
    for (size_t i = 0; i < changes->n_applied; i++)
        note(gateway, "applied %u", changes->applied[i]->input);
    hear_seats(gateway, changes);
    for (size_t i = 0; i < changes->n_events; i++)
        hear_event(gateway, changes->events[i]);
    if (changes->progress)
        gateway->progress = *changes->progress;
    for (size_t i = 0; i < changes->n_removals; i++) {
        note(gateway, "%s %" PRIu64, causes[changes->removals[i]->cause], changes->removals[i]->id);
        if (changes->removals[i]->id < MAX_ID)
            gateway->entities[changes->removals[i]->id].present = false;
    }
}

// It accepts a worker that has not proved the secret too, as an impostor would.
static void hear_response(gateway_t *gateway, const Amb__Link__Response *response) {
    amb_key_ring_t secrets;
    amb_opening_t *opening = &gateway->opening;
    ck_assert_int_eq(amb_key_ring_parse(gateway->secret, &secrets), 0);
    ck_assert(amb_opening_hear(opening, response->version, response->public_key));
    if (amb_opening_proven_secret(opening, &secrets, response->proofs, response->n_proofs))
        note(gateway, "proven");
    uint8_t proof[AMB_LINK_PROOF_BYTES];
    amb_opening_prove(opening, secrets.keys[0], proof);
    Amb__Link__Acceptance acceptance = AMB__LINK__ACCEPTANCE__INIT;
    acceptance.proof = (ProtobufCBinaryData){sizeof proof, proof};
    SEND(gateway, ACCEPTANCE, &acceptance);
    ck_assert(
        amb_opening_finish(opening, secrets.keys[0], &gateway->from_worker.key, &gateway->to_worker.key));
    gateway->to_worker.frames.count = 0; // pings that were due before
    Amb__Link__Welcome welcome = AMB__LINK__WELCOME__INIT;
    welcome.gateway = gateway->identity;
    SEND(gateway, WELCOME, &welcome);
}

static void hear_relay(gateway_t *gateway, const Amb__Link__Relay *relay) {
    static const char *const bodies[] = {"", "", "offer", "answer", "claim", "forward"};
    Amb__Handover__Letter *letter = amb__handover__letter__unpack(NULL, relay->body.len, relay->body.data);
    note(gateway, "%s to %s", bodies[letter->body_case], relay->to);
    amb__handover__letter__free_unpacked(letter, NULL);
    gateway->letter.count = 0;
    amb_buffer_append(&gateway->letter, relay->body.data, relay->body.len);
}

static void hear(gateway_t *gateway, const Amb__Link__ToGateway *message) {
    switch (message->body_case) {
    case AMB__LINK__TO_GATEWAY__BODY_RESPONSE:
        hear_response(gateway, message->response);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_DECLARE:
        for (size_t i = 0; i < message->declare->n_worlds; i++)
            send_terms(gateway, message->declare->worlds[i]->world, true);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_COMMIT:
        gateway->frames++;
        gateway->commits += !message->commit->more;
        for (size_t i = 0; i < message->commit->n_changes; i++)
            hear_changes(gateway, message->commit->changes[i]);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RELAY:
        hear_relay(gateway, message->relay);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RESYNC:
        note(gateway, "resync");
        break;
    case AMB__LINK__TO_GATEWAY__BODY_NO_SEAT:
        note(gateway, message->no_seat->in_transit ? "in transit"
                      : message->no_seat->holds    ? "holds"
                                                   : "no seat");
        break;
    case AMB__LINK__TO_GATEWAY__BODY_HELLO:
        gateway->incarnation = message->hello->incarnation;
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RECEIPT:
        hear_receipt(gateway, message->receipt);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_MOVE:
        note(gateway, "%s to %s", message->move->to_seat ? "moved" : "move", message->move->to_world);
        gateway->moved_last_message = message->move->last_message;
        break;
    case AMB__LINK__TO_GATEWAY__BODY_REFUSAL:
        note(gateway, "refusal");
        break;
    default:
        break;
    }
}

void accept_worker(gateway_t *gateway) {
    gateway->connected = true;
    amb_output_free(&gateway->to_worker);
    amb_input_free(&gateway->from_worker);
    amb_opening_begin(&gateway->opening, AMB_SIDE_GATEWAY,
                      (uint8_t[AMB_LINK_SEED_BYTES]){(uint8_t)gateway->dials});
    memset(gateway->entities, 0, sizeof gateway->entities);
    Amb__Link__Challenge challenge = AMB__LINK__CHALLENGE__INIT;
    challenge.version = AMB_LINK_VERSION;
    challenge.public_key = amb_opening_public_key(&gateway->opening);
    SEND(gateway, CHALLENGE, &challenge);
}

static void hear_frame(gateway_t *gateway, const uint8_t *bytes, size_t size) {
    Amb__Link__ToGateway *message = amb__link__to_gateway__unpack(NULL, size, bytes);
    ck_assert_ptr_nonnull(message);
    hear(gateway, message);
    amb__link__to_gateway__free_unpacked(message, NULL);
}

void hear_worker(gateway_t *gateway, const void *bytes, size_t size) {
    amb_link_input_t *input = &gateway->from_worker;
    memcpy(amb_input_room(input, size), bytes, size);
    amb_input_received(input, size);
    const uint8_t *opening;
    size_t at = 0, frame;
    if (!input->key.is_set && amb_input_take_opening(input, &opening, &frame) == 1)
        hear_frame(gateway, opening, frame);
    for (int result; input->key.is_set && (result = amb_input_open_record(input));)
        ck_assert_int_eq(result, 1);
    amb_buffer_t *unread = &input->frames;
    for (; at < unread->count &&
           amb_peek_frame(unread->items + at, unread->count - at, AMB_MAX_FRAME_BYTES, &frame) == 1;
         at += AMB_FRAME_HEADER_BYTES + frame)
        hear_frame(gateway, unread->items + at + AMB_FRAME_HEADER_BYTES, frame);
    amb_array_erase(unread, 0, at);
}

void cut(gateway_t *gateway) {
    gateway->connected = false;
}
