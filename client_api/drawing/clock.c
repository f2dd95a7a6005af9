#include "client_api/drawing/clock.h"

#include "base/durations.h"

#include <assert.h>

static const int64_t SPAN_NS = 250 * AMB_MS;
static const int64_t SETTLING_NS = AMB_SECOND; // a small error closes gently, over about this long
static const int64_t LEAP_NS = 500 * AMB_MS;   // too far to catch up by running fast
static const int64_t EARLY_NS = 400 * AMB_MS;  // earlier than jitter explains
static const int64_t LATE_NS = 50 * AMB_MS;    // too late to wait for by running slow
static const int64_t REST_NS = AMB_SECOND;
static const int64_t LATE_RUN_NS = 500 * AMB_MS;
static const int64_t FALL_NS = 10 * AMB_SECOND; // no gateway trails another by more, so the clock has stepped
enum {
    LATE_RUN_PAYLOADS = 3,
    LEVEL_SPANS = 4, // a step forward is measured from the largest offset in these, the newest spans
};

static amb_offset_span_t all_spans(const amb_clock_t *clock) {
    amb_offset_span_t all = clock->spans[0];
    for (unsigned i = 1; i < AMB_CLOCK_SPANS; i++) {
        all.min_ns = amb_min_ns(all.min_ns, clock->spans[i].min_ns);
        all.max_ns = amb_max_ns(all.max_ns, clock->spans[i].max_ns);
    }
    return all;
}

// A sample must have arrived by the time that the sample before it is drawn. So the delay is the jitter, one
// period, and a quarter of a period to spare.
static void update_target(amb_clock_t *clock) {
    amb_offset_span_t all = all_spans(clock);
    clock->jitter_ns = all.max_ns - all.min_ns;
    clock->delay_ns =
        amb_clamp_ns(clock->jitter_ns + clock->period_ns * 5 / 4, clock->min_delay_ns, clock->max_delay_ns);
    clock->target_ns = all.max_ns - clock->delay_ns;
}

static void restart(amb_clock_t *clock, amb_offset_span_t offsets, int64_t now_ns) {
    for (unsigned i = 0; i < AMB_CLOCK_SPANS; i++)
        clock->spans[i] = offsets;
    clock->span_began_ns = now_ns;
    clock->late.count = 0;
    clock->risen_ns = 0;
    update_target(clock);
}

static void widen(amb_offset_span_t *span, int64_t offset_ns) {
    span->min_ns = amb_min_ns(span->min_ns, offset_ns);
    span->max_ns = amb_max_ns(span->max_ns, offset_ns);
}

// A stall before a rest says nothing of the network after it, and would bring a jump when it is forgotten.
static void forget_stalls(amb_clock_t *clock) {
    int64_t least_ns = all_spans(clock).max_ns - EARLY_NS;
    for (unsigned i = 0; i < AMB_CLOCK_SPANS; i++)
        clock->spans[i].min_ns = amb_max_ns(clock->spans[i].min_ns, least_ns);
    update_target(clock);
    clock->offset_ns = amb_max_ns(clock->offset_ns, clock->target_ns);
}

// A new span begins only when a payload comes, so the estimate survives while the world is at rest.
static void record(amb_clock_t *clock, int64_t offset_ns, int64_t now_ns) {
    if (now_ns - clock->span_began_ns >= REST_NS + clock->period_ns)
        forget_stalls(clock);
    if (now_ns - clock->span_began_ns >= SPAN_NS) {
        clock->span = (clock->span + 1) % AMB_CLOCK_SPANS;
        clock->spans[clock->span] = (amb_offset_span_t){offset_ns, offset_ns};
        clock->span_began_ns = now_ns;
    }
    widen(&clock->spans[clock->span], offset_ns);
    update_target(clock);
}

// A backlog does not count, because each of its payloads is less late than the last.
static bool stays_late(amb_clock_t *clock, int64_t offset_ns, int64_t now_ns) {
    amb_late_run_t *run = &clock->late;
    if (offset_ns >= clock->offset_ns - LATE_NS) {
        run->count = 0;
        return false;
    }
    if (!run->count || offset_ns - run->first_offset_ns > 2 * LATE_NS)
        *run = (amb_late_run_t){{offset_ns, offset_ns}, offset_ns, now_ns, 0};
    widen(&run->offsets, offset_ns);
    return ++run->count >= LATE_RUN_PAYLOADS && now_ns - run->began_ns >= LATE_RUN_NS;
}

