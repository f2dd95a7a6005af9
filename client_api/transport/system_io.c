// The real clocks and sockets, on POSIX and on Windows.
// No socket calls connect(), because one socket tries several addresses.
#include "client_api/transport/io.h"

#include "base/durations.h"

#include <ambit/client.h>

#include <limits.h>
#include <time.h>

#ifdef _WIN32

#include <ws2tcpip.h>

#include <mswsock.h>

typedef SOCKET socket_t;
typedef int transfer_t;

static int64_t monotonic_ns(void *context) {
    (void)context;
    LARGE_INTEGER count, per_s;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_s);
    return count.QuadPart / per_s.QuadPart * AMB_SECOND +
           count.QuadPart % per_s.QuadPart * AMB_SECOND / per_s.QuadPart;
}

// Winsock counts its users, and each socket is one.
static void close_socket(void *context, int descriptor) {
    (void)context;
    closesocket((SOCKET)descriptor);
    WSACleanup();
}

// Only the low 32 bits of a handle are significant, so it fits an int.
static int new_socket(int family) {
    WSADATA winsock;
    if (WSAStartup(MAKEWORD(2, 2), &winsock))
        return -1;
    SOCKET made =
        WSASocketW(family, SOCK_DGRAM, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (made == INVALID_SOCKET) {
        WSACleanup();
        return -1;
    }
    return (int)made;
}

// A gateway that is down answers with ICMP, which by default would fail the next receive. And Windows
// receives nothing on a socket until that is bound.
static bool set_up_socket(int descriptor, int family) {
    BOOL reports_resets = FALSE;
    DWORD unused;
    u_long never_blocks = 1;
    struct sockaddr_storage anywhere = {.ss_family = (short)family};
    return !WSAIoctl((SOCKET)descriptor, SIO_UDP_CONNRESET, &reports_resets, sizeof reports_resets, NULL, 0,
                     &unused, NULL, NULL) &&
           !ioctlsocket((SOCKET)descriptor, (long)FIONBIO, &never_blocks) &&
           !bind((SOCKET)descriptor, (struct sockaddr *)&anywhere, sizeof anywhere);
}

static bool wants_other_family(void) {
    int error = WSAGetLastError();
    return error == WSAEINVAL || error == WSAEAFNOSUPPORT || error == WSAEFAULT;
}

static bool was_too_long(void) {
    return WSAGetLastError() == WSAEMSGSIZE;
}

// WSAPoll refuses an empty list.
static void poll_sockets(struct pollfd *watched, size_t count, int timeout_ms) {
    if (count)
        WSAPoll(watched, (ULONG)count, timeout_ms);
    else
        Sleep((DWORD)timeout_ms);
}

#else

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int socket_t;
typedef size_t transfer_t;

static int64_t monotonic_ns(void *context) {
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * AMB_SECOND + now.tv_nsec;
}

static void close_socket(void *context, int descriptor) {
    (void)context;
    close(descriptor);
}

static int new_socket(int family) {
    return socket(family, SOCK_DGRAM, 0);
}

static bool set_up_socket(int descriptor, int family) {
    (void)family;
    return !fcntl(descriptor, F_SETFL, O_NONBLOCK) && !fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

static bool wants_other_family(void) {
    return errno == EINVAL || errno == EAFNOSUPPORT;
}

#ifndef __linux__
static bool was_too_long(void) {
    return false; // the system cuts it short instead
}
#endif

static void poll_sockets(struct pollfd *watched, size_t count, int timeout_ms) {
    poll(watched, count, timeout_ms);
}

#endif

// Holds a large first view while the game draws a slow frame. The system may grant less.
enum { RECEIVE_BUFFER_BYTES = 1 << 20 };

static int64_t unix_s(void *context) {
    (void)context;
    return time(NULL);
}

static bool set_option(int descriptor, int level, int name, int value) {
    return !setsockopt((socket_t)descriptor, level, name, (const char *)&value, sizeof value);
}

static int open_socket(void *context, bool ipv6) {
    int family = ipv6 ? AF_INET6 : AF_INET, descriptor = new_socket(family);
    if (descriptor < 0)
        return AMBIT_ESYSTEM;
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_BYTES);
    if ((ipv6 && !set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
        !set_up_socket(descriptor, family)) {
        close_socket(context, descriptor);
        return AMBIT_ESYSTEM;
    }
    return descriptor;
}

static bool send_as(int descriptor, const amb_address_t *to, bool ipv6, const uint8_t *bytes, size_t size) {
    struct sockaddr_storage address;
    socklen_t length = (socklen_t)amb_address_to_sockaddr(to, ipv6, &address);
    return sendto((socket_t)descriptor, (const char *)bytes, (transfer_t)size, 0, (struct sockaddr *)&address,
                  length) >= 0;
}

static bool send_datagram(void *context, int descriptor, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    (void)context;
    if (send_as(descriptor, to, false, bytes, size))
        return true;
    // Linux takes a plain IPv4 address on a dual-stack socket; other systems want it mapped.
    return wants_other_family() && send_as(descriptor, to, true, bytes, size);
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
        ptrdiff_t size = recvfrom((socket_t)descriptor, (char *)datagrams[count].bytes,
                                  sizeof datagrams[count].bytes, 0, (struct sockaddr *)&sender, &length);
        if (size < 0 && !was_too_long())
            break;
        note_arrival(&datagrams[count], &sender, size < 0 ? sizeof datagrams[count].bytes : (size_t)size);
    }
    return count;
}
#endif

static void wait_for_sockets(void *context, const int *sockets, size_t count, uint32_t timeout_ms) {
    (void)context;
    struct pollfd watched[AMBIT_CLIENT_MAX_SOCKETS];
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = (socket_t)sockets[i], .events = POLLIN};
    poll_sockets(watched, count, timeout_ms < INT_MAX ? (int)timeout_ms : INT_MAX);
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
