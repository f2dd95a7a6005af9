#include "client_api/session/connection.h"

#include "base/durations.h"

#include <assert.h>
#include <stdio.h>

// The protocol wants an ack within 100 ms, and the application's poll may be a frame late.
static const int64_t ACK_DELAY_NS = 80 * AMB_MS;
static const int64_t MIN_RETRY_NS = 100 * AMB_MS, MAX_RETRY_NS = 400 * AMB_MS;
static const double LOSS_WEIGHT = 1.0 / 64;

enum { PAYLOADS_PER_ACK = 16, TICKS_PER_ACK = 2, MAX_PAYLOADS_PER_FLUSH = 8 };

static bool queue_hello(amb_connection_t *connection, const amb_hello_t *hello) {
    uint8_t bytes[AMB_MAX_HELLO_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_hello(&body, hello);
    return amb_stream_write(&connection->outgoing, AMB_MESSAGE_HELLO, bytes, amb_writer_size(&body), NULL, 0);
}

int amb_connection_open(const amb_transport_ops_t *ops, const amb_transport_options_t *options,
                        const amb_hello_t *hello, int64_t now_ns, amb_connection_t **opened) {
    amb_connection_t *connection = malloc(sizeof *connection);
    if (!connection)
        return AMBIT_ENOMEM;
    *connection = (amb_connection_t){.ops = ops,
                                     .stats = options->stats,
                                     .ack_by_ns = AMB_NEVER,
                                     .failing_since_ns = AMB_NEVER,
                                     .unanswered_since_ns = AMB_NEVER};
    // The transport comes last, because opening it may take the previous one's socket.
    int error = queue_hello(connection, hello)
                    ? ops->open(ops->context, options, now_ns, &connection->transport)
                    : AMBIT_ENOMEM;
    if (error)
        amb_connection_free(connection);
    else
        *opened = connection;
    return error;
}

void amb_connection_quit(amb_connection_t *connection, int64_t now_ns) {
    connection->ops->quit(connection->transport, now_ns);
}

void amb_connection_free(amb_connection_t *connection) {
    if (!connection)
        return;
    if (connection->transport)
        connection->ops->free(connection->transport);

    amb_stream_sender_free(&connection->outgoing);
    amb_stream_receiver_free(&connection->incoming);

    free(connection);
}

// Receiving

static void note_round_trip(amb_connection_t *connection, int64_t measured_ns) {
    connection->round_trip_ns +=
        (measured_ns - connection->round_trip_ns) / (connection->round_trip_ns ? 8 : 1);
    connection->stats->round_trip_s = amb_to_seconds(connection->round_trip_ns);
}

static int take_stream_ack(amb_connection_t *connection, amb_reader_t *body, int64_t now_ns) {
    if (!amb_stream_take_ack(&connection->outgoing, body))
        return AMBIT_EPROTOCOL;
    connection->unanswered_since_ns = AMB_NEVER;
    if (connection->timed_offset && connection->outgoing.delivered >= connection->timed_offset) {
        note_round_trip(connection, now_ns - connection->timed_ns);
        connection->timed_offset = 0;
    }

    return 0;
}

static int take_input_ack(amb_connection_t *connection, amb_reader_t *body, int64_t now_ns) {
    uint32_t number = amb_read_input_ack(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (!connection->inputs)
        return 0;
    size_t unacked = connection->inputs->acked;
    int64_t sent_ns = amb_inputs_confirm(connection->inputs, number, now_ns);
    if (sent_ns != AMB_NEVER)
        note_round_trip(connection, now_ns - sent_ns);
    if (connection->inputs->acked > unacked)
        connection->unanswered_since_ns = AMB_NEVER;
    return 0;
}

static int take_close(amb_connection_t *connection, amb_reader_t *body) {
    connection->close = amb_read_close(body);
    return body->failed ? AMBIT_EPROTOCOL : 0;
}

int amb_connection_take_section(amb_connection_t *connection, uint8_t type, amb_reader_t *body,
                                int64_t now_ns) {
    switch (type) {
    case AMB_SECTION_STREAM_ACK:
        return take_stream_ack(connection, body, now_ns);
    case AMB_SECTION_INPUT_ACK:
        return take_input_ack(connection, body, now_ns);
    case AMB_SECTION_CLOSE:
        return take_close(connection, body);
    default:
        return 0;
    }
}

// `ahead` is how far a payload's sequence is past the newest. A late payload takes back a counted loss.
static void note_loss(ambit_client_stats_t *stats, int ahead) {
    stats->payloads_received_total++;
    if (ahead < 0 && stats->payloads_missing) {
        stats->payloads_missing--;
        stats->loss = stats->loss > LOSS_WEIGHT ? stats->loss - LOSS_WEIGHT : 0;
    }
    for (int i = 1; i <= ahead; i++) {
        stats->payloads_missing += i < ahead;
        stats->loss += ((i < ahead) - stats->loss) * LOSS_WEIGHT;
    }
}

void amb_connection_note_payload(amb_connection_t *connection, const amb_payload_header_t *header,
                                 int64_t now_ns) {
    int ahead = connection->has_ack ? (int16_t)(header->sequence - connection->ack.newest) : 1;
    note_loss(connection->stats, ahead);
    if (ahead > 0)
        connection->newest_arrived_ns = now_ns;
    if (connection->has_ack)
        amb_ack_note(&connection->ack, header->sequence);
    else
        connection->ack = (amb_ack_t){.newest = header->sequence};
    connection->has_ack = true;
    connection->unacked_ticks += header->flags & AMB_PAYLOAD_LAST_OF_TICK;
    bool may_wait = header->flags & AMB_PAYLOAD_ACK_MAY_WAIT;
    connection->ack_by_ns =
        amb_min_ns(connection->ack_by_ns, now_ns + (may_wait ? AMB_DELAYED_ACK_MS * AMB_MS : ACK_DELAY_NS));
    // A gap ends a delayed ack at once, because the gateway may have a lost segment to repeat.
    if (may_wait ? ahead != 1 : connection->incoming.ack_due || connection->unacked_ticks >= TICKS_PER_ACK)
        connection->ack_by_ns = now_ns;
    // An ack reaches back 32 payloads, so a long burst cannot wait for the end of the poll.
    if (++connection->unacked_payloads >= PAYLOADS_PER_ACK) {
        connection->ack_by_ns = now_ns;
        amb_connection_flush(connection, now_ns);
    }
}

// Sending

int64_t amb_connection_foci_due_ns(const amb_connection_t *connection, const amb_foci_t *foci,
                                   int64_t period_ns) {
    if (connection->foci_version == foci->version || connection->outgoing.sent < connection->foci_end_offset)
        return AMB_NEVER;
    return connection->foci_jump != foci->wanted.jump_number ? 0 : connection->foci_sent_ns + period_ns;
}

int amb_connection_queue_foci(amb_connection_t *connection, amb_foci_t *foci, int64_t period_ns,
                              int64_t now_ns) {
    if (now_ns < amb_connection_foci_due_ns(connection, foci, period_ns))
        return 0;
    uint8_t bytes[AMB_MAX_FOCI_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_foci(&body, &foci->wanted);
    if (!amb_stream_write(&connection->outgoing, AMB_MESSAGE_FOCI, bytes, amb_writer_size(&body), NULL, 0))
        return AMBIT_ENOMEM;
    foci->sent = foci->wanted;
    connection->foci_version = foci->version;
    connection->foci_jump = foci->wanted.jump_number;
    connection->foci_end_offset = connection->outgoing.written;
    connection->foci_sent_ns = now_ns;
    return 0;
}

static void note_send(amb_connection_t *connection, amb_send_result_t result, int64_t now_ns) {
    if (result == AMB_SEND_OK)
        connection->failing_since_ns = AMB_NEVER;
    else if (result == AMB_SEND_FAILED)
        connection->failing_since_ns = amb_min_ns(connection->failing_since_ns, now_ns);
}

static int64_t retry_ns(const amb_connection_t *connection) {
    return amb_clamp_ns(connection->round_trip_ns * 3 / 2, MIN_RETRY_NS, MAX_RETRY_NS);
}

static bool payload_is_due(const amb_connection_t *connection, int64_t now_ns) {
    // A STREAM_ACK normally goes out with the next ACK. With no ACK to come, it needs a payload of its own.
    return now_ns >= connection->ack_by_ns ||
           (connection->incoming.ack_due && !connection->unacked_payloads) ||
           now_ns >= amb_inputs_due_ns(connection->inputs) ||
           amb_stream_is_due(&connection->outgoing, now_ns, retry_ns(connection));
}

static void write_ack(amb_connection_t *connection, amb_writer_t *payload, int64_t now_ns) {
    connection->ack.delay_ms =
        (uint8_t)amb_clamp_ns((now_ns - connection->newest_arrived_ns) / AMB_MS, 0, UINT8_MAX);
    amb_write_ack_section(payload, &connection->ack);
    connection->unacked_payloads = connection->unacked_ticks = 0;
    connection->ack_by_ns = AMB_NEVER;
}

static void write_segments(amb_connection_t *connection, amb_writer_t *payload, int64_t now_ns) {
    uint64_t sent = connection->outgoing.sent;
    amb_stream_fill(&connection->outgoing, payload, now_ns, retry_ns(connection), AMB_PAYLOAD_BYTES);
    if (!connection->timed_offset && connection->outgoing.sent > sent) {
        connection->timed_offset = connection->outgoing.sent;
        connection->timed_ns = now_ns;
    }
}

static void send_payload(amb_connection_t *connection, int64_t now_ns) {
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t payload = amb_writer(bytes, sizeof bytes);
    if (connection->unacked_payloads)
        write_ack(connection, &payload, now_ns);
    amb_stream_write_ack(&connection->incoming, &payload);
    amb_inputs_write(connection->inputs, &payload, now_ns);
    write_segments(connection, &payload, now_ns);
    size_t size = amb_writer_size(&payload);
    if (size)
        note_send(connection, connection->ops->send(connection->transport, bytes, size, now_ns), now_ns);
}

void amb_connection_flush(amb_connection_t *connection, int64_t now_ns) {
    if (connection->inputs)
        connection->stats->inputs_expired_total += amb_inputs_expire(connection->inputs, now_ns);
    for (int i = 0;
         i < MAX_PAYLOADS_PER_FLUSH && amb_connection_is_up(connection) && payload_is_due(connection, now_ns);
         i++)
        send_payload(connection, now_ns);
    bool awaits_answer = amb_inputs_await_ack(connection->inputs) ||
                         connection->outgoing.delivered < connection->outgoing.sent;
    connection->unanswered_since_ns =
        awaits_answer ? amb_min_ns(connection->unanswered_since_ns, now_ns) : AMB_NEVER;
    note_send(connection, connection->ops->update(connection->transport, now_ns), now_ns);
}

static bool transport_has_ended(const amb_transport_t *transport) {
    return transport->state > AMB_TRANSPORT_CONNECTED;
}

int64_t amb_connection_deadline_ns(const amb_connection_t *connection, int64_t now_ns) {
    const amb_transport_t *transport = connection->transport;
    if (transport_has_ended(transport))
        return transport->heard_ns + AMB_HANDSHAKE_TIMEOUT_NS; // when the search dials again
    if (!amb_connection_is_up(connection))
        return connection->ops->deadline_ns(transport);
    if (payload_is_due(connection, now_ns))
        return now_ns;
    int64_t deadline_ns = amb_min_ns(connection->ack_by_ns, connection->ops->deadline_ns(transport));
    deadline_ns = amb_min_ns(deadline_ns, amb_inputs_due_ns(connection->inputs));
    if (connection->outgoing.delivered < connection->outgoing.sent)
        deadline_ns = amb_min_ns(deadline_ns, now_ns + retry_ns(connection) / 4);
    return deadline_ns;
}

// Health

bool amb_connection_is_stalled(const amb_connection_t *connection, int64_t silence_ns, int64_t now_ns) {
    // An ack takes a round trip and may be delayed, so it gets twice as long.
    return connection->transport->heard_ns <= now_ns - silence_ns ||
           connection->failing_since_ns <= now_ns - silence_ns ||
           connection->unanswered_since_ns <= now_ns - 2 * silence_ns;
}

int amb_connection_error(const amb_connection_t *connection, char reason[AMB_REASON_BYTES]) {
    const amb_notice_t *close = &connection->close;
    if (close->error) {
        const char *meaning = close->error == AMBIT_EKICKED    ? "kicked"
                              : close->error == AMBIT_EREFUSED ? "refused"
                                                               : ambit_strerror(close->error);
        const char *text = strcmp(close->text, meaning) ? close->text : "";
        snprintf(reason, AMB_REASON_BYTES, "%s%s%s%s", meaning, *text ? ": " : "", text,
                 close->error == AMBIT_EVERSION ? "; " AMB_CLIENT_VERSION_LEGEND : "");
        return close->error;
    }
    if (!transport_has_ended(connection->transport))
        return 0;
    bool hung_up = connection->transport->state == AMB_TRANSPORT_HUNG_UP;
    snprintf(reason, AMB_REASON_BYTES, "the gateway at %s %s", amb_connection_gateway_text(connection).text,
             hung_up ? "hung up" : "stopped answering");
    return hung_up ? AMBIT_ESHUTDOWN : AMBIT_ETIMEOUT;
}

bool amb_is_worth_resuming(int error) {
    return error == AMBIT_ESHUTDOWN || error == AMBIT_EFULL || error == AMBIT_ESLOW ||
           error == AMBIT_ETIMEOUT;
}

amb_address_text_t amb_connection_gateway_text(const amb_connection_t *connection) {
    amb_address_text_t address;
    amb_address_format(&connection->transport->gateway, address.text);
    return address;
}

void amb_connection_validate(const amb_connection_t *connection) {
    const amb_stream_sender_t *outgoing = &connection->outgoing;
    amb_stream_sender_validate(outgoing);
    amb_stream_receiver_validate(&connection->incoming);

    assert((connection->unacked_payloads > 0) == (connection->ack_by_ns != AMB_NEVER));
    assert(connection->has_ack || !connection->unacked_payloads);
    assert(connection->foci_end_offset <= outgoing->written);
    assert(!connection->timed_offset ||
           (connection->timed_offset > outgoing->delivered && connection->timed_offset <= outgoing->sent));
}
