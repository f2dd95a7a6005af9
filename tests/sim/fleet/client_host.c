#include "tests/sim/fleet.h"

#include "client_api/testing.h"
#include "proto/token.h"

enum { FIRST_PORT = 1024, TOKEN_LIFETIME_S = 30, TOKEN_TIMEOUT_S = 10 };

static int64_t monotonic_ns(void *context) {
    (void)context;
    return fleet.now_ns + seconds(333);
}

static int64_t unix_s(void *context) {
    const sim_client_t *client = context;
    return (fleet_unix_ns() + client->unix_offset_ns) / seconds(1);
}

static uint16_t fresh_port(sim_client_t *client) {
    return ++client->address.port;
}

static int open_socket(void *context, bool ipv6) {
    (void)ipv6;
    sim_client_t *client = context;
    for (int socket = 0; socket < MAX_CLIENT_SOCKETS; socket++)
        if (!client->ports[socket]) {
            client->ports[socket] = fresh_port(client);
            return socket;
        }
    fail_test(__FILE__, __LINE__, "player %" PRIu64 " leaks sockets", client->claims.player);
}

static bool send_datagram(void *context, int socket, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    sim_client_t *client = context;
    REQUIRE(client->ports[socket], "player %" PRIu64 " sent on a closed socket", client->claims.player);
    if (client->unreachable)
        return false;
    amb_address_t from = client->address;
    from.port = client->ports[socket];
    heap_t *heap = use_heap(NULL);
    path_send(&client->up, &from, to, bytes, size);
    use_heap(heap);
    return true;
}

static size_t receive_datagrams(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    sim_client_t *client = context;
    REQUIRE(client->ports[socket], "player %" PRIu64 " read a closed socket", client->claims.player);
    heap_t *heap = use_heap(NULL);
    size_t count = 0;
    for (packet_t *packet;
         count < AMB_RECEIVE_BATCH && (packet = path_take(&client->down, client->ports[socket])); count++) {
        datagrams[count].from = packet->from;
        datagrams[count].size = packet->size;
        memcpy(datagrams[count].bytes, packet->bytes, packet->size);
        free(packet);
    }
    use_heap(heap);
    return count;
}

static void close_socket(void *context, int socket) {
    sim_client_t *client = context;
    heap_t *heap = use_heap(NULL);
    path_forget_port(&client->down, client->ports[socket]);
    use_heap(heap);
    client->ports[socket] = 0;
}

static void write_log(void *context, ambit_log_level_t level, const char *message) {
    (void)level;
    trace("player %" PRIu64 ": %s", ((const sim_client_t *)context)->claims.player, message);
}

ambit_claims_t free_claims(uint64_t player) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = player;
    claims.free_focus = true;
    claims.max_radius_m = (float)fleet.worlds[0].max_radius_m;
    return claims;
}

void make_token(const ambit_claims_t *claims, size_t first_gateway, uint8_t token[AMBIT_TOKEN_BYTES]) {
    size_t count = fleet.gateways.count;
    amb_address_list_t gateways = {.count = count < AMB_MAX_ADDRESSES ? (uint32_t)count : AMB_MAX_ADDRESSES};
    for (size_t i = 0; i < gateways.count; i++)
        gateways.items[i] = fleet.gateways.items[(first_gateway + i) % count]->address;
    amb_token_terms_t terms = {.key = fleet.gateway_options.keys.token_key,
                               .gateways = &gateways,
                               .claims = claims,
                               .now_unix_s = (uint64_t)(fleet_unix_ns() / seconds(1)),
                               .lifetime_s = TOKEN_LIFETIME_S,
                               .timeout_s = TOKEN_TIMEOUT_S};
    MUST(amb_token_make(&terms, token, NULL, 0));
}

sim_client_t *add_client_with(ambit_claims_t claims, const sim_gateway_t *first,
                              ambit_client_options_t options) {
    size_t index = fleet.clients.count;
    sim_client_t *client = allocate_zeroed(sizeof *client);
    *client =
        (sim_client_t){.claims = claims,
                       .journal = {.player = claims.player, .poll = 1},
                       .up = path_in(fleet.weather),
                       .down = path_in(fleet.weather),
                       .address = {{10, 1, (uint8_t)(index >> 8), (uint8_t)index}, FIRST_PORT, AMB_IPV4},
                       .first_gateway = first ? first->index : 0};
    APPEND(&fleet.clients, client);

    uint8_t token[AMBIT_TOKEN_BYTES];
    make_token(&claims, client->first_gateway, token);
    options.token = options.token ? options.token : token;
    options.log = write_log;
    options.log_context = client;
    amb_client_io_t io = {client,       monotonic_ns, open_socket, send_datagram, receive_datagrams,
                          close_socket, unix_s,       NULL};
    heap_t *heap = use_heap(&client->heap);
    MUST(amb_client_open_with(&options, &io, &amb_netcode_transport, &client->api));
    use_heap(heap);
    return client;
}

