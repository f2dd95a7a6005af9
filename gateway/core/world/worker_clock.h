// What the gateway knows of one worker's clock, from the times in its commits and when they arrive.
//
// A commit's lead is its time minus the gateway's at its arrival. Any delay lowers a lead and none raises it,
// so a higher lead is believed at once. A lower one is believed only when the time has fallen, or when the
// lead holds steady. A backlog does not hold steady, because each of its commits is less late than the last.
#pragma once

#include "base/durations.h"

// Clocks that are no further apart than this agree.
#define CLOCK_TOLERANCE_NS (250 * AMB_MS)

// The latest commits, since the lead was last measured or last rose.
typedef struct lead_window {
    int64_t first_lead_ns, best_lead_ns;
    int64_t steady_ns; // how far both the worker's clock and the gateway's have advanced
    unsigned ticks;
} lead_window_t;

typedef struct worker_clock {
    int64_t stamp_ns;   // the time in the latest commit; 0 before the first
    int64_t stopped_ns; // how long that time has stood still while the worker moved entities, or 0
    int64_t pace_ns,
        unspent_ns;    // meanwhile: the mean time between ticks, and what `stopped_ns` has yet to add
    int64_t ticked_ns; // when the latest tick arrived
    int64_t gap_ns;    // between the last two ticks
    int64_t lead_ns;   // of the quickest recent commit
    int64_t slack_ns;  // how much higher the true lead may be: a game may read its clock as a tick begins
    bool is_measured;  // the lead has held steady once
    lead_window_t window;
    int64_t step_ns; // how far the latest tick moved the lead, if that was beyond the tolerance; or 0
} worker_clock_t;

// Returns whether the commit is a tick. One that repeats the last time only answers a subscription or a join,
// unless it goes on moving entities: then the game's clock has stopped, and the gateway's stands in for it.
bool worker_clock_observe(worker_clock_t *clock, int64_t stamp_ns, bool has_poses, int64_t now_ns);

// The time of the latest commit, on a clock that has not stopped.
static inline int64_t worker_clock_time_ns(const worker_clock_t *clock) {
    return clock->stamp_ns + clock->stopped_ns;
}

// Whether the clock's lead may be within `tolerance_ns` of `lead_ns`.
bool worker_clock_agrees(const worker_clock_t *clock, int64_t lead_ns, int64_t tolerance_ns);
// What to add to a time on one worker's clock to get it on another's. 0 if the clocks agree or one is
// unknown.
int64_t worker_clock_difference_ns(const worker_clock_t *from, const worker_clock_t *to);

// As a double, since the difference of two offsets may not fit an integer.
static inline bool clock_is_within(int64_t a_ns, int64_t b_ns, int64_t tolerance_ns) {
    double apart_ns = (double)a_ns - (double)b_ns;
    return apart_ns <= (double)tolerance_ns && -apart_ns <= (double)tolerance_ns;
}
