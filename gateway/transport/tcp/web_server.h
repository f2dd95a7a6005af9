// The connections of a port that speaks HTTP, which the WebSocket transport and the HTTP port each have. Each
// carries one request. A new connection is pending: it has a deadline, and the oldest pending one is dropped
// when there are too many.
#pragma once

#include "base/log.h"
#include "gateway/core/counters.h"
#include "gateway/transport/tcp/request_reader.h"
#include "gateway/transport/tcp/stream.h"
#include "gateway/transport/tcp/tls_identity.h"

#include <sys/queue.h>

typedef struct web_server web_server_t;

// The first member of an owner's connection.
typedef struct web_connection {
    stream_t stream;
    web_server_t *server;
    request_reader_t request;
    bool is_pending;
    uint64_t deadline_ms;
    TAILQ_ENTRY(web_connection) in_pending;
    LIST_ENTRY(web_connection) in_all;
} web_connection_t;

// Only on_request is required.
typedef struct web_events {
    // The request is whole, or has a problem, and lives until this returns. Respond to it or upgrade.
    void (*on_request)(web_connection_t *connection, const request_reader_t *request);
    // These two follow an upgrade.
    void (*on_bytes)(web_connection_t *connection, const uint8_t *bytes, size_t size);
    void (*on_drained)(web_connection_t *connection);
    // The connection is freed when this returns.
    void (*on_closed)(web_connection_t *connection);
} web_events_t;

typedef struct web_server_options {
    uv_loop_t *loop;
    const tls_identity_t *identity; // NULL for plain TCP
    size_t connection_bytes;        // of the owner's connection
    size_t max_connections;
    uint32_t max_pending, pending_ms;
    counters_t *counters;
    refusal_t pending_refusal; // counts those that are malformed or late, make way, or find TLS too busy
    web_events_t events;
    amb_log_t log;
} web_server_options_t;

// Logs why it returns NULL.
web_server_t *web_server_start(const web_server_options_t *options);
// Takes the descriptor. The owner's part of the connection is zeroed. NULL on failure, or if it is full.
web_connection_t *web_server_adopt(web_server_t *server, int descriptor);
size_t web_server_connections(const web_server_t *server);
void web_server_set_max_connections(web_server_t *server, size_t max_connections);
// Closes every connection. Run the loop dry, and then free it.
void web_server_stop(web_server_t *server);
void web_server_free(web_server_t *server);

// The connection has proved itself, and stops being pending.
void web_connection_clear_deadline(web_connection_t *connection);
// Makes the connection pending again, so that a close that the peer never answers still ends.
void web_connection_set_deadline(web_connection_t *connection);
// Closes the socket, with nothing more sent; on_closed follows from the loop. Safe from anywhere.
void web_connection_abort(web_connection_t *connection);

typedef struct web_response {
    int status;
    const char *content_type;
    const char *headers; // more lines, each ending in CRLF: at most WEB_MAX_HEADERS_BYTES
    const void *body;
    size_t body_size;
} web_response_t;

enum { WEB_MAX_HEADERS_BYTES = 512 };

// Copies the response, leaves out its body for a HEAD request, and ends the connection.
void web_connection_respond(web_connection_t *connection, const web_response_t *response);
// Responds with a line of text.
void web_connection_refuse(web_connection_t *connection, int status, const char *headers, const char *text);
