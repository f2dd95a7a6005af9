// Move a sight line that meets a box. It can only stop meeting the box by slipping over one of its edges. So
// a *barrier* of boxes blocks the whole shaft if it blocks one sight line, and if every sight line that
// grazes an edge of a member passes through another member. Such an edge is *covered*: either a box abuts it,
// or boxes stand between it and one end of the shaft.
//
// A door that is thinner than its wall leaves the corners of the jambs bare. But what a part of a box hides,
// the box hides too. So a barrier may cut its members down to a *slab* that they share, in which they are
// flush.
#include "gateway/core/occlusion/boxes_block.h"

#define GAP_M 0.001  // boxes that are this close are joined
#define SEAM_M 0.004 // a box that abuts an edge must reach this far past it
#define THINNEST_SLAB_M 0.01
#define THICKEST_WALL_M 4.0 // a thicker box, such as the floor, is not cut down
#define PARALLEL_COSINE 0.999999

enum { MAX_MEMBERS = 32, EDGE_EFFORT = 2, BOX_EFFORT = 4 };

typedef struct slab {
    point_t origin, normal;
    stretch_t depth; // from the origin, along the normal
} slab_t;

typedef struct barrier {
    const level_t *level;
    const shaft_t *shaft;
    int32_t *effort;
    int edge_end; // the end of the shaft that is another barrier's edge, or -1
    uint32_t count, members[MAX_MEMBERS];
    const slab_t *slab; // or NULL
} barrier_t;

typedef struct edge {
    point_t start, end, normals[2];
} edge_t;

static point_t to_local(const turned_box_t *box, point_t point) {
    point_t offset = point_minus(point, box->center);
    return (point_t){
        {point_dot(offset, box->axes[0]), point_dot(offset, box->axes[1]), point_dot(offset, box->axes[2])}};
}

static void clip_to_box(stretch_t *inside, const turned_box_t *box, point_t start, point_t end,
                        double margin_m) {
    point_t a = to_local(box, start), b = to_local(box, end);
    for (int axis = 0; axis < 3; axis++) {
        double half = box->half[axis] + margin_m;
        stretch_keep(inside, half - a.at[axis], half - b.at[axis]);
        stretch_keep(inside, half + a.at[axis], half + b.at[axis]);
    }
}

bool box_is_in_the_way(const turned_box_t *box, const shaft_t *shaft) {
    stretch_t inside = {0, 1};
    clip_to_box(&inside, box, shaft->ends[0].origin, shaft->ends[1].origin, 0);
    return !stretch_is_empty(inside);
}

static bool may_touch(const geometry_t *geometry, const bounds_t *bounds) {
    if (!bounds_meet(&geometry->bounds, bounds))
        return false;
    const turned_box_t *box = &geometry->box;
    for (int axis = 0; axis < 3; axis++) {
        stretch_t shadow = bounds_project(bounds, box->center, box->axes[axis]);
        if (shadow.first > box->half[axis] || shadow.last < -box->half[axis])
            return false;
    }
    return true;
}

// A sight line that ends inside a box can leave it without grazing an edge.
static bool may_hold_an_end(const barrier_t *barrier, const geometry_t *geometry) {
    for (int i = 0; i < 2; i++) {
        const place_t *end = &barrier->shaft->ends[i];
        bounds_t origin = bounds_around(end->origin, 0);
        if (may_touch(geometry, geometry->is_passable || i == barrier->edge_end ? &end->reach : &origin))
            return true;
    }
    return false;
}

// Lists the parts of edges that some sight line may graze: it enters one face's side and leaves the other's.
static int list_edges(const turned_box_t *box, const shaft_t *shaft, edge_t edges[12], int limit) {
    bool may_head[3][2]; // by axis: against it, and along it
    for (int axis = 0; axis < 3; axis++) {
        stretch_t from = bounds_project(&shaft->ends[0].reach, box->center, box->axes[axis]),
                  to = bounds_project(&shaft->ends[1].reach, box->center, box->axes[axis]);
        double half = box->half[axis];
        // The line passes through the face's plane, too.
        may_head[axis][0] = to.first <= from.last && from.last >= -half && to.first <= half;
        may_head[axis][1] = to.last >= from.first && from.first <= half && to.last >= -half;
    }
    int count = 0;
    for (int number = 0; number < 12 && count < limit; number++) {
        int along = (number / 4 + 1) % 3, i = (along + 1) % 3, j = (along + 2) % 3;
        bool up_i = number & 1, up_j = number & 2;
        if (!(may_head[i][up_i] && may_head[j][!up_j]) && !(may_head[i][!up_i] && may_head[j][up_j]))
            continue;
        point_t zero = {{0}}, normal_i = point_along(zero, box->axes[i], up_i ? 1 : -1),
                normal_j = point_along(zero, box->axes[j], up_j ? 1 : -1),
                middle =
                    point_along(point_along(box->center, normal_i, box->half[i]), normal_j, box->half[j]),
                start = point_along(middle, box->axes[along], -box->half[along]),
                way = point_along(zero, box->axes[along], 2 * box->half[along]);
        stretch_t inside = shaft_clip(shaft, start, point_along(start, way, 1));
        if (!stretch_is_empty(inside))
            edges[count++] = (edge_t){point_along(start, way, inside.first),
                                      point_along(start, way, inside.last),
                                      {normal_i, normal_j}};
    }
    return count;
}

