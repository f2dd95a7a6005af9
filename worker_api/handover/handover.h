// Giving families to other workers, and taking theirs. docs/worker-protocol.md has the rules.
// A handover starts as a request (requests.h). It is pending (pending.h) from the commit in which the family
// leaves. Those two headers state the invariants.
#pragma once

#include "worker_api/handover/letter_times.h"
#include "worker_api/handover/pending.h"
#include "worker_api/handover/requests.h"
#include "worker_api/handover/rewinds.h"
#include "worker_api/players/sessions.h"

// How long a taker remembers its answer to an offer.
#define AMB_OFFER_MEMORY_NS (600 * AMB_SECOND)

typedef struct amb_handover {
    const char *own_name;
    amb_worlds_t *worlds;
    amb_sessions_t *sessions;
    const amb_gateways_t *gateways;
    amb_report_t *report;

    amb_requests_t requests;
    amb_pending_handovers_t pending;
    amb_rewinds_t rewinds;
    amb_expiring_set_t adopted, refused; // keys of offers, so that a repeated offer gets the same answer
    int64_t expire_offers_at_ns;
    amb_last_commit_t last_commit;
    amb_arena_t arena; // holds the latest letter that was unpacked
} amb_handover_t;

// handover.c

void amb_handover_free(amb_handover_t *handover);
void amb_handover_on_relay(amb_handover_t *handover, amb_link_t *link, const Amb__Link__Relay *relay,
                           int64_t now_ns);
// Sends and repeats letters, and takes back the families that were refused or whose taker is lost.
void amb_handover_poll(amb_handover_t *handover, int64_t now_ns);
void amb_handover_expire(amb_handover_t *handover, int64_t now_ns);
void amb_handover_validate(const amb_handover_t *handover);

// give.c

// Call it within a tick's commit, after the worlds are published. It removes the requested families, and
// makes an offer of each. Returns whether any family left. The first two times are those of this commit and
// the last.
bool amb_handover_give(amb_handover_t *handover, int64_t time_ns, int64_t previous_time_ns, int64_t now_ns);

// Moves the seat from its world into an offer, which has room for it and is packed.
void amb_handover_send_seat_off(amb_handover_t *handover, amb_pending_handover_t *pending, amb_seat_t *seat);

// take.c

void amb_handover_on_offer(amb_handover_t *handover, amb_link_t *link, const char *from, const char *world,
                           const Amb__Handover__Offer *offer, int64_t now_ns);
// Adds the whole offer to the world, or none of it. `returned` is 0 for another worker's offer. For this
// worker's own offer, it is the reason why the family comes back.
int amb_handover_adopt(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                       const char *peer, int returned, int64_t now_ns);

// take_back.c

// Out of memory it changes nothing, and the next poll tries again.
void amb_handover_take_back(amb_handover_t *handover, amb_pending_handover_t *pending, int64_t now_ns);

// Takes what the worker that got a claim has said of the watermarks.
void amb_handover_on_claim_answered(amb_handover_t *handover, const char *world,
                                    const Amb__Handover__Answer *answer);

// races.c

// Drops the entity's family, because `winner` has the entity with a higher epoch.
void amb_handover_drop_copy(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot,
                            const char *winner);
void amb_handover_on_replaced(amb_handover_t *handover, const Amb__Link__Rejection *rejection);
void amb_handover_on_claim(amb_handover_t *handover, amb_link_t *link, const char *from, const char *world,
                           const Amb__Handover__Claim *claim, int64_t now_ns);
