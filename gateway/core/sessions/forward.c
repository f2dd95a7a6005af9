#include "gateway/core/sessions/forward.h"

#include "gateway/core/sessions/schema_check.h"
#include "gateway/core/sessions/target.h"
#include "gateway/core/workers/hosting.h"
#include "gateway/core/world/timeline.h"
#include "proto/messages/input.h"
#include "proto/messages/targets.h"

#include <stdio.h>

#define INPUT_LIFE_NS AMB_SECOND
#define RETRY_NS (20 * AMB_MS)
#define PROBE_NS AMB_SECOND
#define IDLE_NS (5 * AMB_SECOND)      // that an empty queue of inputs is kept for, to spare allocations
#define PATIENCE_NS (30 * AMB_SECOND) // that a message waits for its entity's worker

enum {
    FORWARDING_COST_BYTES = 32, // and the world's name: about what a frame adds on the way to a worker
    INPUT_COST_BYTES = 16,      // and its data: about what an input takes in a section of its own
    MAX_QUEUES = 4096,          // of each kind
};

// What every step needs.
typedef struct forwarding {
    sessions_t *sessions;
    client_t *client;
    int64_t now_ns;
} forwarding_t;

static void notify(const forwarding_t *job, bool is_input, uint64_t entity, int error, const char *why) {
    job->sessions->counters->refusals[REFUSED_client_input]++;
    if (is_input && !amb_is_due(&job->client->next_input_notice_ns, AMB_SECOND, job->now_ns))
        return;
    char text[AMB_TEXT_BYTES];
    snprintf(text, sizeof text, "%s for entity %llu was dropped: %s", is_input ? "input" : "a message",
             (unsigned long long)entity, why);
    channel_notify(&job->client->channel, error, text);
}

// Takes the first item out. `error` is 0 if a worker has it.
static void settle(const forwarding_t *job, send_queue_t *queue, int error) {
    channel_t *channel = &job->client->channel;
    if (!queue->of_inputs) {
        amb_writer_t body = CHANNEL_BODY(AMB_MAX_RECEIPT_BYTES);
        amb_write_receipt(&body, (amb_receipt_t){send_queue_at(queue, queue->first)->number, error});
        channel_write_owed(channel, AMB_MESSAGE_RECEIPT, &body, NULL, 0);
        // Were a later message taken first, a repeat of this one would pass for a duplicate and be confirmed.
        queue->told_end = error ? channel->out.written : queue->told_end;
    }
    send_queues_pop(&job->client->queues, queue);
    queue->progress_ns = job->now_ns;
}

static void give_up(const forwarding_t *job, send_queue_t *queue, int error, const char *why) {
    notify(job, queue->of_inputs, queue->entity, error, why);
    settle(job, queue, error);
}

static player_data_t describe(const client_t *client, const send_queue_t *queue, const queued_t *item) {
    return (player_data_t){.world = queue->world,
                           .player = client->claims.player,
                           .entity = queue->entity,
                           .connection = client->serial,
                           .sender = client->login.sender,
                           .number = item->number,
                           .tag = item->tag,
                           .is_input = queue->of_inputs,
                           .is_repeat = item->is_repeat,
                           .for_avatar = item->for_avatar,
                           .trusted = client->claims.trusted,
                           .shown_ns = item->shown_ns,
                           .bytes = (const uint8_t *)(item + 1),
                           .size = item->size - item->targets_size,
                           .targets_size = item->targets_size};
}

// Tiny messages must not let a client fill a worker's queue many times faster than it may upload.
static void pay_for_forwarding(client_t *client) {
    client->upload_credit -= (double)(FORWARDING_COST_BYTES + strlen(client->instance->name));
}

// A message that an earlier gateway delivered may be what made its entity go. Any host may know.
static void probe(const forwarding_t *job, send_queue_t *queue, const queued_t *item) {
    const instance_t *instance = job->client->instance;
    if (queue->of_inputs || !item->is_repeat || job->client->upload_credit < 0 ||
        !amb_is_due(&queue->retry_ns, PROBE_NS, job->now_ns))
        return;
    player_data_t data = describe(job->client, queue, item);
    data.is_probe = true;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        worker_send_player_data(hosting_of(instance->hosts.items[i])->worker, &data);
        pay_for_forwarding(job->client);
    }
}