// If the box is a wall that lies along the slab and shares some of it, returns its axis across the slab and
// gives the shared depth. Otherwise -1.
static int share_slab(const turned_box_t *box, const slab_t *slab, stretch_t *shared) {
    for (int axis = 0; axis < 3; axis++) {
        double half = box->half[axis];
        if (2 * half > THICKEST_WALL_M || fabs(point_dot(box->axes[axis], slab->normal)) < PARALLEL_COSINE)
            continue;
        double middle = point_dot(point_minus(box->center, slab->origin), slab->normal);
        *shared =
            (stretch_t){greater(slab->depth.first, middle - half), lesser(slab->depth.last, middle + half)};
        return shared->last - shared->first >= THINNEST_SLAB_M ? axis : -1;
    }
    return -1;
}

// The part of a box that counts for the barrier. It may be put in `cut`.
static const turned_box_t *part_of(const barrier_t *barrier, const geometry_t *geometry, turned_box_t *cut) {
    const turned_box_t *box = &geometry->box;
    const slab_t *slab = barrier->slab;
    stretch_t shared;
    int axis = slab ? share_slab(box, slab, &shared) : -1;
    if (axis < 0)
        return box;
    double shift =
        (shared.first + shared.last) / 2 - point_dot(point_minus(box->center, slab->origin), slab->normal);
    *cut = *box;
    cut->center = point_along(box->center, box->axes[axis],
                              point_dot(box->axes[axis], slab->normal) > 0 ? shift : -shift);
    cut->half[axis] = (shared.last - shared.first) / 2;
    return cut;
}

static bool admit(barrier_t *barrier, uint32_t slot);

static const geometry_t *box_at(const barrier_t *barrier, uint32_t slot) {
    const geometry_t *geometry = barrier->level->slots.items[slot].geometry;
    return geometry->shape == AMBIT_OCCLUDER_BOX ? geometry : NULL;
}

// A line that grazes the edge runs through the two wedges that lie beyond one face and behind the other.
// Returns the share of the edge, from its start, along which the box fills one of them; or -1.
static double abutted_share(const turned_box_t *box, const edge_t *edge) {
    double share = -1;
    for (int beyond = 0; beyond < 2; beyond++) {
        stretch_t inside = {0, 1};
        point_t out = edge->normals[beyond], in = edge->normals[!beyond];
        clip_to_box(&inside, box, point_along(edge->start, out, SEAM_M), point_along(edge->end, out, SEAM_M),
                    GAP_M);
        if (inside.first > 0 || inside.last <= share)
            continue;
        clip_to_box(&inside, box, point_along(edge->start, in, -SEAM_M), point_along(edge->end, in, -SEAM_M),
                    GAP_M);
        clip_to_box(&inside, box, edge->start, edge->end, GAP_M);
        share = inside.first > 0 ? share : greater(share, inside.last);
    }
    return share;
}

// Moves the edge's start past a box that abuts it there. Returns that share of the edge, or -1.
static double pass_seam(barrier_t *barrier, uint32_t own, edge_t *edge) {
    point_t way = point_minus(edge->end, edge->start);
    double length_m = sqrt(point_dot(way, way));
    level_walk_t walk;
    level_walk_box(&walk, barrier->level, bounds_around(edge->start, 2 * GAP_M));
    for (uint32_t slot; (slot = level_walk_next(&walk, barrier->effort)) != NO_OCCLUDER;) {
        const geometry_t *geometry = slot == own ? NULL : box_at(barrier, slot);
        *barrier->effort -= geometry ? BOX_EFFORT : 0;
        turned_box_t cut;
        double share = geometry ? abutted_share(part_of(barrier, geometry, &cut), edge) : -1;
        if ((share == 1 || share * length_m > GAP_M / 2) && admit(barrier, slot)) {
            edge->start = point_along(edge->start, way, share);
            return share;
        }
    }
    return -1;
}

static bool admit_all(barrier_t *barrier, const barrier_t *others) {
    uint32_t count = barrier->count;
    for (uint32_t i = 0; i < others->count; i++) {
        if (!admit(barrier, others->members[i])) {
            barrier->count = count;
            return false;
        }
    }
    return true;
}

