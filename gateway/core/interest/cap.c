#include "gateway/core/interest/cap.h"

#include "gateway/core/interest/nearness.h"
#include "gateway/core/world/family.h"

#include <assert.h>
#include <float.h>

// A root in view counts as this share of its distance, so that equals do not take turns.
#define INCUMBENT_SHARE 0.95
// All through a box the distance is 0, where a share of it is no advantage. This rank lies between those of
// the incumbents in a box and those of all other roots.
#define BOX_RANK (-FLT_MIN)
#define RANK_ROUNDING 1e-6

enum { WORLD = 0, FIRST_BATCH = 32, REST_TICKS = 8 };

// One tick's contest for the places.
typedef struct contest {
    decision_t *decision;
    quota_t *quotas;
    size_t quota_count;
    bool ranks_all;
    size_t winners; // they come first in decision->ranking
    struct tally {
        int64_t room;
        uint32_t winners;
        float last_won, first_refused; // ranks
    } tallies[AMB_MAX_RULE_SETS];
} contest_t;

float cap_rank(const viewer_t *viewer, const entities_t *entities, uint32_t root, bool is_incumbent) {
    double distance_m = foci_nearness_m(&viewer->foci, entities, root);
    return is_incumbent ? (float)(distance_m * INCUMBENT_SHARE) + 2 * BOX_RANK : (float)distance_m;
}

uint32_t cap_size(const viewer_t *viewer, const instance_t *instance, uint8_t cap) {
    return viewer->policy.trusted ? 0
           : cap == WORLD         ? instance->settings->max_visible
                                  : instance->entities.kinds.sets.items[cap].max_visible;
}

// The bands are chosen anew when distances have stopped changing, and again when they change.
static void note_rest(viewer_t *viewer, const speed_bound_t *bound) {
    uint8_t *ticks = &viewer->caps.rested_ticks;
    bool rested = *ticks >= REST_TICKS;
    *ticks = viewer->foci.shift_m > 0 || bound->max_squared > 0 ? 0 : (uint8_t)(*ticks + !rested);
    if (viewer->is_capped && rested != (*ticks >= REST_TICKS))
        viewer->schedule.until_search = 0;
}

void cap_begin(viewer_t *viewer, const instance_t *instance) {
    cap_state_t *caps = &viewer->caps;
    if (caps->wanted_quotas)
        note_rest(viewer, &instance->entities.speed_bound);
    if (!viewer->policy_changed && caps->kinds_version == instance->entities.kinds_version)
        return;
    size_t count = cap_size(viewer, instance, WORLD) != 0;
    for (size_t set = 1; set < instance->entities.kinds.sets.count; set++)
        count = cap_size(viewer, instance, (uint8_t)set) ? set + 1 : count;
    if (count || caps->quotas.count)
        viewer->schedule.until_search = 0;
    caps->kinds_version = instance->entities.kinds_version;
    caps->quotas.count = 0;
    caps->wanted_quotas = (uint8_t)count;
    viewer->is_capped = false;
}

// False without memory.
static bool make_room(viewer_t *viewer, const instance_t *instance) {
    cap_state_t *caps = &viewer->caps;
    if (!amb_array_reserve(&caps->quotas, caps->wanted_quotas) ||
        !amb_array_reserve(&caps->charges, viewer->view.capacity))
        return false;
    for (size_t cap = caps->quotas.count; cap < caps->wanted_quotas; cap++)
        amb_array_append(&caps->quotas, (quota_t){.size = cap_size(viewer, instance, (uint8_t)cap)});
    while (caps->charges.count < viewer->view.capacity)
        amb_array_append(&caps->charges, (charge_t){0});
    return true;
}

// What the family takes if it stays as the marks have it.
static inline charge_t charge_of(const contest_t *contest, uint32_t root) {
    const decision_t *decision = contest->decision;
    uint8_t set = contest->quota_count > 1 ? entity_rule_set(decision->entities, root) : 0;
    uint32_t mark = mark_of(decision, root);
    charge_t charge = {.always = (mark & MARK_ALWAYS) != 0,
                       .won = (mark & (MARK_ALWAYS | MARK_IN_RANGE)) == MARK_IN_RANGE,
                       .set = set < contest->quota_count && contest->quotas[set].size ? set : 0};
    if (entity_traits(decision->entities, root) & TRAIT_PARENT && mark & (MARK_ALWAYS | MARK_IN_RANGE))
        for (uint32_t member = root; (member = decision_next_wanted(decision, root, member));)
            ++*(mark_of(decision, member) & MARK_ALWAYS ? &charge.always : &charge.won);
    return charge;
}

