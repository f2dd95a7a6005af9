// The modules that a gateway is made of. Only the files behind the core's public headers include this.
#pragma once

#include "gateway/core/gateway.h"

#include "gateway/core/fleet.h"
#include "gateway/core/sessions/placing.h"
#include "gateway/core/tick/tick.h"

struct gateway {
    directory_t directory;
    workers_t workers;
    sessions_t sessions;
    ticker_t ticker;
    drain_t drain;
    placing_t placing;
    membership_t membership;
    counters_t counters;
    lateness_t lateness;
    int64_t now_ns;          // never goes back
    int64_t timers_await_ns; // after a stall, the timers wait until all is read up to this time; or 0
    bool overloaded;
};
