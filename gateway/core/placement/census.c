#include "gateway/core/placement/census.h"

#include "base/map.h"

#include <math.h>
#include <stdlib.h>

// In cells, between neighbours along the curve and across a whole clump. To be brought together, players must
// be nearer than to be left together, or those who come and go would be moved each time.
enum { CLUMP_GAP = 2, MENDED_GAP = 1, CLUMP_WIDTH = 4 };
static const double MENDED_SHARE_OF_LIMIT = 0.75;

// The parts of a member's share by which a cut may miss its aim: to follow the border of a large square,
// which makes areas compact, and to spare a clump that is over the limit.
static const double SQUARE_SLACK = 0.04, CLUMP_SLACK = 0.15;

double census_clump_limit(double share, uint32_t crowd) {
    return fmax(crowd, share / 2);
}

static int32_t cells_apart(ground_cell_t a, ground_cell_t b) {
    return abs(a.x - b.x) > abs(a.z - b.z) ? abs(a.x - b.x) : abs(a.z - b.z);
}

// Returns the end of the samples from `first` on that each lie near the one before.
static size_t follow_chain(const census_t *census, size_t first, bool *is_clump) {
    spot_t start = census->samples[first].spot;
    ground_cell_t last = spot_cell(start), low = last, high = last;
    size_t end = first + 1;
    for (; end < census->count && census->samples[end].spot.instance == start.instance; end++) {
        if (spot_is_in_named_instance(start))
            continue;
        spot_t spot = census->samples[end].spot;
        spot.level = start.level; // the gateways' radii differ while they reload
        ground_cell_t cell = spot_cell(spot);
        if (cells_apart(cell, last) > CLUMP_GAP)
            break;
        low = (ground_cell_t){cell.x < low.x ? cell.x : low.x, cell.z < low.z ? cell.z : low.z};
        high = (ground_cell_t){cell.x > high.x ? cell.x : high.x, cell.z > high.z ? cell.z : high.z};
        last = cell;
    }
    *is_clump = cells_apart(low, high) <= CLUMP_WIDTH;
    return end;
}

static uint64_t cell_key(uint32_t instance, int32_t x, int32_t z) {
    return amb_mix64((uint64_t)(uint32_t)x << 32 | (uint32_t)z) + instance;
}

// For each cell that has samples, the number of its last one, counted from 1.
static bool index_cells(const census_t *census, amb_map_t *cells) {
    if (!amb_map_reserve(cells, census->count))
        return false;
    for (size_t i = 0; i < census->count; i++) {
        ground_cell_t cell = spot_cell(census->samples[i].spot);
        amb_map_put(cells, cell_key(census->samples[i].spot.instance, cell.x, cell.z), i + 1);
    }
    return true;
}

// The curve leaves a populated area and comes back, so a short chain may be only a piece of a large one.
static bool stands_apart(const census_t *census, const amb_map_t *cells, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        spot_t spot = census->samples[i].spot;
        ground_cell_t cell = spot_cell(spot);
        for (int32_t x = cell.x - CLUMP_GAP; x <= cell.x + CLUMP_GAP; x++) {
            for (int32_t z = cell.z - CLUMP_GAP; z <= cell.z + CLUMP_GAP; z++) {
                uint64_t number = amb_map_get(cells, cell_key(spot.instance, x, z));
                if (number && (number <= first || number > end))
                    return false;
            }
        }
    }
    return true;
}

static bool find_clumps(census_t *census) {
    amb_map_t cells = {0};
    if (!index_cells(census, &cells))
        return false;
    for (size_t first = 0, end; first < census->count; first = end) {
        bool is_clump;
        end = follow_chain(census, first, &is_clump);
        if (is_clump && end - first > 1 && !spot_is_in_named_instance(census->samples[first].spot))
            is_clump = stands_apart(census, &cells, first, end);
        for (size_t i = first; i < end; i++) {
            census->samples[i].clump_first = (uint32_t)(is_clump ? first : i);
            census->samples[i].clump_end = (uint32_t)(is_clump ? end : i + 1);
        }
    }
    amb_map_free(&cells);
    return true;
}

