// A tag tells an entity from an earlier one with its id, and a login from the player's others. A message that
// is sent again carries the tag of what it was first sent to, so that it never reaches a successor as well.
#pragma once

#include "base/map.h"

enum { AMB_UNKNOWN_TAG = 2 }; // the client did not hold the entity. No entity or seat has this tag

// What a client is told of an entity's birth.
static inline uint16_t amb_short_birth(uint64_t birth) {
    return (uint16_t)amb_mix64(birth);
}

// Neither is ever 0.
static inline uint32_t amb_entity_tag(uint16_t short_birth) {
    return UINT32_C(1) << 16 | short_birth;
}

static inline uint32_t amb_seat_tag(uint64_t rank) {
    return (uint32_t)amb_mix64(rank) | 1;
}
