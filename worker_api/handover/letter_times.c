#include "worker_api/handover/letter_times.h"

#include "base/durations.h"

static const int64_t MAX_OFFER_AGE_NS = 30 * AMB_SECOND, MAX_OFFER_LEAD_NS = AMB_SECOND;
// Outside these, it is the workers' epoch clocks that differ.
static const int64_t HELD_UP_NS = 100 * AMB_MS, LONGEST_HELD_NS = 60 * AMB_SECOND;

// Both come from the wire, so the sum may wrap.
static void shift(int64_t *time_ns, int64_t skew_ns) {
    *time_ns = (int64_t)((uint64_t)*time_ns + (uint64_t)skew_ns);
}

void amb_letter_shift_times(const Amb__Handover__Letter *letter, int64_t skew_ns) {
    if (letter->body_case == AMB__HANDOVER__LETTER__BODY_OFFER) {
        shift(&letter->offer->time_ns, skew_ns);
        shift(&letter->offer->moments_ns, skew_ns);
    } else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_QUESTION) {
        shift(&letter->question->time_ns, skew_ns);
    }
}

int64_t amb_offer_time_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns) {
    int64_t after_ns = amb_tame_time(offer->time_ns) - amb_tame_time(last.time_ns);
    bool is_near = after_ns >= -MAX_OFFER_AGE_NS && after_ns <= now_ns - last.made_ns + MAX_OFFER_LEAD_NS;
    return is_near || !last.time_ns ? offer->time_ns : last.time_ns;
}

int64_t amb_offer_made_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns) {
    int64_t before_ns = amb_tame_time((int64_t)(last.epoch - offer->made_epoch));
    int64_t held_ns = before_ns + now_ns - last.made_ns;
    return last.epoch && held_ns > HELD_UP_NS && held_ns < LONGEST_HELD_NS ? now_ns - held_ns : now_ns;
}
