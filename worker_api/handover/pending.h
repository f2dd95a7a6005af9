// Pending handovers: the offers and claims that this worker has sent. Each is repeated until it is answered.
// An offer holds the whole family that has left, so the family is not lost while either worker lives.
// A forwarding table for each world says with which offer an entity or a seat left. An offer that was taken
// stays for a minute, so that what comes late can be pointed to the taker.
//
// Invariants:
// - `taken` holds only taken offers, oldest answer first, and has room for all of `unanswered`.
// - Every entry of a forwarding table points to an offer of that world which is not done, and lists the
// entry.
// - An offer retains its world until it is done.
// - No entity is in its world while it is on offer, unless the offer is about to be taken back.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/worlds/worlds.h"

typedef enum amb_pending_state {
    AMB_PENDING_OFFERED,  // the letter is an Offer
    AMB_PENDING_TAKEN,    // the taker has the family
    AMB_PENDING_CLAIMING, // the letter is a Claim
    AMB_PENDING_DONE,     // amb_pending_collect will free it
} amb_pending_state_t;

typedef struct amb_pending_handover {
    amb_pending_state_t state;
    amb_world_t *world; // NULL for a claim
    char to[AMB_NAME_BYTES];
    uint64_t incarnation; // of `to`, or 0 for any
    uint64_t id, epoch;   // what an Answer must name
    amb_buffer_t letter;
    amb_buffer_t forwards; // a message queue of the Forward letters that came before the answer

    amb_u64s_t ids, players;        // its keys in the forwarding table
    uint64_t gateway;               // through which it was last sent
    uint64_t session, seat_gateway; // of a seat that went alone, until that gateway is told so
    uint32_t attempts;
    int64_t since_ns; // when it entered its state
    int64_t send_at_ns, taker_seen_at_ns;
    int refusal; // if not 0, the family is to be taken back for this reason
} amb_pending_handover_t;

typedef struct amb_pending_handovers {
    const amb_gateways_t *gateways;
    amb_report_t *report;
    AMB_ARRAY(amb_pending_handover_t *) unanswered, taken;
    amb_map_t tables; // a world's address to its forwarding table
} amb_pending_handovers_t;

// pending.c

void amb_pending_free(amb_pending_handovers_t *all);

// An offer, whose letter the caller packs. NULL when out of memory.
amb_pending_handover_t *amb_pending_add_offer(amb_pending_handovers_t *all, amb_world_t *world, uint64_t id,
                                              uint64_t epoch, const char *to, int64_t now_ns);
// NULL when out of memory.
amb_pending_handover_t *amb_pending_add_claim(amb_pending_handovers_t *all, const char *world, const char *to,
                                              Amb__Handover__Claim claim, int64_t now_ns);
// Returns whether it ends a claim. `world` may be NULL.
bool amb_pending_on_answer(amb_pending_handovers_t *all, const amb_world_t *world, const char *from,
                           const Amb__Handover__Answer *answer, int64_t now_ns);
void amb_pending_mark_taken(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int64_t now_ns);
// Marks it as done, and removes its entries from the forwarding table.
void amb_pending_finish(amb_pending_handovers_t *all, amb_pending_handover_t *pending);
// Frees those that are done, and taken offers that are old.
void amb_pending_collect(amb_pending_handovers_t *all, int64_t now_ns);

// Makes room in the forwarding table, so that the next two functions cannot fail. False when out of memory.
bool amb_pending_reserve(amb_pending_handovers_t *all, amb_pending_handover_t *pending, size_t entities,
                         size_t seats);
void amb_pending_add_entity(amb_pending_handovers_t *all, amb_pending_handover_t *pending, uint64_t id);
void amb_pending_add_seat(amb_pending_handovers_t *all, amb_pending_handover_t *pending, uint64_t player);

// The offer with which an entity, or a player's seat, last left the world. NULL if there is none.
amb_pending_handover_t *amb_pending_of_entity(const amb_pending_handovers_t *all, const amb_world_t *world,
                                              uint64_t id);
amb_pending_handover_t *amb_pending_of_seat(const amb_pending_handovers_t *all, const amb_world_t *world,
                                            uint64_t player);
bool amb_pending_has_seat_in_transit(const amb_pending_handovers_t *all, const amb_world_t *world,
                                     uint64_t player, int64_t now_ns);
// Looks in every world, since the id must be free if the entity comes back.
bool amb_pending_is_offered(const amb_pending_handovers_t *all, uint64_t id);
uint32_t amb_pending_count_offered(const amb_pending_handovers_t *all);

void amb_pending_validate(const amb_pending_handovers_t *all);

// pending_send.c

// Sends the letter if that is due, and gives up on an old claim. If an offer's taker is lost, it sets
// `refusal`.
void amb_pending_retry(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int64_t now_ns);
// Sends a Leave or a Login to the taker, once the offer is taken.
void amb_pending_forward(amb_pending_handovers_t *all, amb_pending_handover_t *pending,
                         const Amb__Link__ToWorker *message, uint32_t hops);
// Sends each queued message once, if the offer is taken.
void amb_pending_send_forwards(amb_pending_handovers_t *all, amb_pending_handover_t *pending);
