// Who holds the places of one cap, as seen from a family that is in range and not in view. It counts the real
// view, by the cap's own ranks, and decides nothing.
#pragma once

#include "gateway/core/interest/viewer.h"

// The world's cap counts entities, and that of a rule set counts roots.
typedef struct cap_places {
    size_t size;    // of the cap; 0 if there is none
    size_t always;  // taken by what is always relevant, and by its ancestors
    size_t nearer;  // by families that rank before this one
    size_t earlier; // likewise, but only because they are in view already
    size_t needed;  // by this family, beyond those that it has as always relevant
} cap_places_t;

// `cap` is 0 for the world's, or the root's rule set. `handle_of` is the replica's.
cap_places_t cap_places(const viewer_t *viewer, const instance_t *instance, const uint32_t *handle_of,
                        uint32_t root, uint8_t cap);

static inline bool cap_places_suffice(cap_places_t places) {
    return !places.size || !places.needed ||
           places.always + places.nearer + places.earlier + places.needed <= places.size;
}
