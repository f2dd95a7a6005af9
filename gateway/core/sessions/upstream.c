#include "gateway/core/sessions/upstream.h"

#include "gateway/core/sessions/catch_up.h"
#include "gateway/core/sessions/forward.h"
#include "gateway/core/sessions/resume.h"
#include "gateway/core/sessions/seats.h"

#include <stdio.h>

enum { PAYLOAD_COST_BYTES = 64 }; // so that tiny payloads have a rate too

static bool take_foci(sessions_t *sessions, client_t *client, amb_reader_t *body) {
    amb_foci_message_t message = amb_read_foci(body);
    if (!client_keeps_limit(sessions, client, message.count, "foci", AMB_MAX_FOCI) || body->failed)
        return false;
    foci_request_t request = {.given = true, .jump_number = message.jump_number};
    for (uint32_t i = 0; i < message.count; i++)
        if (!amb_focus_check(&message.items[i]))
            request.foci[request.count++] = message.items[i];
    if (request.count < message.count) {
        sessions->counters->refusals[REFUSED_client_focus]++;
        channel_notify(&client->channel, AMBIT_EINVAL,
                       "a focus was left out: it is not finite, its radius or size is negative, or its cone, "
                       "kinds or interval are not valid");
    }
    if (!viewer_request_foci(&client->viewer, &request))
        client_fail(sessions, client, AMBIT_ENOMEM);
    return true;
}

static bool take_hello(sessions_t *sessions, client_t *client, amb_reader_t *body, int64_t now_ns) {
    client->hello = amb_read_hello(body);
    client->hello.is_returning |= client->seat.number != 0;
    if (body->failed)
        return false;
    if (client->hello.version == AMB_CLIENT_PROTOCOL_VERSION)
        seats_begin(sessions, client, now_ns);
    else
        client_close(sessions, client, REFUSED_client_profile, AMBIT_EVERSION, "%s",
                     amb_describe_versions((char[AMB_TEXT_BYTES]){0}, "client", client->hello.version,
                                           AMB_CLIENT_PROTOCOL_VERSION));
    return true;
}

static bool take_stream_message(sessions_t *sessions, client_t *client, uint8_t type, amb_reader_t *body,
                                int64_t now_ns) {
    if ((type == AMB_MESSAGE_HELLO) != (client->phase == CLIENT_NEW))
        return false;
    switch (type) {
    case AMB_MESSAGE_HELLO:
        return take_hello(sessions, client, body, now_ns);
    case AMB_MESSAGE_FOCI:
        return take_foci(sessions, client, body);
    case AMB_MESSAGE_MESSAGE:
        return forward_message(sessions, client, body, now_ns);
    case AMB_MESSAGE_HEARD:
        return catch_up_take_heard(sessions, client, body);
    case AMB_MESSAGE_RENEW:
        client->wants_resume_token = true;
        return true;
    default:
        return true;
    }
}

static bool take_segment(sessions_t *sessions, client_t *client, amb_reader_t *segment, int64_t now_ns) {
    int result = amb_stream_take_segment(&client->channel.in, segment);
    uint8_t type;
    amb_reader_t body;
    while (result >= 0 && client->phase != CLIENT_CLOSING &&
           (result = amb_stream_next_message(&client->channel.in, AMB_MAX_CLIENT_BODY_BYTES, &type, &body)) >
               0)
        if (!take_stream_message(sessions, client, type, &body, now_ns))
            return false;
    if (result == AMBIT_ENOMEM)
        client_fail(sessions, client, result);
    if (result == AMBIT_ELIMIT)
        client_close(sessions, client, REFUSED_client_protocol, result,
                     "a message is over the limit of %d bytes", AMB_MAX_MESSAGE_BYTES);
    return result >= 0;
}