// Whether a barrier of its own stands between the edge and the shaft's other end than `edge_end`.
static bool is_screened(barrier_t *barrier, uint32_t own, const edge_t *edge, int edge_end) {
    place_t place = {point_along(edge->start, point_minus(edge->end, edge->start), 0.5),
                     bounds_join(bounds_around(edge->start, GAP_M), bounds_around(edge->end, GAP_M))};
    const place_t *ends = barrier->shaft->ends;
    shaft_t shaft;
    shaft_init(&shaft, edge_end ? &ends[0] : &place, edge_end ? &place : &ends[1]);
    barrier_t screen = {barrier->level, &shaft, barrier->effort, edge_end, 0, {0}, barrier->slab};
    level_walk_t walk;
    level_walk_segment(&walk, barrier->level, place.origin, ends[!edge_end].origin);
    for (uint32_t slot; (slot = level_walk_next(&walk, barrier->effort)) != NO_OCCLUDER; screen.count = 0) {
        const geometry_t *geometry = slot == own ? NULL : box_at(barrier, slot);
        turned_box_t cut;
        if (geometry && box_is_in_the_way(part_of(barrier, geometry, &cut), &shaft) && admit(&screen, slot) &&
            admit_all(barrier, &screen))
            return true;
    }
    return false;
}

static bool is_covered(barrier_t *barrier, uint32_t own, edge_t edge) {
    double share = 0;
    while (share >= 0 && share < 1)
        share = pass_seam(barrier, own, &edge);
    return share == 1 || (barrier->edge_end < 0 &&
                          (is_screened(barrier, own, &edge, 0) || is_screened(barrier, own, &edge, 1)));
}

// Makes the box a member, along with those that cover its edges; or else changes nothing.
static bool admit(barrier_t *barrier, uint32_t slot) {
    uint32_t count = barrier->count;
    for (uint32_t i = 0; i < count; i++)
        if (barrier->members[i] == slot)
            return true;
    const geometry_t *geometry = box_at(barrier, slot);
    if (count == MAX_MEMBERS || (*barrier->effort -= 12 * EDGE_EFFORT) < 0 ||
        may_hold_an_end(barrier, geometry))
        return false;
    barrier->members[barrier->count++] = slot;
    edge_t edges[12];
    turned_box_t cut;
    int left = list_edges(part_of(barrier, geometry, &cut), barrier->shaft, edges, 12);
    for (int i = 0; i < left; i++) {
        if (!is_covered(barrier, slot, edges[i])) {
            barrier->count = count;
            return false;
        }
    }
    return true;
}

bool boxes_block(const level_t *level, uint32_t slot, const shaft_t *shaft, bool may_join, int32_t *effort) {
    barrier_t barrier = {level, shaft, effort, -1, 0, {0}, NULL};
    if (may_join)
        return admit(&barrier, slot);
    const geometry_t *geometry = box_at(&barrier, slot);
    edge_t edges[12];
    *effort -= 12 * EDGE_EFFORT;
    return !list_edges(&geometry->box, shaft, edges, 1) && !may_hold_an_end(&barrier, geometry);
}

// Finds the slab that the box shares with the walls around the place where the shaft meets it. False if they
// are flush as they are.
static bool find_slab(const barrier_t *barrier, const turned_box_t *box, slab_t *slab) {
    int thinnest = 0;
    for (int axis = 1; axis < 3; axis++)
        thinnest = box->half[axis] < box->half[thinnest] ? axis : thinnest;
    double half = box->half[thinnest], thickest_m = 2 * half;
    *slab = (slab_t){box->center, box->axes[thinnest], {-half, half}};
    const shaft_t *shaft = barrier->shaft;
    stretch_t from = bounds_project(&shaft->ends[0].reach, slab->origin, slab->normal),
              to = bounds_project(&shaft->ends[1].reach, slab->origin, slab->normal), inside = {0, 1}, shared;
    stretch_keep(&inside, from.last + half, to.last + half);
    stretch_keep(&inside, half - from.first, half - to.first);
    level_walk_t walk;
    level_walk_box(&walk, barrier->level,
                   bounds_join(shaft_section(shaft, inside.first), shaft_section(shaft, inside.last)));
    for (uint32_t slot; (slot = level_walk_next(&walk, barrier->effort)) != NO_OCCLUDER;) {
        const geometry_t *geometry = box_at(barrier, slot);
        int axis = geometry ? share_slab(&geometry->box, slab, &shared) : -1;
        if (axis < 0)
            continue;
        slab->depth = shared;
        thickest_m = greater(thickest_m, 2 * geometry->box.half[axis]);
    }
    return thickest_m - (slab->depth.last - slab->depth.first) > GAP_M / 2;
}

bool boxes_block_when_flush(const level_t *level, uint32_t slot, const shaft_t *shaft, int32_t *effort) {
    slab_t slab;
    barrier_t barrier = {level, shaft, effort, -1, 0, {0}, &slab};
    const geometry_t *geometry = box_at(&barrier, slot);
    turned_box_t cut;
    return find_slab(&barrier, &geometry->box, &slab) &&
           box_is_in_the_way(part_of(&barrier, geometry, &cut), shaft) && admit(&barrier, slot);
}
