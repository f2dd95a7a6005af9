#include "gateway/core/links/upstream.h"

#include "gateway/core/links/seats.h"
#include "grid/base/durations.h"

#include <stdio.h>

enum {
    PAYLOAD_COST_BYTES = 64,    // so that tiny payloads have a rate too
    FORWARDING_COST_BYTES = 32, // and the world's name: about what a frame adds on the way to a worker
    MAX_UP_MESSAGE_BYTES = AMB_MAX_MESSAGE_BYTES + AMB_MAX_VARINT_BYTES,
    MAX_EARLY_BYTES = 4 * MAX_UP_MESSAGE_BYTES,
};

static void refuse(clients_t *clients, client_t *client, int error, const char *what, uint64_t entity,
                   const char *why) {
    char text[AMB_TEXT_BYTES];
    snprintf(text, sizeof text, "%s for entity %llu was dropped: %s", what, (unsigned long long)entity, why);
    clients->counters->refusals[REFUSED_client_input]++;
    channel_notify(&client->channel, error, text);
}

// Tiny messages must not let a client fill a worker's queue many times faster than it may upload.
static void pay_for_forwarding(client_t *client) {
    client->upload_credit -= (double)(FORWARDING_COST_BYTES + strlen(client->instance->name));
}

// The giver of an entity passes on what reaches it, so it serves until the taker has been heard from.
static worker_t *input_route(const client_t *client, uint64_t id) {
    const entities_t *entities = &client->instance->entities;
    const entity_t *entity = entity_at(entities, entities_find(entities, id));
    if (!entity->id)
        return id == client->viewer.policy.avatar ? client_seat_holder(client) : NULL;
    return entity->owner == client->viewer.policy.player && entity->host ? entity->host->worker : NULL;
}

static bool take_input(clients_t *clients, client_t *client, amb_reader_t *body) {
    Amb__Link__Input input = AMB__LINK__INPUT__INIT;
    input.seat = client->seat.number;
    input.number = amb_read_u32(body);
    input.entity = amb_read_varint(body);
    input.view_time_ns = (int64_t)amb_read_u64(body);
    input.data.len = amb_reader_left(body);
    input.data.data = (uint8_t *)amb_read_span(body, input.data.len);
    if (body->failed || !input.number || input.data.len > AMB_MAX_INPUT_BYTES)
        return false;
    channel_t *channel = &client->channel;
    if (!client->instance)
        return true; // unacknowledged, it is repeated
    channel->input_ack_due = true;
    if (channel->last_input && !amb_is_newer(input.number, channel->last_input))
        return true;
    channel->last_input = input.number;

    pay_for_forwarding(client);
    input.world = client->instance->name;
    input.player = client->viewer.policy.player;
    input.entity = input.entity ? input.entity : client->viewer.policy.avatar;
    worker_t *worker = input_route(client, input.entity);
    if (worker && WORKER_SEND(worker, INPUT, input, &input)) {
        clients->counters->inputs_forwarded++;
    } else if (clients->now_ns < client->input_notice_ns) {
        clients->counters->refusals[REFUSED_client_input]++;
    } else {
        client->input_notice_ns = clients->now_ns + AMB_SECOND;
        refuse(clients, client, AMBIT_EDENIED, "input", input.entity,
               "the player does not own it, or its worker is lost");
    }
    return true;
}

// Whether an entity is hidden or does not exist must look the same.
static worker_t *message_route(const client_t *client, uint64_t id) {
    const entities_t *entities = &client->instance->entities;
    uint32_t index = entities_find(entities, id);
    if (!id || (!index && id == client->viewer.policy.avatar))
        return client_seat_holder(client);
    const host_t *host = entity_at(entities, index)->host;
    bool sees = view_find(&client->viewer.view, index) != NO_HANDLE &&
                policy_allows(&client->viewer.policy, entities, index);
    return host && sees ? host->worker : NULL;
}