static bool take_ack(sessions_t *sessions, client_t *client, amb_reader_t *body, int64_t now_ns) {
    channel_t *channel = &client->channel;
    amb_ack_t ack = amb_read_ack(body);
    return !body->failed && ack_tracker_take_ack(&channel->acks, &ack, &client->replica.handles,
                                                 &channel->budget, sessions->counters, now_ns);
}

static bool take_stream_ack(sessions_t *sessions, client_t *client, amb_reader_t *body) {
    if (!amb_stream_take_ack(&client->channel.out, body))
        return false;
    resume_ask_for_fresh_state(sessions, client);
    return true;
}

// Past the rate, acknowledgements still count: an upload must not stall the client's own view.
static bool take_section(sessions_t *sessions, client_t *client, uint8_t type, amb_reader_t *body,
                         bool within_rate, bool was_overtaken, int64_t now_ns) {
    switch (type) {
    case AMB_SECTION_ACK:
        return take_ack(sessions, client, body, now_ns);
    case AMB_SECTION_STREAM_ACK:
        return take_stream_ack(sessions, client, body);
    case AMB_SECTION_SEGMENT:
        // An ack that does not advance tells a client that must wait from one whose gateway has stalled.
        client->channel.in.ack_due |= !forward_has_room(client);
        return !within_rate || !forward_has_room(client) || take_segment(sessions, client, body, now_ns);
    case AMB_SECTION_INPUT:
        return !within_rate || forward_inputs(sessions, client, body, was_overtaken, now_ns);
    default:
        return true;
    }
}

static void refuse_upload(sessions_t *sessions, client_t *client, int64_t now_ns) {
    sessions->counters->refusals[REFUSED_client_rate]++;
    if (!amb_is_due(&client->next_upload_notice_ns, 10 * AMB_SECOND, now_ns))
        return;
    char text[AMB_TEXT_BYTES];
    snprintf(text, sizeof text,
             "the client sends more than limits.client_upload (%u bytes a second), so its input and messages "
             "are late",
             sessions->options.client_upload);
    channel_notify(&client->channel, AMBIT_ELIMIT, text);
}

static bool pay_for_upload(sessions_t *sessions, client_t *client, size_t size, int64_t now_ns) {
    double rate = sessions->options.client_upload, cost = (double)(size + PAYLOAD_COST_BYTES);
    double earned = client->upload_credit + rate * amb_to_seconds(now_ns - client->upload_ns);
    double most = rate > cost ? rate : cost;
    client->upload_ns = now_ns;
    client->upload_credit = earned < most ? earned : most;
    if (client->upload_credit < cost) {
        refuse_upload(sessions, client, now_ns);
        return false;
    }
    client->upload_credit -= cost;
    return true;
}

static void take_last_acks(client_t *client, amb_reader_t *payload) {
    amb_reader_t body;
    for (uint8_t type; amb_next_section(payload, &type, &body);)
        if (type == AMB_SECTION_STREAM_ACK)
            amb_stream_take_ack(&client->channel.out, &body);
}

void upstream_take_payload(sessions_t *sessions, client_t *client, const uint8_t *bytes, size_t size,
                           bool was_overtaken, int64_t now_ns) {
    sessions->counters->client_packets_received++;
    bool within_rate = pay_for_upload(sessions, client, size, now_ns);
    amb_reader_t payload = amb_reader(bytes, size), body;
    uint8_t type = 0;
    if (client->phase == CLIENT_CLOSING)
        take_last_acks(client, &payload);
    client_keeps_limit(sessions, client, size, "bytes in a payload", AMB_PAYLOAD_BYTES);
    while (client->phase != CLIENT_CLOSING && amb_next_section(&payload, &type, &body))
        payload.failed = !take_section(sessions, client, type, &body, within_rate, was_overtaken, now_ns);
    if (payload.failed)
        client_close(sessions, client, REFUSED_client_protocol, AMBIT_EPROTOCOL,
                     "section %u of a payload is malformed, or acknowledges what was never sent", type);
}
