// This gateway as a member of its pool: it measures its own entry, and decides when to announce it.
#pragma once

#include "gateway/core/gateway.h"

// A zeroed one is that of a gateway that has just started.
typedef struct membership {
    int64_t first_worker_ns;          // 0 until then
    int64_t measured_ns, announce_ns; // when the figures were last taken, and when they are due again
    int64_t next_health_ns;           // until then, a change of health other than a drain waits
    int64_t next_check_ns;
    int64_t ticking_ns; // since measured_ns
    bool is_found;      // the workers have found it
    bool is_known;      // and the other members know it
} membership_t;

// Call it in every advance.
void fleet_tend(gateway_t *gateway, int64_t now_ns);
