// The pool's players along the curve, as far as its members' samples show them, and where it is best to cut
// between them. A clump is a named instance, or players who stand within a few cells, away from all others.
// Cut number n lies before sample n.
#pragma once

#include "gateway/core/placement/figures.h"

typedef struct census_sample {
    spot_t spot;
    uint32_t holder;                 // its place among the members
    uint32_t clump_first, clump_end; // a sample in no clump is one of its own
    bool is_exact;                   // it stands for one player
    double before;                   // the players that all earlier samples stand for
} census_sample_t;

typedef struct census {
    census_sample_t *samples; // and one more, at SPOT_END
    size_t count;
    double share;       // the mean of a member's players
    double clump_limit; // a clump of more players may be split
} census_t;

// The most players of a clump that stay together whatever that does to the balance.
double census_clump_limit(double share, uint32_t crowd);

// There is at least one member. False without memory. Call census_free either way.
bool census_take(census_t *census, const placement_members_t *members, uint32_t crowd);
void census_free(census_t *census);

static inline double census_players(const census_t *census, size_t first, size_t end) {
    return census->samples[end].before - census->samples[first].before;
}

// The cut that a border at this spot makes.
size_t census_cut_at(const census_t *census, spot_t border);
// A border that makes this cut.
spot_t census_border(const census_t *census, size_t cut);
// The best cut from `first` to `end` that leaves about `players` between `first` and itself.
size_t census_choose_cut(const census_t *census, size_t first, size_t end, double players);
// The nearer edge of the clump, if the cut goes through one that clearly belongs together. Or else the cut.
size_t census_mend_cut(const census_t *census, size_t cut);
