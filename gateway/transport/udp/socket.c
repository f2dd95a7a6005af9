#include "gateway/transport/udp/socket.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <netinet/udp.h>
#include <unistd.h>

#include "base/durations.h"

// Holds one tick's acknowledgements from 10,000 clients, which arrive while the tick keeps the loop busy.
enum { BUFFER_BYTES = 4 << 20 };

static bool set_option(const udp_socket_t *udp, int level, int name, int value) {
    return setsockopt(udp->descriptor, level, name, &value, sizeof value) == 0;
}

static int get_option(const udp_socket_t *udp, int level, int name) {
    int value;
    socklen_t size = sizeof value;
    return getsockopt(udp->descriptor, level, name, &value, &size) == 0 ? value : -1;
}

static const char *way_out(int error) {
    switch (error) {
    case EADDRINUSE:
        return "; another program has this port: stop it or change listen.clients";
    case EADDRNOTAVAIL:
        return "; this host has no such address: listen on 0.0.0.0 and give the outside one as listen.public";
    case EACCES:
        return "; choose a port from 1024 up in listen.clients";
    case EAFNOSUPPORT:
        return "; give an IPv4 address in listen.clients";
    default:
        return "";
    }
}

static int fail(udp_socket_t *udp, const amb_log_t *log) {
    int error = errno;
    char address[AMB_ADDRESS_TEXT_BYTES], cause[128];
    amb_log(log, AMBIT_LOG_ERROR, "cannot listen for clients on UDP %s: %s%s",
            amb_address_format(&udp->address, address), strerror_r(error, cause, sizeof cause),
            way_out(error));
    udp_socket_close(udp);
    return AMBIT_ESYSTEM;
}

static void enlarge_buffer(const udp_socket_t *udp, int name, const char *system_limit,
                           const amb_log_t *log) {
    set_option(udp, SOL_SOCKET, name, BUFFER_BYTES);
    int granted = get_option(udp, SOL_SOCKET, name) / 2; // Linux reports twice what it granted
    if (granted < BUFFER_BYTES)
        amb_log(log, AMBIT_LOG_INFO, "%s is %d; for more than a few hundred clients raise it to %d",
                system_limit, granted, BUFFER_BYTES);
}

// A client ignores a reply from any address but the one that it dialled.
static bool ask_for_local_addresses(const udp_socket_t *udp) {
    if (udp->address.family == AMB_IPV4)
        return set_option(udp, IPPROTO_IP, IP_PKTINFO, 1);
    return set_option(udp, IPPROTO_IPV6, IPV6_V6ONLY, 0) &&
           set_option(udp, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
}

int udp_socket_create(const amb_address_t *address, const amb_log_t *log, udp_socket_t *udp) {
    int family = address->family == AMB_IPV6 ? AF_INET6 : AF_INET;
    *udp = (udp_socket_t){.descriptor = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                          .address = *address};
    if (udp->descriptor < 0 || !set_option(udp, SOL_SOCKET, SO_TIMESTAMP, 1) ||
        (amb_address_is_wildcard(address) && !ask_for_local_addresses(udp)))
        return fail(udp, log);
    enlarge_buffer(udp, SO_RCVBUF, "net.core.rmem_max", log);
    enlarge_buffer(udp, SO_SNDBUF, "net.core.wmem_max", log);
    // IP_PMTUDISC_DO would make sending a little cheaper, but lose datagrams on narrow paths without ICMP.
    // A kernel without UDP_SEGMENT would ignore the control message and send one oversized datagram.
    udp->can_segment = get_option(udp, SOL_UDP, UDP_SEGMENT) >= 0;
    return 0;
}

int udp_socket_bind(udp_socket_t *udp, const amb_log_t *log) {
    struct sockaddr_storage storage;
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t size = amb_address_to_sockaddr(&udp->address, false, &storage);
    if (bind(udp->descriptor, address, size) != 0 || getsockname(udp->descriptor, address, &size) != 0)
        return fail(udp, log);
    amb_address_from_sockaddr(address, &udp->address);
    return 0;
}

int udp_socket_open(const amb_address_t *address, const amb_log_t *log, udp_socket_t *udp) {
    int error = udp_socket_create(address, log, udp);
    return error ? error : udp_socket_bind(udp, log);
}

void udp_socket_close(udp_socket_t *udp) {
    if (udp->descriptor >= 0)
        close(udp->descriptor);
    udp->descriptor = -1;
}

uint32_t udp_socket_overflows(const udp_socket_t *udp) {
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof memory;
    return getsockopt(udp->descriptor, SOL_SOCKET, SO_MEMINFO, memory, &size) ? 0 : memory[SK_MEMINFO_DROPS];
}

amb_address_t udp_control_read_local(struct msghdr *message) {
    amb_address_t local = {0};
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level == IPPROTO_IP && part->cmsg_type == IP_PKTINFO) {
            struct in_pktinfo info;
            memcpy(&info, CMSG_DATA(part), sizeof info);
            struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_addr = info.ipi_spec_dst};
            amb_address_from_sockaddr((struct sockaddr *)&ipv4, &local);
        } else if (part->cmsg_level == IPPROTO_IPV6 && part->cmsg_type == IPV6_PKTINFO) {
            struct in6_pktinfo info;
            memcpy(&info, CMSG_DATA(part), sizeof info);
            struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_addr = info.ipi6_addr};
            amb_address_from_sockaddr((struct sockaddr *)&ipv6, &local);
        }
    }
    return local;
}

int64_t udp_control_read_arrival_unix_ns(struct msghdr *message) {
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_TIMESTAMP) {
            struct timeval stamp;
            memcpy(&stamp, CMSG_DATA(part), sizeof stamp);
            return stamp.tv_sec * AMB_SECOND + (int64_t)stamp.tv_usec * 1000;
        }
    }
    return AMB_NEVER;
}

static void add_control(struct msghdr *message, int level, int type, const void *value, size_t size) {
    struct cmsghdr *part = (struct cmsghdr *)((uint8_t *)message->msg_control + message->msg_controllen);
    *part = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(part), value, size);
    message->msg_controllen += CMSG_SPACE(size);
}

void udp_control_add_local(struct msghdr *message, const udp_socket_t *udp, const amb_address_t *local) {
    if (udp->address.family == AMB_IPV4) {
        struct in_pktinfo info = {0};
        memcpy(&info.ipi_spec_dst, local->ip, sizeof info.ipi_spec_dst);
        add_control(message, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
    } else {
        struct sockaddr_storage mapped;
        amb_address_to_sockaddr(local, true, &mapped);
        struct in6_pktinfo info = {0};
        memcpy(&info.ipi6_addr, (uint8_t *)&mapped + offsetof(struct sockaddr_in6, sin6_addr),
               sizeof info.ipi6_addr);
        add_control(message, IPPROTO_IPV6, IPV6_PKTINFO, &info, sizeof info);
    }
}

void udp_control_add_segment_size(struct msghdr *message, uint16_t size) {
    add_control(message, SOL_UDP, UDP_SEGMENT, &size, sizeof size);
}
