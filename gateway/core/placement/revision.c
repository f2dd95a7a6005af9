#include "gateway/core/placement/revision.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// As parts of a member's share: the error that calls for new borders; the mean error of the ranges that are
// then evened out; the error that counts as none; and how much of the rest must go for the moves to be worth
// making.
static const double TOLERANCE = 0.15, WINDOW_TOLERANCE = 0.05, NO_ERROR = 0.08, LEAST_GAIN = 0.04;
static const double LEAST_GAIN_PLAYERS = 3;

#define NOBODY UINT32_MAX

// A range while it is being revised. It may be empty.
typedef struct part {
    spot_t start;
    size_t cut;      // that its start makes
    uint32_t owner;  // a place among the members
    uint32_t spares; // members without a range that will be put behind it
} part_t;

// The players that a member would keep if it were given a part.
typedef struct claim {
    double players;
    uint32_t part, member;
} claim_t;

typedef struct revision {
    const placement_members_t *members;
    const census_t *census;
    part_t *parts, *trial; // each has room for a part for every member, and one that marks the end
    size_t count;
    uint32_t
        *keepers; // by sample: the member that has its players, or will once the present plan is carried out
    bool *has_part; // by member
    double *tally;  // by member; zero between uses
    claim_t *claims;
} revision_t;

static double load(const revision_t *revision, const part_t *part) {
    return census_players(revision->census, part->cut, part[1].cut);
}

static void set_cut(const revision_t *revision, part_t *part, size_t cut) {
    part->cut = cut;
    part->start = census_border(revision->census, cut);
}

// A member with two ranges can only come from outside; its second counts as that of one which is gone.
static uint32_t seat_owner(revision_t *revision, uint64_t id) {
    const placement_member_t *member = members_find(revision->members, id);
    size_t place = member ? (size_t)(member - revision->members->items) : 0;
    if (!member || revision->has_part[place])
        return NOBODY;
    revision->has_part[place] = true;
    return (uint32_t)place;
}

static void take_present(revision_t *revision, const plan_t *present) {
    const census_t *census = revision->census;
    for (const plan_range_t *range = present->items; revision->count < present->count; range++)
        revision->parts[revision->count++] = (part_t){range->start, census_cut_at(census, range->start),
                                                      seat_owner(revision, range->owner), 0};
    if (!present->count)
        revision->parts[revision->count++] = (part_t){.owner = NOBODY};
    revision->parts[revision->count] = (part_t){SPOT_END, .cut = census->count};
    for (const part_t *part = revision->parts; part < revision->parts + revision->count; part++)
        for (size_t i = part->cut; i < part[1].cut; i++)
            revision->keepers[i] = part->owner == NOBODY ? census->samples[i].holder : part->owner;
}

static void tally_keepers(revision_t *revision, const part_t *part) {
    for (size_t i = part->cut; i < part[1].cut; i++)
        revision->tally[revision->keepers[i]] += census_players(revision->census, i, i + 1);
}

// Of the members without a part, the one with most of its players. NOBODY if each has a part.
static uint32_t find_heir(revision_t *revision, const part_t *part) {
    uint32_t heir = NOBODY;
    tally_keepers(revision, part);
    for (uint32_t i = 0; i < revision->members->count; i++)
        if (!revision->has_part[i] && (heir == NOBODY || revision->tally[i] > revision->tally[heir]))
            heir = i;
    memset(revision->tally, 0, revision->members->count * sizeof *revision->tally);
    return heir;
}

// A part whose owner is gone goes to a member that has none, or else to its neighbour.
static void settle_orphans(revision_t *revision) {
    size_t kept = 0;
    for (size_t i = 0; i < revision->count; i++) {
        part_t part = revision->parts[i];
        if (part.owner == NOBODY && (part.owner = find_heir(revision, &revision->parts[i])) == NOBODY)
            continue;
        revision->has_part[part.owner] = true;
        revision->parts[kept++] = part;
    }
    revision->parts[kept] = revision->parts[revision->count];
    revision->count = kept;
    set_cut(revision, revision->parts, 0);
}

