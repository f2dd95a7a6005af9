// The core counts time in nanoseconds; settings give seconds.
#pragma once

#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define NEVER_NS INT64_MAX

static inline int64_t ns_of(double seconds) {
    return (int64_t)(seconds * 1e9);
}

static inline double seconds_of(int64_t ns) {
    return (double)ns * 1e-9;
}

static inline int64_t earlier(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static inline int64_t later(int64_t a_ns, int64_t b_ns) {
    return a_ns > b_ns ? a_ns : b_ns;
}