static void keep_early_message(clients_t *clients, client_t *client, uint64_t entity,
                               const amb_reader_t *body) {
    uint32_t size = (uint32_t)body->size;
    amb_buffer_t *early = &client->early_messages;
    if (early->count + sizeof size + size > MAX_EARLY_BYTES ||
        !amb_array_reserve(early, early->count + sizeof size + size)) {
        refuse(clients, client, AMBIT_ELIMIT, "a message", entity,
               "256 KiB already wait for the player's seat");
        return;
    }
    amb_buffer_append(early, &size, sizeof size);
    amb_buffer_append(early, body->bytes, size);
}

static bool take_message(clients_t *clients, client_t *client, amb_reader_t *body) {
    Amb__Link__Message message = AMB__LINK__MESSAGE__INIT;
    message.entity = amb_read_varint(body);
    message.data.len = amb_reader_left(body);
    message.data.data = (uint8_t *)amb_read_span(body, message.data.len);
    if (body->failed || message.data.len > AMB_MAX_MESSAGE_BYTES)
        return false;
    if (!client->instance) {
        keep_early_message(clients, client, message.entity, body);
        return true;
    }
    pay_for_forwarding(client);
    message.world = client->instance->name;
    message.player = client->viewer.policy.player;
    message.trusted = client->viewer.policy.trusted;
    worker_t *worker = message_route(client, message.entity);
    if (worker && WORKER_SEND(worker, MESSAGE, message, &message))
        clients->counters->messages_forwarded++;
    else
        refuse(clients, client, AMBIT_ENOTFOUND, "a message", message.entity,
               "it is not in view, or its worker is lost");
    return true;
}

void upstream_forward_early_messages(clients_t *clients, client_t *client) {
    const amb_buffer_t *early = &client->early_messages;
    for (size_t at = 0; client->instance && at < early->count;) {
        uint32_t size;
        memcpy(&size, early->items + at, sizeof size);
        amb_reader_t body = amb_reader(early->items + at + sizeof size, size);
        take_message(clients, client, &body);
        at += sizeof size + size;
    }
    amb_array_free(&client->early_messages);
}

static bool take_foci(clients_t *clients, client_t *client, amb_reader_t *body) {
    foci_request_t request = {.given = true, .jump_number = amb_read_varint(body)};
    unsigned count = amb_read_u8(body);
    if (count > AMB_MAX_FOCI)
        return false;
    for (unsigned i = 0; i < count; i++) {
        request.foci[request.count] = amb_read_focus(body);
        request.count += !amb_focus_check(&request.foci[request.count]);
    }
    if (body->failed)
        return false;
    if (request.count < count) {
        clients->counters->refusals[REFUSED_client_focus]++;
        channel_notify(&client->channel, AMBIT_EINVAL,
                       "a focus was left out: it is not finite, or its radius or size is negative");
    }
    client->request = request;
    client->viewer.foci.changed = true;
    return true;
}

static bool take_hello(clients_t *clients, client_t *client, amb_reader_t *body) {
    uint64_t version = amb_read_varint(body);
    if (!body->failed && version != AMB_CLIENT_PROTOCOL_VERSION) {
        client_close(clients, client, REFUSED_client_profile, AMBIT_EVERSION,
                     "the client speaks protocol version %llu, but the gateway speaks %d",
                     (unsigned long long)version, AMB_CLIENT_PROTOCOL_VERSION);
        return true;
    }
    client->profile = (ambit_profile_t)amb_read_u8(body);
    for (unsigned count = amb_read_u8(body); count; count--) {
        char name[AMB_NAME_BYTES];
        amb_read_text(body, name, sizeof name);
        client->codecs |= 1u << amb_codec_named(name);
    }
    if (body->failed || client->profile > AMBIT_PROFILE_COMPACT)
        return false;
    seats_begin(clients, client);
    return true;
}

