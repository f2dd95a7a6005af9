#include "gateway/core/workers/frames.h"

#include "gateway/core/workers/clocks.h"
#include "gateway/core/workers/commit_reader.h"
#include "gateway/core/workers/handshake.h"
#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/roster_link.h"

enum { MAX_IDLE_INPUT_BYTES = 32 * 1024 * 1024 };

static const Amb__Link__ToGateway *unpack(worker_t *worker, const uint8_t *bytes, size_t size) {
    const Amb__Link__ToGateway *message =
        amb_unpack(worker->workers->arena, &amb__link__to_gateway__descriptor, bytes, size);
    if (!message)
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "a frame of %zu bytes is not a ToGateway message, or takes over %d MiB to unpack", size,
                      AMB_MAX_UNPACKED_BYTES >> 20);
    return message;
}

// The earlier parts of the commit lie in the input from `first` to `last_at`, where `last` was unpacked from.
static void apply_commit(worker_t *worker, size_t first, size_t last_at, const Amb__Link__Commit *last) {
    commit_t commit = commit_reader_begin(worker, last);
    if (first == last_at)
        commit_reader_apply(worker, &commit, last);
    for (size_t at = first, size; first != last_at && at <= last_at && !worker->finished;
         at += AMB_FRAME_HEADER_BYTES + size) {
        amb_peek_frame(worker->input.frames.items + at, worker->input.frames.count - at, AMB_MAX_FRAME_BYTES,
                       &size);
        const Amb__Link__ToGateway *part =
            unpack(worker, worker->input.frames.items + at + AMB_FRAME_HEADER_BYTES, size);
        if (part && part->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT)
            commit_reader_apply(worker, &commit, part->commit);
    }
    commit_reader_end(worker, &commit);
}

static void relay(worker_t *worker, const Amb__Link__Relay *message) {
    worker_t *receiver = workers_find(worker->workers, message->to);
    Amb__Link__Relay passed = *message;
    passed.from = worker->name;
    passed.undeliverable = false;
    passed.skew_ns = receiver ? worker_clock_difference_ns(&worker->clock, &receiver->clock) : 0;
    if (receiver && receiver->declared &&
        worker_queued_bytes(receiver) + message->body.len <= worker->workers->options.max_queue_bytes / 2 &&
        WORKER_SEND(receiver, RELAY, relay, &passed))
        return;
    worker->workers->counters->refusals[REFUSED_relay]++;
    passed.undeliverable = true;
    WORKER_SEND(worker, RELAY, relay, &passed);
}

static void resync(const worker_t *worker, const Amb__Link__Resync *message) {
    hosting_t *hosting = hosting_find(worker, directory_instance(worker->workers->directory, message->world));
    worker->workers->counters->subscription_resyncs++;
    if (hosting)
        subscription_send_whole(hosting);
}

static void take_no_seat(worker_t *worker, const Amb__Link__NoSeat *message) {
    player_message_deliver(&(player_message_t){PLAYER_NO_SEAT,
                                               worker,
                                               {message->world, message->player, message->session},
                                               .has_seats = message->hosting,
                                               .holds = message->holds,
                                               .unmet = message->unmet,
                                               .in_transit = message->in_transit});
}

static void take_move(worker_t *worker, const Amb__Link__Move *message) {
    player_message_deliver(&(player_message_t){PLAYER_MOVE,
                                               worker,
                                               {message->world, message->player, message->session},
                                               .to_world = message->to_world,
                                               .start = amb_vec3_from_message(message->start),
                                               .data = message->data.data,
                                               .size = message->data.len,
                                               .last_message = message->last_message,
                                               .to_seat = message->to_seat,
                                               .unmet = message->unmet});
}

static void take_receipt(worker_t *worker, const Amb__Link__Receipt *message) {
    player_message_deliver(
        &(player_message_t){PLAYER_RECEIPT, worker,
                            .receipt = {message->connection, message->entity, message->number, message->input,
                                        (outcome_t)message->outcome, message->taker, message->text}});
}

static bool is_in_order(const worker_t *worker, Amb__Link__ToGateway__BodyCase body) {
    if (body == AMB__LINK__TO_GATEWAY__BODY_REFUSAL)
        return true;
    if (worker->proven)
        return body != AMB__LINK__TO_GATEWAY__BODY_RESPONSE && body != AMB__LINK__TO_GATEWAY__BODY_HELLO;
    return body == (worker->input.key.is_set ? AMB__LINK__TO_GATEWAY__BODY_HELLO
                                             : AMB__LINK__TO_GATEWAY__BODY_RESPONSE);
}

// NULL if the frame has ended the link.
static const Amb__Link__ToGateway *unpack_in_order(worker_t *worker, const uint8_t *bytes, size_t size) {
    const Amb__Link__ToGateway *message = unpack(worker, bytes, size);
    if (!message || is_in_order(worker, message->body_case))
        return message;
    worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                  "Response and then Hello must be the first messages, and come once");
    return NULL;
}

