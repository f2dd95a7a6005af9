// Dispatches letters from other workers, and runs the handover's timers.
#include "worker_api/handover/handover.h"

#include "worker_api/handover/forwarding.h"

#define EXPIRE_OFFERS_PERIOD_NS (10 * AMB_SECOND) // offers are remembered for minutes, so there may be many

void amb_handover_free(amb_handover_t *handover) {
    amb_requests_free(&handover->requests);
    amb_pending_free(&handover->pending);
    amb_rewinds_free(&handover->rewinds);
    amb_expiring_set_free(&handover->adopted);
    amb_expiring_set_free(&handover->refused);
    amb_arena_free(&handover->arena);
}

static void on_answer(amb_handover_t *handover, const char *from, const Amb__Handover__Letter *letter,
                      int64_t now_ns) {
    if (amb_pending_on_answer(&handover->pending, amb_worlds_find(handover->worlds, letter->world), from,
                              letter->answer, now_ns))
        amb_handover_on_claim_answered(handover, letter->world, letter->answer);
}

void amb_handover_on_relay(amb_handover_t *handover, amb_link_t *link, const Amb__Link__Relay *relay,
                           int64_t now_ns) {
    const Amb__Handover__Letter *letter =
        amb_unpack(&handover->arena, &amb__handover__letter__descriptor, relay->body.data, relay->body.len);
    if (letter)
        amb_letter_shift_times(letter, relay->skew_ns);
    bool forward = letter && letter->body_case == AMB__HANDOVER__LETTER__BODY_FORWARD;
    // An undelivered offer, claim or answer is not counted, since offers and claims are repeated.
    if (!letter || relay->undeliverable || !amb_is_name(relay->from))
        handover->report->totals.relays_dropped_total += !letter || forward;
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_OFFER)
        amb_handover_on_offer(handover, link, relay->from, letter->world, letter->offer, now_ns);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_ANSWER)
        on_answer(handover, relay->from, letter, now_ns);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_CLAIM)
        amb_handover_on_claim(handover, link, relay->from, letter->world, letter->claim, now_ns);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_QUESTION)
        amb_rewinds_on_question(amb_worlds_find(handover->worlds, letter->world), link, relay->from, letter);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_FINDINGS)
        amb_rewinds_on_findings(&handover->rewinds, relay->from, letter->findings);
    else if (forward && letter->forward->message)
        amb_handover_tell_seats(handover, letter->forward->message, letter->forward->hops, now_ns);
}

void amb_handover_poll(amb_handover_t *handover, int64_t now_ns) {
    // Taking back may add a claim to the list, which this loop then sends.
    for (size_t i = 0; i < handover->pending.unanswered.count; i++) {
        amb_pending_handover_t *pending = handover->pending.unanswered.items[i];
        amb_pending_retry(&handover->pending, pending, now_ns);
        if (pending->state == AMB_PENDING_OFFERED && pending->refusal)
            amb_handover_take_back(handover, pending, now_ns);
    }
    amb_pending_collect(&handover->pending, now_ns);
    amb_rewinds_expire(&handover->rewinds, now_ns);
}

void amb_handover_expire(amb_handover_t *handover, int64_t now_ns) {
    amb_requests_expire(&handover->requests, now_ns);
    if (now_ns < handover->expire_offers_at_ns)
        return;
    handover->expire_offers_at_ns = now_ns + EXPIRE_OFFERS_PERIOD_NS;
    amb_expiring_set_expire(&handover->adopted, now_ns);
    amb_expiring_set_expire(&handover->refused, now_ns);
}

void amb_handover_validate(const amb_handover_t *handover) {
    amb_requests_validate(&handover->requests);
    amb_pending_validate(&handover->pending);
}
