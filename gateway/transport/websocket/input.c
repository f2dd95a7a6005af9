// What arrives on a WebSocket connection: the token with its proof, then payloads, and control frames.
#include "gateway/transport/websocket/connection.h"

#include <time.h>

enum { LOG_INTERVAL_MS = 10000 };

void connection_log_refusal(connection_t *connection, const char *reason, const char *detail) {
    websocket_t *websocket = connection->websocket;
    if (connection_now_ms(connection) < websocket->next_log_ms)
        return;
    websocket->next_log_ms = connection_now_ms(connection) + LOG_INTERVAL_MS;
    char peer[AMB_ADDRESS_TEXT_BYTES];
    amb_log(&websocket->options.log, AMBIT_LOG_WARNING, "refused the WebSocket client at %s: %s%s",
            amb_address_format(&connection->peer, peer), reason, detail);
}

static void refuse(connection_t *connection, amb_drop_t drop) {
    connection->websocket->options.drops[drop]++;
    connection_log_refusal(connection, amb_drop_meaning(drop), "");
    connection_close_with(connection, websocket_refusal_status(drop), amb_drop_meaning(drop));
}

static void refuse_malformed(connection_t *connection, uint16_t status, const char *reason) {
    if (connection->client) {
        connection->websocket->counters->refusals[REFUSED_client_protocol]++;
    } else if (!connection->ended) {
        connection->websocket->options.drops[AMB_DROP_MALFORMED]++;
        connection_log_refusal(connection, reason, "");
    }
    connection_close_with(connection, status, reason);
}

static void refuse_message(connection_t *connection) {
    refuse_malformed(
        connection, websocket_refusal_status(AMB_DROP_MALFORMED),
        connection->client
            ? "a message must be binary: whole payloads of up to 1200 bytes, each after its length"
            : "the first message must be a request and its proof, in binary");
}

// Returns why it does not.
static amb_drop_t admit(connection_t *connection) {
    websocket_t *websocket = connection->websocket;
    websocket_ticket_t redeemed;
    amb_drop_t drop = websocket_ticket_redeem(
        websocket->options.gate, connection->nonce, connection->incoming, connection->incoming_size,
        gateway_admits(websocket->options.gateway), (uint64_t)time(NULL), &redeemed);
    if (drop)
        return drop;
    const amb_session_terms_t *session = &redeemed.ticket.token.session;
    admission_t admission = {.claims = &redeemed.claims,
                             .seat = redeemed.seat,
                             .gateways = session->servers.items,
                             .gateway_count = session->servers.count,
                             .timeout_s = session->timeout_s,
                             .transport = &WEBSOCKET_TRANSPORT,
                             .connection = connection};
    connection->client = gateway_client_open(websocket->options.gateway, &admission, (int64_t)uv_hrtime());
    if (!connection->client)
        return AMB_DROP_DENIED;
    connection->timeout_ms = (uint64_t)session->timeout_s * 1000;
    connection->incoming_size = 0;
    websocket_add_client(websocket, connection);
    web_connection_clear_deadline(&connection->web);
    connection_send(connection, WSLAY_BINARY_FRAME, NULL, 0);
    return AMB_DROP_NONE;
}

// Moves bytes until `incoming` has `wanted`, and says whether it has.
static bool gather(connection_t *connection, size_t wanted, const uint8_t **bytes, size_t *size) {
    size_t missing = wanted > connection->incoming_size ? wanted - connection->incoming_size : 0;
    size_t taken = missing < *size ? missing : *size;
    if (taken) {
        memcpy(connection->incoming + connection->incoming_size, *bytes, taken);
        connection->incoming_size += taken;
        *bytes += taken;
        *size -= taken;
    }
    return taken == missing;
}

// A message is never held whole, so its size costs no memory.
static bool receive_payloads(connection_t *connection, const uint8_t *bytes, size_t size) {
    while (gather(connection, WEBSOCKET_LENGTH_BYTES, &bytes, &size)) {
        amb_reader_t reader = amb_reader(connection->incoming, WEBSOCKET_LENGTH_BYTES);
        size_t length = amb_read_u16(&reader);
        if (length > AMB_PAYLOAD_BYTES)
            return false;
        if (!gather(connection, WEBSOCKET_LENGTH_BYTES + length, &bytes, &size))
            break;
        connection->incoming_size = 0;
        gateway_client_receive(connection->websocket->options.gateway, connection->client,
                               connection->incoming + WEBSOCKET_LENGTH_BYTES, length, false,
                               (int64_t)uv_hrtime());
    }
    return true;
}

static bool receive_request(connection_t *connection, const uint8_t *bytes, size_t size, bool is_last) {
    gather(connection, WEBSOCKET_REQUEST_BYTES, &bytes, &size);
    amb_drop_t drop = size ? AMB_DROP_MALFORMED : is_last ? admit(connection) : AMB_DROP_NONE;
    if (drop && drop != AMB_DROP_MALFORMED)
        refuse(connection, drop);
    return drop != AMB_DROP_MALFORMED;
}

// False if the message is malformed.
static bool receive_message(connection_t *connection, const frame_piece_t *piece) {
    connection->websocket->counters->client_bytes_received += piece->size;
    if (piece->opcode != WSLAY_BINARY_FRAME)
        return false;
    if (!connection->client)
        return receive_request(connection, piece->bytes, piece->size, piece->is_last);
    return receive_payloads(connection, piece->bytes, piece->size) &&
           !(piece->is_last && connection->incoming_size);
}

void connection_receive(connection_t *connection, const frame_piece_t *piece) {
    if (piece->problem) {
        refuse_malformed(connection, piece->status, piece->problem);
        stream_finish(&connection->web.stream);
    } else if (piece->opcode == WSLAY_CONNECTION_CLOSE) {
        connection->quit = piece->status == WSLAY_CODE_NORMAL_CLOSURE;
        connection_close_with(connection, piece->status, "");
        stream_finish(&connection->web.stream);
    } else if (piece->opcode == WSLAY_PING) {
        connection_answer_ping(connection, piece->bytes, piece->size);
    } else if (piece->opcode != WSLAY_PONG && !connection->ended && !receive_message(connection, piece)) {
        refuse_message(connection);
    }
}

void connection_on_bytes(web_connection_t *web, const uint8_t *bytes, size_t size) {
    connection_t *connection = (connection_t *)web;
    connection->heard_ms = connection_now_ms(connection);
    frames_feed(&connection->frames, bytes, size);
    for (frame_piece_t piece; web->stream.phase == STREAM_OPEN && frames_next(&connection->frames, &piece);)
        connection_receive(connection, &piece);
    connection_send_queued(connection);
}
