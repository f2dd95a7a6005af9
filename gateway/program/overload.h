// Decides when ticks overrun persistently: the loop hardly ever waits, and ticks are much of the reason.
// Time is judged in windows, and a stall, however long, is one window.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Running totals, each from any fixed start.
typedef struct loop_times {
    int64_t now_ns, waiting_ns, ticking_ns;
} loop_times_t;

typedef struct overload {
    uint32_t windows_to_trip; // 0: never
    loop_times_t window_start;
    uint32_t streak; // windows in a row that speak against the present verdict
    bool overloaded;
} overload_t;

overload_t overload_watch(double after_s, loop_times_t start);
void overload_set_patience(overload_t *overload, double after_s);
// True when `overloaded` has changed.
bool overload_observe(overload_t *overload, loop_times_t times);
