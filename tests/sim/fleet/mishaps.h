// What tests of delivery share: the failures that may come between a client and its workers, none of which
// may lose anything that is reliable.
#pragma once

#include "tests/sim/story.h"

typedef enum mishap {
    MISHAP_DRAIN,
    MISHAP_CUT_LINKS,   // every worker's to the gateway
    MISHAP_SHORT_STALL, // too short for the client to leave
    MISHAP_STOP,
    MISHAP_KILL,
    MISHAP_RESTART,
    MISHAP_STALL,         // the client leaves, and the gateway wakes with its packets in the socket
    MISHAP_LONG_STALL,    // the workers give the gateway up too
    MISHAP_STALLED_LINKS, // for long enough that they are given up
    MISHAP_BLACKOUT,      // of the networks of the gateway's clients
    MISHAPS
} mishap_t;

extern const weather_t LOSSY_WEATHER;

// That many gateways, of which G is the first, and W, which makes avatars.
void stage_gateways(size_t count);
// Strikes the client's gateway, and runs until the client is served again and every gateway is back.
void suffer(const sim_client_t *client, mishap_t mishap);
