// Shares out limits.entities when the gateway runs short. Lingering regions go first. If entities are still
// refused, the foci of the player that holds the most are cut down, until there is room for them again.
#pragma once

#include "gateway/core/sessions/client.h"

typedef struct scarcity {
    bool was_full;
    int64_t next_cut_ns, next_growth_ns;
} scarcity_t;

// How many entities one player's lingering regions may hold at present.
size_t scarcity_lingering_allowance(const workers_t *workers);
// Before the ticks that are due move their foci.
void scarcity_tend(scarcity_t *scarcity, sessions_t *sessions, int64_t now_ns);
