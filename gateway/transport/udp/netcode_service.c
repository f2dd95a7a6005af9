#include "gateway/transport/udp/netcode_service.h"

#include <assert.h>
#include <stdlib.h>

#include "base/prefetch.h"
#include "proto/claims.h"
#include "proto/token.h"

enum { MIN_HANDSHAKES = 1024, CACHE_LINE_BYTES = 64 };
static const int64_t LOG_INTERVAL_NS = INT64_C(10000000000);

// What the core holds as a client's connection.
typedef struct session {
    netcode_service_t *service;
    amb_netcode_connection_t *connection;
    client_t *client;
    struct session *previous, *next;
} session_t;

typedef struct thread_counts {
    _Alignas(CACHE_LINE_BYTES) uint64_t bytes_sent;
} thread_counts_t;

struct netcode_service {
    netcode_service_options_t options;
    amb_netcode_server_t *server;
    counters_t *counters;
    session_t *sessions;
    int64_t now_ns; // of the call in progress, for the server's hooks
    int64_t next_log_ns[AMB_DROP_COUNT];
    thread_counts_t threads[GATEWAY_MAX_THREADS];
};

static session_t *add_session(netcode_service_t *service, amb_netcode_connection_t *connection) {
    session_t *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (session_t){.service = service, .connection = connection, .next = service->sessions};
    if (session->next)
        session->next->previous = session;
    service->sessions = session;
    connection->owner = session;
    return session;
}

static void remove_session(session_t *session) {
    *(session->previous ? &session->previous->next : &session->service->sessions) = session->next;
    if (session->next)
        session->next->previous = session->previous;
    free(session);
}

static void emit(netcode_service_t *service, unsigned thread, const amb_route_t *route,
                 const uint8_t *datagram, size_t size) {
    service->threads[thread].bytes_sent += size;
    service->options.sink.send(service->options.sink.context, thread, route, datagram, size);
}

