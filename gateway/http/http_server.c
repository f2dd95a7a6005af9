#include "gateway/http/http_server.h"

#include "gateway/http/request_head.h"
#include "gateway/transport/tcp/web_server.h"

// No other page may frame or embed an answer, and a page of ours loads nothing from elsewhere.
static const char COMMON_HEADERS[] =
    "Cache-Control: no-store\r\n"
    "Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors 'none'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n";

struct http_server {
    web_server_t *web_server;
    const site_t *site;
};

typedef struct connection {
    web_connection_t web;
    const site_t *site;
} connection_t;

static void answer(const site_t *site, const request_reader_t *reader, response_t *response) {
    request_t request = {.body = reader->body};
    if (reader->problem)
        respond_error(response, reader->problem_status, "%s", reader->problem);
    else if (!request_head_read(reader, &request, response))
        gateway_counters(site->gateway)->refusals[REFUSED_http_request]++;
    else if (request_reader_header_lists(reader, "Upgrade", "websocket")) // any other offer is passed over
        respond_error(response, 400, "this port speaks plain HTTP; WebSocket is on listen.websocket");
    else
        routes_answer(site, &request, response);
}

static void on_request(web_connection_t *web, const request_reader_t *reader) {
    response_t response = {0};
    answer(((connection_t *)web)->site, reader, &response);
    char headers[WEB_MAX_HEADERS_BYTES];
    (void)snprintf(headers, sizeof headers, "%s%s", COMMON_HEADERS, response.headers ? response.headers : "");
    if (response.failed)
        web_connection_refuse(web, 500, COMMON_HEADERS, "out of memory");
    else
        web_connection_respond(web, &(web_response_t){response.status, response.content_type, headers,
                                                      response.body.items, response.body.count});
    amb_array_free(&response.body);
}

http_server_t *http_server_start(uv_loop_t *loop, const site_t *site, amb_log_t log) {
    http_server_t *server = malloc(sizeof *server);
    if (!server) {
        amb_log(&log, AMBIT_LOG_ERROR, "cannot serve HTTP: out of memory");
        return NULL;
    }
    server->site = site;
    server->web_server =
        web_server_start(&(web_server_options_t){.loop = loop,
                                                 .connection_bytes = sizeof(connection_t),
                                                 .max_connections = SIZE_MAX, // all are pending
                                                 .max_pending = HTTP_MAX_CONNECTIONS,
                                                 .pending_ms = HTTP_CONNECTION_MS,
                                                 .counters = gateway_counters(site->gateway),
                                                 .pending_refusal = REFUSED_http_request,
                                                 .events.on_request = on_request,
                                                 .log = log});
    if (server->web_server)
        return server;
    free(server);
    return NULL;
}

void http_server_accept(void *context, int descriptor, const amb_address_t *peer) {
    (void)peer;
    const http_server_t *server = context;
    connection_t *connection = (connection_t *)web_server_adopt(server->web_server, descriptor);
    if (connection)
        connection->site = server->site;
}

void http_server_stop(http_server_t *server) {
    web_server_stop(server->web_server);
}

void http_server_free(http_server_t *server) {
    web_server_free(server->web_server);
    free(server);
}
