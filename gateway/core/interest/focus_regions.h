// The regions of one layer that a focus keeps subscribed: all that its shape touches, padded by both margins.
// A focus on the move takes a little more, so that it need not collect regions on every tick.
#pragma once

#include "gateway/core/interest/shape.h"
#include "gateway/core/world/instance.h"

typedef struct focus_regions {
    AMB_ARRAY(region_t *) list;
    size_t searched; // this many, from the first, can hold an entity that is within the horizon
    bool made;
    uint8_t layer;
    shape_t shape;     // that they were collected for
    double slack_m;    // how far that shape may move
    double searched_m; // for a disc: the searched regions are those within this of its centre
} focus_regions_t;

// How far beyond a focus's boundary its searches reach.
double focus_regions_horizon_m(const world_settings_t *world);

// The most regions of `grid` that the shape can need, wherever it is.
double focus_regions_bound(const world_settings_t *world, const ambit_grid_t *grid, const shape_t *shape);
// How many it needs where it is. Negative if that is over `max_regions`.
int focus_regions_count(const world_settings_t *world, const ambit_grid_t *grid, const shape_t *shape,
                        size_t max_regions);

bool focus_regions_fit(const focus_regions_t *held, const shape_t *shape);
// AMBIT_ENOMEM, or AMBIT_ECAPACITY if the shape needs more than `max_regions`. Either leaves none held.
// `payer` is charged for the regions that are left to linger.
int focus_regions_make(focus_regions_t *held, instance_t *instance, const shape_t *shape, size_t max_regions,
                       account_t *payer);
// Walks regions among which are all of the searched ones that have points. Start with *cursor = 0. NULL at
// the end. Where few regions have any, it takes those instead of the focus's.
const region_t *focus_regions_next(const focus_regions_t *held, const regions_t *regions, size_t *cursor);
void focus_regions_release(focus_regions_t *held, instance_t *instance, account_t *payer);
