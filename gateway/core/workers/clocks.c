#include "gateway/core/workers/clocks.h"

#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/send.h"

static const int64_t LOG_PERIOD_NS = 10 * AMB_SECOND;

// Whole seconds are enough, since some reading comes soon after each second begins.
void clocks_set_calendar(workers_t *workers, int64_t unix_s) {
    int64_t least_ns = amb_tame_time(amb_clamp_ns(unix_s, 0, INT64_MAX / AMB_SECOND) * AMB_SECOND);
    least_ns -= workers->now_ns;
    bool has_stepped = workers->calendar_lead_ns > least_ns + 2 * AMB_SECOND;
    workers->calendar_lead_ns = has_stepped ? least_ns : amb_max_ns(workers->calendar_lead_ns, least_ns);
}

int64_t clocks_skew_ns(const worker_t *worker) {
    int64_t skew_ns = 0;
    const hosting_t *hosting;
    for (size_t cursor = 0; worker->clock.is_measured && (hosting = hosting_next(worker, &cursor));)
        if (llabs(hosting->host.offset_ns) > llabs(skew_ns))
            skew_ns = -hosting->host.offset_ns;
    return skew_ns;
}

int64_t clocks_calendar_offset_ns(const worker_t *worker) {
    const worker_clock_t *clock = &worker->clock;
    return clock->stamp_ns ? clock->lead_ns - clock->stopped_ns - worker->workers->calendar_lead_ns : 0;
}

static void report_step(worker_t *worker) {
    workers_t *workers = worker->workers;
    int64_t step_ns = worker->clock.step_ns;
    worker->clock_steps++;
    if (amb_is_due(&worker->next_step_log_ns, LOG_PERIOD_NS, workers->now_ns))
        amb_log(&workers->options.log, AMBIT_LOG_WARNING, "the clock of worker %s has %s %.3f s",
                worker->name, step_ns > 0 ? "stepped forward by" : "stepped back or stalled by",
                amb_to_seconds(llabs(step_ns)));
}

static void report_skew(worker_t *worker) {
    workers_t *workers = worker->workers;
    if (workers->now_ns < worker->next_skew_log_ns)
        return;
    int64_t skew_ns = clocks_skew_ns(worker);
    bool is_news = !skew_ns != !worker->logged_skew_ns ||
                   !clock_is_within(skew_ns, worker->logged_skew_ns, CLOCK_TOLERANCE_NS);
    worker->next_skew_log_ns = workers->now_ns + (is_news ? LOG_PERIOD_NS : AMB_SECOND / 2);
    if (!is_news)
        return;
    worker->logged_skew_ns = skew_ns;
    if (skew_ns)
        amb_log(&workers->options.log, AMBIT_LOG_WARNING,
                "clock skew: worker %s is %.3f s %s the other workers of its world, so its times are shifted "
                "for clients; give the workers one clock",
                worker->name, amb_to_seconds(llabs(skew_ns)), skew_ns > 0 ? "ahead of" : "behind");
    else
        amb_log(&workers->options.log, AMBIT_LOG_INFO, "the clock skew of worker %s has ended", worker->name);
}

bool clocks_take_commit(worker_t *worker, int64_t time_ns, bool has_poses) {
    const workers_t *workers = worker->workers;
    bool is_tick = worker_clock_observe(&worker->clock, time_ns, has_poses, workers->now_ns);
    hosting_t *hosting;
    for (size_t cursor = 0; (hosting = hosting_next(worker, &cursor));)
        timeline_place_commit(hosting->host.instance, &hosting->host, workers->calendar_lead_ns,
                              workers->now_ns);
    if (worker->clock.step_ns)
        report_step(worker);
    report_skew(worker);
    return is_tick;
}

int64_t clocks_take_stamp(worker_t *worker, int64_t stamp_ns) {
    worker_clock_t *clock = &worker->monotonic_clock;
    int64_t now_ns = worker->workers->now_ns;
    if (stamp_ns <= 0)
        return now_ns;
    worker_clock_observe(clock, stamp_ns, false, now_ns);
    return amb_min_ns(clock->stamp_ns - clock->lead_ns, now_ns);
}

static void send_epoch(worker_t *worker) {
    Amb__Link__Ping ping = AMB__LINK__PING__INIT;
    ping.epoch = (uint64_t)(worker->workers->epoch_lead_ns + worker->workers->now_ns);
    WORKER_SEND(worker, PING, ping, &ping);
}

void clocks_take_epoch(worker_t *worker, uint64_t epoch) {
    workers_t *workers = worker->workers;
    if (!epoch || epoch > AMB_MAX_EPOCH_CLOCK)
        return;
    int64_t lead_ns = (int64_t)epoch - workers->now_ns;
    bool leaps =
        workers->has_epoch && lead_ns - workers->epoch_lead_ns > AMB_EPOCH_CLOCK_TOLERANCE_MS * AMB_MS;
    workers->epoch_lead_ns = workers->has_epoch ? amb_max_ns(workers->epoch_lead_ns, lead_ns) : lead_ns;
    workers->has_epoch = true;
    send_epoch(worker);
    for (size_t i = 0; leaps && i < workers->links.count; i++)
        if (workers->links.items[i] != worker && worker_is_linked(workers->links.items[i]))
            send_epoch(workers->links.items[i]);
}