// Gives each member that is left an empty part, behind the parts that have most to give.
static void add_spares(revision_t *revision) {
    part_t *parts = revision->parts;
    for (size_t left = revision->members->count - revision->count; left; left--) {
        part_t *fullest = parts;
        for (part_t *part = parts; part < parts + revision->count; part++)
            if (load(revision, part) / (part->spares + 1) > load(revision, fullest) / (fullest->spares + 1))
                fullest = part;
        fullest->spares++;
    }
    size_t count = 0;
    uint32_t spare = 0;
    for (const part_t *part = parts; part <= parts + revision->count; part++) {
        revision->trial[count++] = *part;
        for (uint32_t i = 0; i < part->spares; i++) {
            while (revision->has_part[spare])
                spare++;
            revision->has_part[spare] = true;
            revision->trial[count++] = (part_t){part[1].start, part[1].cut, spare, 0};
        }
    }
    memcpy(parts, revision->trial, count * sizeof *parts);
    revision->count = count - 1;
}

static void mend_clumps(revision_t *revision) {
    for (part_t *part = revision->parts + 1; part < revision->parts + revision->count; part++) {
        size_t cut = census_mend_cut(revision->census, part->cut);
        cut = cut > part[-1].cut ? cut : part[-1].cut;
        if (cut != part->cut)
            set_cut(revision, part, cut);
    }
}

// The parts from `first` up to `end`.
typedef struct window {
    size_t first, end;
} window_t;

// By how many players the mean of its parts misses the share.
static double mean_error(const revision_t *revision, window_t window) {
    double players =
        census_players(revision->census, revision->parts[window.first].cut, revision->parts[window.end].cut);
    return fabs(players / (double)(window.end - window.first) - revision->census->share);
}

static window_t widen(const revision_t *revision, window_t window) {
    window_t left = {window.first - 1, window.end}, right = {window.first, window.end + 1};
    if (!window.first || window.end == revision->count)
        return window.first ? left : right;
    return mean_error(revision, left) < mean_error(revision, right) ? left : right;
}

static double total_error(const revision_t *revision, const part_t *parts, window_t window) {
    double error = 0, share = revision->census->share;
    for (size_t i = window.first; i < window.end; i++)
        error += fmax(0, fabs(load(revision, &parts[i]) - share) - NO_ERROR * share);
    return error;
}

// Into the trial parts. The window's own two borders stay, and so does every border whose cut is the same.
static void cut_evenly(revision_t *revision, window_t window) {
    part_t *trial = revision->trial;
    const part_t *first = &revision->parts[window.first], *end = &revision->parts[window.end];
    memcpy(trial + window.first, first, (window.end - window.first + 1) * sizeof *trial);
    for (size_t i = window.first + 1; i < window.end; i++) {
        double players = census_players(revision->census, trial[i - 1].cut, end->cut);
        size_t cut = census_choose_cut(revision->census, trial[i - 1].cut, end->cut,
                                       players / (double)(window.end - i + 1));
        if (cut == trial[i - 1].cut || cut == end->cut)
            trial[i] = cut == end->cut ? *end : trial[i - 1];
        else if (cut != trial[i].cut)
            set_cut(revision, &trial[i], cut);
    }
}

static int compare_claims(const void *a, const void *b) {
    const claim_t *first = a, *second = b;
    if (first->players != second->players)
        return first->players > second->players ? -1 : 1;
    return first->part != second->part ? (int)first->part - (int)second->part
                                       : (int)first->member - (int)second->member;
}

// Returns how many there are, the strongest first.
static size_t list_claims(revision_t *revision, window_t window) {
    size_t count = 0;
    for (size_t i = window.first; i < window.end; i++) {
        const part_t *part = &revision->trial[i];
        tally_keepers(revision, part);
        for (size_t sample = part->cut; sample < part[1].cut; sample++) {
            uint32_t member = revision->keepers[sample];
            if (revision->tally[member] > 0)
                revision->claims[count++] = (claim_t){revision->tally[member], (uint32_t)i, member};
            revision->tally[member] = 0;
        }
    }
    qsort(revision->claims, count, sizeof *revision->claims, compare_claims);
    return count;
}

