// Giving families to other workers and taking theirs. docs/worker-protocol.md has the rules.
// A family that has left lives on in a parcel until the taker answers, so it is never lost while either
// lives.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/players/input_order.h"
#include "worker_api/players/seat.h"

enum {
    AMB_MAX_HANDOVERS_PER_TICK = 1024, // the rest wait for the next
    AMB_MAX_HANDOVER_FIELD_BYTES = 8 * 1024 * 1024,
    AMB_MAX_HOPS = 16,
};

// A handover that has been asked for and has not begun.
typedef struct amb_handover_request {
    uint64_t id, serial;
    char to[AMB_NAME_BYTES];
    amb_buffer_t data;
} amb_handover_request_t;

typedef enum amb_parcel_state {
    AMB_PARCEL_OFFERED,  // the letter is an Offer, repeated until answered
    AMB_PARCEL_TAKEN,    // kept for a while, so that what still comes here can follow
    AMB_PARCEL_CLAIMING, // the letter is a Claim, repeated until answered
    AMB_PARCEL_DONE,
} amb_parcel_state_t;

typedef struct amb_parcel {
    amb_parcel_state_t state;
    char world[AMB_NAME_BYTES], to[AMB_NAME_BYTES];
    uint64_t incarnation; // of `to`, or 0 for any
    uint64_t id, epoch;   // what an Answer must name
    amb_buffer_t letter;
    amb_buffer_t followers;  // an item queue of the Forward letters that came before the answer
    size_t posted_bytes;     // of those: the inputs among so many have been sent
    amb_u64s_t ids, players; // the trails that lead here
    uint64_t gateway;        // through which it was last sent
    uint32_t attempts;
    int64_t since_ns, send_at_ns, seen_at_ns;
    int refusal; // it is to be taken back for this reason
} amb_parcel_t;

typedef struct amb_handover {
    amb_worlds_t *worlds;
    amb_fleet_t *fleet;
    amb_seating_t *seating;
    amb_report_t *report;
    bool by_area;
    double hysteresis_m;

    AMB_ARRAY(amb_handover_request_t) requests;
    amb_map_t request_places;                 // id to its index in `requests`, plus one
    int64_t survey_at_ns;                     // when resting entities are next compared with the areas
    amb_recent_t returned;                    // ids that came back, and stay for a moment
    AMB_ARRAY(amb_parcel_t *) awaited, taken; // the second in the order of their answers
    amb_recent_t adopted, refused;            // offers, so that a repeat gets the same answer
    amb_arena_t arena;
} amb_handover_t;

// requests.c

// Adds a request, or replaces the entity's. False when out of memory.
bool amb_handover_request(amb_handover_t *handover, const amb_stored_entity_t *root, const char *to,
                          const void *data, size_t size);
void amb_handover_cancel(amb_handover_t *handover, uint64_t id);
// Before a tick ends: asks to hand over the roots that have gone into another worker's area.
void amb_handover_check_areas(amb_handover_t *handover, amb_world_t *world, bool resting_too);
size_t amb_family_field_bytes(const amb_store_t *store, amb_slot_t root);

// give.c

// Just after a tick is written, and within its commit: removes the requested families. Returns whether any
// left.
bool amb_handover_give(amb_handover_t *handover, int64_t time_ns, int64_t previous_time_ns);

// offer.c

// False when out of memory. `offer` comes with its time and data.
bool amb_pack_offer(amb_buffer_t *letter, amb_world_t *world, amb_slot_t root, Amb__Handover__Offer offer,
                    int64_t now_ns);

// take.c

// `returned` is 0 for another worker's offer, and for one's own it is why it came back.
int amb_handover_adopt(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                       const char *peer, int returned);
void amb_handover_on_offer(amb_handover_t *handover, amb_uplink_t *link, const char *from, const char *world,
                           const Amb__Handover__Offer *offer);
uint64_t amb_offer_key(uint64_t id, uint64_t epoch);

// races.c

// Drops the entity's family, because `winner` has it with a higher epoch.
void amb_handover_lose(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot, const char *winner);
void amb_handover_on_replaced(amb_handover_t *handover, const Amb__Link__Rejection *rejection);
void amb_handover_on_claim(amb_handover_t *handover, amb_uplink_t *link, const char *from, const char *world,
                           const Amb__Handover__Claim *claim);

// parcels.c

void amb_handover_free(amb_handover_t *handover);
// An awaited parcel with no letter yet, or NULL.
amb_parcel_t *amb_parcel_add(amb_handover_t *handover, amb_parcel_state_t state, const char *world,
                             const char *to);
// Removes its trails. It is freed by the next amb_handover_tend.
void amb_parcel_finish(amb_handover_t *handover, amb_parcel_t *parcel);
void amb_parcel_mark_taken(amb_handover_t *handover, amb_parcel_t *parcel);
// Sends a claim until it is answered. NULL when out of memory.
amb_parcel_t *amb_handover_claim(amb_handover_t *handover, const char *world, const char *to,
                                 Amb__Handover__Claim claim);
void amb_handover_on_answer(amb_handover_t *handover, const char *from, const Amb__Handover__Answer *answer);
// Sends and repeats letters, takes back what must come back, and forgets what is old.
void amb_handover_tend(amb_handover_t *handover);
uint32_t amb_handover_pending(const amb_handover_t *handover);
bool amb_handover_has_seat_in_transit(const amb_handover_t *handover, const amb_world_t *world,
                                      uint64_t player);
// In any world, since the id must be free if the entity comes back.
bool amb_handover_is_offered(const amb_handover_t *handover, uint64_t id);

// post.c

// `body` is the letter's body, of that case. The letter points to both.
Amb__Handover__Letter amb_letter(const char *world, Amb__Handover__Letter__BodyCase field, void *body);
bool amb_letter_pack(amb_buffer_t *packed, const Amb__Handover__Letter *letter);
void amb_post(amb_uplink_t *link, const char *to, const uint8_t *letter, size_t size);
void amb_post_answer(amb_uplink_t *link, const char *to, const char *world, uint64_t id, uint64_t epoch,
                     int error);
// The worker as the first gateway that has it tells it, or NULL.
const amb_peer_t *amb_fleet_peer(const amb_fleet_t *fleet, const char *name, const char *world);
// A link that reaches the parcel's worker: the one that it used last or, with `another`, the next. Or NULL.
amb_uplink_t *amb_parcel_route(const amb_fleet_t *fleet, amb_parcel_t *parcel, bool another);
void amb_handover_on_relay(amb_handover_t *handover, amb_uplink_t *link, const Amb__Link__Relay *relay);

// follow.c

// Takes an Input, a Message or a Leave to the game, or after its entity or seat to the worker that has it
// now.
void amb_handover_route(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops);
void amb_handover_release_inputs(amb_handover_t *handover, amb_world_t *world);
// Keeps the message with an offered parcel, or sends it on.
void amb_parcel_forward(amb_handover_t *handover, amb_parcel_t *parcel, const Amb__Link__ToWorker *message,
                        uint32_t hops);
// Each follower is sent once: an input right behind the offer, and the rest when that is taken.
void amb_parcel_post_followers(amb_handover_t *handover, amb_parcel_t *parcel);
// For a parcel that came back.
void amb_parcel_return_followers(amb_handover_t *handover, amb_parcel_t *parcel);
