// A player's machine: it polls the client library every step and keeps a journal of the events.
// Tests call the library on `api` between steps, or from the hooks.
#pragma once

#include "tests/sim/fleet/chance.h"
#include "tests/sim/fleet/gateway_host.h"
#include "tests/sim/fleet/journal.h"
#include "tests/sim/fleet/require.h"

enum { MAX_CLIENT_SOCKETS = 4 };

typedef struct sim_client sim_client_t;
struct sim_client {
    ambit_client_t *api; // NULL once it has quit
    ambit_claims_t claims;
    journal_t journal;
    path_t up, down;
    bool paused;        // does not poll
    bool unreachable;   // its sends fail
    bool renews_tokens; // answers NEED_TOKEN
    int64_t unix_offset_ns;
    heap_t heap;

    // Called after the journal has the event.
    void (*on_event)(sim_client_t *client, const ambit_client_event_t *event);
    void (*after_poll)(sim_client_t *client);
    // Every payload that a gateway sends it, as it was before sealing.
    void (*on_payload)(sim_client_t *client, const uint8_t *payload, size_t size);
    void *context;

    amb_address_t address;
    uint16_t ports[MAX_CLIENT_SOCKETS]; // 0: closed
    size_t first_gateway;
};

// For the world "default", with free focus and the world's largest radius.
ambit_claims_t free_claims(uint64_t player);
// Unless `options` has a token, its token names every gateway, starting with `first` (NULL: the first).
sim_client_t *add_client_with(ambit_claims_t claims, const sim_gateway_t *first,
                              ambit_client_options_t options);
sim_client_t *add_client(ambit_claims_t claims);
void make_token(const ambit_claims_t *claims, size_t first_gateway, uint8_t token[AMBIT_TOKEN_BYTES]);
void quit_client(sim_client_t *client);
void free_client(sim_client_t *client);

// As when a NAT forgets a mapping: the same sockets, seen from new ports.
void change_ports(sim_client_t *client);
void set_weather(sim_client_t *client, weather_t weather);
void set_blackout(sim_client_t *client, bool blackout);

ambit_client_stats_t client_stats(const sim_client_t *client);
// The one in use, or being tried.
sim_gateway_t *gateway_of(const sim_client_t *client);

sim_client_t *client_at(const amb_address_t *address);
bool client_listens_on(const sim_client_t *client, uint16_t port);
void client_take_turn(sim_client_t *client);
