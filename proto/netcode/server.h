// A netcode 1.02 server with no socket and no clock. All of it runs on one thread, except sealing.
// Its owner hears of a connection only once the client has confirmed it, so a client that answered a
// challenge and then went on to another server is never counted in two places.
#pragma once

#include "proto/netcode/packet.h"
#include "proto/netcode/token_gate.h"

enum { AMB_NETCODE_UPDATE_INTERVAL_NS = AMB_KEEP_ALIVE_INTERVAL_NS };

typedef struct amb_netcode_server amb_netcode_server_t;

// A reply must leave from the address that the client dialled. `local` is only carried along; it may be
// unset.
typedef struct amb_route {
    amb_address_t remote, local;
} amb_route_t;

// Lives from the `connected` hook until the `closed` hook or amb_netcode_server_disconnect.
typedef struct amb_netcode_connection {
    amb_netcode_sender_t sender;
    bool sent_payload;  // since the last update
    bool was_overtaken; // for the `payload` hook: a packet that the client sent later has arrived already
    amb_route_t route;
    void *owner; // for the server's owner to set
} amb_netcode_connection_t;

typedef enum amb_close_cause {
    AMB_CLOSED_BY_CLIENT,
    AMB_CLOSED_BY_TIMEOUT,
    AMB_CLOSED_BY_NEW_TOKEN, // a handshake with another token was completed from the same address
} amb_close_cause_t;

// `connected`, `payload` and `closed` may disconnect any connection that is still open.
typedef struct amb_netcode_hooks {
    void *context;
    // Asked at the request and again at the response. AMB_DROP_DENIED sends the client to its next address;
    // any other drop is silent.
    amb_drop_t (*admit)(void *context, const amb_private_token_t *token);
    void (*connected)(void *context, amb_netcode_connection_t *connection, const amb_private_token_t *token);
    void (*payload)(void *context, amb_netcode_connection_t *connection, const uint8_t *payload, size_t size);
    void (*closed)(void *context, amb_netcode_connection_t *connection, amb_close_cause_t cause);
    void (*send)(void *context, const amb_route_t *route, const uint8_t *datagram, size_t size);
} amb_netcode_hooks_t;

typedef struct amb_netcode_server_options {
    uint64_t protocol_id;
    amb_token_gate_t *gate; // borrowed
    uint32_t max_connections;
    uint32_t max_handshakes; // about 1 KiB each, while they last
    amb_netcode_hooks_t hooks;
} amb_netcode_server_options_t;

// AMBIT_ENOMEM or AMBIT_ESYSTEM.
int amb_netcode_server_create(const amb_netcode_server_options_t *options, amb_netcode_server_t **server);
// Sends nothing and calls no hook.
// Both are as in the options. Connections and handshakes beyond them stay.
void amb_netcode_server_set_limits(amb_netcode_server_t *server, uint32_t max_connections,
                                   uint32_t max_handshakes);
void amb_netcode_server_destroy(amb_netcode_server_t *server);

amb_drop_t amb_netcode_server_receive(amb_netcode_server_t *server, const amb_route_t *route,
                                      const uint8_t *datagram, size_t size, int64_t now_ns,
                                      uint64_t now_unix_s);
// Prefetches what a datagram from this address will touch. NULL if no connection has that address.
const amb_netcode_connection_t *amb_netcode_server_prefetch(const amb_netcode_server_t *server,
                                                            const amb_address_t *remote);
// Sends keep-alives and applies timeouts. Returns when to call it next; an earlier call does nothing.
int64_t amb_netcode_server_update(amb_netcode_server_t *server, int64_t now_ns);
// For an owner that may fall behind its socket: silence counts only up to `until_ns`, the time before which
// every datagram has been received.
void amb_netcode_server_note_read(amb_netcode_server_t *server, int64_t until_ns);
// The owner's socket has dropped datagrams. Silent clients get another second, within twice their timeout.
void amb_netcode_server_note_overflow(amb_netcode_server_t *server, int64_t now_ns);

// Tells the client and frees the connection, without the `closed` hook.
void amb_netcode_server_disconnect(amb_netcode_server_t *server, amb_netcode_connection_t *connection);

// Both count the connections that are not confirmed yet as handshakes.
size_t amb_netcode_server_connections(const amb_netcode_server_t *server);
size_t amb_netcode_server_handshakes(const amb_netcode_server_t *server);

// Touches only this connection, so threads may seal for different ones while the server is otherwise idle.
static inline size_t amb_netcode_connection_seal(amb_cipher_t cipher, amb_netcode_connection_t *connection,
                                                 const uint8_t *payload, size_t size, uint8_t *datagram) {
    connection->sent_payload = true;
    return amb_netcode_seal_with(cipher, &connection->sender, AMB_NETCODE_PAYLOAD, payload, size, datagram);
}
