// Arithmetic on times and durations, all in nanoseconds.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define AMB_MS INT64_C(1000000)
#define AMB_SECOND INT64_C(1000000000)
#define AMB_NEVER INT64_MAX

static inline int64_t amb_min_ns(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t amb_max_ns(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t amb_clamp_ns(int64_t value, int64_t least, int64_t most) {
    return amb_min_ns(amb_max_ns(value, least), most);
}

// For what may happen once in each `interval_ns`. If *next_ns has come, puts it off and returns true.
static inline bool amb_is_due(int64_t *next_ns, int64_t interval_ns, int64_t now_ns) {
    if (now_ns < *next_ns)
        return false;
    *next_ns = now_ns + interval_ns;
    return true;
}

static inline int64_t amb_to_ns(double seconds) {
    return (int64_t)(seconds * 1e9);
}

static inline double amb_to_seconds(int64_t ns) {
    return (double)ns / 1e9;
}

// A time from the wire may be anything. Within these bounds (the years 1933 to 2152) no difference overflows.
static inline int64_t amb_tame_time(int64_t time_ns) {
    return amb_clamp_ns(time_ns, -(INT64_C(1) << 60), INT64_C(5) << 60);
}

// For counters that wrap: ticks and input numbers.
static inline bool amb_is_newer(uint32_t a, uint32_t b) {
    return (int32_t)(a - b) > 0;
}
