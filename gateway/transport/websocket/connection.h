// One connection of the WebSocket transport. input.c takes it from its upgrade through admission to
// payloads, and output.c writes to it and ends it.
#pragma once

#include "base/array.h"
#include "gateway/transport/tcp/web_server.h"
#include "gateway/transport/websocket/ticket.h"
#include "gateway/transport/websocket/websocket.h"
#include "proto/payload.h"

enum { WEBSOCKET_LENGTH_BYTES = 2 }; // before each payload

typedef struct connection {
    web_connection_t web;
    websocket_t *websocket;
    amb_address_t peer;
    uint8_t nonce[WEBSOCKET_NONCE_BYTES];

    client_t *client; // from admission until either end closes
    LIST_ENTRY(connection) in_clients;
    bool ended, quit, out_of_memory;
    uint64_t timeout_ms, heard_ms, wrote_ms, pinged_ms;
    uint64_t missed_ms; // when a sweep first found it due for a ping, if that is after heard_ms

    uint8_t
        incoming[WEBSOCKET_LENGTH_BYTES + AMB_PAYLOAD_BYTES]; // the request, or one payload after its length
    size_t incoming_size;
    amb_buffer_t outgoing; // LWS_PRE spare bytes and this tick's payloads, or empty
    bool is_listed;        // in a thread's list, which lasts until websocket_flush
    struct connection *next_listed;
} connection_t;

struct websocket {
    websocket_options_t options;
    web_server_t *web_server;
    counters_t *counters;
    uv_timer_t sweep;
    LIST_HEAD(, connection) clients;
    size_t client_count;
    uint64_t next_log_ms;
    connection_t *listed[GATEWAY_MAX_THREADS];
};

static inline uint64_t connection_now_ms(const connection_t *connection) {
    return uv_now(connection->websocket->options.loop);
}

// From now on it is kept alive. Without clients, the transport does not wake the loop.
void websocket_add_client(websocket_t *websocket, connection_t *connection);

// For web_server_options_t.on_event.
int connection_on_event(web_connection_t *web, enum lws_callback_reasons reason, void *data, size_t size);

extern const transport_t WEBSOCKET_TRANSPORT;
// At most WEBSOCKET_NONCE_BYTES, at once.
void connection_write_short(connection_t *connection, const uint8_t *bytes, size_t size,
                            enum lws_write_protocol type);
// Writes this tick's payloads as one message.
void connection_flush(connection_t *connection);
// Keeps the client hearing from us and answering, and cuts off one that has been silent for too long.
void connection_keep_alive(connection_t *connection);
// Takes its client, if it has one, out of the core.
void connection_close_client(connection_t *connection);
// Returns the result with which an event's handler closes the connection.
int connection_close_with(connection_t *connection, uint16_t status, const char *reason);
