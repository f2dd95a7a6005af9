// Which other gateway a player is on.
#pragma once

#include "gateway/core/gateway.h"

typedef struct whereabouts {
    bool is_pending;        // the workers have been asked: call again in a few milliseconds
    const member_t *member; // of any pool, or NULL. It lives until the next call into the core
} whereabouts_t;

whereabouts_t gateway_locate(gateway_t *gateway, uint64_t player);
