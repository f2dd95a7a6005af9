// The real clocks and sockets. No socket calls connect(), because one socket tries several addresses.
#include "client_api/transport/io.h"

#include "base/durations.h"

#include <ambit/client.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

// Holds a large first view while the game draws a slow frame. The system may grant less.
enum { RECEIVE_BUFFER_BYTES = 1 << 20 };

static int64_t monotonic_ns(void *context) {
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * AMB_SECOND + now.tv_nsec;
}

static int64_t unix_s(void *context) {
    (void)context;
    return time(NULL);
}

static int open_socket(void *context, bool ipv6) {
    (void)context;
    int descriptor = socket(ipv6 ? AF_INET6 : AF_INET, SOCK_DGRAM, 0);
    if (descriptor < 0)
        return AMBIT_ESYSTEM;
    int off = 0, buffer_bytes = RECEIVE_BUFFER_BYTES;
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
    if (fcntl(descriptor, F_SETFL, O_NONBLOCK) || fcntl(descriptor, F_SETFD, FD_CLOEXEC) ||
        (ipv6 && setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off))) {
        close(descriptor);
        return AMBIT_ESYSTEM;
    }
    return descriptor;
}

static bool send_as(int descriptor, const amb_address_t *to, bool ipv6, const uint8_t *bytes, size_t size) {
    struct sockaddr_storage address;
    socklen_t length = amb_address_to_sockaddr(to, ipv6, &address);
    return sendto(descriptor, bytes, size, 0, (struct sockaddr *)&address, length) >= 0;
}

static bool send_datagram(void *context, int descriptor, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    (void)context;
    if (send_as(descriptor, to, false, bytes, size))
        return true;
    // Linux takes a plain IPv4 address on a dual-stack socket; other systems want it mapped.
    return (errno == EINVAL || errno == EAFNOSUPPORT) && send_as(descriptor, to, true, bytes, size);
}

// A datagram from an unknown family gets no address, and the transport then drops it.
static void note_arrival(amb_datagram_t *datagram, const struct sockaddr_storage *from, size_t size) {
    datagram->size = size;
    if (!amb_address_from_sockaddr((const struct sockaddr *)from, &datagram->from))
        datagram->from = (amb_address_t){0};
}

#ifdef __linux__
static size_t receive_datagrams(void *context, int descriptor, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    (void)context;
    struct mmsghdr messages[AMB_RECEIVE_BATCH];
    struct iovec buffers[AMB_RECEIVE_BATCH];
    struct sockaddr_storage senders[AMB_RECEIVE_BATCH];
    for (size_t i = 0; i < AMB_RECEIVE_BATCH; i++) {
        buffers[i] = (struct iovec){datagrams[i].bytes, sizeof datagrams[i].bytes};
        messages[i].msg_hdr = (struct msghdr){.msg_name = &senders[i],
                                              .msg_namelen = sizeof senders[i],
                                              .msg_iov = &buffers[i],
                                              .msg_iovlen = 1};
    }
    int count = recvmmsg(descriptor, messages, AMB_RECEIVE_BATCH, 0, NULL);
    for (int i = 0; i < count; i++)
        note_arrival(&datagrams[i], &senders[i], messages[i].msg_len);
    return count < 0 ? 0 : (size_t)count;
}
#else
static size_t receive_datagrams(void *context, int descriptor, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    (void)context;
    size_t count = 0;
    for (; count < AMB_RECEIVE_BATCH; count++) {
        struct sockaddr_storage sender;
        socklen_t length = sizeof sender;
        ssize_t size = recvfrom(descriptor, datagrams[count].bytes, sizeof datagrams[count].bytes, 0,
                                (struct sockaddr *)&sender, &length);
        if (size < 0)
            break;
        note_arrival(&datagrams[count], &sender, (size_t)size);
    }
    return count;
}
#endif

static void close_socket(void *context, int descriptor) {
    (void)context;
    close(descriptor);
}

static void wait_for_sockets(void *context, const int *sockets, size_t count, uint32_t timeout_ms) {
    (void)context;
    struct pollfd watched[AMBIT_CLIENT_MAX_SOCKETS];
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = sockets[i], .events = POLLIN};
    poll(watched, count, timeout_ms < INT_MAX ? (int)timeout_ms : INT_MAX);
}

amb_client_io_t amb_system_io(void) {
    return (amb_client_io_t){.now_ns = monotonic_ns,
                             .open = open_socket,
                             .send = send_datagram,
                             .receive = receive_datagrams,
                             .close = close_socket,
                             .unix_s = unix_s,
                             .wait = wait_for_sockets};
}
