// The clients' UDP socket: its options, and the control messages that say when a datagram came, and to which
// of the host's addresses. We own the descriptor, because libuv's UDP handle can neither batch nor choose a
// source.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/address.h"
#include "base/log.h"

// Room for the local address, and for a time of arrival or a segment size.
enum { UDP_CONTROL_BYTES = CMSG_SPACE(sizeof(struct in6_pktinfo)) + CMSG_SPACE(sizeof(struct timeval)) };

typedef struct udp_control {
    _Alignas(struct cmsghdr) uint8_t bytes[UDP_CONTROL_BYTES];
} udp_control_t;

typedef struct udp_socket {
    int descriptor;
    amb_address_t address; // as bound, so with the port that the system chose for 0
    bool can_segment;      // the kernel has UDP_SEGMENT
} udp_socket_t;

// Creates and binds a non-blocking socket; [::] serves IPv4 too. Logs why it fails: AMBIT_ESYSTEM.
int udp_socket_open(const amb_address_t *address, const amb_log_t *log, udp_socket_t *udp);
// The two halves of that, for a caller with options of its own to set between them. A failure closes it.
int udp_socket_create(const amb_address_t *address, const amb_log_t *log, udp_socket_t *udp);
int udp_socket_bind(udp_socket_t *udp, const amb_log_t *log);
void udp_socket_close(udp_socket_t *udp);

// Datagrams that the kernel dropped because the receive buffer was full. Wraps at 2^32.
uint32_t udp_socket_overflows(const udp_socket_t *udp);

// The address that a received datagram was sent to; none unless the socket is bound to a wildcard.
amb_address_t udp_control_read_local(struct msghdr *message);
// When the kernel received the datagram, on the calendar's clock; or AMB_NEVER.
int64_t udp_control_read_arrival_unix_ns(struct msghdr *message);
// Each appends to message->msg_control, which is a udp_control_t.
void udp_control_add_local(struct msghdr *message, const udp_socket_t *udp, const amb_address_t *local);
void udp_control_add_segment_size(struct msghdr *message, uint16_t size);
