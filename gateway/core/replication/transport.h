// How the core reaches a client, whatever carries the payloads.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct transport {
    const char *name;
    bool lossless;        // payloads arrive, in order, for as long as the connection lasts
    bool dials_urls;      // its clients find a gateway by its URL, and not by the token's addresses
    bool stamps_arrivals; // gateway_client_receive is told when a payload arrived, not when it was read

    // Called from inside gateway_advance, on thread number `thread`, with one client's payloads in a row.
    // The payload lives until it returns.
    void (*send)(void *connection, unsigned thread, const uint8_t *payload, size_t size);
    // The core has ended the client and freed it. Called on the main thread, from inside gateway_advance.
    void (*close)(void *connection);
    // May be NULL. Says that `send` will soon follow, on the same thread, in case it has anything to fetch.
    void (*prefetch)(const void *connection);
} transport_t;
