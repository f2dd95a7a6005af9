// All that a client takes from the operating system: two clocks and UDP sockets. A test supplies its own
// table, and can then run a whole fleet in one thread through the public interface.
#pragma once

#include "base/address.h"
#include "proto/payload.h"

enum {
    AMB_DATAGRAM_BYTES = AMB_PAYLOAD_BYTES + 32, // with room for a transport's header
    AMB_RECEIVE_BATCH = 16,
};

typedef struct amb_datagram {
    size_t size;
    amb_address_t from;
    uint8_t bytes[AMB_DATAGRAM_BYTES];
} amb_datagram_t;

// Only `wait` blocks.
typedef struct amb_client_io {
    void *context;
    int64_t (*now_ns)(void *context); // monotonic
    // Returns a socket on a fresh port, as a number from 0 up, or AMBIT_ESYSTEM. An `ipv6` socket serves both
    // families.
    int (*open)(void *context, bool ipv6);
    // False when the datagram could not be sent.
    bool (*send)(void *context, int socket, const amb_address_t *to, const uint8_t *bytes, size_t size);
    // Returns how many datagrams had arrived. Fewer than AMB_RECEIVE_BATCH means that no more are waiting.
    size_t (*receive)(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]);
    void (*close)(void *context, int socket);
    // May be NULL. The wall clock serves only to tell the game that its token has expired.
    int64_t (*unix_s)(void *context);
    // Sleeps until one of the sockets is readable. If it is NULL, no call of the library waits.
    void (*wait)(void *context, const int *sockets, size_t count, uint32_t timeout_ms);
} amb_client_io_t;

amb_client_io_t amb_system_io(void);
