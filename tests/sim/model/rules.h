// The interest rules by brute force, with no regions, margins for speed or memory of the past.
#pragma once

#include "tests/sim/model/truth.h"

// Between the radius and the exit margin, and wherever the rules leave a focus open, either answer is right.
typedef enum verdict { FORBIDDEN, OUT_OF_RANGE, EITHER, IN_RANGE, ALWAYS } verdict_t;

typedef struct viewer {
    uint64_t player;
    size_t world;
    const policy_t *policy;
} viewer_t;

bool is_allowed(const entity_state_t *entity, size_t world, groups_t groups);
bool may_read(const entity_state_t *entity, const field_t *field, uint64_t player, groups_t groups);
// Before any cap.
verdict_t judge(const viewer_t *viewer, uint64_t id);
// Whether the client has a focus within the disc of an event: OUT_OF_RANGE, EITHER or IN_RANGE.
verdict_t judge_disc(const viewer_t *viewer, ambit_vec3_t center, double radius_m);
// A hash of where the client looks and of what is pinned for it.
typedef uint64_t viewpoint_t;
viewpoint_t viewpoint_of(const viewer_t *viewer);
// Of a root from the nearest disc, or NaN if a box or an open focus leaves the order of nearness unsettled.
double nearness_m(const viewer_t *viewer, uint64_t root);
// To the precision that the world's codec promises.
bool pose_matches(const ambit_pose_t *shown, const ambit_pose_t *actual);
// Whether a focus follows an entity by its id.
bool follows_others(const viewer_t *viewer);

// A focus that is too wide for entities. It is all within `radius_m` of `core`, if the rules settle its
// place.
typedef struct counted_focus {
    size_t number;
    bool from_worker, is_placed;
    ambit_box_t core;
    double radius_m;
    const narrowing_t *narrowing;
} counted_focus_t;

// Returns how many.
size_t list_counted_foci(const viewer_t *viewer, counted_focus_t foci[2 * FOCI]);
