// Who holds the places of a capped view, as seen from a family that the cap keeps out. It counts the real
// view, and decides nothing.
#pragma once

#include "gateway/core/interest/viewer.h"

typedef struct cap_places {
    size_t always;          // entities in view that are always relevant, and their ancestors
    size_t nearer, further; // the rest of the view, by the distance of their roots; a tie counts as further
    size_t needed;          // members of the family that the client may see, and that are not always relevant
} cap_places_t;

cap_places_t cap_places(const viewer_t *viewer, const entities_t *entities, uint32_t root);
