// POST /v1/tokens: JSON claims in, a connect token out. A member that is unknown or of the wrong kind is an
// error, because a claim that was skipped would give a player other rights than the game meant.
#pragma once

#include "base/address.h"
#include "gateway/core/report.h"
#include "gateway/http/exchange.h"

// The gateway's own key and addresses. Where a request names a gateway that is not in the roster, its URLs
// are `urls`, or if that is empty are made from its address.
typedef struct token_issuer {
    const uint8_t *key;
    const amb_address_list_t *gateways;
    const char *urls;
    const char *websocket_scheme; // NULL if no URL can be made
    uint16_t websocket_port;      // 0: that of each address
    uint64_t now_unix_s;
    const gateway_t *core;      // knows the worlds; NULL takes any
    const destinations_t *pool; // for a request that names no gateways
} token_issuer_t;

void token_request_answer(const token_issuer_t *issuer, const amb_buffer_t *body, response_t *response);
