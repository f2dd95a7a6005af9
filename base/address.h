// An IP address with a port, as text, on the wire and for the socket calls. No I/O and no name lookups.
// An IPv4-mapped address always becomes plain IPv4, so one peer has one form and equal means equal bytes.
#pragma once

#include <ambit/error.h>

#include "base/bytes.h"

struct sockaddr;
struct sockaddr_storage;

enum {
    AMB_ADDRESS_TEXT_BYTES = 56,
    AMB_HOST_BYTES = 256, // a DNS name and a zero
    AMB_MAX_ADDRESSES = 32,
};

typedef enum amb_family { AMB_NO_ADDRESS = 0, AMB_IPV4 = 1, AMB_IPV6 = 2 } amb_family_t;

// Has no padding. A zeroed one is no address.
typedef struct amb_address {
    uint8_t ip[16]; // in written order; IPv4 fills the first four and leaves zeros
    uint16_t port;
    uint16_t family; // amb_family_t
} amb_address_t;

typedef struct amb_address_list {
    uint32_t count;
    amb_address_t items[AMB_MAX_ADDRESSES];
} amb_address_list_t;

// Splits HOST:PORT or [IPV6]:PORT, where HOST is a name or an IP address written in full. The port may be
// left out when default_port is not 0. An explicit port of 0 passes, for listeners. AMBIT_EADDRESS.
int amb_split_host_port(const char *text, size_t length, uint16_t default_port, char host[AMB_HOST_BYTES],
                        uint16_t *port);

// Numeric addresses only. AMBIT_EADDRESS.
int amb_address_from_host(const char *host, uint16_t port, amb_address_t *address);
int amb_address_parse(const char *text, uint16_t default_port, amb_address_t *address);
// One to AMB_MAX_ADDRESSES addresses that can be dialled: no wildcard and no port 0.
// AMBIT_EADDRESS or AMBIT_ELIMIT, with a reason that names the item. `reason` may be NULL.
int amb_address_list_parse(const char *text, uint16_t default_port, amb_address_list_t *list, char *reason,
                           size_t reason_capacity);
// Returns `text`.
const char *amb_address_format(const amb_address_t *address, char text[AMB_ADDRESS_TEXT_BYTES]);

static inline bool amb_address_equal(const amb_address_t *a, const amb_address_t *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

bool amb_address_is_loopback(const amb_address_t *address);
bool amb_address_is_wildcard(const amb_address_t *address);
bool amb_address_list_has(const amb_address_list_t *list, const amb_address_t *address);
// Without the loopback addresses, unless there is no other. A client elsewhere would spend its time, and show
// its token, on its own loopback.
amb_address_list_t amb_address_list_for_others(const amb_address_list_t *own);

// netcode's wire form. A bad type or count fails the reader.
void amb_address_write(amb_writer_t *writer, const amb_address_t *address);
void amb_address_read(amb_reader_t *reader, amb_address_t *address);
void amb_address_list_write(amb_writer_t *writer, const amb_address_list_t *list);
void amb_address_list_read(amb_reader_t *reader, amb_address_list_t *list);

// False for a family other than AF_INET and AF_INET6.
bool amb_address_from_sockaddr(const struct sockaddr *socket_address, amb_address_t *address);
// Returns the length to pass to the socket call. With `as_ipv6`, IPv4 is mapped for a dual-stack socket.
uint32_t amb_address_to_sockaddr(const amb_address_t *address, bool as_ipv6,
                                 struct sockaddr_storage *socket_address);