static bool take_stream_message(clients_t *clients, client_t *client, uint8_t type, amb_reader_t *body) {
    if ((type == AMB_MESSAGE_HELLO) != (client->phase == CLIENT_GREETING))
        return false;
    switch (type) {
    case AMB_MESSAGE_HELLO:
        return take_hello(clients, client, body);
    case AMB_MESSAGE_FOCI:
        return take_foci(clients, client, body);
    case AMB_MESSAGE_MESSAGE:
        return take_message(clients, client, body);
    case AMB_MESSAGE_RENEW:
        client->wants_resume_token = true;
        return true;
    default:
        return true;
    }
}

static bool take_segment(clients_t *clients, client_t *client, amb_reader_t *segment) {
    int result = amb_stream_take_segment(&client->channel.in, segment);
    uint8_t type;
    amb_reader_t body;
    while (result >= 0 && client->phase != CLIENT_CLOSING &&
           (result = amb_stream_next_message(&client->channel.in, MAX_UP_MESSAGE_BYTES, &type, &body)) > 0)
        if (!take_stream_message(clients, client, type, &body))
            return false;
    if (result == AMBIT_ENOMEM)
        client_fail(clients, client, result);
    return result >= 0;
}

static bool take_ack(clients_t *clients, client_t *client, amb_reader_t *body) {
    channel_t *channel = &client->channel;
    amb_ack_t ack = amb_read_ack(body);
    return !body->failed && flight_take_ack(&channel->flight, &ack, &client->viewer.view, &channel->budget,
                                            clients->counters, clients->now_ns);
}

// Past the rate, acknowledgements still count: an upload must not stall the client's own view.
static bool take_section(clients_t *clients, client_t *client, uint8_t type, amb_reader_t *body,
                         bool within_rate) {
    switch (type) {
    case AMB_SECTION_ACK:
        return take_ack(clients, client, body);
    case AMB_SECTION_STREAM_ACK:
        return amb_stream_take_ack(&client->channel.out, body);
    case AMB_SECTION_SEGMENT:
        return !within_rate || take_segment(clients, client, body);
    case AMB_SECTION_INPUT:
        return !within_rate || take_input(clients, client, body);
    default:
        return true;
    }
}

static bool pay_for_upload(clients_t *clients, client_t *client, size_t size) {
    double rate = clients->options->limits.client_upload, cost = (double)(size + PAYLOAD_COST_BYTES);
    double earned = client->upload_credit + rate * amb_to_seconds(clients->now_ns - client->upload_ns);
    double most = rate > cost ? rate : cost;
    client->upload_ns = clients->now_ns;
    client->upload_credit = earned < most ? earned : most;
    if (client->upload_credit < cost) {
        clients->counters->refusals[REFUSED_client_rate]++;
        return false;
    }
    client->upload_credit -= cost;
    return true;
}

void upstream_take_payload(clients_t *clients, client_t *client, const uint8_t *bytes, size_t size) {
    // Clients answer in no useful order, so all that an ack touches is fetched at once and not miss by miss.
    const view_t *view = &client->viewer.view;
    amb_prefetch(&client->upload_credit);
    amb_prefetch(&client->phase);
    amb_prefetch_span(&client->channel, offsetof(channel_t, out.window));
    amb_prefetch(client->channel.flight.payloads.items);
    amb_prefetch_span(client->channel.flight.runs.items,
                      client->channel.flight.runs.count ? 2 * AMB_CACHE_LINE_BYTES : 0);
    amb_prefetch_span(view->acked_tick, (view->length < 256 ? view->length : 256) * sizeof *view->acked_tick);
    clients->counters->client_packets_received++;
    bool within_rate = pay_for_upload(clients, client, size);
    amb_reader_t payload = amb_reader(bytes, size), body;
    uint8_t type = 0;
    payload.failed = size > AMB_PAYLOAD_BYTES;
    while (client->phase != CLIENT_CLOSING && amb_next_section(&payload, &type, &body))
        payload.failed = !take_section(clients, client, type, &body, within_rate);
    if (payload.failed)
        client_close(clients, client, REFUSED_client_protocol, AMBIT_EPROTOCOL,
                     "section %u of a payload is malformed or too large, or acknowledges what was never sent",
                     type);
}
