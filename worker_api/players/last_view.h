// A seat's last view: the entities of this worker that were always relevant to the player, as the commit that
// ended the seat left them. A client that missed the end is shown them with its events. The gateway applies
// groups and audiences.
#pragma once

#include "worker_api/players/seats.h"

// Gives a last view to each seat that the commit being written ends. A world's last views together take at
// most as many bytes as its history may. What does not fit, or finds no memory, is left out.
void amb_last_views_keep(amb_seats_t *seats);