// Steps forward add up. Taken for jitter, they would bring a jump seconds later, when the spans forget them.
static bool is_early(amb_clock_t *clock, int64_t offset_ns, int64_t now_ns) {
    int64_t rise_ns = INT64_MAX;
    for (unsigned age = 0; age < LEVEL_SPANS; age++) {
        const amb_offset_span_t *span =
            &clock->spans[(clock->span + AMB_CLOCK_SPANS - age) % AMB_CLOCK_SPANS];
        rise_ns = amb_min_ns(rise_ns, offset_ns - span->max_ns);
    }
    if (rise_ns <= LATE_NS)
        return false;
    bool is_remembered = now_ns - clock->rose_at_ns < AMB_CLOCK_SPANS * SPAN_NS;
    clock->risen_ns = rise_ns + (is_remembered ? clock->risen_ns : 0);
    clock->rose_at_ns = now_ns;
    bool would_leap = rise_ns > 2 * LATE_NS && offset_ns - clock->period_ns - clock->offset_ns > LEAP_NS;
    return clock->risen_ns > EARLY_NS || would_leap;
}

bool amb_clock_observe(amb_clock_t *clock, int64_t workers_ns, int64_t now_ns) {
    int64_t drawn_ns = amb_clock_advance(clock, now_ns), offset_ns = workers_ns - now_ns;
    int64_t lateness_ns = all_spans(clock).max_ns - offset_ns;
    amb_offset_span_t only = {offset_ns, offset_ns};
    bool steps_back = !clock->observations || workers_ns < clock->newest_ns - FALL_NS;
    if (steps_back) {
        restart(clock, only, now_ns);
        clock->hold_ns = INT64_MIN;
    } else if ((steps_back = stays_late(clock, offset_ns, now_ns))) {
        // Entities stand where extrapolation has left them, and would be seen to go back from there.
        clock->hold_ns = amb_min_ns(drawn_ns, workers_ns + clock->max_extrapolation_ns);
        // A payload of the run that was much later still is a stall, and one that was much earlier is from
        // before a further step. Neither is jitter to come.
        amb_offset_span_t offsets = clock->late.offsets;
        offsets.min_ns = amb_max_ns(offsets.min_ns, offset_ns - EARLY_NS);
        offsets.max_ns = amb_min_ns(offsets.max_ns, offsets.min_ns + EARLY_NS);
        restart(clock, offsets, now_ns);
    } else if (is_early(clock, offset_ns, now_ns) || (clock->observations == 1 && lateness_ns < 0)) {
        // The first payload may name a commit that was made long before it was sent.
        restart(clock, only, now_ns);
        clock->offset_ns = amb_max_ns(clock->offset_ns, clock->target_ns);
    } else if (lateness_ns <= clock->max_delay_ns + LEAP_NS) {
        record(clock, offset_ns, now_ns);
    }
    if (steps_back)
        clock->offset_ns = clock->target_ns;
    steps_back &= clock->observations > 0;
    clock->newest_ns = workers_ns;
    clock->observations += clock->observations < 2;
    return steps_back;
}

int64_t amb_clock_advance(amb_clock_t *clock, int64_t now_ns) {
    int64_t elapsed_ns = amb_clamp_ns(now_ns - clock->advanced_ns, 0, SETTLING_NS);
    int64_t error_ns = clock->target_ns - clock->offset_ns;
    int64_t step_ns = (int64_t)((double)error_ns * (double)elapsed_ns / (double)SETTLING_NS);
    // Running slow for one stall loses less than a leap. A small step forward on top of that must not bring
    // one.
    if (error_ns > LEAP_NS + clock->risen_ns)
        clock->offset_ns = clock->target_ns;
    else
        clock->offset_ns +=
            amb_clamp_ns(step_ns, -elapsed_ns / AMB_SLOWDOWN_DIVISOR, elapsed_ns / AMB_SPEEDUP_DIVISOR);
    clock->advanced_ns = now_ns;
    return clock->observations ? amb_max_ns(now_ns + clock->offset_ns, clock->hold_ns) : 0;
}

void amb_clock_validate(const amb_clock_t *clock) {
    if (!clock->observations)
        return;
    assert(clock->span < AMB_CLOCK_SPANS);
    assert(clock->delay_ns >= clock->min_delay_ns && clock->delay_ns <= clock->max_delay_ns);
    assert(clock->jitter_ns >= 0 && clock->target_ns == all_spans(clock).max_ns - clock->delay_ns);
}
