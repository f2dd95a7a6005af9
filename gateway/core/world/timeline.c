#include "gateway/core/world/timeline.h"

#include "gateway/core/world/instance.h"

static const int64_t FOLLOW_PERIOD_NS = 50 * AMB_MS;
static const int64_t CHALLENGE_PERIOD_NS = 500 * AMB_MS;
static const int64_t MAX_SLEW_NS = 100 * AMB_MS; // an offset that is further out is eased, or set at once
static const int64_t SMALL_STEP_NS = 400 * AMB_MS;
static const int64_t MAX_VIEW_AGE_NS = 2 * AMB_SECOND, STEP_MEMORY_NS = 10 * AMB_SECOND;
enum {
    SLEW_DIVISOR = 64,       // slewing changes the speed of a host's entities by at most this share
    EASING_FACTOR = 4,       // or by this many times as much while it eases, on top of what clients do
    MEASURED_VOTES = 1 << 20 // a clock that is only guessed at has one vote
};

static bool has_clock(const host_t *host) {
    return host->clock && host->clock->stamp_ns;
}

// A host with an offset must come well within the tolerance, or one at its edge would come and go.
static bool agrees(const host_t *host, int64_t lead_ns) {
    return has_clock(host) &&
           worker_clock_agrees(host->clock, lead_ns, CLOCK_TOLERANCE_NS / (host->offset_ns ? 2 : 1));
}

static uint64_t count_votes(const instance_t *instance, int64_t lead_ns, int64_t calendar_lead_ns) {
    uint64_t votes = 0;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const host_t *host = instance->hosts.items[i];
        if (agrees(host, lead_ns))
            votes += host->clock->is_measured ? MEASURED_VOTES : 1;
    }
    return 2 * votes + clock_is_within(lead_ns, calendar_lead_ns, CLOCK_TOLERANCE_NS);
}

// The workers of a new instance have been ticking for others, so the first to commit need not be believed.
static int64_t elect(const instance_t *instance, int64_t lead_ns, int64_t calendar_lead_ns) {
    uint64_t votes = count_votes(instance, lead_ns, calendar_lead_ns);
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const host_t *host = instance->hosts.items[i];
        if (!has_clock(host) || agrees(host, lead_ns))
            continue;
        uint64_t rival_votes = count_votes(instance, host->clock->lead_ns, calendar_lead_ns);
        if (rival_votes > votes) {
            votes = rival_votes;
            lead_ns = host->clock->lead_ns;
        }
    }
    return lead_ns;
}

// The timeline drifts with the clocks that agree with it.
static void follow_hosts(instance_t *instance) {
    timeline_t *timeline = &instance->timeline;
    int64_t highest_ns = INT64_MIN;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const host_t *host = instance->hosts.items[i];
        if (has_clock(host) && !host->offset_ns &&
            clock_is_within(host->clock->lead_ns, timeline->lead_ns, CLOCK_TOLERANCE_NS))
            highest_ns = amb_max_ns(highest_ns, host->clock->lead_ns);
    }
    if (highest_ns != INT64_MIN)
        timeline->lead_ns = highest_ns;
}

static bool can_slew(const timeline_t *timeline, const host_t *host) {
    return host->offset_ns &&
           clock_is_within(host->offset_ns, timeline->lead_ns - host->clock->lead_ns, MAX_SLEW_NS);
}

static void place(const timeline_t *timeline, host_t *host, int64_t slew_ns, bool has_stepped) {
    bool is_agreed = agrees(host, timeline->lead_ns);
    int64_t wanted_ns = is_agreed ? 0 : timeline->lead_ns - host->clock->lead_ns;
    bool is_slewed = !is_agreed && can_slew(timeline, host);
    // Where no step hides a correction, it would make the host's entities jump.
    host->is_easing = (host->is_easing || !host->offset_ns || (!has_stepped && !is_slewed)) &&
                      !clock_is_within(host->offset_ns, wanted_ns, slew_ns) &&
                      clock_is_within(host->offset_ns, wanted_ns, CLOCK_TOLERANCE_NS + MAX_SLEW_NS);
    slew_ns *= host->is_easing ? EASING_FACTOR : 1;
    if (host->is_easing || is_slewed)
        host->offset_ns += amb_clamp_ns(wanted_ns - host->offset_ns, -slew_ns, slew_ns);
    else
        host->offset_ns = wanted_ns;
    host->time_ns = worker_clock_time_ns(host->clock) + host->offset_ns;
}

