// Packs a family, its avatars' seats and its owners' input numbers into a Letter with an Offer.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/worlds/worlds.h"

// How far each member's epoch rises above the offer's. Taking back outranks a taker that did adopt the offer.
enum { AMB_EPOCH_STEP_TAKEN = 1, AMB_EPOCH_STEP_TAKEN_BACK = 2 };

// The id and epoch of its root identify an offer.
static inline uint64_t amb_offer_key(uint64_t id, uint64_t epoch) {
    return amb_mix64(id) ^ epoch;
}

// An offer of a seat alone goes by the seat's number and by this, which is never 0.
static inline uint64_t amb_seat_epoch(uint64_t version) {
    return version + 1;
}

// False when out of memory.
bool amb_pack_seat_offer(amb_buffer_t *letter, const amb_world_t *world, amb_seat_t *seat,
                         Amb__Handover__Offer offer, int64_t now_ns);
// The caller sets the time and the data in `offer`. False when out of memory.
bool amb_pack_offer(amb_buffer_t *letter, const amb_world_t *world, amb_slot_t root,
                    Amb__Handover__Offer offer, int64_t now_ns);