static void take_other(worker_t *worker, const Amb__Link__ToGateway *message) {
    switch (message->body_case) {
    case AMB__LINK__TO_GATEWAY__BODY_RESPONSE:
        handshake_take_response(worker, message->response);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_HELLO:
        handshake_take_hello(worker, message->hello);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_DECLARE:
        handshake_take_declare(worker, message->declare);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_REFUSAL:
        handshake_take_refusal(worker, message->refusal);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RESYNC:
        resync(worker, message->resync);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_NO_SEAT:
        take_no_seat(worker, message->no_seat);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_MOVE:
        take_move(worker, message->move);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RECEIPT:
        take_receipt(worker, message->receipt);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RELAY:
        relay(worker, message->relay);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_TOKEN_REQUEST:
        player_message_deliver(
            &(player_message_t){PLAYER_TOKEN_REQUEST, worker, .name.world = message->token_request->world});
        break;
    case AMB__LINK__TO_GATEWAY__BODY_ROSTER:
        roster_link_take(worker, message->roster);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_LOCATION:
        lookups_take_answer(worker->workers, message->location->player, message->location->gateway);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_PING:
        clocks_take_epoch(worker, message->ping->epoch);
        break;
    default: // something newer than this gateway
        break;
    }
}

// Returns whether the frame must stay in the input, as part of a commit that is not yet whole.
static bool take_frame(worker_t *worker, size_t first, size_t at, size_t size) {
    const Amb__Link__ToGateway *message =
        unpack_in_order(worker, worker->input.frames.items + at + AMB_FRAME_HEADER_BYTES, size);
    if (!message)
        return false;
    if (message->body_case != AMB__LINK__TO_GATEWAY__BODY_COMMIT) {
        take_other(worker, message);
        return at != first;
    }
    if (message->commit->more)
        return true;
    apply_commit(worker, first, at, message->commit);
    return false;
}

static void refuse_large_frame(worker_t *worker, size_t size, size_t limit) {
    worker_refuse(worker, REFUSED_worker_protocol, AMBIT_ELIMIT,
                  "a frame of %zu bytes is over the limit of %zu%s", size, limit,
                  worker->proven ? "" : "; is this an Ambit worker?");
}

static void take_frames(worker_t *worker) {
    size_t first = 0, at = worker->commit_bytes, size;
    while (!worker->finished) {
        size_t limit = worker->proven ? AMB_MAX_FRAME_BYTES : AMB_MAX_OPENING_FRAME_BYTES;
        int whole =
            amb_peek_frame(worker->input.frames.items + at, worker->input.frames.count - at, limit, &size);
        if (whole < 0)
            refuse_large_frame(worker, size, limit);
        else if (at - first + size > AMB_MAX_COMMIT_BYTES)
            worker_refuse(worker, REFUSED_worker_protocol, AMBIT_ELIMIT,
                          "a commit is over the limit of %d bytes", AMB_MAX_COMMIT_BYTES);
        if (whole <= 0 || worker->finished)
            break;
        bool stays = take_frame(worker, first, at, size);
        at += AMB_FRAME_HEADER_BYTES + size;
        first = stays ? first : at;
    }
    worker->commit_bytes = at - first;
    amb_array_erase(&worker->input.frames, 0, first);
    if (!worker->input.frames.count && worker->input.frames.capacity > MAX_IDLE_INPUT_BYTES)
        amb_array_free(&worker->input.frames);
}

static void take_opening(worker_t *worker) {
    const uint8_t *bytes;
    size_t size;
    int whole = amb_input_take_opening(&worker->input, &bytes, &size);
    if (whole < 0)
        refuse_large_frame(worker, size, AMB_MAX_OPENING_FRAME_BYTES);
    const Amb__Link__ToGateway *message = whole > 0 ? unpack_in_order(worker, bytes, size) : NULL;
    if (message)
        take_other(worker, message);
}

// What came before a bad record is authentic, and still counts.
static void take_records(worker_t *worker) {
    amb_link_input_t *input = &worker->input;
    uint64_t first_number = input->key.next_number;
    int result;
    while ((result = amb_input_open_record(input)) > 0)
        continue;
    if (input->frames.count)
        take_frames(worker);
    if (result == AMBIT_ENOMEM)
        worker_refuse_for_memory(worker);
    else if (result)
        worker_refuse(worker, REFUSED_worker_protocol, result, AMB_BAD_RECORD_FORMAT,
                      (unsigned long long)input->key.next_number);
    // Bytes alone must not keep a link open: anyone on the way can dribble them.
    if (worker->proven && input->key.next_number > first_number)
        worker->heard_ns = worker->workers->now_ns;
}

void frames_receive(worker_t *worker, size_t size) {
    worker->bytes_received += size;
    worker->workers->counters->worker_bytes_received += size;
    if (worker->finished)
        return;
    amb_input_received(&worker->input, size);
    if (!worker->input.key.is_set)
        take_opening(worker);
    if (worker->input.key.is_set && !worker->finished)
        take_records(worker);
}
