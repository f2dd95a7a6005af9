#include "gateway/core/interest/focus_regions.h"

enum { USUAL_REGIONS = 512, HORIZONS_PER_RADIUS = 8, SLACKS_PER_RADIUS = 16 };

double focus_regions_horizon_m(const world_settings_t *world) {
    return fmin(world->radius_m / HORIZONS_PER_RADIUS, world_margins_m(world));
}

bool focus_regions_fit(const focus_regions_t *held, const shape_t *shape) {
    return held->made && held->shape.radius_m == shape->radius_m &&
           shape_shift(&held->shape, shape) <= held->slack_m;
}

// A point can lie an ulp outside its own region's bounds.
static double rounding_m(const shape_t *shape) {
    return 1e-14 * (amb_vec3_largest(shape->core.min) + amb_vec3_largest(shape->core.max) + shape->radius_m);
}

static int collect(const ambit_grid_t *grid, const shape_t *shape, double pad_m, uint64_t *keys,
                   size_t capacity) {
    double reach = shape->radius_m + pad_m;
    if (shape_is_disc(shape))
        return ambit_grid_collect_disc(grid, shape->core.min, reach, keys, capacity);
    ambit_vec3_t pad = {reach, reach, reach};
    ambit_box_t box = {amb_vec3_subtract(shape->core.min, pad), amb_vec3_add(shape->core.max, pad)};
    return ambit_grid_collect_box(grid, box, keys, capacity);
}

// A disc's regions lie within a diagonal of it, and the far band adds a few.
double focus_regions_bound(const world_settings_t *world, const ambit_grid_t *grid, const shape_t *shape) {
    double reach_m = shape->radius_m + world_margins_m(world);
    ambit_vec3_t size = amb_vec3_subtract(shape->core.max, shape->core.min),
                 edge = {grid->edge.x, grid->planar ? 0 : grid->edge.y, grid->edge.z};
    double count = ((size.x + 2 * reach_m) / edge.x + 2) * ((size.z + 2 * reach_m) / edge.z + 2) *
                   (grid->planar ? 1 : (size.y + 2 * reach_m) / edge.y + 2);
    double outer_m = reach_m + amb_vec3_length(edge), area = M_PI * (outer_m / edge.x) * (outer_m / edge.z);
    if (shape_is_disc(shape))
        count = fmin(count, grid->planar ? area : area * 4 / 3 * outer_m / edge.y);
    return 1.01 * count + 8;
}

int focus_regions_count(const world_settings_t *world, const ambit_grid_t *grid, const shape_t *shape,
                        size_t max_regions) {
    return collect(grid, shape, world_margins_m(world) + rounding_m(shape), NULL, max_regions);
}

static void release_regions(focus_regions_t *held, size_t count, instance_t *instance, account_t *payer) {
    for (size_t i = 0; i < count; i++)
        regions_release(&instance->entities.regions, held->list.items[i], payer);
    amb_array_erase(&held->list, 0, count);
}

static bool is_within(const regions_t *regions, const region_t *region, ambit_vec3_t center, double reach_m) {
    const ambit_grid_t *grid = &region_layer(regions, region)->grid;
    if (region->is_far)
        return ambit_grid_distance_squared(grid, region->key, center) <= reach_m * reach_m;
    ambit_vec3_t half = amb_vec3_scale(grid->edge, 0.5 + 1e-6);
    half.y = grid->planar ? INFINITY : half.y;
    shape_t bounds = {.core = {amb_vec3_subtract(region->origin, half), amb_vec3_add(region->origin, half)}};
    return shape_distance_squared(&bounds, center) <= reach_m * reach_m;
}

static void put_searched_first(focus_regions_t *held, const regions_t *regions, double pad_m) {
    const shape_t *shape = &held->shape;
    bool is_disc = shape_is_disc(shape);
    held->searched = 0;
    held->searched_m = shape->radius_m + pad_m;
    for (size_t i = 0; i < held->list.count; i++) {
        region_t *region = held->list.items[i];
        if (is_disc && !is_within(regions, region, shape->core.min, held->searched_m))
            continue;
        held->list.items[i] = held->list.items[held->searched];
        held->list.items[held->searched++] = region;
    }
}

