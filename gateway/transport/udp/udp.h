// Native clients' transport: reads the UDP socket on the loop, feeds the netcode service, and keeps a send
// batch for each thread. Time is uv_hrtime. A turn does bounded work, so no flood keeps the loop from
// its ticks.
#pragma once

#include <uv.h>

#include "gateway/transport/udp/netcode_service.h"
#include "gateway/transport/udp/socket.h"

typedef struct udp_transport udp_transport_t;

typedef struct udp_transport_options {
    uv_loop_t *loop;
    const udp_socket_t *socket; // bound; close it after udp_transport_stop
    gateway_t *gateway;
    amb_token_gate_t *gate;
    uint32_t max_clients;
    unsigned threads; // as in gateway_options_t
    uint64_t *drops;  // AMB_DROP_COUNT counters, which it adds to
    bool portable;    // seal with libsodium
    amb_log_t log;
} udp_transport_options_t;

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
int udp_transport_start(const udp_transport_options_t *options, udp_transport_t **transport);
void udp_transport_set_max_clients(udp_transport_t *transport, uint32_t max_clients);
// Stops reading and sends nothing more. The core's clients point into the transport, which frees itself when
// the loop next runs: after this call, the only call into the core may be gateway_close.
void udp_transport_stop(udp_transport_t *transport);

// Before a tick. A busy transport stops watching its socket until its next read, since the kernel tells a
// watcher of every datagram that leaves.
void udp_transport_expect_sends(udp_transport_t *transport);

// The time before which every datagram has been read, if the loop has served all that was ready at
// `polled_ns`.
int64_t udp_transport_read_until_ns(const udp_transport_t *transport, int64_t polled_ns);

// Sends what a thread has gathered. Call it on the thread's thread when its job ends, and for thread 0 also
// after every gateway_advance.
void udp_transport_flush(udp_transport_t *transport, unsigned thread);

// On the main thread, between ticks. Also brings the core's count of bytes sent up to date.
udp_stats_t udp_transport_stats(udp_transport_t *transport);