static void send_next(const forwarding_t *job, send_queue_t *queue, worker_t *worker, queued_t *item) {
    client_t *client = job->client;
    if (!item->is_repeat || !item->tag)
        item->tag = target_tag(client, queue->entity, queue->world_serial);
    player_data_t data = describe(client, queue, item);
    data.previous = queue->next == queue->first ? 0 : queue->last_sent;
    const hosting_t *hosting = queue->of_inputs ? hosting_find(worker, client->instance) : NULL;
    if (hosting)
        data.shown_ns = timeline_to_worker_ns(&hosting->host, data.shown_ns, job->now_ns);
    worker_send_player_data(worker, &data);
    queue->link = worker->serial;
    queue->last_sent = item->number;
    queue->next += send_queue_item_bytes(item);
    if (item->is_paid)
        return;
    item->is_paid = true;
    pay_for_forwarding(client);
    ++*(queue->of_inputs ? &job->sessions->counters->inputs_forwarded
                         : &job->sessions->counters->messages_forwarded);
}

// Returns the first item, once it may be sent.
static queued_t *settle_hopeless(const forwarding_t *job, send_queue_t *queue) {
    for (queued_t *item; (item = send_queue_at(queue, queue->first));) {
        if (item->world_serial != queue->world_serial &&
            item->world_serial == job->client->channel.world_serial && queue->entity)
            target_forget_route(job->client, queue);
        admittance_t admittance =
            item->is_admitted ? ADMITTED
                              : target_admit(job->client, queue->entity, queue->of_inputs, item, job->now_ns);
        item->is_admitted = admittance == ADMITTED;
        if (queue->of_inputs && job->now_ns - item->arrived_ns >= INPUT_LIFE_NS) {
            give_up(job, queue, AMBIT_EDENIED, "the player does not own it, or its worker is lost");
        } else if (admittance == REFUSED) {
            give_up(job, queue, queue->of_inputs ? AMBIT_EDENIED : AMBIT_ENOTFOUND,
                    queue->of_inputs ? "the player does not own it" : "it is not in view");
        } else if (admittance == UNDECIDED) {
            probe(job, queue, item);
            return NULL;
        } else if (queue->entity &&
                   job->now_ns - amb_max_ns(queue->waiting_since_ns, item->arrived_ns) >= PATIENCE_NS) {
            send_queue_abandon_link(queue);
            give_up(job, queue, AMBIT_ETIMEOUT, "its worker is lost");
        } else {
            return item;
        }
    }
    return NULL;
}

// A worker that has linked since the seat was made anew may still have the lost seat. That seat's watermark
// lacks the later inputs, so it would take this one out of order.
static bool may_reach_lost_seat(const client_t *client, const queued_t *item, const worker_t *worker) {
    return item->is_of_lost_seat && worker->serial > client->queues.newest_link_at_new_seat &&
           worker != client_seat_holder(client);
}

static void pump(const forwarding_t *job, send_queue_t *queue) {
    client_t *client = job->client;
    if (!client->instance)
        return;
    if (!*queue->world)
        target_forget_route(client, queue);
    if (!settle_hopeless(job, queue))
        return;
    worker_t *worker = target_route(job->sessions->workers, client, queue);
    if (!worker || worker->serial != queue->link)
        send_queue_abandon_link(queue);
    uint64_t told_end =
        queue->entity || queue->told_end > client->moved_end ? queue->told_end : client->moved_end;
    // A seat that moves has sent its watermark ahead, and a holder whose link broke does not know that it
    // moves.
    bool is_moving = !queue->entity && !queue->of_inputs && client->join && client->join->kind == JOIN_MOVE;
    if (!worker || client->kicked_ns || is_moving || schema_check_is_pending(client) ||
        job->now_ns < queue->retry_ns || (!queue->of_inputs && client->channel.out.delivered < told_end))
        return;
    for (queued_t *item; (item = send_queue_at(queue, queue->next)) &&
                         !(queue->sends_one && queue->next > queue->first) &&
                         worker_queued_bytes(worker) < job->sessions->workers->options.max_queue_bytes / 2;) {
        item->is_admitted = item->is_admitted || target_admit(job->client, queue->entity, queue->of_inputs,
                                                              item, job->now_ns) == ADMITTED;
        if (!item->is_admitted || (queue->entity && item->world_serial != queue->world_serial))
            return;
        if (!may_reach_lost_seat(client, item, worker))
            send_next(job, queue, worker, item);
        else if (queue->next == queue->first)
            give_up(job, queue, AMBIT_EDENIED, "its seat was lost with its worker");
        else
            return;
    }
}

static void enqueue(const forwarding_t *job, uint64_t entity, bool is_input, queued_t item,
                    const uint8_t *bytes) {
    client_t *client = job->client;
    item.arrived_ns = job->now_ns;
    item.is_admitted =
        client->instance && target_admit(client, entity, is_input, &item, job->now_ns) == ADMITTED;
    // A worker that has died may have taken it, and then its successor must not.
    if (client->instance && is_input && item.is_repeat)
        item.tag = target_tag(client, entity, item.world_serial);
    send_queue_t *queue = send_queues_push(&client->queues, entity, is_input, item, bytes);
    if (queue)
        pump(job, queue);
    else
        client_fail(job->sessions, client, AMBIT_ENOMEM);
}

