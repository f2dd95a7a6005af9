// The time that a client draws. It is the workers' clock, estimated from payload headers, minus a delay that
// covers the jitter of the last few seconds. It runs a little slow or fast to reach that target, and steps
// back only when payloads stay too late for it, as when the workers' clock has stepped back or stalled.
//
// Invariants, once a time has been observed: the delay is within its bounds, and the target is the largest
// recent offset minus the delay.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    AMB_CLOCK_SPANS = 16,
    AMB_SLOWDOWN_DIVISOR = 10, // drawn time runs at most a tenth slow
    AMB_SPEEDUP_DIVISOR = 20,  // and at most a twentieth fast
};

// The offsets seen in a quarter of a second. An offset is a payload's worker time minus the local time of its
// arrival, so the longer a payload took, the smaller its offset.
typedef struct amb_offset_span {
    int64_t min_ns, max_ns;
} amb_offset_span_t;

// Payloads in a row that came well after their time had been drawn, and are not catching up.
typedef struct amb_late_run {
    amb_offset_span_t offsets;
    int64_t first_offset_ns, began_ns;
    unsigned count;
} amb_late_run_t;

typedef struct amb_clock {
    int64_t period_ns, min_delay_ns, max_delay_ns; // the owner sets these four, and zeroes the rest
    int64_t max_extrapolation_ns;

    amb_offset_span_t spans[AMB_CLOCK_SPANS]; // a ring
    unsigned span;                            // the index of the newest
    int64_t span_began_ns;
    unsigned observations;        // stops counting at 2
    int64_t newest_ns;            // the latest time observed
    int64_t risen_ns, rose_at_ns; // how far the largest offset has leapt up within the spans, and when last
    amb_late_run_t late;
    int64_t hold_ns; // after a step back, the drawn time stands here until it has caught up
    int64_t jitter_ns, delay_ns;
    int64_t offset_ns;   // the drawn time minus the local time
    int64_t target_ns;   // what `offset_ns` moves towards
    int64_t advanced_ns; // the local time of the latest advance
} amb_clock_t;

// Returns whether the clock has stepped back.
bool amb_clock_observe(amb_clock_t *clock, int64_t workers_ns, int64_t now_ns);
// Returns the time to draw, or 0 before the first observation.
int64_t amb_clock_advance(amb_clock_t *clock, int64_t now_ns);
// The workers' present time, as the quickest recent payload has it.
static inline int64_t amb_clock_present_ns(const amb_clock_t *clock) {
    return clock->advanced_ns + clock->target_ns + clock->delay_ns;
}
void amb_clock_validate(const amb_clock_t *clock);
