// Where things go that a gateway sends about an entity or a seat which may have been handed over.
#pragma once

#include "worker_api/handover/handover.h"

// Gives an input or a message to its world's router.
void amb_handover_route(amb_handover_t *handover, amb_link_t *link, const amb_routed_t *routed);
// Gives a Leave or a Login to the player's seats, and forwards it after any that has left. Ignores any other
// message. `hops` is the number of workers that have forwarded it.
void amb_handover_tell_seats(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops,
                             int64_t now_ns);