const region_t *focus_regions_next(const focus_regions_t *held, const regions_t *regions, size_t *cursor) {
    const amb_map_t *occupied = &regions->layers.items[held->layer].occupied;
    if (regions->grid.planar || occupied->capacity >= held->searched || !shape_is_disc(&held->shape))
        return *cursor < held->searched ? held->list.items[(*cursor)++] : NULL;
    for (amb_map_entry_t entry; amb_map_next(occupied, cursor, &entry);)
        if (is_within(regions, amb_map_pointer(entry.value), held->shape.core.min, held->searched_m))
            return amb_map_pointer(entry.value);
    return NULL;
}

static int hold_regions(focus_regions_t *held, regions_t *regions, const uint64_t *keys, size_t count) {
    // From the start there is room for the old regions beside the new, with the slack of a moving focus.
    if (!amb_array_reserve(&held->list, held->list.count ? held->list.count + count : 3 * count))
        return AMBIT_ENOMEM;

    for (size_t i = 0; i < count; i++) {
        region_t *region = regions_hold(regions, held->layer, keys[i]);
        if (!region)
            return AMBIT_ENOMEM;
        amb_array_append(&held->list, region);
    }
    return 0;
}

// Adds the shape's regions behind those that are held.
static int add_regions(focus_regions_t *held, instance_t *instance, double pad_m, size_t max_regions) {
    const ambit_grid_t *grid = &instance->entities.regions.layers.items[held->layer].grid;
    uint64_t usual[USUAL_REGIONS], *keys = usual;
    int count =
        collect(grid, &held->shape, pad_m, usual, max_regions < USUAL_REGIONS ? max_regions : USUAL_REGIONS);
    if (count == AMBIT_ECAPACITY && (count = collect(grid, &held->shape, pad_m, NULL, max_regions)) > 0) {
        keys = malloc((size_t)count * sizeof *keys);
        count = keys ? collect(grid, &held->shape, pad_m, keys, (size_t)count) : AMBIT_ENOMEM;
    }
    int error = count < 0 ? count : hold_regions(held, &instance->entities.regions, keys, (size_t)count);
    if (keys != usual)
        free(keys);
    return error && error != AMBIT_ENOMEM ? AMBIT_ECAPACITY : error;
}

int focus_regions_make(focus_regions_t *held, instance_t *instance, const shape_t *shape, size_t max_regions,
                       account_t *payer) {
    const world_settings_t *world = instance->settings;
    const ambit_grid_t *grid = &instance->entities.regions.layers.items[held->layer].grid;
    double slack_m = fmin(grid->edge.x, grid->edge.z) / 8;
    if (!grid->planar) // where collecting costs the cube of the radius
        slack_m = fmax(slack_m, shape->radius_m / SLACKS_PER_RADIUS);
    bool travelling = held->made && shape_shift(&held->shape, shape) <= 2 * slack_m;
    held->slack_m = travelling ? slack_m : 0;
    held->shape = *shape;
    held->made = true;

    // The new regions are held before the old are let go, so that those in both never lapse.
    size_t old_count = held->list.count;
    double margins_m = world_margins_m(world) + rounding_m(shape);
    int error = add_regions(held, instance, margins_m + held->slack_m, max_regions);
    if (error == AMBIT_ECAPACITY && travelling) {
        held->slack_m = 0;
        error = add_regions(held, instance, margins_m, max_regions);
    }
    release_regions(held, error ? held->list.count : old_count, instance, payer);
    put_searched_first(held, &instance->entities.regions,
                       focus_regions_horizon_m(world) + held->slack_m + rounding_m(shape));
    return error;
}

void focus_regions_release(focus_regions_t *held, instance_t *instance, account_t *payer) {
    release_regions(held, held->list.count, instance, payer);
    amb_array_free(&held->list);
    *held = (focus_regions_t){0};
}
