// What a transport has learnt from a client's token. The core copies what it keeps.
#pragma once

#include "base/address.h"
#include "gateway/core/replication/transport.h"

#include <ambit/token.h>

typedef struct admission {
    const ambit_claims_t *claims;
    uint64_t seat; // not 0 for a resume token
    const amb_address_t *gateways;
    size_t gateway_count;
    amb_family_t family; // of the client's address, if it dials the token's addresses
    int32_t timeout_s;
    const transport_t *transport;
    void *connection;
} admission_t;
