// Joins the netcode server to the core: datagrams and time go in, sealed datagrams come out.
// Like the core it has no socket and no clock, so the UDP transport and simulations run the same code.
#pragma once

#include "gateway/core/gateway.h"
#include "proto/netcode/server.h"

typedef struct netcode_service netcode_service_t;

// Called on the thread of `thread`. Handshakes, keep-alives and disconnects use thread 0.
typedef struct datagram_sink {
    void *context;
    // The datagram lives until it returns.
    void (*send)(void *context, unsigned thread, const amb_route_t *route, const uint8_t *datagram,
                 size_t size);
    // Optional, and saves a copy: AMB_NETCODE_MAX_DATAGRAM_BYTES in which to seal the thread's next datagram.
    uint8_t *(*room)(void *context, unsigned thread);
} datagram_sink_t;

typedef struct netcode_service_options {
    gateway_t *gateway;
    amb_token_gate_t *gate; // with AMB_PROTOCOL_ID; other transports may share it
    uint32_t max_clients;
    uint64_t *drops; // AMB_DROP_COUNT counters, which the service adds to; may be NULL
    datagram_sink_t sink;
    amb_cipher_t ciphers[GATEWAY_MAX_THREADS]; // for payloads
    amb_log_t log;                             // hears why tokens are refused, now and then
} netcode_service_options_t;

// Borrows what the options point to. AMBIT_ENOMEM or AMBIT_ESYSTEM.
int netcode_service_open(const netcode_service_options_t *options, netcode_service_t **service);
void netcode_service_set_max_clients(netcode_service_t *service, uint32_t max_clients);
// Touches neither the core nor the network. The core's clients point into it, so call it after gateway_close.
void netcode_service_close(netcode_service_t *service);

enum { NETCODE_MAX_PREFETCHED = 64 };

// Before a bunch of datagrams is received. Clients answer in no useful order, so this fetches the memory of
// all of them together, and changes nothing.
void netcode_service_prefetch(const netcode_service_t *service, const amb_route_t *routes, size_t count);
void netcode_service_receive(netcode_service_t *service, const amb_route_t *route, const uint8_t *datagram,
                             size_t size, int64_t arrived_ns, int64_t unix_s);
// The socket was full, and has dropped datagrams. Say so before receiving any that came later.
void netcode_service_note_overflow(netcode_service_t *service, int64_t now_ns);
// Sends keep-alives and applies timeouts. All that arrived before `read_until_ns` has been received. Returns
// when to call it next; an earlier call is cheap.
int64_t netcode_service_update(netcode_service_t *service, int64_t now_ns, int64_t read_until_ns);
// Threads count the bytes that they send apart. This adds them to the core's counters, as every update does.
void netcode_service_count_bytes(netcode_service_t *service);

// Handshakes that have begun and not ended.
size_t netcode_service_handshakes(const netcode_service_t *service);
