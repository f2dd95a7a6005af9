// What the gateway writes to a WebSocket connection, and how it ends one.
#include "gateway/transport/websocket/connection.h"

enum {
    KEEP_ALIVE_MS = 140,       // with a sweep's delay, within the protocol's 250
    PING_MS = 300,             // a third of the shortest timeout that a token can have
    PONG_BACKLOG_BYTES = 1024, // with so much unsent, a pong waits, and a later ping replaces it
};

static void list_for_flush(connection_t *connection, unsigned thread) {
    if (connection->is_listed)
        return;
    connection->is_listed = true;
    connection->next_listed = connection->websocket->listed[thread];
    connection->websocket->listed[thread] = connection;
}

static void transport_send(void *context, unsigned thread, const uint8_t *payload, size_t size) {
    connection_t *connection = context;
    amb_buffer_t *outgoing = &connection->outgoing;
    size_t at = outgoing->count;
    list_for_flush(connection, thread);
    if (!amb_array_reserve(outgoing, at + WEBSOCKET_LENGTH_BYTES + size)) {
        connection->out_of_memory = true;
        return;
    }
    amb_writer_t writer = amb_writer(outgoing->items + at, WEBSOCKET_LENGTH_BYTES + size);
    amb_write_u16(&writer, (uint16_t)size);
    amb_write_bytes(&writer, payload, size);
    outgoing->count = at + WEBSOCKET_LENGTH_BYTES + size;
}

static void abort_without_memory(connection_t *connection) {
    connection->websocket->counters->refusals[REFUSED_memory]++;
    web_connection_abort(&connection->web);
}

void connection_write_bytes(void *context, const uint8_t *bytes, size_t size) {
    connection_t *connection = context;
    if (!stream_write(&connection->web.stream, bytes, size))
        abort_without_memory(connection);
}

static void queue_frame(connection_t *connection, uint8_t opcode, const uint8_t *bytes, size_t size) {
    if (connection->sent_close)
        return;
    connection->websocket->counters->client_bytes_sent += size;
    if (opcode == WSLAY_BINARY_FRAME)
        connection->wrote_ms = connection_now_ms(connection);
    frames_write(&connection->frames, opcode, bytes, size);
}

static void queue_owed_pong(connection_t *connection) {
    if (connection->owes_pong)
        queue_frame(connection, WSLAY_PONG, connection->latest_ping, connection->latest_ping_size);
    connection->owes_pong = false;
}

void connection_answer_ping(connection_t *connection, const uint8_t *bytes, size_t size) {
    memcpy(connection->latest_ping, bytes, size);
    connection->latest_ping_size = size;
    connection->owes_pong = true;
    if (stream_unsent_bytes(&connection->web.stream) < PONG_BACKLOG_BYTES)
        queue_owed_pong(connection);
}

void connection_send_queued(connection_t *connection) {
    stream_t *stream = &connection->web.stream;
    stream_flush(stream);
    if (connection->owes_pong && !stream_unsent_bytes(stream)) {
        queue_owed_pong(connection);
        stream_flush(stream);
    }
    bool is_blocked = stream_unsent_bytes(stream);
    if (connection->client && is_blocked != connection->is_blocked)
        gateway_client_set_blocked(connection->client, connection->is_blocked = is_blocked);
}

void connection_on_drained(web_connection_t *web) {
    connection_send_queued((connection_t *)web);
}

void connection_send(connection_t *connection, uint8_t opcode, const uint8_t *bytes, size_t size) {
    queue_frame(connection, opcode, bytes, size);
    connection_send_queued(connection);
}

void connection_flush(connection_t *connection) {
    amb_buffer_t *outgoing = &connection->outgoing;
    if (connection->out_of_memory) // the core counts on this transport to lose nothing
        abort_without_memory(connection);
    else if (outgoing->count)
        connection_send(connection, WSLAY_BINARY_FRAME, outgoing->items, outgoing->count);
    outgoing->count = 0;
    connection->is_listed = false;
    if (connection->ended)
        connection_close_with(connection, WSLAY_CODE_GOING_AWAY, "");
}

static void forget_client(connection_t *connection) {
    LIST_REMOVE(connection, in_clients);
    connection->websocket->client_count--;
    connection->client = NULL;
    connection->ended = true;
}

static void transport_close(void *context) {
    connection_t *connection = context;
    forget_client(connection);
    list_for_flush(connection, 0);
}

const transport_t WEBSOCKET_TRANSPORT = {.name = "websocket",
                                         .lossless = true,
                                         .dials_urls = true,
                                         .send = transport_send,
                                         .close = transport_close};

void connection_close_client(connection_t *connection) {
    if (!connection->client)
        return;
    gateway_client_close(connection->websocket->options.gateway, connection->client, connection->quit,
                         (int64_t)uv_hrtime());
    forget_client(connection);
}

void connection_close_with(connection_t *connection, uint16_t status, const char *reason) {
    connection_close_client(connection);
    connection->ended = true;
    if (connection->sent_close)
        return;
    queue_owed_pong(connection);
    frames_write_close(&connection->frames, status, reason);
    connection->sent_close = true;
    web_connection_set_deadline(&connection->web);
    connection_send_queued(connection);
}

void connection_on_closed(web_connection_t *web) {
    connection_t *connection = (connection_t *)web;
    connection_close_client(connection);
    frames_close(&connection->frames);
    amb_array_free(&connection->outgoing);
}

// An idle client speaks only when it is pinged. So its silence counts from the first ping, which a stalled
// gateway sends late, and only as far as the gateway has read its sockets.
static bool has_timed_out(connection_t *connection, uint64_t now_ms) {
    if (now_ms - connection->heard_ms < PING_MS)
        return false;
    if (connection->missed_ms <= connection->heard_ms)
        connection->missed_ms = now_ms;
    int64_t read_until_ns =
        gateway_read_until_ns(connection->websocket->options.gateway, (int64_t)now_ms * AMB_MS);
    return (uint64_t)(read_until_ns / AMB_MS) + PING_MS > connection->missed_ms + connection->timeout_ms;
}

void connection_keep_alive(connection_t *connection) {
    uint64_t now = connection_now_ms(connection);
    if (has_timed_out(connection, now)) {
        connection_close_client(connection);
        web_connection_abort(&connection->web);
        return;
    }
    if (stream_unsent_bytes(&connection->web.stream))
        return;
    if (now - connection->wrote_ms >= KEEP_ALIVE_MS)
        connection_send(connection, WSLAY_BINARY_FRAME, NULL, 0);
    if (now - connection->heard_ms >= PING_MS && now - connection->pinged_ms >= PING_MS) {
        connection->pinged_ms = now;
        connection_send(connection, WSLAY_PING, NULL, 0);
    }
}
