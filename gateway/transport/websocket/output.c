// What the gateway writes to a WebSocket connection, and how it ends one.
#include "gateway/transport/websocket/connection.h"

enum {
    KEEP_ALIVE_MS = 140, // with a sweep's delay, within the protocol's 250
    PING_MS = 300,       // a third of the shortest timeout that a token can have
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
    size_t at = outgoing->count ? outgoing->count : LWS_PRE;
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

// Does not wait to be told that the socket is writable, which would cost three epoll_ctl calls a message.
// libwebsockets keeps what the socket does not take.
static void write_frame(connection_t *connection, uint8_t *after_spare, size_t size,
                        enum lws_write_protocol type) {
    struct lws *wsi = connection->web.wsi;
    connection->websocket->counters->client_bytes_sent += size;
    if (type == LWS_WRITE_BINARY)
        connection->wrote_ms = connection_now_ms(connection);
    if (lws_write(wsi, after_spare, size, type) < 0) {
        web_server_abort(connection->websocket->web_server, &connection->web);
    } else if (connection->client && lws_partial_buffered(wsi)) {
        gateway_client_set_blocked(connection->client, true);
        lws_callback_on_writable(wsi);
    }
}

void connection_write_short(connection_t *connection, const uint8_t *bytes, size_t size,
                            enum lws_write_protocol type) {
    uint8_t frame[LWS_PRE + WEBSOCKET_NONCE_BYTES];
    if (size)
        memcpy(frame + LWS_PRE, bytes, size);
    write_frame(connection, frame + LWS_PRE, size, type);
}

void connection_flush(connection_t *connection) {
    amb_buffer_t *outgoing = &connection->outgoing;
    if (connection->out_of_memory) { // the core counts on this transport to lose nothing
        connection->websocket->counters->refusals[REFUSED_memory]++;
        web_server_abort(connection->websocket->web_server, &connection->web);
    } else if (outgoing->count) {
        write_frame(connection, outgoing->items + LWS_PRE, outgoing->count - LWS_PRE, LWS_WRITE_BINARY);
    }
    outgoing->count = 0;
    connection->is_listed = false;
    if (connection->ended)
        lws_callback_on_writable(connection->web.wsi);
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
    web_server_set_deadline(connection->websocket->web_server, &connection->web);
    list_for_flush(connection, 0);
}

const transport_t WEBSOCKET_TRANSPORT = {
    .name = "websocket", .lossless = true, .send = transport_send, .close = transport_close};

void connection_close_client(connection_t *connection) {
    if (!connection->client)
        return;
    gateway_client_close(connection->websocket->options.gateway, connection->client, connection->quit,
                         (int64_t)uv_hrtime());
    forget_client(connection);
}

int connection_close_with(connection_t *connection, uint16_t status, const char *reason) {
    connection_close_client(connection);
    connection->ended = true;
    web_server_set_deadline(connection->websocket->web_server, &connection->web);
    lws_close_reason(connection->web.wsi, (enum lws_close_status)status, (uint8_t *)reason, strlen(reason));
    return -1;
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
        web_server_abort(connection->websocket->web_server, &connection->web);
        return;
    }
    if (lws_partial_buffered(connection->web.wsi))
        return;
    if (now - connection->wrote_ms >= KEEP_ALIVE_MS)
        connection_write_short(connection, NULL, 0, LWS_WRITE_BINARY);
    if (now - connection->heard_ms >= PING_MS && now - connection->pinged_ms >= PING_MS) {
        connection->pinged_ms = now;
        // An empty pong would not be reported.
        connection_write_short(connection, (const uint8_t *)"?", 1, LWS_WRITE_PING);
    }
}
