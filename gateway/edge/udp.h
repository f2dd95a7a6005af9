// Native clients' edge: reads the UDP socket on the loop, feeds the netcode service, and keeps a send batch
// for each lane. Time is uv_hrtime. A turn does bounded work, so no flood keeps the loop from fan-out.
#pragma once

#include <uv.h>

#include "gateway/edge/udp_socket.h"
#include "gateway/netcode_service.h"

typedef struct udp_edge udp_edge_t;

typedef struct udp_edge_options {
    uv_loop_t *loop;
    const udp_socket_t *socket; // bound; close it after udp_edge_stop
    gateway_t *gateway;
    amb_token_gate_t *gate;
    uint32_t max_clients;
    unsigned lanes;  // as in gateway_options_t
    uint64_t *drops; // AMB_DROP_COUNT counters, which it adds to
    bool portable;   // seal with libsodium
    amb_log_t log;
} udp_edge_options_t;

// X(name, help). Each is shown as NAME_total.
#define UDP_COUNTERS(X)                                                                                      \
    X(udp_datagrams_received, "Datagrams read from the clients' socket")                                     \
    X(udp_datagrams_sent, "Datagrams written to the clients' socket")                                        \
    X(udp_receive_calls, "System calls that read datagrams")                                                 \
    X(udp_send_calls, "System calls that wrote datagrams")                                                   \
    X(udp_receive_overflows, "Datagrams that the kernel dropped because the receive buffer was full")        \
    X(udp_receive_errors, "Reads that failed")                                                               \
    X(udp_send_errors, "Datagrams that the kernel refused to send")

typedef struct udp_stats {
    UDP_COUNTERS(COUNTER_FIELD)
    uint64_t handshakes; // in progress
} udp_stats_t;

// Borrows what the options point to. AMBIT_ENOMEM or AMBIT_ESYSTEM.
int udp_edge_start(const udp_edge_options_t *options, udp_edge_t **edge);
// Stops reading and sends nothing more. The core's clients point into the edge, which frees itself when the
// loop next runs: after this call, the only call into the core may be gateway_close.
void udp_edge_stop(udp_edge_t *edge);

// Before fan-out. A busy edge stops watching its socket until its next read, since the kernel tells a watcher
// of every datagram that leaves.
void udp_edge_expect_sends(udp_edge_t *edge);

// Sends what a lane has gathered. Call it on the lane's thread when its job ends, and for lane 0 also after
// every gateway_advance.
void udp_edge_flush(udp_edge_t *edge, unsigned lane);

// On the main thread, outside fan-out. Also brings the core's count of bytes sent up to date.
udp_stats_t udp_edge_stats(udp_edge_t *edge);
