#include "base/address.h"

#include <assert.h>
#include <stdio.h>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

#include "base/list_text.h"
#include "base/reason.h"

#define DIGITS "0123456789"

static_assert(sizeof(amb_address_t) == 20, "addresses are compared and hashed as bytes");

static const uint8_t MAPPED_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

static amb_address_t from_ipv4(const void *ip, uint16_t port) {
    amb_address_t address = {.family = AMB_IPV4, .port = port};
    memcpy(address.ip, ip, 4);
    return address;
}

static amb_address_t from_ipv6(const uint8_t ip[16], uint16_t port) {
    if (memcmp(ip, MAPPED_PREFIX, sizeof MAPPED_PREFIX) == 0)
        return from_ipv4(ip + sizeof MAPPED_PREFIX, port);
    amb_address_t address = {.family = AMB_IPV6, .port = port};
    memcpy(address.ip, ip, 16);
    return address;
}

// `text` is ":PORT", or empty for the default.
static bool parse_port(const char *text, size_t length, uint16_t default_port, uint16_t *port) {
    *port = default_port;
    if (!length)
        return default_port != 0;
    if (text[0] != ':' || length < 2 || length > sizeof ":65535" - 1)
        return false;
    uint32_t value = 0;
    for (size_t at = 1; at < length; at++) {
        if (text[at] < '0' || text[at] > '9')
            return false;
        value = value * 10 + (uint32_t)(text[at] - '0');
    }
    *port = (uint16_t)value;
    return value <= UINT16_MAX;
}

static bool is_host(const char *text, size_t length) {
    for (size_t at = 0; at < length; at++)
        if (text[at] <= ' ' || text[at] > '~' || strchr("[]/,@", text[at]))
            return false;
    return length > 0 && length < AMB_HOST_BYTES;
}

// Resolvers read 21402, 127.1, 0x7f.1 and 010.0.0.1 as IPv4 addresses, while no name ends in a number. In a
// URL, "%31" is a digit too, and "?" or "#" ends the host.
static bool is_name_or_canonical(const char *host) {
    if (strchr(host, ':') || !amb_address_from_host(host, 0, &(amb_address_t){0}))
        return true;
    size_t end = strlen(host);
    while (end && host[end - 1] == '.')
        end--;
    size_t start = end;
    while (start && host[start - 1] != '.')
        start--;
    const char *label = host + start;
    bool is_hex = label[0] == '0' && (label[1] == 'x' || label[1] == 'X');
    size_t numeric = is_hex ? 2 + strspn(label + 2, DIGITS "abcdefABCDEF") : strspn(label, DIGITS);
    return numeric < end - start && !strpbrk(host, "%?#\\");
}

int amb_split_host_port(const char *text, size_t length, uint16_t default_port, char host[AMB_HOST_BYTES],
                        uint16_t *port) {
    if (!length)
        return AMBIT_EADDRESS;
    size_t bracket = text[0] == '[';
    const char *host_end = memchr(text, bracket ? ']' : ':', length);
    if (!host_end && bracket)
        return AMBIT_EADDRESS;
    size_t host_length = (host_end ? (size_t)(host_end - text) : length) - bracket;
    size_t port_at = host_length + 2 * bracket;
    if (!is_host(text + bracket, host_length) ||
        !parse_port(text + port_at, length - port_at, default_port, port))
        return AMBIT_EADDRESS;
    memcpy(host, text + bracket, host_length);
    host[host_length] = 0;
    return is_name_or_canonical(host) ? 0 : AMBIT_EADDRESS;
}

int amb_address_from_host(const char *host, uint16_t port, amb_address_t *address) {
    uint8_t ip[16];
    if (inet_pton(AF_INET, host, ip) == 1)
        *address = from_ipv4(ip, port);
    else if (inet_pton(AF_INET6, host, ip) == 1)
        *address = from_ipv6(ip, port);
    else
        return AMBIT_EADDRESS;
    return 0;
}

static int parse_item(const char *text, size_t length, uint16_t default_port, amb_address_t *address) {
    char host[AMB_HOST_BYTES];
    uint16_t port;
    int error = amb_split_host_port(text, length, default_port, host, &port);
    return error ? error : amb_address_from_host(host, port, address);
}

int amb_address_parse(const char *text, uint16_t default_port, amb_address_t *address) {
    return text ? parse_item(text, strlen(text), default_port, address) : AMBIT_EADDRESS;
}

int amb_address_list_parse(const char *text, uint16_t default_port, amb_address_list_t *list, char *reason,
                           size_t reason_capacity) {
    list->count = 0;
    const char *item;
    for (size_t length; amb_list_next(&text, &item, &length);) {
        if (list->count == AMB_MAX_ADDRESSES)
            return amb_explain(AMBIT_ELIMIT, reason, reason_capacity,
                               "there are more than %d gateway addresses; list a few of the fleet",
                               AMB_MAX_ADDRESSES);
        amb_address_t *address = &list->items[list->count++];
        int shown = length < 64 ? (int)length : 64;
        if (parse_item(item, length, default_port, address))
            return amb_explain(AMBIT_EADDRESS, reason, reason_capacity,
                               "\"%.*s\" is not a numeric address with a port; write it like "
                               "203.0.113.5:7400 or [2001:db8::5]:7400",
                               shown, item);
        if (!address->port || amb_address_is_wildcard(address))
            return amb_explain(AMBIT_EADDRESS, reason, reason_capacity,
                               "no client can dial \"%.*s\"; give the gateway's public address and port",
                               shown, item);
    }
    if (!list->count)
        return amb_explain(AMBIT_EADDRESS, reason, reason_capacity,
                           "there is no gateway address; give one like 203.0.113.5:7400");
    return 0;
}

