// Ambit's connect token: netcode's, with our protocol id and with claims as its user data.
// To read the public part, call amb_connect_token_read (proto/netcode/tokens.h) or amb_token_read.
#pragma once

#include <ambit/token.h>

#include "proto/netcode/tokens.h"

// "AMBIT" and three zeros, as it stands on the wire.
#define AMB_PROTOCOL_ID UINT64_C(0x0000005449424d41)

typedef struct amb_token_terms {
    const uint8_t *key; // AMBIT_KEY_BYTES
    const amb_address_list_t *gateways;
    const ambit_claims_t *claims;
    uint64_t seat; // 0 for a login
    uint64_t now_unix_s;
    uint32_t lifetime_s;
    uint32_t timeout_s;
} amb_token_terms_t;

// ambit_token_make without a clock. Draws the client id, the nonce and the session keys at random.
int amb_token_make(const amb_token_terms_t *terms, uint8_t token[AMBIT_TOKEN_BYTES], char *reason,
                   size_t reason_capacity);

// The public part. AMBIT_ETOKEN, or AMBIT_EVERSION for the token of another protocol.
int amb_token_read(const uint8_t token[AMBIT_TOKEN_BYTES], amb_connect_token_t *connect);
