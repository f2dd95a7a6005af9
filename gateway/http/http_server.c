#include "gateway/http/http_server.h"

#include "gateway/http/request_head.h"
#include "gateway/transport/tcp/web_server.h"

// No other page may frame or embed an answer, and a page of ours loads nothing from elsewhere.
static const char COMMON_HEADERS[] =
    "Cache-Control: no-store\r\n"
    "Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors 'none'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n";

enum { RETRY_MS = 5 };

typedef struct connection {
    web_connection_t web;
    http_server_t *server;
    request_t *waiting_request; // while its route has no answer yet
    LIST_ENTRY(connection) in_waiting;
} connection_t;

struct http_server {
    web_server_t *web_server;
    const site_t *site;
    LIST_HEAD(, connection) waiting;
    uv_timer_t retry;
};

static void send_response(connection_t *connection, response_t *response) {
    char headers[WEB_MAX_HEADERS_BYTES];
    (void)snprintf(headers, sizeof headers, "%s%s", COMMON_HEADERS,
                   response->headers ? response->headers : "");
    if (response->failed)
        web_connection_refuse(&connection->web, 500, COMMON_HEADERS, "out of memory");
    else
        web_connection_respond(&connection->web,
                               &(web_response_t){response->status, response->content_type, headers,
                                                 response->body.items, response->body.count});
    amb_array_free(&response->body);
}

static void stop_waiting(web_connection_t *web) {
    connection_t *connection = (connection_t *)web;
    if (!connection->waiting_request)
        return;
    LIST_REMOVE(connection, in_waiting);
    free(connection->waiting_request);
    connection->waiting_request = NULL;
    web->stream.owes_answer = false;
}

static void on_retry(uv_timer_t *timer) {
    http_server_t *server = timer->data;
    for (connection_t *connection = LIST_FIRST(&server->waiting), *next; connection; connection = next) {
        next = LIST_NEXT(connection, in_waiting);
        response_t response = {0};
        routes_answer(server->site, connection->waiting_request, &response);
        if (response.is_pending)
            continue;
        stop_waiting(&connection->web);
        send_response(connection, &response);
    }
    if (LIST_EMPTY(&server->waiting))
        uv_timer_stop(timer);
}

// False without memory.
static bool start_waiting(connection_t *connection, const request_t *request) {
    http_server_t *server = connection->server;
    if (!(connection->waiting_request = malloc(sizeof *request)))
        return false;
    *connection->waiting_request = *request;
    connection->waiting_request->body = (amb_buffer_t){0};
    connection->web.stream.owes_answer = true;
    if (LIST_EMPTY(&server->waiting))
        uv_timer_start(&server->retry, on_retry, RETRY_MS, RETRY_MS);
    LIST_INSERT_HEAD(&server->waiting, connection, in_waiting);
    return true;
}

static void on_request(web_connection_t *web, const request_reader_t *reader) {
    connection_t *connection = (connection_t *)web;
    const site_t *site = connection->server->site;
    request_t request = {.body = reader->body};
    response_t response = {0};
    if (reader->problem)
        respond_error(&response, reader->problem_status, "%s", reader->problem);
    else if (!request_head_read(reader, &request, &response))
        gateway_counters(site->gateway)->refusals[REFUSED_http_request]++;
    else if (request_reader_header_lists(reader, "Upgrade", "websocket")) // any other offer is passed over
        respond_error(&response, 400, "this port speaks plain HTTP; WebSocket is on listen.websocket");
    else
        routes_answer(site, &request, &response);
    if (response.is_pending && start_waiting(connection, &request))
        return;
    response.failed |= response.is_pending;
    send_response(connection, &response);
}

http_server_t *http_server_start(uv_loop_t *loop, const site_t *site, amb_log_t log) {
    http_server_t *server = calloc(1, sizeof *server);
    if (!server) {
        amb_log(&log, AMBIT_LOG_ERROR, "cannot serve HTTP: out of memory");
        return NULL;
    }
    server->site = site;
    server->web_server = web_server_start(
        &(web_server_options_t){.loop = loop,
                                .connection_bytes = sizeof(connection_t),
                                .max_connections = SIZE_MAX, // all are pending
                                .max_pending = HTTP_MAX_CONNECTIONS,
                                .pending_ms = HTTP_CONNECTION_MS,
                                .counters = gateway_counters(site->gateway),
                                .pending_refusal = REFUSED_http_request,
                                .events = {.on_request = on_request, .on_closed = stop_waiting},
                                .log = log});
    if (!server->web_server) {
        free(server);
        return NULL;
    }
    uv_timer_init(loop, &server->retry);
    server->retry.data = server;
    return server;
}

void http_server_accept(void *context, int descriptor, const amb_address_t *peer) {
    (void)peer;
    http_server_t *server = context;
    connection_t *connection = (connection_t *)web_server_adopt(server->web_server, descriptor);
    if (connection)
        connection->server = server;
}

void http_server_stop(http_server_t *server) {
    web_server_stop(server->web_server);
    uv_close((uv_handle_t *)&server->retry, NULL);
}

void http_server_free(http_server_t *server) {
    web_server_free(server->web_server);
    free(server);
}
