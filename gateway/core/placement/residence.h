// When one player is to leave its gateway. A player that is new, or whose spot a new plan has given away,
// goes to the owner of that spot. A player that walks out of its gateway's area stays until it is well past
// the border.
#pragma once

#include "gateway/core/placement/placement.h"

typedef struct residence {
    bool is_settled;   // it has been at home here, so it has the benefit of the margin
    unsigned attempts; // to move it, since then
    uint32_t instance; // these three are of the last look
    uint64_t home;     // the owner of its spot, or 0
    plan_name_t plan;
    int64_t away_ns; // since when it has belonged elsewhere, or AMB_NEVER
    int64_t rests_until_ns;
} residence_t;

// Where a player is.
typedef struct standpoint {
    curve_t curve;
    ambit_vec3_t absolute;
    double margin_m; // its world's radius
    spot_t spot;
} standpoint_t;

residence_t residence_begin(bool has_resumed, int64_t now_ns);
// Call it about once a second. Returns the member that the player may be sent to now, or NULL.
const placement_member_t *residence_review(residence_t *residence, const placement_t *placement,
                                           const standpoint_t *standpoint, int64_t now_ns);
// How many players a gateway may send away in a second.
double residence_moves_per_second(const placement_t *placement);
// The player has been asked to move. If it is still here after a while, it is asked again, ever more rarely.
void residence_note_attempt(residence_t *residence, placement_t *placement, int64_t now_ns);
// Starts the rest that follows that many attempts, as `attempts` has counted them. At least one.
void residence_rest(residence_t *residence, unsigned attempts, int64_t now_ns);
