// How near a family is to a client. Caps, tiers, the budget and the order of enters all go by this.
#pragma once

#include "gateway/core/interest/foci.h"

// From the centre or box of the nearest focus that takes the root's kind. If none does, as for a root that is
// pinned, from the nearest of all. Infinite without foci.
double foci_nearness_m(const foci_t *foci, const entities_t *entities, uint32_t root);
