// The giver takes a family back from its own offer, when the taker has refused it or is lost.
#include "worker_api/handover/handover.h"

#include "worker_api/handover/forwarding.h"
#include "worker_api/handover/offer.h"
#include "worker_api/players/seat_transfer.h"

#include <inttypes.h>

static Amb__Handover__Targets targets_of(const amb_pending_handover_t *pending) {
    Amb__Handover__Targets targets = AMB__HANDOVER__TARGETS__INIT;
    targets.entities = pending->ids.items;
    targets.n_entities = pending->ids.count;
    targets.seats = pending->players.items;
    targets.n_seats = pending->players.count;
    return targets;
}

// The player whose seat is all that the offer holds, or 0.
static uint64_t lone_player(const amb_pending_handover_t *pending) {
    return pending->ids.count ? 0 : pending->players.items[0];
}

// A lost taker may have adopted the family before it was lost. If it returns, this claim makes it drop its
// copy, and say which inputs and messages it took. Until then, a repeat of one may not be taken here.
static amb_pending_handover_t *withdraw(amb_handover_t *handover, const amb_pending_handover_t *pending,
                                        int64_t now_ns) {
    Amb__Handover__Claim claim = AMB__HANDOVER__CLAIM__INIT;
    claim.id = pending->id;
    claim.player = lone_player(pending);
    claim.epoch = pending->epoch +
                  (claim.player ? (uint64_t)AMB_SEAT_STEP_TAKEN_BACK : (uint64_t)AMB_EPOCH_STEP_TAKEN_BACK);
    claim.worker = (char *)handover->own_name;
    claim.withdrawn = pending->epoch;
    Amb__Handover__Targets targets = targets_of(pending);
    claim.targets = &targets;
    claim.incarnation = pending->incarnation;
    if (!amb_watermarks_open_doubts(&pending->world->watermarks, &targets))
        return NULL;
    return amb_pending_add_claim(&handover->pending, pending->world->name, pending->to, claim, now_ns);
}

static int adopt_own_offer(amb_handover_t *handover, const amb_pending_handover_t *pending, int64_t now_ns) {
    const Amb__Handover__Letter *letter = amb_unpack(&handover->arena, &amb__handover__letter__descriptor,
                                                     pending->letter.items, pending->letter.count);
    if (!letter)
        return AMBIT_ENOMEM;
    return amb_handover_adopt(handover, pending->world, letter->offer, pending->to, pending->refusal, now_ns);
}

static void route_queued_forwards(amb_handover_t *handover, const amb_pending_handover_t *pending,
                                  int64_t now_ns) {
    amb_queued_t queued;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_queue_next(&pending->forwards, &cursor, &queued));) {
        const Amb__Handover__Letter *letter =
            amb_unpack(&handover->arena, &amb__handover__letter__descriptor, packed, queued.size);
        if (letter)
            amb_handover_tell_seats(handover, letter->forward->message, letter->forward->hops, now_ns);
        else
            handover->report->totals.relays_dropped_total++;
    }
}

void amb_handover_take_back(amb_handover_t *handover, amb_pending_handover_t *pending, int64_t now_ns) {
    bool needs_claim = pending->refusal == AMBIT_ENOTCONNECTED;
    amb_pending_handover_t *claim = needs_claim ? withdraw(handover, pending, now_ns) : NULL;
    int error = needs_claim && !claim ? AMBIT_ENOMEM : adopt_own_offer(handover, pending, now_ns);
    if (error && claim)
        amb_pending_finish(&handover->pending, claim);
    if (error == AMBIT_ENOMEM)
        return;
    uint64_t player = lone_player(pending);
    amb_log(&handover->report->log, error ? AMBIT_LOG_ERROR : AMBIT_LOG_WARNING,
            "%s %" PRIu64 " came back from %s (%s)%s%s", player ? "player" : "entity",
            player ? player : pending->id, pending->to, ambit_strerror(pending->refusal),
            error ? " and is lost: " : "", error ? ambit_strerror(error) : "");
    amb_pending_finish(&handover->pending, pending);
    route_queued_forwards(handover, pending, now_ns);
    amb_requests_cool_down(&handover->requests, pending->id, now_ns);
}

void amb_handover_on_claim_answered(amb_handover_t *handover, const char *name,
                                    const Amb__Handover__Answer *answer) {
    amb_world_t *world = amb_worlds_find(handover->worlds, name);
    if (!world)
        return;
    bool knows =
        amb_watermarks_merge(&world->watermarks, answer->watermarks, answer->n_watermarks) && answer->knows;
    amb_watermarks_answer_doubts(&world->watermarks, answer->targets, knows);
}
