#include "gateway/core/links/worker_frames.h"

#include "gateway/core/links/resume.h"
#include "gateway/core/links/seats.h"
#include "gateway/core/links/worker_greeting.h"
#include "gateway/core/world/commit.h"
#include "grid/base/durations.h"

enum { MAX_REJECTIONS = 64, KEPT_INPUT_BYTES = 32 * 1024 * 1024 };

static void reject(worker_t *worker, const rejection_t *rejection) {
    worker_context_t *context = worker->context;
    context->counters->refusals[rejection->reason]++;
    if (context->now_ns >= worker->logged_rejection_ns) {
        worker->logged_rejection_ns = context->now_ns + AMB_SECOND;
        amb_log(&context->options->log, AMBIT_LOG_WARNING, "refused entity %llu of worker %s in \"%s\": %s",
                (unsigned long long)rejection->id, worker->name, rejection->world, rejection->text);
    }
    // A loser that is not told would go on simulating.
    if (rejection->error != AMBIT_EREPLACED && worker->rejections++ >= MAX_REJECTIONS)
        return;
    Amb__Link__Rejection message = AMB__LINK__REJECTION__INIT;
    message.world = unconst_text(rejection->world);
    message.id = rejection->id;
    message.error = rejection->error;
    message.text = unconst_text(rejection->text);
    message.epoch = rejection->epoch;
    message.worker = unconst_text(rejection->winner ? rejection->winner : "");
    WORKER_SEND(worker, REJECTION, rejection, &message);
}

static void apply_state(commit_t *commit, const Amb__Link__Changes *changes) {
    for (size_t i = 0; i < changes->n_entities; i++)
        commit_entity(commit, changes->entities[i]);
    if (changes->poses && !commit_poses(commit, changes->poses))
        worker_refuse(commit->host->worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "the columns of its poses in \"%s\" do not suit their ids, profile and rotation",
                      changes->world);
    for (size_t i = 0; i < changes->n_applied; i++)
        commit_applied(commit, changes->applied[i]);
    for (size_t i = 0; i < changes->n_events; i++)
        commit_event(commit, changes->events[i]);
    for (size_t i = 0; i < changes->n_removals; i++)
        commit_removal(commit, changes->removals[i]);
    if (changes->answers > commit->host->answered_number)
        commit->host->answered_number = changes->answers;
}

static void apply_changes(frame_reader_t *reader, worker_t *worker, commit_t *commit,
                          const Amb__Link__Changes *changes) {
    instance_t *instance = commit->instance = directory_instance(reader->clients->directory, changes->world);
    host_t *host = commit->host = instance ? instance_find_host(instance, worker) : NULL;
    if (host && changes->answers > host->last_number) {
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "it answers a subscription that was never sent");
        return;
    }
    // An answer to an instance that has since been closed, and perhaps opened again, is stale.
    if (host && changes->answers >= host->first_number) {
        if (!host->in_commit && !(host->in_commit = amb_array_push(&reader->touched, instance)))
            commit->out_of_memory = true;
        else
            apply_state(commit, changes);
    }
    for (size_t i = 0; i < changes->n_seats; i++) {
        if (host)
            seats_take_seat(reader->clients, instance, host, changes->seats[i]);
        else
            seats_disown(worker, changes->world, changes->seats[i]);
    }
    for (size_t i = 0; i < changes->n_unseats; i++)
        seats_take_unseat(reader->clients, changes->unseats[i]);
}

static const Amb__Link__ToGateway *unpack(frame_reader_t *reader, worker_t *worker, size_t at, size_t size) {
    const Amb__Link__ToGateway *message = amb_unpack(&reader->arena, &amb__link__to_gateway__descriptor,
                                                     worker->input.items + at + AMB_FRAME_HEADER_BYTES, size);
    if (!message)
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "a frame of %zu bytes is not a ToGateway message, or takes too much memory to unpack",
                      size);
    return message;
}

static void apply_part(frame_reader_t *reader, worker_t *worker, commit_t *commit,
                       const Amb__Link__Commit *part) {
    for (size_t i = 0; i < part->n_changes && !worker->finished; i++)
        apply_changes(reader, worker, commit, part->changes[i]);
}

static void finish_commit(frame_reader_t *reader, worker_t *worker, commit_t *commit) {
    for (size_t i = 0; i < reader->touched.count; i++) {
        commit->instance = reader->touched.items[i];
        commit->host = instance_find_host(commit->instance, worker);
        commit->host->in_commit = false;
        commit_families(commit);
    }
    reader->touched.count = 0;

    bool is_tick = commit->time_ns != worker->time_ns;
    worker->time_ns = commit->time_ns;
    worker->last_commit_ns = commit->now_ns;
    worker->commits++;
    commit->counters->commits++;
    const directory_t *directory = reader->clients->directory;
    for (size_t i = 0; i < directory->instances.count; i++) {
        host_t *host = instance_find_host(directory->instances.items[i], worker);
        if (host)
            instance_note_commit(directory->instances.items[i], host, commit->time_ns, is_tick,
                                 commit->now_ns);
    }
    if (commit->out_of_memory)
        worker_refuse(worker, REFUSED_memory, AMBIT_ENOMEM, "the gateway is out of memory");
}

