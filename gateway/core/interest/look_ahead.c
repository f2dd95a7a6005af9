#include "gateway/core/interest/look_ahead.h"

#define SPARE_M 0.05 // for the codec's rounding
#define VELOCITY_SPARE                                                                                       \
    0.25 // the most that is added for an entity that is above its top speed, and may gain more
#define REST_NS (250 * AMB_MS)

void tracking_update(tracking_t *tracking, ambit_vec3_t absolute, int64_t period_ns, int64_t now_ns) {
    point_t position = point_of(absolute), way = point_minus(position, tracking->position), zero = {{0}};
    int64_t elapsed_ns = now_ns - tracking->moved_ns;
    if (!tracking->has_begun)
        *tracking = (tracking_t){true, position, zero, now_ns};
    else if (point_dot(way, way) > 0)
        *tracking = (tracking_t){
            true, position,
            point_along(zero, way, 1e9 / (double)amb_max_ns(amb_min_ns(elapsed_ns, REST_NS), period_ns)),
            now_ns};
    else if (elapsed_ns > REST_NS)
        tracking->velocity = zero;
}

// A child can go as fast as it and its ancestors together.
static bounds_t speeds_of(const entities_t *entities, uint32_t index, const tracking_t *tracking) {
    double sideways = 0, vertical = 0;
    for (; index; index = entity_at(entities, index)->parent) {
        sideways += entity_kind_rules(entities, index)->speed_mps;
        vertical += entity_kind_rules(entities, index)->vertical_speed_mps;
    }
    bounds_t speeds = {{-sideways, -vertical, -sideways}, {sideways, vertical, sideways}};
    point_t velocity = tracking->velocity;
    for (int axis = 0; axis < 3; axis++) {
        double excess = fabs(velocity.at[axis]) - speeds.max[axis];
        velocity.at[axis] +=
            copysign(greater(lesser(excess, VELOCITY_SPARE * fabs(velocity.at[axis])), 0), velocity.at[axis]);
    }
    return bounds_join(speeds, bounds_around(velocity, 0));
}

static place_t eye_at(point_t position, double height_m, double reach_m) {
    position.at[1] += height_m;
    return (place_t){position, bounds_around(position, reach_m + SPARE_M)};
}

mover_t mover_of_eye(const entities_t *entities, uint32_t index, const tracking_t *tracking) {
    const ambit_kind_rules_t *rules = entity_kind_rules(entities, index);
    double own_m = entities->rotation == AMBIT_ROTATION_LOOK ? body_at(entities, index)->pose.rotation[2] : 0;
    return (mover_t){eye_at(tracking->position, rules->eye_height_m + own_m, rules->eye_reach_m),
                     speeds_of(entities, index, tracking)};
}

mover_t mover_of_unknown_eye(const entities_t *entities, point_t position) {
    const ambit_kind_rules_t *highest = &AMB_NO_KIND_RULES;
    for (size_t set = 0; set < entities->kinds.sets.count; set++)
        if (entities->kinds.sets.items[set].eye_height_m > highest->eye_height_m)
            highest = &entities->kinds.sets.items[set];
    return (mover_t){.place = eye_at(position, highest->eye_height_m, highest->eye_reach_m)};
}

mover_t mover_of_body(const entities_t *entities, uint32_t index, const tracking_t *tracking) {
    const ambit_kind_rules_t *rules = entity_kind_rules(entities, index);
    place_t place = {tracking->position, bounds_around(tracking->position, rules->body_radius_m + SPARE_M)};
    place.reach.min[1] = place.origin.at[1] - rules->body_depth_m - SPARE_M;
    place.reach.max[1] = place.origin.at[1] + rules->body_height_m + SPARE_M;
    place.origin.at[1] += ((double)rules->body_height_m - rules->body_depth_m) / 2;
    return (mover_t){place, speeds_of(entities, index, tracking)};
}
