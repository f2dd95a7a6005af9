#include "gateway/core/interest/reach.h"

#include "proto/layers.h"

static bool is_box(const focus_t *focus) {
    return focus->asked.kind == AMBIT_FOCUS_BOX;
}

// A range replaces the radius of a disc, and the length of a cone that is no longer. A box, a focus that
// names its kinds and a longer cone keep their size, except that a short range binds them.
static bool goes_by_range(const focus_t *focus, double range_m) {
    if (range_m <= 0)
        return false;
    if (!is_box(focus) && !focus->asked.narrowing.run_count)
        return !focus_is_cone(focus) || range_m < focus->binding_m || range_m >= focus->shape.radius_m;
    return range_m < focus->binding_m && (is_box(focus) || range_m < focus->shape.radius_m);
}

static shape_t around_center(const focus_t *focus, double radius_m) {
    ambit_vec3_t center = is_box(focus) ? amb_vec3_mix(focus->shape.core.min, focus->shape.core.max, 0.5)
                                        : focus->shape.core.min;
    return (shape_t){{center, center}, radius_m};
}

static shape_t kind_shape(const focus_t *focus, double range_m) {
    bool keeps_size = is_box(focus) || focus->asked.narrowing.run_count; // and is cut down by its size
    return around_center(focus, keeps_size ? range_m : range_m * focus->range_share);
}

static inline double beyond(const shape_t *shape, ambit_vec3_t position) {
    return sqrt(shape_distance_squared(shape, position)) - shape->radius_m;
}

reach_t focus_reach(const focus_t *focus, const entities_t *entities, uint32_t root) {
    const entity_t *entity = entity_at(entities, root);
    ambit_vec3_t position = entity_position(entities, root);
    if (!amb_narrowing_admits(&focus->asked.narrowing, entity->kind))
        return (reach_t){REACH_NOT_NAMED, focus->shape, INFINITY};
    bool has_own = entity->range_m > 0;
    double range_m = has_own ? entity->range_m : amb_kind_rules(&entities->kinds, entity->kind)->range_m;
    if (!goes_by_range(focus, range_m) || (has_own && is_box(focus)))
        return (reach_t){REACH_FOCUS, focus->shape, beyond(&focus->shape, position)};
    reach_t reach = {has_own ? REACH_OWN_RANGE : REACH_KIND_RANGE,
                     has_own ? around_center(focus, range_m) : kind_shape(focus, range_m), 0};
    reach.excess_m = beyond(&reach.shape, position);
    double outside_m = is_box(focus) ? beyond(&focus->shape, position) : -INFINITY;
    return outside_m > reach.excess_m ? (reach_t){REACH_FOCUS, focus->shape, outside_m} : reach;
}

double focus_excess(const focus_t *focus, const entities_t *entities, uint32_t root) {
    const body_t *body = body_at(entities, root);
    if (focus->is_plain && body->region) // most roots spare the cache miss of their entity
        return beyond(&focus->shape, body->pose.position);
    reach_t reach = focus_reach(focus, entities, root);
    if (!focus_is_cone(focus) || reach.rule == REACH_NOT_NAMED)
        return reach.excess_m;
    ambit_vec3_t offset = amb_vec3_subtract(body->pose.position, focus->shape.core.min);
    double angle_m = cone_excess(&focus->cone, offset, amb_vec3_length(offset));
    return angle_m > reach.excess_m ? angle_m : reach.excess_m;
}

shape_t focus_layer_shape(const focus_t *focus, const entities_t *entities, uint8_t layer) {
    double range_m = amb_layer_range_m(&entities->kinds, layer);
    return goes_by_range(focus, range_m) ? kind_shape(focus, range_m) : focus->shape;
}

static uint64_t layers_with_range(const amb_kind_table_t *kinds) {
    uint64_t layers = 0;
    for (size_t layer = 1; layer < amb_layer_count(kinds); layer++)
        layers |= (uint64_t)(amb_layer_range_m(kinds, layer) > 0) << layer;
    return layers;
}

static uint64_t layers_named(const amb_kind_table_t *kinds, const amb_narrowing_t *narrowing) {
    uint64_t layers = 0;
    for (const amb_kind_run_t *run = narrowing->runs; run < narrowing->runs + narrowing->run_count; run++) {
        for (size_t kind = run->first; kind <= run->last && kind < kinds->set_of.count; kind++)
            layers |= UINT64_C(1) << amb_kind_layer(kinds, (uint16_t)kind);
        layers |= run->last >= kinds->set_of.count;
    }
    return layers;
}

void focus_derive(focus_t *focus, const instance_t *instance, bool is_trusted) {
    const amb_narrowing_t *narrowing = &focus->asked.narrowing;
    const amb_kind_table_t *kinds = &instance->entities.kinds;
    focus->layers = narrowing->run_count ? layers_named(kinds, narrowing) : layers_with_range(kinds) | 1;
    focus->is_plain = focus->layers == 1 && !narrowing->run_count && narrowing->half_angle_rad == 0;
    focus->binding_m =
        narrowing->run_count && (focus->from_worker || is_trusted) ? 0 : instance->settings->radius_m;
    ambit_vec3_t axis = focus->cone.axis;
    focus->cone = cone_make(narrowing->half_angle_rad, instance->settings);
    focus->cone.axis = amb_vec3_largest(axis) > 0 ? axis : (ambit_vec3_t){0, 0, -1};
}
