#include "worker_api/handover/letter_times.h"

#include "base/durations.h"

static const int64_t MAX_OFFER_AGE_NS = 30 * AMB_SECOND, MAX_OFFER_LEAD_NS = AMB_SECOND;
static const int64_t HELD_UP_NS = 250 * AMB_MS; // less may be a tick, or the error of the skew

// Both come from the wire, so the sum may wrap.
void amb_letter_shift_times(const Amb__Handover__Letter *letter, int64_t skew_ns) {
    if (letter->body_case == AMB__HANDOVER__LETTER__BODY_OFFER)
        letter->offer->time_ns = (int64_t)((uint64_t)letter->offer->time_ns + (uint64_t)skew_ns);
}

int64_t amb_offer_time_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns) {
    int64_t after_ns = amb_tame_time(offer->time_ns) - amb_tame_time(last.time_ns);
    bool is_near = after_ns >= -MAX_OFFER_AGE_NS && after_ns <= now_ns - last.made_ns + MAX_OFFER_LEAD_NS;
    return is_near || !last.time_ns ? offer->time_ns : last.time_ns;
}

int64_t amb_offer_made_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns) {
    int64_t before_ns = amb_tame_time(last.time_ns) - amb_tame_time(offer->time_ns);
    bool was_held_up =
        last.time_ns && before_ns <= MAX_OFFER_AGE_NS && before_ns + now_ns - last.made_ns > HELD_UP_NS;
    return was_held_up ? last.made_ns - before_ns : now_ns;
}
