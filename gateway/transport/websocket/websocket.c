#include "gateway/transport/websocket/connection.h"

#include <netinet/tcp.h>

enum {
    SWEEP_MS = 100,
    // Small, so that a stall shows before the kernel has queued seconds of old state.
    SEND_BUFFER_BYTES = 64 * 1024,
    UNSENT_BYTES = 16 * 1024,
};

void websocket_flush(websocket_t *websocket) {
    for (unsigned thread = 0; thread < GATEWAY_MAX_THREADS; thread++)
        for (connection_t *connection; (connection = websocket->listed[thread]);) {
            websocket->listed[thread] = connection->next_listed;
            connection_flush(connection);
        }
}

static void on_sweep(uv_timer_t *timer) {
    websocket_t *websocket = timer->data;
    for (connection_t *connection = LIST_FIRST(&websocket->clients), *next; connection; connection = next) {
        next = LIST_NEXT(connection, in_clients);
        connection_keep_alive(connection);
    }
    if (!websocket->client_count)
        uv_timer_stop(timer);
}

void websocket_add_client(websocket_t *websocket, connection_t *connection) {
    LIST_INSERT_HEAD(&websocket->clients, connection, in_clients);
    if (websocket->client_count++ == 0)
        uv_timer_start(&websocket->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
}

websocket_t *websocket_start(const websocket_options_t *options) {
    websocket_t *websocket = calloc(1, sizeof *websocket);
    if (!websocket) {
        amb_log(&options->log, AMBIT_LOG_ERROR, "cannot serve WebSocket: out of memory");
        return NULL;
    }
    websocket->options = *options;
    websocket->counters = gateway_counters(options->gateway);
    websocket->web_server = web_server_start(&(web_server_options_t){
        .loop = options->loop,
        .identity = options->identity,
        .connection_bytes = sizeof(connection_t),
        .max_connections = options->max_connections,
        .max_pending = WEBSOCKET_MAX_HANDSHAKES,
        .pending_ms = WEBSOCKET_HANDSHAKE_MS,
        .counters = websocket->counters,
        .pending_refusal = REFUSED_websocket_handshake,
        .events = {connection_on_request, connection_on_bytes, connection_on_drained, connection_on_closed},
        .log = options->log});
    if (!websocket->web_server) {
        free(websocket);
        return NULL;
    }
    uv_timer_init(options->loop, &websocket->sweep);
    websocket->sweep.data = websocket;
    return websocket;
}

void websocket_accept(void *context, int descriptor, const amb_address_t *peer) {
    websocket_t *websocket = context;
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    connection_t *connection = (connection_t *)web_server_adopt(websocket->web_server, descriptor);
    if (!connection)
        return;
    connection->websocket = websocket;
    connection->peer = *peer;
}

size_t websocket_clients(const websocket_t *websocket) {
    return websocket->client_count;
}

size_t websocket_connections(const websocket_t *websocket) {
    return web_server_connections(websocket->web_server);
}

void websocket_set_max_connections(websocket_t *websocket, size_t max_connections) {
    web_server_set_max_connections(websocket->web_server, max_connections);
}

void websocket_stop(websocket_t *websocket) {
    while (!LIST_EMPTY(&websocket->clients))
        connection_close_client(LIST_FIRST(&websocket->clients));
    web_server_stop(websocket->web_server);
    uv_close((uv_handle_t *)&websocket->sweep, NULL);
}

void websocket_free(websocket_t *websocket) {
    web_server_free(websocket->web_server);
    free(websocket);
}
