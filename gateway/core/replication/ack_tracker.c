#include "gateway/core/replication/ack_tracker.h"

#include "base/durations.h"

#define ACK_TIMEOUT_NS AMB_SECOND

// Room from the start, so that steady ticks need not grow the log.
enum { USUAL_PAYLOADS = 16, USUAL_RUNS = 192 };

#define FOUR_BITS(first) 1u << (first), 2u << (first), 4u << (first), 8u << (first)
const uint32_t HANDLE_BITS[] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

static void drop_oldest(ack_tracker_t *acks, size_t count) {
    size_t runs = 0;
    for (size_t i = 0; i < count; i++)
        runs += acks->payloads.items[i].runs;
    amb_array_erase(&acks->payloads, 0, count);
    amb_array_erase(&acks->runs, 0, runs);
}

// Older payloads may be lost for good; only the newest shows whether the client has answered all it can.
static bool awaits_answer(const ack_tracker_t *acks) {
    return acks->payloads.count && !acks->payloads.items[acks->payloads.count - 1].acked;
}

bool ack_tracker_record(ack_tracker_t *acks, sent_payload_t payload, const handle_run_t *runs) {
    if (acks->payloads.count == MAX_PAYLOADS_IN_FLIGHT)
        drop_oldest(acks, MAX_PAYLOADS_IN_FLIGHT / 4);
    if (!awaits_answer(acks))
        acks->waiting_since_ns = payload.sent_ns;
    size_t room = acks->runs.count + payload.runs;
    if (!amb_array_reserve(&acks->runs, room && room < USUAL_RUNS ? USUAL_RUNS : room) ||
        !amb_array_reserve(&acks->payloads, USUAL_PAYLOADS) || !amb_array_push(&acks->payloads, payload))
        return false;
    for (size_t i = 0; i < payload.runs; i++)
        acks->runs.items[acks->runs.count++] = runs[i];
    if (payload.ack_may_wait)
        acks->delayable_ns = payload.sent_ns;
    acks->next_sequence++;
    return true;
}

typedef struct handle_runs {
    const handle_run_t *next, *end;
} handle_runs_t;

// A baseline is never older than its handle's latest entity record, so an earlier ack changes nothing.
static void advance_span(handles_t *handles, uint32_t first, uint32_t end, uint32_t tick) {
    uint32_t *acked = handles->acked_tick;
    for (size_t handle = first, last = end < handles->length ? end : handles->length; handle < last; handle++)
        acked[handle] = amb_is_newer(tick, acked[handle]) ? tick : acked[handle];
}

// From here on the run skips nothing.
static uint32_t solid_from(const handle_run_t *run) {
    return !run->skipped                               ? run->first
           : run->end - run->first < SKIPPABLE_HANDLES ? run->end
                                                       : run->first + SKIPPABLE_HANDLES;
}

// The handles before solid_from.
static void advance_scattered(handles_t *handles, const handle_run_t *run, uint32_t tick) {
    uint32_t end = solid_from(run) < handles->length ? solid_from(run) : handles->length;
    uint32_t *restrict acked = handles->acked_tick + run->first;
    const uint32_t skipped = run->skipped;
    for (size_t i = 0, count = end > run->first ? end - run->first : 0; i < count; i++)
        acked[i] = (amb_is_newer(tick, acked[i]) & !(skipped & HANDLE_BITS[i])) ? tick : acked[i];
}

// Passes over the handles of `later`, which have been advanced at least as far. They are most of them.
static void advance_baselines(handles_t *handles, handle_runs_t runs, handle_runs_t later, uint32_t tick) {
    for (; runs.next < runs.end; runs.next++) {
        if (runs.next->skipped)
            advance_scattered(handles, runs.next, tick);
        for (uint32_t first = solid_from(runs.next), end = runs.next->end; first < end;) {
            while (later.next < later.end && later.next->end <= first)
                later.next++;
            uint32_t later_first = later.next < later.end ? solid_from(later.next) : end;
            bool overlaps = later_first < end;
            if (first < later_first)
                advance_span(handles, first, overlaps ? later_first : end, tick);
            first = overlaps ? later.next->end : end;
        }
    }
}

// Returns whether the ack covers a payload that no earlier ack did. Repeated acks, which no rate limits, must
// not each cost a pass over the whole log.
static bool mark_reported(ack_tracker_t *acks, const amb_ack_t *ack, size_t newest) {
    bool has_news = false;
    for (size_t age = 0; age <= newest && age <= AMB_ACK_WINDOW; age++) {
        sent_payload_t *payload = &acks->payloads.items[newest - age];
        payload->reported = true;
        has_news |= !payload->acked && amb_ack_covers(ack, (uint16_t)(ack->newest - age));
    }
    return has_news;
}

// From the newest back.
static void take_covered(ack_tracker_t *acks, const amb_ack_t *ack, size_t newest, handles_t *handles) {
    size_t run = acks->runs.count;
    handle_runs_t later = {0};
    for (size_t i = acks->payloads.count; i-- > 0;) {
        sent_payload_t *payload = &acks->payloads.items[i];
        run -= payload->runs;
        if (i > newest || payload->acked || !amb_ack_covers(ack, (uint16_t)(ack->newest - (newest - i))))
            continue;
        payload->acked = true;
        if (payload->runs) {
            handle_runs_t runs = {acks->runs.items + run, acks->runs.items + run + payload->runs};
            advance_baselines(handles, runs, later, payload->tick);
            later = runs;
        }
        if (payload->has_controls && amb_is_newer(payload->tick, acks->controls_tick))
            acks->controls_tick = payload->tick;
    }
}

