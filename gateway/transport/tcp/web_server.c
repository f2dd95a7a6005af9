#include "gateway/transport/tcp/web_server.h"

#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SWEEP_INTERVAL_MS = 250 };
// Several times what a listener accepts in a turn, so only those who wait and then speak together meet it.
enum { TLS_HANDSHAKES_PER_TURN = 32 };

struct web_server {
    web_server_options_t options;
    SSL_CTX *tls;
    uv_timer_t sweep;
    LIST_HEAD(, web_connection) all;
    TAILQ_HEAD(, web_connection) pending; // by deadline
    size_t pending_count, connection_count;
    uint64_t turn_ms; // the loop's time, which stands still within a turn
    unsigned handshakes_in_turn;
};

static void count_refusal(const web_server_t *server, refusal_t refusal) {
    server->options.counters->refusals[refusal]++;
}

void web_connection_clear_deadline(web_connection_t *connection) {
    if (!connection->is_pending)
        return;
    connection->is_pending = false;
    TAILQ_REMOVE(&connection->server->pending, connection, in_pending);
    connection->server->pending_count--;
}

void web_connection_abort(web_connection_t *connection) {
    web_connection_clear_deadline(connection);
    stream_abort(&connection->stream);
}

// A peer that has been sent everything, and only has not hung up, is refused nothing.
static void drop_oldest_pending(web_server_t *server) {
    web_connection_t *oldest = TAILQ_FIRST(&server->pending);
    if (oldest->stream.phase < STREAM_LINGERING)
        count_refusal(server, server->options.pending_refusal);
    web_connection_abort(oldest);
}

static void on_sweep(uv_timer_t *timer) {
    web_server_t *server = timer->data;
    while (server->pending_count && TAILQ_FIRST(&server->pending)->deadline_ms <= uv_now(timer->loop))
        drop_oldest_pending(server);
    if (!server->pending_count)
        uv_timer_stop(timer);
}

void web_connection_set_deadline(web_connection_t *connection) {
    web_server_t *server = connection->server;
    web_connection_clear_deadline(connection);
    connection->is_pending = true;
    connection->deadline_ms = uv_now(server->options.loop) + server->options.pending_ms;
    TAILQ_INSERT_TAIL(&server->pending, connection, in_pending);
    if (server->pending_count++ == 0)
        uv_timer_start(&server->sweep, on_sweep, SWEEP_INTERVAL_MS, SWEEP_INTERVAL_MS);
}

// A handshake costs a millisecond or more of the thread that also runs the ticks.
static int ration_handshakes(SSL *connection, int *alert, void *context) {
    (void)connection;
    web_server_t *server = context;
    if (server->turn_ms != uv_now(server->options.loop))
        server->handshakes_in_turn = 0;
    server->turn_ms = uv_now(server->options.loop);
    if (server->handshakes_in_turn++ < TLS_HANDSHAKES_PER_TURN)
        return SSL_CLIENT_HELLO_SUCCESS;
    count_refusal(server, server->options.pending_refusal);
    *alert = SSL_AD_INTERNAL_ERROR;
    return SSL_CLIENT_HELLO_ERROR;
}

static void invite_body_if_expected(web_connection_t *connection) {
    static const char INVITATION[] = "HTTP/1.1 100 Continue\r\n\r\n";
    if (request_reader_is_http_1_1(&connection->request) &&
        request_reader_header_lists(&connection->request, "Expect", "100-continue"))
        stream_write(&connection->stream, INVITATION, strlen(INVITATION));
}

// Returns how many of the bytes belong to the request.
static size_t read_request(web_connection_t *connection, const uint8_t *bytes, size_t size) {
    const web_server_t *server = connection->server;
    request_reader_t *request = &connection->request;
    bool had_head = request->has_head;
    size_t taken = request_reader_feed(request, bytes, size);
    if (request->problem)
        count_refusal(server, server->options.pending_refusal);
    if (request->is_done) {
        server->options.events.on_request(connection, request);
        request_reader_free(request);
    } else if (request->has_head && !had_head) {
        invite_body_if_expected(connection);
    }
    return taken;
}