static void grant(revision_t *revision, size_t part, uint32_t member) {
    revision->trial[part].owner = member;
    revision->has_part[member] = true;
}

// Deals the trial parts to the window's owners, so that as many players as can stay where they are.
static void deal_parts(revision_t *revision, window_t window) {
    for (size_t i = window.first; i < window.end; i++) {
        revision->has_part[revision->parts[i].owner] = false;
        revision->trial[i].owner = NOBODY;
    }
    const claim_t *end = revision->claims + list_claims(revision, window);
    for (const claim_t *claim = revision->claims; claim < end; claim++)
        if (revision->trial[claim->part].owner == NOBODY && !revision->has_part[claim->member])
            grant(revision, claim->part, claim->member);
    const part_t *old = &revision->parts[window.first];
    for (size_t i = window.first; i < window.end; i++) {
        if (revision->trial[i].owner != NOBODY)
            continue;
        while (revision->has_part[old->owner])
            old++;
        grant(revision, i, old->owner);
    }
}

static void even_out(revision_t *revision, bool is_carried_out) {
    double share = revision->census->share;
    for (size_t i = 0; i < revision->count; i++) {
        window_t window = {i, i + 1};
        double players = revision->members->items[revision->parts[i].owner].figures->players;
        if (mean_error(revision, window) <= TOLERANCE * share ||
            (is_carried_out && fabs(players - share) <= TOLERANCE * share))
            continue;
        while (window.end - window.first < revision->count &&
               mean_error(revision, window) > WINDOW_TOLERANCE * share)
            window = widen(revision, window);
        cut_evenly(revision, window);
        double gain =
            total_error(revision, revision->parts, window) - total_error(revision, revision->trial, window);
        if (gain >= fmax(LEAST_GAIN * share, LEAST_GAIN_PLAYERS)) {
            deal_parts(revision, window);
            memcpy(revision->parts + window.first, revision->trial + window.first,
                   (window.end - window.first) * sizeof *revision->parts);
        }
        i = window.end - 1;
    }
}

// Parts without players may be out of order, where a border has been drawn anew in the gap that they lie in.
static void write_plan(const revision_t *revision, plan_t *next) {
    next->count = 0;
    for (const part_t *part = revision->parts; part < revision->parts + revision->count; part++) {
        while (next->count && !spot_is_before(next->items[next->count - 1].start, part->start))
            next->count--;
        if (spot_is_before(part->start, part[1].start))
            next->items[next->count++] =
                (plan_range_t){part->start, revision->members->items[part->owner].id};
    }
}

bool revise_plan(const plan_t *present, const placement_members_t *members, const census_t *census,
                 bool is_carried_out, plan_t *next) {
    size_t room = present->count + members->count + 1;
    revision_t revision = {members,
                           census,
                           .parts = calloc(room, sizeof(part_t)),
                           .trial = calloc(room, sizeof(part_t)),
                           .keepers = calloc(census->count + 1, sizeof(uint32_t)),
                           .has_part = calloc(members->count, sizeof(bool)),
                           .tally = calloc(members->count, sizeof(double)),
                           .claims = calloc(census->count + 1, sizeof(claim_t))};
    void *blocks[] = {revision.parts,    revision.trial, revision.keepers,
                      revision.has_part, revision.tally, revision.claims};
    bool has_memory = true;
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        has_memory &= blocks[i] != NULL;
    if (has_memory) {
        take_present(&revision, present);
        settle_orphans(&revision);
        add_spares(&revision);
        mend_clumps(&revision);
        even_out(&revision, is_carried_out);
        write_plan(&revision, next);
    }
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    return has_memory;
}
