// The table of functions through which a session reaches a gateway. A transport does the handshake, the
// encryption and the keep-alives, and carries payloads that it may lose or reorder, but never repeat or
// alter.
#pragma once

#include "client_api/transport/io.h"

#include <ambit/client.h>

// How long a handshake waits for one address before it tries the token's next.
#define AMB_HANDSHAKE_TIMEOUT_NS INT64_C(250000000)

typedef enum amb_transport_state {
    AMB_TRANSPORT_HANDSHAKING,
    AMB_TRANSPORT_CONNECTED,
    // The rest are final.
    AMB_TRANSPORT_HUNG_UP,
    AMB_TRANSPORT_TIMED_OUT,
    AMB_TRANSPORT_DENIED, // by each of the token's gateways in a row
    AMB_TRANSPORT_TOKEN_EXPIRED,
} amb_transport_state_t;

// The transport of one connection. An implementation puts this at the start of its own struct, and brings
// the members up to date in each call. The session only reads them.
typedef struct amb_transport {
    amb_transport_state_t state;
    int socket;              // for the application to wait on
    bool socket_is_reused;   // taken over from `previous`
    bool any_denied;         // some gateway has answered that it is full
    bool token_may_be_spent; // a challenge has been answered, and a gateway takes a token only once
    uint32_t tries;          // of an address, with the present one
    amb_address_t gateway;   // the address in use, or being tried
    int64_t heard_ns;        // when the gateway last sent anything, or a step of the handshake began

    // From the token.
    amb_address_t first_address;
    uint32_t address_count;
    uint64_t expires_unix_s;
    int64_t timeout_ns; // a gateway drops a client that is silent for this long; AMB_NEVER for no limit
} amb_transport_t;

typedef struct amb_transport_options {
    const amb_client_io_t *io;           // outlives the transport
    ambit_client_stats_t *stats;         // likewise. The transport counts bytes, drops and failed sends
    const uint8_t *token;                // AMBIT_TOKEN_BYTES
    const amb_address_t *failed_gateway; // if the token has this address, it is tried last
    bool keeps_order;          // a gateway has ordered the addresses: skip the failed one only if it is first
    amb_transport_t *previous; // NULL, or a failed attempt with this token, which is freed next
} amb_transport_options_t;

typedef enum amb_send_result { AMB_SEND_NOTHING, AMB_SEND_OK, AMB_SEND_FAILED } amb_send_result_t;

// Returns 0 or an error. May send on the transport, but not free it.
typedef int (*amb_payload_fn)(void *context, const uint8_t *payload, size_t size);

// No function blocks.
typedef struct amb_transport_ops {
    void *context;
    // Starts a handshake. AMBIT_ETOKEN, AMBIT_EVERSION, AMBIT_ESYSTEM or AMBIT_ENOMEM.
    int (*open)(void *context, const amb_transport_options_t *options, int64_t now_ns,
                amb_transport_t **opened);
    // Gives `take` one batch of the payloads that have arrived. Returns 1 if more may be waiting and 0 if
    // not, or the first error from `take`, which drops the rest of the batch.
    int (*receive)(amb_transport_t *transport, int64_t now_ns, amb_payload_fn take, void *take_context);
    // Sends 1 to AMB_PAYLOAD_BYTES, if the transport is connected.
    amb_send_result_t (*send)(amb_transport_t *transport, const uint8_t *payload, size_t size,
                              int64_t now_ns);
    // Applies the timeouts, and sends the handshake packet or keep-alive that is due.
    amb_send_result_t (*update)(amb_transport_t *transport, int64_t now_ns);
    // When `update` next has something to do. Not called in a final state.
    int64_t (*deadline_ns)(const amb_transport_t *transport);
    // Tells the gateway that the player will not be back. `free` alone tells it nothing.
    void (*quit)(amb_transport_t *transport, int64_t now_ns);
    void (*free)(amb_transport_t *transport);
} amb_transport_ops_t;

// netcode 1.02, over the UDP sockets of `io`.
extern const amb_transport_ops_t amb_netcode_transport;