// The root is always relevant if any member is, and then it has its place in its kind's cap for sure.
static bool needs_kind_place(charge_t charge) {
    return charge.set && !charge.always && charge.won;
}

// `sign` is 1 or -1.
static void add_charge(quota_t *quotas, charge_t charge, uint32_t sign) {
    quotas[WORLD].taken.always += sign * charge.always;
    quotas[WORLD].taken.won += sign * charge.won;
    if (charge.set) {
        quotas[charge.set].taken.always += sign * (charge.always != 0);
        quotas[charge.set].taken.won += sign * needs_kind_place(charge);
    }
}

// A root that has yet to get its slot is due in the next tick, and is charged then.
static void set_charge(contest_t *contest, uint32_t entity, charge_t charge) {
    uint32_t mark = mark_of(contest->decision, entity);
    if (!(mark & MARK_IN_VIEW))
        return;
    charge_t *held = &contest->decision->viewer->caps.charges.items[mark & MARK_SLOT];
    add_charge(contest->quotas, *held, UINT32_MAX);
    add_charge(contest->quotas, *held = charge, 1);
}

// Takes back the places that the entity's family has won, and lists it if it wants any.
static void consider(contest_t *contest, uint32_t entity) {
    decision_t *decision = contest->decision;
    if (entity_traits(decision->entities, entity) & TRAIT_CHILD) {
        set_charge(contest, entity, (charge_t){0});
        return;
    }
    uint32_t mark = mark_of(decision, entity);
    if (mark & MARK_ALWAYS)
        decision_resolve_family(decision, entity);
    charge_t charge = charge_of(contest, entity);
    bool contends = charge.won && (contest->quotas[WORLD].size || needs_kind_place(charge));
    set_charge(contest, entity, (charge_t){charge.always, 0, charge.always ? charge.set : 0});
    if (!(mark & MARK_IN_VIEW) && charge.always) {
        contest->tallies[WORLD].room -= charge.always;
        contest->tallies[charge.set].room -= charge.set != 0;
    }
    if (!contends)
        return;
    bool is_incumbent = mark & MARK_IN_VIEW && decision_has_margins(decision, mark & MARK_SLOT);
    amb_array_append(
        &decision->ranking,
        (amb_ranked_t){cap_rank(decision->viewer, decision->entities, entity, is_incumbent), entity});
}

static void consider_once(contest_t *contest, uint32_t entity) {
    if (!entity || mark_of(contest->decision, entity) & MARK_CONSIDERED)
        return;
    mark_add(contest->decision, entity, MARK_CONSIDERED);
    consider(contest, entity);
}

static void consider_due(contest_t *contest) {
    const decision_t *decision = contest->decision;
    const uint32_t *in_slot = decision->viewer->view.entity;
    for (size_t i = 0; i < decision->due.slots.count; i++)
        consider_once(contest, in_slot[decision->due.slots.items[i]]);
    for (size_t i = 0; i < decision->review.count; i++)
        consider_once(contest, in_slot[decision->review.items[i]]);
    for (size_t i = 0; i < decision->entering.count; i++)
        consider_once(contest, decision->entering.items[i]);
}

static void consider_all(contest_t *contest) {
    decision_t *decision = contest->decision;
    viewer_t *viewer = decision->viewer;
    mark_whole_view(decision);
    for (size_t slot = 0; slot < viewer->caps.charges.count; slot++)
        viewer->caps.charges.items[slot] = (charge_t){0};
    for (size_t cap = 0; cap < contest->quota_count; cap++)
        contest->quotas[cap].taken = (places_t){0};
    for (uint32_t slot = 0; slot < viewer->view.length; slot++)
        if (viewer->view.entity[slot])
            consider(contest, viewer->view.entity[slot]);
    for (size_t i = 0; i < decision->entering.count; i++)
        if (!(mark_of(decision, decision->entering.items[i]) & MARK_IN_VIEW))
            consider(contest, decision->entering.items[i]);
}

// False if families that are not due must give up places.
static bool count_room(contest_t *contest) {
    for (size_t cap = 0; cap < contest->quota_count; cap++) {
        const quota_t *quota = &contest->quotas[cap];
        int64_t *room = &contest->tallies[cap].room;
        *room = quota->size ? *room + quota->size - quota->taken.always - quota->taken.won : INT32_MAX;
        if (*room < 0 && quota->taken.won)
            return false;
        *room = *room < 0 ? 0 : *room;
    }
    return true;
}