static void measure(ack_tracker_t *acks, int64_t sample_ns) {
    if (!acks->round_trip_ns) {
        acks->round_trip_ns = sample_ns + 1;
        acks->variation_ns = sample_ns / 2;
    }
    acks->variation_ns += (llabs(sample_ns - acks->round_trip_ns) - acks->variation_ns) / 4;
    acks->round_trip_ns += (sample_ns + 1 - acks->round_trip_ns) / 8;
}

static void time_round_trip(ack_tracker_t *acks, int64_t sent_ns, uint8_t delay_ms, budget_t *budget,
                            counters_t *counters) {
    int64_t delay_ns = delay_ms * AMB_MS;
    int64_t at_most_ns = amb_max_ns(0, acks->arrival.until_ns - sent_ns - delay_ns);
    int64_t at_least_ns =
        amb_max_ns(0, acks->arrival.from_ns - lateness_departure_ns(acks->lateness, sent_ns) - delay_ns);
    // The gateway's socket may have dropped the first ack, and a repeat cannot say how long it was delayed.
    if (delay_ms == UINT8_MAX && sent_ns <= acks->lateness->overflow_ns)
        at_least_ns = 0;
    measure(acks, at_most_ns);
    budget_note_round_trip(budget, at_least_ns, at_most_ns);
    histogram_add(&counters->round_trip_s, ROUND_TRIP_FIRST_BOUND_S, amb_to_seconds(at_most_ns));
}

// A payload is lost once it can no longer be acknowledged, or a later one was and it is long overdue. If the
// gateway's own socket may have dropped every ack that spoke of a payload, its fate is unknown.
static void retire_settled(ack_tracker_t *acks, size_t newest, budget_t *budget, counters_t *counters) {
    size_t settled = 0, lost = 0, unknown = 0;
    for (; settled <= newest; settled++) {
        const sent_payload_t *payload = &acks->payloads.items[settled];
        if (!payload->acked && newest - settled <= AMB_ACK_WINDOW &&
            acks->arrival.from_ns - lateness_departure_ns(acks->lateness, payload->sent_ns) < ACK_TIMEOUT_NS)
            break;
        if (!payload->reported && payload->sent_ns <= acks->lateness->overflow_ns)
            unknown++;
        else
            lost += !payload->acked;
    }
    counters->client_packets_lost += lost;
    budget_note_outcomes(budget, settled - unknown, lost);
    if (settled)
        drop_oldest(acks, settled);
}

// A transport may read only a part of what waits. So a connection that is read in every round of the loop may
// have had bytes waiting since before the first of those rounds.
void ack_tracker_note_arrival(ack_tracker_t *acks, int64_t time_ns, bool is_stamped) {
    if (is_stamped)
        acks->arrival.from_ns = time_ns;
    else if (acks->arrival.until_ns < acks->lateness->read_until_ns)
        acks->arrival.from_ns = amb_min_ns(acks->lateness->read_until_ns, time_ns);
    acks->arrival.until_ns = time_ns;
}

bool ack_tracker_take_ack(ack_tracker_t *acks, const amb_ack_t *ack, handles_t *handles, budget_t *budget,
                          counters_t *counters, int64_t now_ns) {
    int behind = (int16_t)(uint16_t)(acks->next_sequence - 1 - ack->newest);
    if (behind < 0)
        return false;
    if ((size_t)behind >= acks->payloads.count)
        return true;
    size_t newest = acks->payloads.count - 1 - (size_t)behind;
    if (!acks->payloads.items[newest].acked) {
        time_round_trip(acks, acks->payloads.items[newest].sent_ns, ack->delay_ms, budget, counters);
        acks->waiting_since_ns = now_ns;
        acks->answered_ns = amb_max_ns(acks->answered_ns, acks->payloads.items[newest].sent_ns);
    }
    if (mark_reported(acks, ack, newest))
        take_covered(acks, ack, newest, handles);
    retire_settled(acks, newest, budget, counters);
    return true;
}

void ack_tracker_forget_handles(ack_tracker_t *acks, uint32_t controls_tick) {
    for (size_t i = 0; i < acks->payloads.count; i++) {
        acks->payloads.items[i].runs = 0;
        acks->payloads.items[i].has_controls = false;
    }
    acks->runs.count = 0;
    acks->controls_tick = controls_tick;
}

bool ack_tracker_is_silent(const ack_tracker_t *acks, int64_t now_ns) {
    const lateness_t *lateness = acks->lateness;
    int64_t overdue_before_ns =
        amb_min_ns(now_ns, lateness->read_until_ns) - ACK_TIMEOUT_NS - acks->round_trip_ns;
    return awaits_answer(acks) && acks->waiting_since_ns < overdue_before_ns &&
           lateness->overflow_ns < overdue_before_ns &&
           lateness_departure_ns(lateness, acks->waiting_since_ns) < overdue_before_ns;
}

int64_t ack_tracker_retry_ns(const ack_tracker_t *acks, int64_t now_ns) {
    if (!acks->round_trip_ns)
        return 200 * AMB_MS;
    int64_t usual_ns =
        amb_min_ns(acks->round_trip_ns + 4 * acks->variation_ns + 30 * AMB_MS, 2 * ACK_TIMEOUT_NS);
    if (acks->delayable_ns <= acks->answered_ns)
        return usual_ns;
    // The client may be delaying its ack, except of what went out before a payload that it has answered.
    return amb_clamp_ns(now_ns - acks->answered_ns, usual_ns, usual_ns + AMB_DELAYED_ACK_MS * AMB_MS);
}

void ack_tracker_free(ack_tracker_t *acks) {
    amb_array_free(&acks->payloads);
    amb_array_free(&acks->runs);
}
