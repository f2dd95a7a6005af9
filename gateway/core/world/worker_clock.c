#include "gateway/core/world/worker_clock.h"

static const int64_t STEADY_NS = 500 * AMB_MS;
static const int64_t CATCHING_UP_NS = 50 * AMB_MS;  // a lead that has risen by more is not steady
static const int64_t MAX_SLACK_NS = 5 * AMB_SECOND; // a link's first commits may be as late as its timeout
static const int64_t TOGETHER_NS = AMB_MS / 2;
static const int64_t MAX_UNSPENT_NS = 50 * AMB_MS;
enum { STEADY_TICKS = 3, SMOOTHING = 8 };

static void begin_window(worker_clock_t *clock, int64_t lead_ns) {
    clock->window = (lead_window_t){.first_lead_ns = lead_ns, .best_lead_ns = lead_ns, .ticks = 1};
}

static void set_lead(worker_clock_t *clock, int64_t lead_ns, int64_t slack_ns) {
    int64_t tolerance_ns = CLOCK_TOLERANCE_NS + amb_max_ns(slack_ns, clock->slack_ns);
    if (clock->is_measured && !clock_is_within(lead_ns, clock->lead_ns, tolerance_ns))
        clock->step_ns = lead_ns - clock->lead_ns;
    clock->lead_ns = lead_ns;
    clock->slack_ns = slack_ns;
}

// `gap_ns` is the lesser of what the two clocks have advanced since the last tick, so neither a stall nor a
// step counts as steady time. Ticks that arrive together count as one: the first ones have only waited for a
// busy gateway, and a pause of the worker after them would pass for steady time.
static void measure(worker_clock_t *clock, int64_t lead_ns, int64_t gap_ns) {
    lead_window_t *window = &clock->window;
    if (lead_ns > clock->lead_ns)
        set_lead(clock, lead_ns, clock->slack_ns);
    if (lead_ns - window->first_lead_ns > CATCHING_UP_NS) {
        begin_window(clock, lead_ns);
        return;
    }
    window->best_lead_ns = amb_max_ns(window->best_lead_ns, lead_ns);
    window->steady_ns += gap_ns;
    window->ticks += gap_ns >= TOGETHER_NS;
    if (window->ticks < STEADY_TICKS || window->steady_ns < STEADY_NS)
        return;
    set_lead(clock, window->best_lead_ns, amb_min_ns(amb_min_ns(gap_ns, clock->gap_ns), MAX_SLACK_NS));
    clock->is_measured = true;
    begin_window(clock, lead_ns);
}

// How far a stopped clock goes with this tick. The arrivals are smoothed, or the link's jitter would be
// drawn.
static int64_t stand_in(worker_clock_t *clock, int64_t waited_ns) {
    if (!clock->stopped_ns || waited_ns > CLOCK_TOLERANCE_NS) {
        clock->pace_ns = clock->unspent_ns = 0;
        return waited_ns;
    }
    clock->pace_ns += (waited_ns - clock->pace_ns) / (clock->pace_ns ? SMOOTHING : 1);
    int64_t due_ns = clock->unspent_ns + waited_ns;
    clock->unspent_ns = amb_clamp_ns((due_ns - clock->pace_ns) * (SMOOTHING - 1) / SMOOTHING, -MAX_UNSPENT_NS,
                                     amb_min_ns(MAX_UNSPENT_NS, due_ns));
    return due_ns - clock->unspent_ns;
}

bool worker_clock_observe(worker_clock_t *clock, int64_t stamp_ns, bool has_poses, int64_t now_ns) {
    int64_t previous_ns = worker_clock_time_ns(clock), waited_ns = now_ns - clock->ticked_ns;
    clock->step_ns = 0;
    stamp_ns = amb_tame_time(stamp_ns);
    bool repeats = stamp_ns == clock->stamp_ns;
    if (!stamp_ns || (repeats && !clock->stopped_ns && !(has_poses && waited_ns > CLOCK_TOLERANCE_NS)))
        return false;
    clock->stopped_ns = repeats ? clock->stopped_ns + stand_in(clock, waited_ns) : 0;
    clock->stamp_ns = stamp_ns;
    clock->ticked_ns = now_ns;

    int64_t time_ns = worker_clock_time_ns(clock), lead_ns = time_ns - now_ns;
    if (!previous_ns || time_ns < previous_ns) {
        set_lead(clock, lead_ns, previous_ns ? clock->slack_ns : MAX_SLACK_NS);
        begin_window(clock, lead_ns);
        return true;
    }
    int64_t gap_ns = amb_min_ns(time_ns - previous_ns, waited_ns);
    // The commits before a stall say nothing of those after it.
    if (lead_ns < clock->window.best_lead_ns - CLOCK_TOLERANCE_NS - gap_ns && gap_ns < waited_ns / 2 &&
        clock_is_within(clock->window.best_lead_ns, clock->lead_ns, CLOCK_TOLERANCE_NS))
        begin_window(clock, lead_ns);
    else
        measure(clock, lead_ns, gap_ns);
    clock->gap_ns = gap_ns;
    return true;
}

// A lead that is halfway to being believed counts too, so that workers which stall together stay in
// agreement.
bool worker_clock_agrees(const worker_clock_t *clock, int64_t lead_ns, int64_t tolerance_ns) {
    int64_t nearest_ns = amb_clamp_ns(lead_ns, clock->lead_ns, clock->lead_ns + clock->slack_ns);
    return clock_is_within(nearest_ns, lead_ns, tolerance_ns) ||
           (clock->window.steady_ns >= STEADY_NS / 2 &&
            clock_is_within(clock->window.best_lead_ns, lead_ns, tolerance_ns));
}

int64_t worker_clock_difference_ns(const worker_clock_t *from, const worker_clock_t *to) {
    if (!from->stamp_ns || !to->stamp_ns)
        return 0;
    bool agree = worker_clock_agrees(from, to->lead_ns, CLOCK_TOLERANCE_NS) ||
                 worker_clock_agrees(to, from->lead_ns, CLOCK_TOLERANCE_NS);
    return (agree ? 0 : to->lead_ns - from->lead_ns) + from->stopped_ns - to->stopped_ns;
}
