// Plays a trace through a worker, one tick of the world at a time.
#pragma once

#include "tools/session/publisher.h"
#include "tools/table/trace.h"

typedef struct playback_options {
    int64_t from_ns, to_ns; // in the trace
    double speed;
    bool hold, loop;
} playback_options_t;

// Returns the exit status, and closes the publisher.
int playback_run(publisher_t *publisher, const trace_t *trace, const playback_options_t *options);
