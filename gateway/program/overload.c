#include "gateway/program/overload.h"

#include <math.h>

enum { WINDOW_NS = 250 * 1000 * 1000, MIN_WINDOWS_TO_TRIP = 2, WINDOWS_TO_RECOVER = 4 };

// Shares of a window. The gap between the first two keeps the verdict from flapping. The third keeps a flood
// of junk, which fills the loop but delays no tick, from shutting players out.
static const double WAITING_WHEN_OVERLOADED = 0.03, WAITING_WHEN_RECOVERED = 0.1, MIN_TICKING = 0.3;

void overload_set_patience(overload_t *overload, double after_s) {
    double windows = after_s > 0 ? fmax(ceil(after_s * 1e9 / WINDOW_NS), MIN_WINDOWS_TO_TRIP) : 0;
    overload->windows_to_trip = (uint32_t)windows;
    overload->overloaded &= after_s > 0;
}

overload_t overload_watch(double after_s, loop_times_t start) {
    overload_t overload = {.window_start = start};
    overload_set_patience(&overload, after_s);
    return overload;
}

bool overload_observe(overload_t *overload, loop_times_t times) {
    double length_ns = (double)(times.now_ns - overload->window_start.now_ns);
    if (!overload->windows_to_trip || length_ns < WINDOW_NS)
        return false;
    double waiting = (double)(times.waiting_ns - overload->window_start.waiting_ns) / length_ns;
    double ticking = (double)(times.ticking_ns - overload->window_start.ticking_ns) / length_ns;
    overload->window_start = times;

    bool overran = ticking >= MIN_TICKING &&
                   waiting < (overload->overloaded ? WAITING_WHEN_RECOVERED : WAITING_WHEN_OVERLOADED);
    overload->streak = overran == overload->overloaded ? 0 : overload->streak + 1;
    if (overload->streak < (overload->overloaded ? WINDOWS_TO_RECOVER : overload->windows_to_trip))
        return false;
    overload->overloaded = overran;
    overload->streak = 0;
    return true;
}