static void enqueue_input(const forwarding_t *job, const amb_input_t *input) {
    client_t *client = job->client;
    // A client from another gateway starts by repeating all its inputs that are still alive.
    if (!client->first_input_ns)
        client->first_input_ns = job->now_ns;
    queued_t item = {.number = input->number,
                     .shown_ns = input->shown_ns,
                     .size = (uint32_t)(input->size + input->targets_size),
                     .targets_size = (uint16_t)input->targets_size,
                     .world_serial = client->channel.world_serial,
                     .for_avatar = !input->entity,
                     .is_repeat =
                         client->hello.is_returning && job->now_ns - client->first_input_ns < INPUT_LIFE_NS};
    uint8_t bytes[AMB_MAX_INPUT_BYTES + AMB_MAX_TARGET_BYTES];
    memcpy(bytes, input->data, input->size);
    memcpy(bytes + input->size, input->targets, input->targets_size);
    enqueue(job, input->entity ? input->entity : client->viewer.policy.avatar, true, item, bytes);
}

// An input that is not read is not acknowledged, so the client repeats it, unless it was for the world that
// the player has been moved from.
static bool reads_input(const client_t *client) {
    bool knows_world =
        !client->moved_end || client->channel.out.delivered >= client->replica.world_message_end;
    return client->instance && client->phase != CLIENT_CLOSING && knows_world &&
           client->queues.inputs.count < MAX_QUEUES;
}

static void enqueue_with_followers(const forwarding_t *job, const amb_input_t *input) {
    client_t *client = job->client;
    do {
        enqueue_input(job, input);
        input = early_inputs_next(&client->early_inputs, client->channel.last_input);
    } while (input && reads_input(client) && channel_take_input(&client->channel, input->number, true));
}

// The payload that acknowledged the new world may have overtaken some from the old one. Once an input of the
// new world has been taken, its number keeps those out.
static bool may_be_from_old_world(const client_t *client, bool was_overtaken) {
    return was_overtaken && client->moved_end && !client->channel.last_input;
}

bool forward_inputs(sessions_t *sessions, client_t *client, amb_reader_t *body, bool was_overtaken,
                    int64_t now_ns) {
    amb_input_reader_t section = {0};
    const amb_input_t *input = &section.input;
    amb_drawn_targets_t targets;
    for (bool is_first = true; amb_read_input(&section, body); is_first = false) {
        if (!amb_read_targets(input->targets, input->targets_size, 0, &targets))
            return false;
        if (!reads_input(client) || may_be_from_old_world(client, was_overtaken) ||
            (!is_first && client->upload_credit < 0))
            continue;
        bool is_next = channel_take_input(&client->channel, input->number, section.has_earlier);
        if (!is_next && !early_inputs_keep(&client->early_inputs, input, client->channel.last_input))
            continue;
        // Two bytes can repeat the input before them, so the payload's size has not paid for this one.
        if (!is_first)
            client->upload_credit -= (double)(INPUT_COST_BYTES + input->size);
        if (is_next)
            enqueue_with_followers(&(forwarding_t){sessions, client, now_ns}, input);
    }
    return client_keeps_limit(sessions, client, input->size, "bytes in an input", AMB_MAX_INPUT_BYTES) &&
           !body->failed;
}

bool forward_message(sessions_t *sessions, client_t *client, amb_reader_t *body, int64_t now_ns) {
    amb_game_message_t message = amb_read_game_message(body);
    if (body->failed ||
        !client_keeps_limit(sessions, client, message.size, "bytes in a message", AMB_MAX_MESSAGE_BYTES))
        return false;
    if (message.number <= client->queues.last_message) {
        client_close(sessions, client, REFUSED_client_protocol, AMBIT_EPROTOCOL,
                     "a message's number must rise, but %llu follows %llu",
                     (unsigned long long)message.number, (unsigned long long)client->queues.last_message);
        return false;
    }
    client->queues.last_message = message.number;
    queued_t item = {.number = message.number,
                     .size = (uint32_t)message.size,
                     .tag = message.tag,
                     .world_serial = message.world_serial,
                     .is_repeat = message.tag != 0};
    enqueue(&(forwarding_t){sessions, client, now_ns}, message.entity, false, item, message.data);
    return true;
}

