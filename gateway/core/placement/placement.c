#include "gateway/core/placement/placement.h"

#include "base/durations.h"
#include "base/map.h"
#include "gateway/core/placement/revision.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

// Figures are wrong while players move, and few while they log in. So a plan that seems wrong is first held:
// for long enough that every member has stopped and told its figures, and longer while the pool grows or
// shrinks.
enum { LEAST_HELD_ROUNDS = 2, MOST_HELD_ROUNDS = 8 };
static const double STEADY_CHANGE = 0.05, STEADY_PLAYERS = 2; // in a round

// A new plan has this long to be carried out, unless a member goes or the pool's players change by this part.
#define CALM_NS (12 * AMB_SECOND)
static const double UPHEAVAL = 0.25;

// Of the members that follow the newest plan: its author, or else the first.
static const placement_member_t *find_planner(const placement_members_t *members) {
    const placement_member_t *planner = members->items;
    for (const placement_member_t *member = planner; member < members->items + members->count; member++) {
        plan_name_t name = member->figures->follows, newest = planner->figures->follows;
        if (plan_is_newer(name, newest) || (plan_is_same(name, newest) && member->id == name.author))
            planner = member;
    }
    return planner;
}

static void follow(placement_t *placement, const placement_figures_t *author) {
    if (plan_is_newer(author->follows, placement->own.follows) && author->plan.count) {
        placement->plan = author->plan;
        placement->own.follows = author->follows;
        placement->own.plan.count = 0;
    }
    placement->own.is_held = false;
}

static void publish(placement_t *placement, const plan_t *plan, int64_t calm_until_ns) {
    placement_figures_t *own = &placement->own;
    placement->plan = own->plan = *plan;
    own->follows = (plan_name_t){own->follows.number + 1, placement->id};
    own->is_held = false;
    placement->calm_until_ns = calm_until_ns;
    placement->planned_players = placement->reviewed_players;
}

static double count_players(const placement_t *placement) {
    return placement->share * (double)placement->members.count;
}

static bool is_in_upheaval(const placement_t *placement) {
    for (size_t i = 0; i < placement->plan.count; i++)
        if (!members_find(&placement->members, placement->plan.items[i].owner))
            return true;
    return placement->own.follows.author != placement->id ||
           fabs(count_players(placement) - placement->planned_players) >
               UPHEAVAL * placement->planned_players;
}

static void consider(placement_t *placement, const plan_t *next, int64_t round_ns, int64_t now_ns) {
    placement_figures_t *own = &placement->own;
    double players = count_players(placement);
    bool is_steady =
        fabs(players - placement->reviewed_players) <= fmax(STEADY_CHANGE * players, STEADY_PLAYERS);
    placement->reviewed_players = players;
    if (own->follows.author == placement->id && plan_equals(next, &placement->plan)) {
        own->is_held = false;
    } else if (own->is_held) {
        if (now_ns - placement->held_ns >= (is_steady ? LEAST_HELD_ROUNDS : MOST_HELD_ROUNDS) * round_ns)
            publish(placement, next, now_ns + CALM_NS + LEAST_HELD_ROUNDS * round_ns);
    } else if (now_ns >= placement->calm_until_ns || is_in_upheaval(placement)) {
        own->is_held = true;
        placement->held_ns = now_ns;
    }
}

static void review(placement_t *placement, int64_t round_ns, int64_t now_ns) {
    census_t census;
    plan_t next;
    if (census_take(&census, &placement->members, placement->crowd) && census.count &&
        revise_plan(&placement->plan, &placement->members, &census, !is_in_upheaval(placement), &next))
        consider(placement, &next, round_ns, now_ns);
    census_free(&census);
}

// Gateways whose players are alike must not all sample at the same steps, so each starts at its own.
void placement_take_samples(placement_t *placement, spot_t *spots, size_t count) {
    placement_figures_t *own = &placement->own;
    placement->sent_away = 0;
    own->players = (uint32_t)count;
    own->sample_count = count < PLACEMENT_SAMPLES ? (uint32_t)count : PLACEMENT_SAMPLES;
    if (!count)
        return;
    qsort(spots, count, sizeof *spots, spot_compare);
    size_t phase = (amb_mix64(placement->id) >> 32) * count >> 32;
    for (size_t i = 0; i < own->sample_count; i++)
        own->samples[i] = spots[(i * count + phase) / own->sample_count];
}

void placement_tend(placement_t *placement, int64_t round_ns, int64_t now_ns) {
    const placement_members_t *members = &placement->members;
    placement->is_in_force = false;
    placement->share = 0;
    if (!members_find(members, placement->id))
        return;
    for (size_t i = 0; i < members->count; i++)
        placement->share += members->items[i].figures->players / (double)members->count;
    const placement_member_t *planner = find_planner(members);
    if (planner->id != placement->id)
        follow(placement, planner->figures);
    else if (members->count > 1 && amb_is_due(&placement->review_ns, round_ns, now_ns))
        review(placement, round_ns, now_ns);
    placement->is_in_force = planner->id == placement->own.follows.author && !planner->figures->is_held &&
                             plan_is_same(planner->figures->follows, placement->own.follows);
}

void placement_validate(const placement_t *placement) {
    const placement_figures_t *own = &placement->own;
    figures_validate(own);
    assert(placement->plan.count <= PLAN_MAX_RANGES && plan_is_in_order(&placement->plan));
    assert(!own->plan.count ||
           (own->follows.author == placement->id && plan_equals(&own->plan, &placement->plan)));
    assert(!placement->is_in_force || (placement->plan.count && !own->is_held));
    for (size_t i = 1; i < placement->members.count; i++)
        assert(placement->members.items[i - 1].id < placement->members.items[i].id);
}
