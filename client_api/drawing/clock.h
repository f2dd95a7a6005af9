// The time that a client shows: the workers' clock as payloads reveal it, held back by enough to cover the
// jitter of the last few seconds. It runs a little slow or fast to get there, and steps back only when the
// workers' clock has.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    AMB_CLOCK_SPANS = 16,
    AMB_SLOWEST_SHARE = 10, // shown time runs at most a tenth slow,
    AMB_FASTEST_SHARE = 20, // and a twentieth fast
};

// An offset is the workers' time minus the local time, so a later payload has a smaller one.
typedef struct amb_offset_span {
    int64_t least_ns, most_ns;
} amb_offset_span_t;

typedef struct amb_clock {
    int64_t period_ns, min_delay_ns, max_delay_ns; // the owner sets these, and zeroes the rest

    amb_offset_span_t spans[AMB_CLOCK_SPANS];
    unsigned span;
    int64_t span_began_ns;
    unsigned observations; // counts to 2
    unsigned far_behind;   // observations in a row
    int64_t jitter_ns, delay_ns;
    int64_t target_ns, offset_ns;
    int64_t advanced_ns;
} amb_clock_t;

void amb_clock_observe(amb_clock_t *clock, int64_t workers_ns, int64_t now_ns);
// Returns the time to show.
int64_t amb_clock_advance(amb_clock_t *clock, int64_t now_ns);
