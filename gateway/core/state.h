// The parts that a gateway is made of. Only the files that implement its public faces include this.
#pragma once

#include "gateway/core/links/worker_frames.h"
#include "gateway/core/ticker.h"
#include "gateway/core/upkeep.h"

struct gateway {
    gateway_options_t options;
    counters_t counters;
    worker_context_t worker_context;
    directory_t directory;
    clients_t clients;
    frame_reader_t frames;
    ticker_t ticker;

    upkeep_t upkeep;
    bool overloaded;
};