bool forward_has_room(const client_t *client) {
    return client->queues.message_bytes <= AMB_MAX_UNCONFIRMED_BYTES &&
           client->queues.messages.count < MAX_QUEUES;
}

static bool is_up_to(const send_queue_t *queue, const queued_t *item, uint64_t number) {
    return queue->of_inputs ? !amb_is_newer((uint32_t)item->number, (uint32_t)number)
                            : item->number <= number;
}

static void confirm(const forwarding_t *job, send_queue_t *queue, uint64_t number) {
    for (const queued_t *item;
         (item = send_queue_at(queue, queue->first)) && is_up_to(queue, item, number);) {
        settle(job, queue, 0);
        queue->sends_one = false;
        queue->retry_ns = 0;
        queue->waiting_since_ns = job->now_ns;
    }
}

// Workers may point to each other for a moment, so only one pointer is followed at once.
static void take_back(const forwarding_t *job, send_queue_t *queue, const receipt_t *receipt) {
    bool is_pointer = *receipt->taker && amb_is_due(&queue->pointed_ns, RETRY_NS, job->now_ns);
    snprintf(queue->taker, sizeof queue->taker, "%s", receipt->taker);
    queue->next = queue->first;
    queue->sends_one = !is_pointer;
    queue->retry_ns = is_pointer ? 0 : job->now_ns + RETRY_NS;
}

void forward_take_receipt(sessions_t *sessions, const worker_t *worker, const receipt_t *receipt,
                          int64_t now_ns) {
    client_t *client = amb_map_get_pointer(&sessions->by_serial, receipt->connection);
    send_queue_t *queue =
        client ? send_queues_find(&client->queues, receipt->entity, receipt->is_input) : NULL;
    if (!queue || !client->instance)
        return;
    forwarding_t job = {sessions, client, now_ns};
    bool answers_first = queue->next > queue->first && worker->serial == queue->link &&
                         send_queue_at(queue, queue->first)->number == receipt->number;
    if (receipt->outcome == OUTCOME_TAKEN)
        confirm(&job, queue, receipt->number);
    else if (answers_first && receipt->outcome == OUTCOME_LOST)
        give_up(&job, queue,
                queue->of_inputs ? AMBIT_EDENIED
                : queue->entity  ? AMBIT_ENOTFOUND
                                 : AMBIT_ESEAT,
                "what it was sent to has ended, or was lost with its worker");
    else if (answers_first && receipt->outcome == OUTCOME_INVALID)
        give_up(&job, queue, AMBIT_EVALUE, receipt->text);
    else if (answers_first && receipt->outcome == OUTCOME_ABSENT && target_is_destroyed(client, queue))
        give_up(&job, queue, AMBIT_ENOTFOUND, "it is gone");
    else if (answers_first)
        take_back(&job, queue, receipt);
    pump(&job, queue);
}

// A queue that a removal makes the walk skip is tended next time.
static void tend_all(const forwarding_t *job, amb_map_t *queues) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(queues, &cursor, &entry);) {
        send_queue_t *queue = amb_map_pointer(entry.value);
        pump(job, queue);
        if (!send_queue_at(queue, queue->first) && job->client->channel.out.delivered >= queue->told_end &&
            (!queue->of_inputs || job->now_ns - queue->progress_ns >= IDLE_NS))
            send_queues_remove(&job->client->queues, queue);
    }
}

void forward_tend(sessions_t *sessions, client_t *client, int64_t now_ns) {
    forwarding_t job = {sessions, client, now_ns};
    tend_all(&job, &client->queues.inputs);
    tend_all(&job, &client->queues.messages);
}

void forward_note_new_seat(const sessions_t *sessions, client_t *client) {
    client->queues.newest_link_at_new_seat = sessions->workers->last_serial;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&client->queues.inputs, &cursor, &entry);) {
        const send_queue_t *queue = amb_map_pointer(entry.value);
        queued_t *item;
        for (size_t at = queue->first; (item = send_queue_at(queue, at)); at += send_queue_item_bytes(item))
            item->is_of_lost_seat = item->for_avatar;
    }
}

// Until the client has the token for its new seat it may yet resume the old one, which would not know what
// the new one had taken.
void forward_note_move(client_t *client) {
    client->moved_end = client->channel.out.written;
    client->channel.last_input = 0;
    client->channel.input_ack_due = false;
    early_inputs_free(&client->early_inputs);
    for (int of_inputs = 0; of_inputs <= 1; of_inputs++) {
        send_queue_t *queue = send_queues_find(&client->queues, 0, of_inputs);
        while (queue && of_inputs && send_queue_at(queue, queue->first))
            send_queues_pop(&client->queues, queue);
        if (queue)
            target_forget_route(client, queue);
    }
}