static void on_bytes(stream_t *stream, const uint8_t *bytes, size_t size) {
    web_connection_t *connection = (web_connection_t *)stream;
    const web_events_t *events = &connection->server->options.events;
    size_t taken = connection->request.is_done ? 0 : read_request(connection, bytes, size);
    if (taken < size && stream->phase == STREAM_OPEN && events->on_bytes)
        events->on_bytes(connection, bytes + taken, size - taken);
}

static void on_drained(stream_t *stream) {
    web_connection_t *connection = (web_connection_t *)stream;
    const web_events_t *events = &connection->server->options.events;
    if (connection->request.is_done && events->on_drained)
        events->on_drained(connection);
}

static void on_closed(stream_t *stream) {
    web_connection_t *connection = (web_connection_t *)stream;
    web_server_t *server = connection->server;
    if (server->options.events.on_closed)
        server->options.events.on_closed(connection);
    web_connection_clear_deadline(connection);
    LIST_REMOVE(connection, in_all);
    server->connection_count--;
    request_reader_free(&connection->request);
    free(connection);
}

static bool make_room(web_server_t *server) {
    bool is_full = server->connection_count >= server->options.max_connections;
    if (is_full && !server->pending_count)
        return false;
    if (is_full || server->pending_count >= server->options.max_pending)
        drop_oldest_pending(server);
    return true;
}

web_connection_t *web_server_adopt(web_server_t *server, int descriptor) {
    static const stream_events_t EVENTS = {on_bytes, on_drained, on_closed};
    bool has_room = make_room(server);
    web_connection_t *connection = has_room ? calloc(1, server->options.connection_bytes) : NULL;
    if (!connection ||
        !stream_open(&connection->stream, server->options.loop, descriptor, server->tls, &EVENTS)) {
        count_refusal(server, has_room ? REFUSED_memory : REFUSED_open_files);
        free(connection);
        close(descriptor);
        return NULL;
    }
    connection->server = server;
    request_reader_init(&connection->request);
    LIST_INSERT_HEAD(&server->all, connection, in_all);
    server->connection_count++;
    web_connection_set_deadline(connection);
    return connection;
}

web_server_t *web_server_start(const web_server_options_t *options) {
    web_server_t *server = calloc(1, sizeof *server);
    if (!server || (options->identity && !(server->tls = SSL_CTX_new(TLS_server_method())))) {
        amb_log(&options->log, AMBIT_LOG_ERROR, "cannot serve a TCP port: out of memory");
        free(server);
        return NULL;
    }
    if (server->tls) {
        tls_identity_serve(options->identity, server->tls);
        SSL_CTX_set_client_hello_cb(server->tls, ration_handshakes, server);
    }
    server->options = *options;
    TAILQ_INIT(&server->pending);
    uv_timer_init(options->loop, &server->sweep);
    server->sweep.data = server;
    return server;
}

size_t web_server_connections(const web_server_t *server) {
    return server->connection_count;
}

void web_server_set_max_connections(web_server_t *server, size_t max_connections) {
    server->options.max_connections = max_connections;
}

void web_server_stop(web_server_t *server) {
    web_connection_t *connection;
    LIST_FOREACH(connection, &server->all, in_all) {
        web_connection_abort(connection);
    }
    uv_close((uv_handle_t *)&server->sweep, NULL);
}

void web_server_free(web_server_t *server) {
    SSL_CTX_free(server->tls);
    free(server);
}

void web_connection_respond(web_connection_t *connection, const web_response_t *response) {
    char head[WEB_MAX_HEADERS_BYTES + 256];
    (void)snprintf(head, sizeof head,
                   "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n%s\r\n",
                   response->status, http_status_str((enum http_status)response->status),
                   response->content_type, response->body_size, response->headers);
    size_t body_size = connection->request.parser.method == HTTP_HEAD ? 0 : response->body_size;
    if (!stream_write(&connection->stream, head, strlen(head)) ||
        !stream_write(&connection->stream, response->body, body_size))
        count_refusal(connection->server, REFUSED_memory);
    stream_finish(&connection->stream);
}

void web_connection_refuse(web_connection_t *connection, int status, const char *headers, const char *text) {
    char line[256];
    (void)snprintf(line, sizeof line, "%s\n", text);
    web_connection_respond(connection, &(web_response_t){status, "text/plain", headers, line, strlen(line)});
}
