// Browsers' websocket, as docs/client-protocol.md describes it. A connection holds at most one tick's
// payloads and one message in flight: while its socket is backed up, the core makes nothing for it.
#pragma once

#include "gateway/core/gateway.h"
#include "gateway/transport/tcp/tls_identity.h"
#include "proto/netcode/token_gate.h"

#include <uv.h>

enum { WEBSOCKET_MAX_HANDSHAKES = 1024, WEBSOCKET_HANDSHAKE_MS = 5000 };

typedef struct websocket websocket_t;

typedef struct websocket_options {
    uv_loop_t *loop;
    gateway_t *gateway;
    amb_token_gate_t *gate;
    const tls_identity_t *identity; // NULL for plain TCP
    const char *origins;
    bool allows_loopback_origins;
    size_t max_connections; // in any state, so that the other ports keep some descriptors
    uint64_t *drops;        // AMB_DROP_COUNT counters, which it adds to
    amb_log_t log;
} websocket_options_t;

// Borrows what the options point to. Logs why it returns NULL.
websocket_t *websocket_start(const websocket_options_t *options);
void websocket_set_max_connections(websocket_t *websocket, size_t max_connections);
// An accept_fn.
void websocket_accept(void *websocket, int descriptor, const amb_address_t *peer);
// Writes one message to each client that gateway_advance made payloads for.
void websocket_flush(websocket_t *websocket);

size_t websocket_clients(const websocket_t *websocket);
// With those that are still opening or closing.
size_t websocket_connections(const websocket_t *websocket);

// Closes its clients in the core, and does not use the core again. Run the loop dry between the two.
void websocket_stop(websocket_t *websocket);
void websocket_free(websocket_t *websocket);
