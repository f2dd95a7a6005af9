// Everything that is on a timer and is not a tick: timeouts, searches for seats, tokens, draining, goodbyes.
#pragma once

#include "gateway/core/links/client.h"

// A zeroed one is ready.
typedef struct upkeep {
    int64_t done_ns, resend_ns;
    bool draining, dismissed;
    double drain_rate, drain_credit; // in clients
} upkeep_t;

// Does the round if it is due, and returns when the next one is.
int64_t upkeep_run(upkeep_t *upkeep, clients_t *clients);