bool census_take(census_t *census, const placement_members_t *members, uint32_t crowd) {
    *census = (census_t){.samples = calloc(members->count * PLACEMENT_SAMPLES + 1, sizeof *census->samples)};
    if (!census->samples)
        return false;
    for (uint32_t holder = 0; holder < members->count; holder++) {
        const placement_figures_t *figures = members->items[holder].figures;
        for (size_t i = 0; i < figures->sample_count; i++)
            census->samples[census->count++] = (census_sample_t){
                figures->samples[i], holder, .is_exact = figures->players == figures->sample_count};
    }
    qsort(census->samples, census->count, sizeof *census->samples, spot_compare);
    census->samples[census->count] = (census_sample_t){SPOT_END, .clump_first = (uint32_t)census->count};
    for (census_sample_t *sample = census->samples; sample < census->samples + census->count; sample++) {
        const placement_figures_t *figures = members->items[sample->holder].figures;
        sample[1].before = sample->before + (double)figures->players / figures->sample_count;
    }
    census->share = census_players(census, 0, census->count) / (double)members->count;
    census->clump_limit = census_clump_limit(census->share, crowd);
    return find_clumps(census);
}

void census_free(census_t *census) {
    free(census->samples);
}

size_t census_cut_at(const census_t *census, spot_t border) {
    size_t low = 0;
    for (size_t high = census->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (spot_is_before(census->samples[middle].spot, border))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

spot_t census_border(const census_t *census, size_t cut) {
    if (!cut)
        return (spot_t){0};
    spot_t before = census->samples[cut - 1].spot, after = census->samples[cut].spot;
    return spot_is_before(before, after) ? spot_border_between(before, after) : after;
}

static double miss(const census_t *census, size_t cut, double aim) {
    return fabs(census->samples[cut].before - aim);
}

static size_t nearer(const census_t *census, size_t a, size_t b, double aim) {
    return miss(census, a, aim) <= miss(census, b, aim) ? a : b;
}

static double players_of_clump(const census_t *census, const census_sample_t *sample) {
    return census_players(census, sample->clump_first, sample->clump_end);
}

// Higher for the border of a larger square. Negative if the cut splits a clump that must stay whole.
static int rank_cut(const census_t *census, size_t cut) {
    const census_sample_t *after = &census->samples[cut];
    if (after->clump_first != cut && players_of_clump(census, after) <= census->clump_limit)
        return -1;
    spot_t border = census_border(census, cut);
    return border.along ? __builtin_ctzll(border.along) : 64;
}

size_t census_choose_cut(const census_t *census, size_t first, size_t end, double players) {
    if (first == end)
        return first;
    double aim = census->samples[first].before + players;
    size_t at = first;
    while (at + 1 < end && census->samples[at + 1].before <= aim)
        at++;
    const census_sample_t *sample = &census->samples[at];
    size_t best = nearer(census, sample->clump_first > first ? sample->clump_first : first,
                         sample->clump_end < end ? sample->clump_end : end, aim);
    if (players_of_clump(census, sample) > census->clump_limit) {
        if (miss(census, best, aim) <= CLUMP_SLACK * census->share)
            return best;
        best = nearer(census, at, at + 1, aim);
    }
    for (size_t cut = first; cut <= end && census->samples[cut].before <= aim + SQUARE_SLACK * census->share;
         cut++)
        if (miss(census, cut, aim) <= SQUARE_SLACK * census->share &&
            rank_cut(census, cut) > rank_cut(census, best))
            best = cut;
    return best;
}

// Where one sample stands for many players, two samples that are near each other by chance look like a clump.
static bool is_surely_together(const census_sample_t *before, const census_sample_t *after) {
    return spot_is_in_named_instance(after->spot) ||
           (before->is_exact && after->is_exact && before->spot.level == after->spot.level &&
            cells_apart(spot_cell(before->spot), spot_cell(after->spot)) <= MENDED_GAP);
}

size_t census_mend_cut(const census_t *census, size_t cut) {
    const census_sample_t *after = &census->samples[cut];
    if (after->clump_first == cut || !is_surely_together(after - 1, after) ||
        players_of_clump(census, after) > MENDED_SHARE_OF_LIMIT * census->clump_limit)
        return cut;
    return nearer(census, after->clump_first, after->clump_end, after->before);
}
