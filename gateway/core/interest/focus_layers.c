#include "gateway/core/interest/focus_layers.h"

#include "gateway/core/interest/reach.h"
#include "proto/layers.h"

size_t focus_layers_count_regions(const focus_t *focus) {
    size_t count = 0;
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));)
        count += held->list.count;
    return count;
}

bool focus_layers_fit(const focus_t *focus, const entities_t *entities) {
    if (focus->is_plain)
        return focus_regions_fit(&focus->regions, &focus->shape);
    for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));) {
        shape_t shape = focus_layer_shape(focus, entities, held->layer);
        if (!focus_regions_fit(held, &shape))
            return false;
    }
    return true;
}

static double bound_regions(const focus_t *focus, const instance_t *instance) {
    double count = 0;
    for (uint64_t layers = focus->layers; layers; layers &= layers - 1) {
        uint8_t layer = (uint8_t)__builtin_ctzll(layers);
        shape_t shape = focus_layer_shape(focus, &instance->entities, layer);
        count += focus_regions_bound(instance->settings, &instance->entities.regions.layers.items[layer].grid,
                                     &shape);
    }
    return count;
}

bool focus_layers_exceed(focus_t *focus, const instance_t *instance, size_t max_regions) {
    if (bound_regions(focus, instance) <= (double)max_regions)
        return false;
    // Counting takes as long as there is room, which is too long for every tick.
    double radius_m = shape_outer_radius_m(&focus->shape);
    if (focus->too_wide_m > 0 && radius_m >= focus->too_wide_m && max_regions <= focus->too_wide_room)
        return true;
    size_t left = max_regions;
    for (uint64_t layers = focus->layers; layers; layers &= layers - 1) {
        uint8_t layer = (uint8_t)__builtin_ctzll(layers);
        shape_t shape = focus_layer_shape(focus, &instance->entities, layer);
        int count = focus_regions_count(instance->settings,
                                        &instance->entities.regions.layers.items[layer].grid, &shape, left);
        if (count < 0) {
            focus->too_wide_m = radius_m * (1 - 1e-9); // moving a box rounds its corners
            focus->too_wide_room = max_regions;
            return true;
        }
        left -= (size_t)count;
    }
    return false;
}

double focus_layers_widest_m(const focus_t *focus, const instance_t *instance, size_t max_regions) {
    const ambit_grid_t *grid = &instance->settings->grid;
    ambit_vec3_t size = amb_vec3_subtract(focus->shape.core.max, focus->shape.core.min);
    // Whole steps, so that the rounding of a moving box's corners changes nothing.
    double radius_m = shape_outer_radius_m(&focus->shape), step_m = fmin(grid->edge.x, grid->edge.z) / 16,
           widest_m = 0;
    focus_t trial = *focus;
    for (uint32_t steps = 1 << 24; steps; steps /= 2) {
        double wider_m = widest_m + steps * step_m, scale = wider_m / radius_m;
        trial.shape = (shape_t){{.max = amb_vec3_scale(size, scale)}, focus->shape.radius_m * scale};
        if (scale < 1 && bound_regions(&trial, instance) <= (double)max_regions)
            widest_m = wider_m;
    }
    return widest_m;
}

// Gives `more_regions` an entry for each layer of `layers` but 0, and for no other. False without memory.
static bool list_layers(focus_t *focus, uint64_t layers, instance_t *instance, account_t *payer) {
    uint64_t missing = layers & ~UINT64_C(1);
    for (size_t i = focus->more_regions.count; i-- > 0;) {
        focus_regions_t *held = &focus->more_regions.items[i];
        missing &= ~(UINT64_C(1) << held->layer);
        if (layers >> held->layer & 1)
            continue;
        focus_regions_release(held, instance, payer);
        amb_array_swap_remove(&focus->more_regions, i);
    }
    for (; missing; missing &= missing - 1)
        if (!amb_array_push(&focus->more_regions,
                            (focus_regions_t){.layer = (uint8_t)__builtin_ctzll(missing)}))
            return false;
    return true;
}

static int make_layer(focus_t *focus, focus_regions_t *held, instance_t *instance, size_t max_regions,
                      account_t *payer) {
    shape_t shape = focus_layer_shape(focus, &instance->entities, held->layer);
    if (!(focus->layers >> held->layer & 1)) { // only layer 0 is listed when it is not needed
        focus_regions_release(held, instance, payer);
        *held = (focus_regions_t){.made = true, .shape = shape, .slack_m = INFINITY};
        return 0;
    }
    size_t others = focus_layers_count_regions(focus) - held->list.count;
    if (focus->active && focus_regions_fit(held, &shape))
        return 0;
    return focus_regions_make(held, instance, &shape, max_regions > others ? max_regions - others : 0, payer);
}

static int make_layers(focus_t *focus, instance_t *instance, size_t max_regions, account_t *payer) {
    int error = list_layers(focus, focus->layers, instance, payer) ? 0 : AMBIT_ENOMEM;
    for (size_t i = 0; i < focus->more_regions.count && !error; i++)
        error = make_layer(focus, &focus->more_regions.items[i], instance, max_regions, payer);
    return error ? error : make_layer(focus, &focus->regions, instance, max_regions, payer);
}

int focus_layers_make(focus_t *focus, instance_t *instance, size_t max_regions, account_t *payer) {
    int error = make_layers(focus, instance, max_regions, payer);
    if (error == AMBIT_ECAPACITY && !focus->is_plain && focus->active) {
        // One layer may have lacked the room that another was about to give up.
        focus_layers_release(focus, instance, payer);
        error = make_layers(focus, instance, max_regions, payer);
    }
    if (!error)
        return 0;
    // What is left says which shape did not fit, so that it is not tried again on every tick.
    double slack_m = focus->regions.slack_m;
    focus_layers_release(focus, instance, payer);
    focus->regions =
        (focus_regions_t){.made = true, .shape = focus->shape, .slack_m = isfinite(slack_m) ? slack_m : 0};
    return error;
}

void focus_layers_outdate(focus_t *focus) {
    focus->regions.made = false;
    focus->too_wide_m = 0;
    for (size_t i = 0; i < focus->more_regions.count; i++)
        focus->more_regions.items[i].made = false;
}

void focus_layers_release(focus_t *focus, instance_t *instance, account_t *payer) {
    focus_regions_release(&focus->regions, instance, payer);
    list_layers(focus, 0, instance, payer);
    amb_array_free(&focus->more_regions);
}