// Notes each cap that has no room for the family. Sets *is_doubtful if in each of those a family that is not
// due may rank behind this one.
static bool refuses(contest_t *contest, float rank, charge_t charge, bool *is_doubtful) {
    const uint8_t caps[] = {WORLD, charge.set};
    const uint32_t needed[] = {charge.won, needs_kind_place(charge)};
    bool is_refused = false, is_sure = contest->ranks_all;
    for (size_t i = 0; i < 2; i++) {
        struct tally *tally = &contest->tallies[caps[i]];
        if (needed[i] <= tally->room)
            continue;
        is_refused = true;
        is_sure |= rank >= contest->quotas[caps[i]].keeps_below;
        tally->first_refused = rank < tally->first_refused ? rank : tally->first_refused;
    }
    *is_doubtful |= is_refused && !is_sure;
    return is_refused;
}

// Sets *is_doubtful if a family that is not due may rank before this one.
static inline void take_places(contest_t *contest, uint8_t cap, float rank, uint32_t count,
                               bool *is_doubtful) {
    struct tally *tally = &contest->tallies[cap];
    *is_doubtful |= !contest->ranks_all && rank > contest->quotas[cap].refuses_above;
    tally->room -= count;
    tally->winners++;
    tally->last_won = rank > tally->last_won ? rank : tally->last_won;
}

static inline void admit(contest_t *contest, float rank, charge_t charge, bool *is_doubtful) {
    take_places(contest, WORLD, rank, charge.won, is_doubtful);
    if (needs_kind_place(charge))
        take_places(contest, charge.set, rank, 1, is_doubtful);
}

static void swap(amb_ranked_t *a, amb_ranked_t *b) {
    amb_ranked_t first = *a;
    *a = *b;
    *b = first;
}