static void step_to(instance_t *instance, int64_t lead_ns, int64_t now_ns) {
    timeline_t *timeline = &instance->timeline;
    timeline->step_ns = lead_ns - timeline->lead_ns;
    timeline->stepped_at_ns = now_ns;
    timeline->has_stepped_back |= timeline->step_ns < 0;
    timeline->lead_ns = lead_ns;
    for (size_t i = 0; i < instance->hosts.count; i++)
        if (has_clock(instance->hosts.items[i]))
            place(timeline, instance->hosts.items[i], 0, true);
    instance_take_hosts_time(instance);
}

// For a clock that has stepped, the calendar alone is no reason for a second step so small that clients would
// take it for jitter.
static bool outvotes(const instance_t *instance, const host_t *host, int64_t calendar_lead_ns) {
    int64_t lead_ns = host->clock->lead_ns, present_ns = instance->timeline.lead_ns;
    uint64_t margin = host->has_stepped && clock_is_within(lead_ns, present_ns, SMALL_STEP_NS);
    return count_votes(instance, lead_ns, calendar_lead_ns) >
           count_votes(instance, present_ns, calendar_lead_ns) + margin;
}

// There may be a thousand hosts, so a host whose offset is as it was calls a vote only now and then.
void timeline_place_commit(instance_t *instance, host_t *host, int64_t calendar_lead_ns, int64_t now_ns) {
    if (!has_clock(host))
        return;
    timeline_t *timeline = &instance->timeline;
    int64_t lead_ns = host->clock->lead_ns;
    host->has_stepped |= host->clock->step_ns != 0;
    if (!timeline->exists)
        *timeline = (timeline_t){.exists = true, .lead_ns = elect(instance, lead_ns, calendar_lead_ns)};
    if (amb_is_due(&timeline->follow_at_ns, FOLLOW_PERIOD_NS, now_ns))
        follow_hosts(instance);
    if (!agrees(host, timeline->lead_ns) &&
        (amb_is_due(&host->challenge_at_ns, CHALLENGE_PERIOD_NS, now_ns) || !can_slew(timeline, host)) &&
        outvotes(instance, host, calendar_lead_ns))
        step_to(instance, lead_ns, now_ns);
    bool is_tick = host->time_ns != worker_clock_time_ns(host->clock) + host->offset_ns;
    place(timeline, host, is_tick ? host->clock->gap_ns / SLEW_DIVISOR : 0, host->clock->step_ns != 0);
}

// For a round trip after a step, clients still name times from before it. The two kinds can be told apart
// only if the step is larger than a view is old.
static int64_t missed_step_ns(const timeline_t *timeline, int64_t time_ns, int64_t now_ns) {
    bool is_from_before =
        now_ns - timeline->stepped_at_ns < STEP_MEMORY_NS &&
        !clock_is_within(timeline->step_ns, 0, 2 * MAX_VIEW_AGE_NS) &&
        clock_is_within(time_ns, timeline->lead_ns - timeline->step_ns + now_ns, MAX_VIEW_AGE_NS);
    return is_from_before ? timeline->step_ns : 0;
}

// A client may name any time, so the sum may wrap.
int64_t timeline_to_worker_ns(const host_t *host, int64_t time_ns, int64_t now_ns) {
    if (!time_ns || !has_clock(host))
        return time_ns;
    return (int64_t)((uint64_t)time_ns +
                     (uint64_t)missed_step_ns(&host->instance->timeline, time_ns, now_ns) -
                     (uint64_t)host->offset_ns - (uint64_t)host->clock->stopped_ns);
}