// The earlier parts of the commit lie in the input from `first` to `last_at`, where `last` was unpacked from.
static void apply_commit(frame_reader_t *reader, worker_t *worker, size_t first, size_t last_at,
                         const Amb__Link__Commit *last) {
    const clients_t *clients = reader->clients;
    size_t held = directory_entities(clients->directory), limit = clients->options->limits.entities;
    ptrdiff_t entity_room = (ptrdiff_t)limit - (ptrdiff_t)held;
    commit_t commit = {.time_ns = last->time_ns,
                       .now_ns = clients->now_ns,
                       .entity_room = &entity_room,
                       .counters = clients->counters,
                       .reject = reject};
    worker->rejections = 0;
    if (first == last_at)
        apply_part(reader, worker, &commit, last);
    for (size_t at = first, size; first != last_at && at <= last_at && !worker->finished;
         at += AMB_FRAME_HEADER_BYTES + size) {
        amb_peek_frame(worker->input.items + at, worker->input.count - at, AMB_MAX_FRAME_BYTES, &size);
        const Amb__Link__ToGateway *part = unpack(reader, worker, at, size);
        if (part && part->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT)
            apply_part(reader, worker, &commit, part->commit);
    }
    finish_commit(reader, worker, &commit);
}

static void relay(const clients_t *clients, worker_t *worker, const Amb__Link__Relay *message) {
    worker_t *receiver = directory_worker(clients->directory, message->to);
    Amb__Link__Relay passed = *message;
    passed.from = worker->name;
    passed.undeliverable = false;
    if (receiver && receiver->declared &&
        worker_queued_bytes(receiver) + message->body.len <=
            clients->options->limits.worker_queue_bytes / 2 &&
        WORKER_SEND(receiver, RELAY, relay, &passed))
        return;
    clients->counters->refusals[REFUSED_relay]++;
    passed.undeliverable = true;
    WORKER_SEND(worker, RELAY, relay, &passed);
}

static void resync(const clients_t *clients, const worker_t *worker, const Amb__Link__Resync *message) {
    instance_t *instance = directory_instance(clients->directory, message->world);
    host_t *host = instance ? instance_find_host(instance, worker) : NULL;
    clients->counters->subscription_resyncs++;
    if (host)
        subscriber_send_whole(&clients->directory->subscriber, instance, host);
}

static bool is_in_turn(const worker_t *worker, Amb__Link__ToGateway__BodyCase body) {
    return body == AMB__LINK__TO_GATEWAY__BODY_REFUSAL ||
           (body == AMB__LINK__TO_GATEWAY__BODY_HELLO) != worker->welcomed;
}

static void take_other(frame_reader_t *reader, worker_t *worker, const Amb__Link__ToGateway *message) {
    clients_t *clients = reader->clients;
    switch (message->body_case) {
    case AMB__LINK__TO_GATEWAY__BODY_HELLO:
        greeting_take_hello(clients->directory, worker, message->hello, reader->gateway_id);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_DECLARE:
        greeting_take_declare(clients->directory, worker, message->declare);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_REFUSAL:
        greeting_take_refusal(worker, message->refusal);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RESYNC:
        resync(clients, worker, message->resync);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_NO_SEAT:
        seats_take_no_seat(clients, worker, message->no_seat);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_MOVE:
        seats_take_move(clients, worker, message->move);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_RELAY:
        relay(clients, worker, message->relay);
        break;
    case AMB__LINK__TO_GATEWAY__BODY_TOKEN_REQUEST:
        resume_answer_token_request(clients, worker, message->token_request);
        break;
    default: // a ping, or something newer than this gateway
        break;
    }
}

// Returns whether the frame must stay in the input, as part of a commit that is not yet whole.
static bool take_frame(frame_reader_t *reader, worker_t *worker, size_t first, size_t at, size_t size) {
    const Amb__Link__ToGateway *message = unpack(reader, worker, at, size);
    if (!message)
        return false;
    if (!is_in_turn(worker, message->body_case)) {
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "Hello must be the first message, and come once");
        return false;
    }
    if (message->body_case != AMB__LINK__TO_GATEWAY__BODY_COMMIT) {
        take_other(reader, worker, message);
        return at != first;
    }
    if (message->commit->more)
        return true;
    apply_commit(reader, worker, first, at, message->commit);
    return false;
}

void frames_read(frame_reader_t *reader, worker_t *worker) {
    size_t first = 0, at = worker->commit_bytes, size;
    while (!worker->finished) {
        size_t limit = worker->welcomed ? AMB_MAX_FRAME_BYTES : AMB_MAX_OPENING_FRAME_BYTES;
        int whole = amb_peek_frame(worker->input.items + at, worker->input.count - at, limit, &size);
        if (whole < 0)
            worker_refuse(worker, REFUSED_worker_protocol, AMBIT_ELIMIT,
                          "a frame of %zu bytes is over the limit of %zu%s", size, limit,
                          worker->welcomed ? "" : "; is this an Ambit worker?");
        else if (at - first + size > AMB_MAX_COMMIT_BYTES)
            worker_refuse(worker, REFUSED_worker_protocol, AMBIT_ELIMIT,
                          "a commit is over the limit of %d bytes", AMB_MAX_COMMIT_BYTES);
        if (whole <= 0 || worker->finished)
            break;
        bool kept = take_frame(reader, worker, first, at, size);
        at += AMB_FRAME_HEADER_BYTES + size;
        first = kept ? first : at;
    }
    worker->commit_bytes = at - first;
    amb_array_erase(&worker->input, 0, first);
    if (!worker->input.count && worker->input.capacity > KEPT_INPUT_BYTES)
        amb_array_free(&worker->input);
}

void frames_free(frame_reader_t *reader) {
    amb_arena_free(&reader->arena);
    amb_array_free(&reader->touched);
}
