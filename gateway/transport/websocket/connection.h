// One connection of the WebSocket transport. upgrade.c opens it, input.c takes it through admission to
// payloads, and output.c writes to it and ends it.
#pragma once

#include "base/array.h"
#include "gateway/transport/tcp/web_server.h"
#include "gateway/transport/websocket/frames.h"
#include "gateway/transport/websocket/ticket.h"
#include "gateway/transport/websocket/websocket.h"
#include "proto/payload.h"

enum { WEBSOCKET_LENGTH_BYTES = 2 }; // before each payload

typedef struct connection {
    web_connection_t web;
    websocket_t *websocket;
    amb_address_t peer;
    frames_t frames; // open from the upgrade on
    uint8_t nonce[WEBSOCKET_NONCE_BYTES];

    client_t *client; // from admission until either end closes
    LIST_ENTRY(connection) in_clients;
    bool ended; // no message is read any more
    bool sent_close, quit, out_of_memory, is_blocked;
    uint64_t timeout_ms, heard_ms, wrote_ms, pinged_ms;
    uint64_t missed_ms; // when a sweep first found it due for a ping, if that is after heard_ms

    uint8_t
        incoming[WEBSOCKET_LENGTH_BYTES + AMB_PAYLOAD_BYTES]; // the request, or one payload after its length
    size_t incoming_size;
    amb_buffer_t outgoing; // this tick's payloads
    bool is_listed;        // in a thread's list, which lasts until websocket_flush
    struct connection *next_listed;

    bool owes_pong;
    uint8_t latest_ping[FRAME_MAX_CONTROL_BYTES];
    size_t latest_ping_size;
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

// The members of web_events_t.
void connection_on_request(web_connection_t *web, const request_reader_t *request);
void connection_on_bytes(web_connection_t *web, const uint8_t *bytes, size_t size);
void connection_on_drained(web_connection_t *web);
void connection_on_closed(web_connection_t *web);

void connection_receive(connection_t *connection, const frame_piece_t *piece);
// At most one line in ten seconds, for all connections together.
void connection_log_refusal(connection_t *connection, const char *reason, const char *detail);

extern const transport_t WEBSOCKET_TRANSPORT;
// A frames_write_fn, which only queues.
void connection_write_bytes(void *connection, const uint8_t *bytes, size_t size);
// Writes one frame at once.
void connection_send(connection_t *connection, uint8_t opcode, const uint8_t *bytes, size_t size);
// Queues the pong. Of pings that come faster than their pongs leave, it answers the latest.
void connection_answer_ping(connection_t *connection, const uint8_t *bytes, size_t size);
// Gives the socket what is queued, and tells the core whether the client is backed up.
void connection_send_queued(connection_t *connection);
// Writes this tick's payloads as one message.
void connection_flush(connection_t *connection);
// Keeps the client hearing from us and answering, and cuts off one that has been silent for too long.
void connection_keep_alive(connection_t *connection);
// Takes its client, if it has one, out of the core.
void connection_close_client(connection_t *connection);
// Sends the one Close frame, and from then on waits only for the peer's.
void connection_close_with(connection_t *connection, uint16_t status, const char *reason);
