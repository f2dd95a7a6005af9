// The parts that a gateway is made of. Only the files that implement its public faces include this.
#pragma once

#include "gateway/core/links/worker_frames.h"
#include "gateway/core/ticker.h"

struct gateway {
    gateway_options_t options;
    counters_t counters;
    worker_context_t worker_context;
    directory_t directory;
    clients_t clients;
    frame_reader_t frames;
    ticker_t ticker;

    int64_t tended_ns;
    bool overloaded, draining, dismissed;
    double drain_rate, drain_credit; // in clients
};