const char *amb_address_format(const amb_address_t *address, char text[AMB_ADDRESS_TEXT_BYTES]) {
    char ip[INET6_ADDRSTRLEN];
    if (address->family == AMB_IPV4 && inet_ntop(AF_INET, address->ip, ip, sizeof ip))
        (void)snprintf(text, AMB_ADDRESS_TEXT_BYTES, "%s:%u", ip, address->port);
    else if (address->family == AMB_IPV6 && inet_ntop(AF_INET6, address->ip, ip, sizeof ip))
        (void)snprintf(text, AMB_ADDRESS_TEXT_BYTES, "[%s]:%u", ip, address->port);
    else
        (void)snprintf(text, AMB_ADDRESS_TEXT_BYTES, "none");
    return text;
}

bool amb_address_is_loopback(const amb_address_t *address) {
    static const uint8_t ipv6_loopback[16] = {[15] = 1};
    if (address->family == AMB_IPV4)
        return address->ip[0] == 127;
    return address->family == AMB_IPV6 && memcmp(address->ip, ipv6_loopback, 16) == 0;
}

bool amb_address_is_wildcard(const amb_address_t *address) {
    static const uint8_t zeros[16] = {0};
    return address->family != AMB_NO_ADDRESS && memcmp(address->ip, zeros, 16) == 0;
}

bool amb_address_list_has(const amb_address_list_t *list, const amb_address_t *address) {
    for (uint32_t at = 0; at < list->count; at++)
        if (amb_address_equal(&list->items[at], address))
            return true;
    return false;
}

// On the wire each group of an IPv6 address is little-endian, which swaps every pair of bytes.
amb_address_list_t amb_address_list_for_others(const amb_address_list_t *own) {
    amb_address_list_t reachable = {0};
    for (uint32_t at = 0; at < own->count; at++)
        if (!amb_address_is_loopback(&own->items[at]))
            reachable.items[reachable.count++] = own->items[at];
    return reachable.count ? reachable : *own;
}

void amb_address_write(amb_writer_t *writer, const amb_address_t *address) {
    amb_write_u8(writer, (uint8_t)address->family);
    if (address->family == AMB_IPV4)
        amb_write_bytes(writer, address->ip, 4);
    else
        for (size_t at = 0; at < 16; at++)
            amb_write_u8(writer, address->ip[at ^ 1]);
    amb_write_u16(writer, address->port);
}

void amb_address_read(amb_reader_t *reader, amb_address_t *address) {
    uint8_t ip[16];
    uint8_t family = amb_read_u8(reader);
    if (family == AMB_IPV4) {
        amb_read_bytes(reader, ip, 4);
        *address = from_ipv4(ip, amb_read_u16(reader));
    } else if (family == AMB_IPV6) {
        for (size_t at = 0; at < 16; at++)
            ip[at ^ 1] = amb_read_u8(reader);
        *address = from_ipv6(ip, amb_read_u16(reader));
    } else {
        *address = (amb_address_t){0};
        reader->failed = true;
    }
}

void amb_address_list_write(amb_writer_t *writer, const amb_address_list_t *list) {
    amb_write_u32(writer, list->count);
    for (uint32_t at = 0; at < list->count; at++)
        amb_address_write(writer, &list->items[at]);
}

void amb_address_list_read(amb_reader_t *reader, amb_address_list_t *list) {
    list->count = amb_read_u32(reader);
    if (list->count < 1 || list->count > AMB_MAX_ADDRESSES) {
        list->count = 0;
        reader->failed = true;
    }
    for (uint32_t at = 0; at < list->count; at++)
        amb_address_read(reader, &list->items[at]);
}

bool amb_address_from_sockaddr(const struct sockaddr *socket_address, amb_address_t *address) {
    if (socket_address->sa_family == AF_INET) {
        struct sockaddr_in ipv4;
        memcpy(&ipv4, socket_address, sizeof ipv4);
        *address = from_ipv4(&ipv4.sin_addr, ntohs(ipv4.sin_port));
        return true;
    }
    if (socket_address->sa_family == AF_INET6) {
        struct sockaddr_in6 ipv6;
        memcpy(&ipv6, socket_address, sizeof ipv6);
        *address = from_ipv6(ipv6.sin6_addr.s6_addr, ntohs(ipv6.sin6_port));
        return true;
    }
    return false;
}

uint32_t amb_address_to_sockaddr(const amb_address_t *address, bool as_ipv6,
                                 struct sockaddr_storage *socket_address) {
    if (address->family == AMB_IPV4 && !as_ipv6) {
        struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = htons(address->port)};
        memcpy(&ipv4.sin_addr, address->ip, 4);
        memcpy(socket_address, &ipv4, sizeof ipv4);
        return sizeof ipv4;
    }
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(address->port)};
    if (address->family == AMB_IPV4) {
        memcpy(ipv6.sin6_addr.s6_addr, MAPPED_PREFIX, sizeof MAPPED_PREFIX);
        memcpy(ipv6.sin6_addr.s6_addr + sizeof MAPPED_PREFIX, address->ip, 4);
    } else {
        memcpy(ipv6.sin6_addr.s6_addr, address->ip, 16);
    }
    memcpy(socket_address, &ipv6, sizeof ipv6);
    return sizeof ipv6;
}
