#include "gateway/core/placement/residence.h"

#include "base/durations.h"
#include "gateway/core/placement/census.h"

#include <math.h>

#define AWAY_NS                                                                                              \
    (3 * AMB_SECOND) // so that a short visit moves nobody, and a burst of logins has the plan held
#define REST_NS (10 * AMB_SECOND) // between two moves

enum { MAX_DOUBLINGS = 5 }; // of the rest, after moves that failed

// As multiples of the share: a gateway that gives up its margin, and one that is sent nobody even for a
// clump.
static const double HEAVY = 1.2, SWAMPED = 1.25;
// In a second. A move costs the other gateway as much as a login.
static const double MOVED_PART = 0.125, LEAST_MOVES = 32, MOST_MOVES = 500;

residence_t residence_begin(bool has_resumed, int64_t now_ns) {
    return (residence_t){.is_settled = has_resumed,
                         .away_ns = AMB_NEVER,
                         .rests_until_ns = now_ns + (has_resumed ? REST_NS : 0)};
}

static void note_home(residence_t *residence, const placement_t *placement, spot_t spot) {
    uint64_t home = plan_owner(&placement->plan, spot);
    bool is_given_away = home != residence->home && !plan_is_same(residence->plan, placement->own.follows);
    if (residence->home && (is_given_away || spot.instance != residence->instance))
        residence->is_settled = false;
    if (home == placement->id) {
        residence->is_settled = true;
        residence->attempts = 0;
    }
    residence->home = home;
    residence->instance = spot.instance;
    residence->plan = placement->own.follows;
}

// Players in the margins can make loads uneven although the plan is right.
static bool must_shed(const placement_t *placement, const placement_member_t *home) {
    double players = (double)placement->own.players - placement->sent_away;
    return players > placement->crowd && players > HEAVY * placement->share && home &&
           home->figures->players < placement->share;
}

static bool can_take_player(const placement_t *placement, const placement_member_t *home) {
    return home && home->admits && plan_is_same(home->figures->follows, placement->own.follows) &&
           home->figures->players <
               SWAMPED * placement->share + census_clump_limit(placement->share, placement->crowd);
}

const placement_member_t *residence_review(residence_t *residence, const placement_t *placement,
                                           const standpoint_t *standpoint, int64_t now_ns) {
    if (!placement->plan.count)
        return NULL;
    note_home(residence, placement, standpoint->spot);
    const placement_member_t *home = members_find(&placement->members, residence->home);
    if (residence->home == placement->id ||
        (residence->is_settled && !must_shed(placement, home) &&
         plan_owns_near(&placement->plan, placement->id, &standpoint->curve, standpoint->absolute,
                        standpoint->margin_m))) {
        residence->away_ns = AMB_NEVER;
        return NULL;
    }
    residence->away_ns = amb_min_ns(residence->away_ns, now_ns);
    bool is_due = now_ns - residence->away_ns >= AWAY_NS && now_ns >= residence->rests_until_ns;
    return is_due && placement->is_in_force && can_take_player(placement, home) ? home : NULL;
}

double residence_moves_per_second(const placement_t *placement) {
    double players = fmax(placement->own.players, placement->share);
    return fmin(fmax(MOVED_PART * players, LEAST_MOVES), MOST_MOVES);
}

void residence_rest(residence_t *residence, unsigned attempts, int64_t now_ns) {
    residence->attempts = attempts;
    residence->rests_until_ns = now_ns + (REST_NS << (attempts - 1));
}

void residence_note_attempt(residence_t *residence, placement_t *placement, int64_t now_ns) {
    placement->sent_away++;
    residence_rest(residence, residence->attempts + (residence->attempts <= MAX_DOUBLINGS), now_ns);
}