static void transport_send(void *connection, unsigned thread, const uint8_t *payload, size_t size) {
    const session_t *session = connection;
    const datagram_sink_t *sink = &session->service->options.sink;
    uint8_t own_room[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    uint8_t *datagram = sink->room ? sink->room(sink->context, thread) : own_room;
    size = amb_netcode_connection_seal(session->service->options.ciphers[thread], session->connection,
                                       payload, size, datagram);
    emit(session->service, thread, &session->connection->route, datagram, size);
}

static void transport_close(void *connection) {
    session_t *session = connection;
    amb_netcode_server_disconnect(session->service->server, session->connection);
    remove_session(session);
}

static void transport_prefetch(const void *connection) {
    amb_prefetch_span(AMB_L1, ((const session_t *)connection)->connection, sizeof(amb_netcode_connection_t));
}

static const transport_t UDP_TRANSPORT = {.name = "udp",
                                          .stamps_arrivals = true,
                                          .send = transport_send,
                                          .close = transport_close,
                                          .prefetch = transport_prefetch};

static amb_drop_t on_admit(void *context, const amb_private_token_t *token) {
    const netcode_service_t *service = context;
    ambit_claims_t claims;
    uint64_t seat;
    if (amb_claims_decode(token->user_data, &claims, &seat))
        return AMB_DROP_TERMS;
    return gateway_admits(service->options.gateway) ? AMB_DROP_NONE : AMB_DROP_DENIED;
}

static client_t *open_client(session_t *session, const amb_private_token_t *token) {
    ambit_claims_t claims;
    admission_t admission = {
        .claims = &claims,
        .gateways = token->session.servers.items,
        .gateway_count = token->session.servers.count,
        .family = (amb_family_t)session->connection->route.remote.family,
        .timeout_s = token->session.timeout_s,
        .transport = &UDP_TRANSPORT,
        .connection = session,
    };
    if (amb_claims_decode(token->user_data, &claims, &admission.seat))
        return NULL;
    return gateway_client_open(session->service->options.gateway, &admission, session->service->now_ns);
}

static void on_connected(void *context, amb_netcode_connection_t *connection,
                         const amb_private_token_t *token) {
    netcode_service_t *service = context;
    session_t *session = add_session(service, connection);
    if (!session) {
        service->counters->refusals[REFUSED_memory]++;
        amb_netcode_server_disconnect(service->server, connection);
        return;
    }
    session->client = open_client(session, token);
    if (!session->client)
        transport_close(session);
}

static void on_payload(void *context, amb_netcode_connection_t *connection, const uint8_t *payload,
                       size_t size) {
    const netcode_service_t *service = context;
    const session_t *session = connection->owner;
    gateway_client_receive(service->options.gateway, session->client, payload, size,
                           connection->was_overtaken, service->now_ns);
}

static void on_closed(void *context, amb_netcode_connection_t *connection, amb_close_cause_t cause) {
    const netcode_service_t *service = context;
    session_t *session = connection->owner;
    gateway_client_close(service->options.gateway, session->client, cause == AMB_CLOSED_BY_CLIENT,
                         service->now_ns);
    remove_session(session);
}

static void on_send(void *context, const amb_route_t *route, const uint8_t *datagram, size_t size) {
    emit(context, 0, route, datagram, size);
}

// When another gateway dies, all of its players arrive at once.
static uint32_t max_handshakes(uint32_t max_clients) {
    return max_clients > MIN_HANDSHAKES ? max_clients : MIN_HANDSHAKES;
}

int netcode_service_open(const netcode_service_options_t *options, netcode_service_t **service) {
    netcode_service_t *made = aligned_alloc(CACHE_LINE_BYTES, sizeof *made);
    if (!made)
        return AMBIT_ENOMEM;
    *made = (netcode_service_t){.options = *options, .counters = gateway_counters(options->gateway)};
    amb_netcode_server_options_t server = {
        .protocol_id = AMB_PROTOCOL_ID,
        .gate = options->gate,
        .max_connections = options->max_clients,
        .max_handshakes = max_handshakes(options->max_clients),
        .hooks = {made, on_admit, on_connected, on_payload, on_closed, on_send},
    };
    int error = amb_netcode_server_create(&server, &made->server);
    if (error)
        free(made);
    else
        *service = made;
    return error;
}

void netcode_service_set_max_clients(netcode_service_t *service, uint32_t max_clients) {
    amb_netcode_server_set_limits(service->server, max_clients, max_handshakes(max_clients));
}

void netcode_service_close(netcode_service_t *service) {
    if (!service)
        return;
    for (session_t *session = service->sessions, *next; session; session = next) {
        next = session->next;
        free(session);
    }
    amb_netcode_server_destroy(service->server);
    free(service);
}

// These mean that something is set up wrongly, and all that the player sees is a timeout.
static bool is_worth_logging(amb_drop_t drop) {
    return drop == AMB_DROP_EXPIRED || drop == AMB_DROP_KEY || drop == AMB_DROP_ADDRESS ||
           drop == AMB_DROP_TERMS || drop == AMB_DROP_BUSY;
}

static void note_drop(netcode_service_t *service, const amb_route_t *route, amb_drop_t drop) {
    if (service->options.drops)
        service->options.drops[drop]++;
    if (!is_worth_logging(drop) || service->now_ns < service->next_log_ns[drop])
        return;
    service->next_log_ns[drop] = service->now_ns + LOG_INTERVAL_NS;
    char peer[AMB_ADDRESS_TEXT_BYTES];
    amb_log(&service->options.log, AMBIT_LOG_WARNING, "ignored the client at %s: %s",
            amb_address_format(&route->remote, peer), amb_drop_meaning(drop));
}

// Each loop reads what the one before it fetched.
void netcode_service_prefetch(const netcode_service_t *service, const amb_route_t *routes, size_t count) {
    assert(count <= NETCODE_MAX_PREFETCHED);
    const amb_netcode_connection_t *connections[NETCODE_MAX_PREFETCHED];
    const session_t *sessions[NETCODE_MAX_PREFETCHED];
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        connections[i] = amb_netcode_server_prefetch(service->server, &routes[i].remote);
    for (size_t i = 0; i < count; i++)
        if (connections[i] && connections[i]->owner)
            amb_prefetch(AMB_L2, sessions[known++] = connections[i]->owner);
    for (size_t i = 0; i < known; i++)
        gateway_client_prefetch(sessions[i]->client, false);
    for (size_t i = 0; i < known; i++)
        gateway_client_prefetch(sessions[i]->client, true);
}

void netcode_service_receive(netcode_service_t *service, const amb_route_t *route, const uint8_t *datagram,
                             size_t size, int64_t arrived_ns, int64_t unix_s) {
    service->now_ns = arrived_ns;
    service->counters->client_bytes_received += size;
    amb_drop_t drop =
        amb_netcode_server_receive(service->server, route, datagram, size, arrived_ns, (uint64_t)unix_s);
    if (drop)
        note_drop(service, route, drop);
}

void netcode_service_count_bytes(netcode_service_t *service) {
    for (thread_counts_t *thread = service->threads; thread < service->threads + GATEWAY_MAX_THREADS;
         thread++) {
        service->counters->client_bytes_sent += thread->bytes_sent;
        thread->bytes_sent = 0;
    }
}

void netcode_service_note_overflow(netcode_service_t *service, int64_t now_ns) {
    amb_netcode_server_note_overflow(service->server, now_ns);
    gateway_note_overflow(service->options.gateway, now_ns);
}

int64_t netcode_service_update(netcode_service_t *service, int64_t now_ns, int64_t read_until_ns) {
    service->now_ns = now_ns;
    amb_netcode_server_note_read(service->server, read_until_ns);
    int64_t next_ns = amb_netcode_server_update(service->server, now_ns);
    netcode_service_count_bytes(service);
    return next_ns;
}

size_t netcode_service_handshakes(const netcode_service_t *service) {
    return amb_netcode_server_handshakes(service->server);
}
