#include "gateway/http/websocket_connection.h"

#include <netinet/tcp.h>

enum {
    SWEEP_MS = 100,
    // Small, so that a stall shows before the kernel has queued seconds of old state.
    SEND_BUFFER_BYTES = 64 * 1024,
    UNSENT_BYTES = 16 * 1024,
};

void websocket_flush(websocket_t *edge) {
    for (unsigned lane = 0; lane < GATEWAY_MAX_LANES; lane++)
        for (connection_t *connection; (connection = edge->listed[lane]);) {
            edge->listed[lane] = connection->next_listed;
            connection_flush(connection);
        }
}

static void on_sweep(uv_timer_t *timer) {
    websocket_t *edge = timer->data;
    for (connection_t *connection = LIST_FIRST(&edge->clients), *next; connection; connection = next) {
        next = LIST_NEXT(connection, in_clients);
        connection_keep_alive(connection);
    }
    if (!edge->client_count)
        uv_timer_stop(timer);
}

void websocket_add_client(websocket_t *edge, connection_t *connection) {
    LIST_INSERT_HEAD(&edge->clients, connection, in_clients);
    if (edge->client_count++ == 0)
        uv_timer_start(&edge->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
}

websocket_t *websocket_start(const websocket_options_t *options) {
    websocket_t *edge = calloc(1, sizeof *edge);
    if (!edge) {
        amb_log(&options->log, AMBIT_LOG_ERROR, "cannot serve WebSocket: out of memory");
        return NULL;
    }
    edge->options = *options;
    edge->counters = gateway_counters(options->gateway);
    edge->host = host_start(&(host_options_t){.loop = options->loop,
                                              .protocol = "ambit.1",
                                              .identity = options->identity,
                                              .guest_bytes = sizeof(connection_t),
                                              .max_guests = options->max_connections,
                                              .max_strangers = WEBSOCKET_MAX_HANDSHAKES,
                                              .stranger_ms = WEBSOCKET_HANDSHAKE_MS,
                                              .counters = edge->counters,
                                              .stranger_refusal = REFUSED_websocket_handshake,
                                              .on_event = connection_on_event,
                                              .log = options->log});
    if (!edge->host) {
        free(edge);
        return NULL;
    }
    uv_timer_init(options->loop, &edge->sweep);
    edge->sweep.data = edge;
    return edge;
}

void websocket_accept(void *context, int descriptor, const amb_address_t *peer) {
    websocket_t *edge = context;
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    connection_t *connection = (connection_t *)host_adopt(edge->host, descriptor);
    if (!connection)
        return;
    connection->edge = edge;
    connection->peer = *peer;
}

size_t websocket_clients(const websocket_t *edge) {
    return edge->client_count;
}

size_t websocket_connections(const websocket_t *edge) {
    return host_guests(edge->host);
}

void websocket_stop(websocket_t *edge) {
    while (!LIST_EMPTY(&edge->clients))
        connection_close_client(LIST_FIRST(&edge->clients));
    host_stop(edge->host);
    uv_close((uv_handle_t *)&edge->sweep, NULL);
}

void websocket_free(websocket_t *edge) {
    host_free(edge->host);
    free(edge);
}
