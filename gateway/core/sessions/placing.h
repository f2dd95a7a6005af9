// Placement, applied to this gateway's clients: it shows placement the roster and where the clients are, and
// asks those who belong elsewhere to move. A gateway that is alone in its pool looks at no client.
#pragma once

#include "gateway/core/sessions/client.h"

// A zeroed one is off.
typedef struct placing {
    placement_t placement;
    size_t next_client; // every client is looked at in turn
    int64_t tended_ns;
    double credit;           // how many more may be asked now
    AMB_ARRAY(spot_t) spots; // scratch space

    // A player that cannot reach the other gateway resumes here, as a new client. These have the attempts of
    // those who were asked lately, by player.
    amb_map_t asked, asked_before;
    int64_t forget_ns; // when `asked` becomes `asked_before`
} placing_t;

void placing_configure(placing_t *placing, uint64_t gateway, bool is_on, uint32_t crowd);
void placing_free(placing_t *placing);

// Takes the figures for the gateway's next entry.
void placing_measure(placing_t *placing, const sessions_t *sessions, placement_figures_t *figures,
                     int64_t now_ns);
// Call it about ten times a second. True if the others wait for the gateway's next entry.
bool placing_tend(placing_t *placing, sessions_t *sessions, int64_t now_ns);