sim_client_t *add_client(ambit_claims_t claims) {
    return add_client_with(claims, NULL, ambit_client_defaults());
}

void quit_client(sim_client_t *client) {
    ambit_client_close(client->api);
    client->api = NULL;
}

void free_client(sim_client_t *client) {
    quit_client(client);
    journal_free(&client->journal);
    path_free(&client->up);
    path_free(&client->down);
    free(client);
}

void change_ports(sim_client_t *client) {
    for (int socket = 0; socket < MAX_CLIENT_SOCKETS; socket++)
        if (client->ports[socket]) {
            close_socket(client, socket);
            client->ports[socket] = fresh_port(client);
        }
}

void set_weather(sim_client_t *client, weather_t weather) {
    client->up.weather = client->down.weather = weather;
}

void set_blackout(sim_client_t *client, bool blackout) {
    client->up.blackout = client->down.blackout = blackout;
}

ambit_client_stats_t client_stats(const sim_client_t *client) {
    ambit_client_stats_t stats = {.size = sizeof stats};
    MUST(ambit_client_get_stats(client->api, &stats));
    return stats;
}

sim_gateway_t *gateway_of(const sim_client_t *client) {
    amb_address_t address;
    return amb_address_parse(client_stats(client).gateway, 0, &address) ? NULL : gateway_at(&address);
}

sim_client_t *client_at(const amb_address_t *address) {
    return fleet.clients.items[address->ip[2] << 8 | address->ip[3]];
}

bool client_listens_on(const sim_client_t *client, uint16_t port) {
    for (int socket = 0; socket < MAX_CLIENT_SOCKETS; socket++)
        if (client->ports[socket] == port)
            return true;
    return false;
}

static void trace_event(const sim_client_t *client, const ambit_client_event_t *event) {
    static const char *const NAMES[] = {
        "?",        "world",    "seat",       "enter",  "update",  "leave",   "field",      "event",
        "snapshot", "complete", "incomplete", "notice", "control", "resumed", "need token", "closed"};
    if (event->type != AMBIT_CLIENT_SNAPSHOT && event->type < sizeof NAMES / sizeof *NAMES)
        trace("player %" PRIu64 ": %s %" PRIu64 " parent %" PRIu64 " number %" PRIu64
              " cause %d error %d time %.3f (%.3f, %.3f, %.3f) %s",
              client->claims.player, NAMES[event->type], event->entity, event->parent, event->number,
              event->cause, event->error,
              event->time_ns ? now_s() + (double)(event->time_ns - fleet_unix_ns()) / 1e9 : 0,
              event->pose.position.x, event->pose.position.y, event->pose.position.z,
              event->text ? event->text : "");
}

static void renew_token(sim_client_t *client) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    make_token(&client->claims, client->first_gateway, token);
    MUST(ambit_client_set_token(client->api, token, sizeof token));
}

void client_take_turn(sim_client_t *client) {
    if (!client->api || client->paused)
        return;
    use_heap(&client->heap);
    ambit_client_poll(client->api);
    use_heap(NULL);
    // A crowd's views cost the square of its size, so its clients take turns.
    uint64_t turns = 1 + fleet.clients.count / 32;
    if (((uint64_t)(fleet.now_ns / fleet.step_ns) + client->claims.player) % turns == 0)
        amb_client_validate(client->api);
    for (ambit_client_event_t event; ambit_client_next_event(client->api, &event);) {
        if (fleet.verbose)
            trace_event(client, &event);
        journal_record(&client->journal, &event);
        if (client->on_event)
            client->on_event(client, &event);
    }
    journal_end_poll(&client->journal, client->api);
    if (client->after_poll)
        client->after_poll(client);
    if (client->renews_tokens && ambit_client_state(client->api) == AMBIT_CLIENT_STATE_NEEDS_TOKEN)
        renew_token(client);
}