// If the first so many by rank all fit, as they do unless there are families, they need no order among
// themselves. Gives them their places and returns how many they are, or else 0.
static size_t admit_nearest(contest_t *contest, bool *is_doubtful) {
    amb_ranking_t *ranking = &contest->decision->ranking;
    int64_t count = (int64_t)ranking->count, members = 0;
    for (size_t cap = 0; cap < contest->quota_count; cap++)
        count = contest->tallies[cap].room < count ? contest->tallies[cap].room : count;
    amb_ranking_select(ranking->items, ranking->count, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        members += charge_of(contest, ranking->items[i].index).won;
    if (members > contest->tallies[WORLD].room)
        return 0;
    for (int64_t i = 0; i < count; i++)
        admit(contest, ranking->items[i].rank, charge_of(contest, ranking->items[i].index), is_doubtful);
    return contest->winners = (size_t)count;
}

// Hands out the places by rank. Only a batch is sorted at a time, since most of a crowd cannot fit in what
// the first batch leaves. False if the outcome could depend on a family that is not due.
static bool hand_out(contest_t *contest) {
    amb_ranked_t *items = contest->decision->ranking.items;
    bool is_doubtful = false;
    size_t next = admit_nearest(contest, &is_doubtful), end = contest->decision->ranking.count;
    size_t batch = FIRST_BATCH + (contest->quotas[WORLD].size ? (size_t)contest->tallies[WORLD].room : 0);
    for (; next < end; batch *= 2) {
        for (size_t i = end; i-- > next;)
            if (refuses(contest, items[i].rank, charge_of(contest, items[i].index), &is_doubtful))
                swap(&items[i], &items[--end]);
        size_t stop = end - next < batch ? end : next + batch;
        amb_ranking_select(items + next, end - next, stop - next);
        amb_ranking_sort(items + next, stop - next);
        for (; next < stop; next++) {
            charge_t charge = charge_of(contest, items[next].index);
            if (refuses(contest, items[next].rank, charge, &is_doubtful))
                continue;
            admit(contest, items[next].rank, charge, &is_doubtful);
            swap(&items[contest->winners++], &items[next]);
        }
    }
    for (size_t cap = 0; !contest->ranks_all && cap < contest->quota_count; cap++)
        is_doubtful |= contest->quotas[cap].refuses_above < INFINITY &&
                       contest->tallies[cap].room > contest->quotas[cap].spare;
    return !is_doubtful;
}

// Any band gives the right views. A wide one has more families due on every tick, and a narrow one is soon
// left by the cap's edge. The number of families within a distance wanders by about its square root.
// At rest the band can be empty.
static void choose_band(quota_t *quota, const struct tally *tally, bool rests) {
    float edge = tally->last_won > tally->first_refused ? tally->last_won : tally->first_refused;
    float count = (float)tally->winners + 1, share = fminf((2 + sqrtf(count) / 2) / (2 * count), 0.5f);
    quota->spare = (uint32_t)tally->room;
    quota->keeps_below = edge > 0 ? fmaxf(tally->first_refused * (1 - share), BOX_RANK) : BOX_RANK;
    quota->refuses_above = edge > 0 ? edge * (1 + share) : BOX_RANK;
    if (rests && tally->last_won > 0 && tally->last_won < tally->first_refused)
        quota->keeps_below = quota->refuses_above = (tally->last_won + tally->first_refused) / 2;
}

// How far a rank can move before it passes `bound`, which lies above it. One that is clear of it is not due
// while nothing moves.
static uint32_t leeway_between(const decision_t *decision, double rank, double bound) {
    if (!(rank < bound))
        return 0;
    uint32_t leeway = recheck_leeway(&decision->entities->speed_bound, bound * (1 - RANK_ROUNDING) - rank);
    return leeway ? leeway : 1;
}

static void keep(contest_t *contest, amb_ranked_t winner) {
    const decision_t *decision = contest->decision;
    uint32_t mark = mark_of(decision, winner.index);
    if (!(mark & MARK_IN_VIEW))
        return;
    charge_t charge = charge_of(contest, winner.index);
    set_charge(contest, winner.index, charge);
    float bound = contest->quotas[WORLD].keeps_below;
    if (needs_kind_place(charge))
        bound = fminf(bound, contest->quotas[charge.set].keeps_below);
    recheck_within(&decision->viewer->schedule, &decision->viewer->view.check_at[mark & MARK_SLOT],
                   leeway_between(decision, winner.rank, bound));
}

// For how long a cap surely keeps out a family that needs so many places.
static uint32_t leeway_outside(const contest_t *contest, uint8_t cap, float rank, uint32_t needed) {
    const quota_t *quota = &contest->quotas[cap];
    return needed <= quota->spare     ? 0
           : quota->refuses_above < 0 ? MAX_LEEWAY
                                      : leeway_between(contest->decision, quota->refuses_above, rank);
}

static void refuse(contest_t *contest, amb_ranked_t loser) {
    decision_t *decision = contest->decision;
    viewer_t *viewer = decision->viewer;
    charge_t charge = charge_of(contest, loser.index);
    uint32_t mark = mark_of(decision, loser.index);
    mark_set(decision, loser.index, mark & ~(uint32_t)MARK_IN_RANGE);
    if (mark & MARK_IN_VIEW) {
        recheck_within(&viewer->schedule, &viewer->view.check_at[mark & MARK_SLOT], 0);
        decision_review(decision, loser.index);
        return;
    }
    if (!body_at(decision->entities, loser.index)->region) // it has a range of its own, and is always due
        return;
    // A rule may hide all of its descendants at any time.
    bool may_shrink = charge.won > 1 && family_has_rules_below(decision->entities, loser.index);
    uint32_t by_world = leeway_outside(contest, WORLD, loser.rank, may_shrink ? 1 : charge.won),
             by_kind = needs_kind_place(charge) ? leeway_outside(contest, charge.set, loser.rank, 1) : 0;
    recheck_watch(&viewer->schedule, loser.index, by_world > by_kind ? by_world : by_kind);
}

bool cap_apply(decision_t *decision) {
    viewer_t *viewer = decision->viewer;
    if (!viewer->caps.wanted_quotas)
        return true;
    if (!make_room(viewer, decision->instance)) {
        decision->delta.overflowed = true;
        return true;
    }
    contest_t contest; // not zeroed, since it is large
    contest.decision = decision;
    contest.quotas = viewer->caps.quotas.items;
    contest.quota_count = viewer->caps.quotas.count;
    contest.ranks_all = decision->due.searches;
    assert(contest.quota_count > WORLD);
    contest.winners = decision->ranking.count = 0;
    for (size_t cap = 0; cap < contest.quota_count; cap++)
        contest.tallies[cap] = (struct tally){.last_won = -INFINITY, .first_refused = INFINITY};
    if (contest.ranks_all)
        consider_all(&contest);
    else
        consider_due(&contest);
    if (!count_room(&contest) || !hand_out(&contest))
        return false;

    for (size_t cap = 0; contest.ranks_all && cap < contest.quota_count; cap++)
        choose_band(&contest.quotas[cap], &contest.tallies[cap], viewer->caps.rested_ticks >= REST_TICKS);
    if (contest.ranks_all)
        viewer->is_capped = contest.winners < decision->ranking.count;
    for (size_t i = 0; i < decision->ranking.count; i++)
        (i < contest.winners ? keep : refuse)(&contest, decision->ranking.items[i]);
    return true;
}
