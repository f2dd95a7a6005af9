#include "gateway/core/world/motion.h"

#include "gateway/core/world/pace.h"
#include "grid/locate.h"

static int check_values(const entities_t *entities, const ambit_pose_t *pose) {
    const float *rotation = pose->rotation;
    const ambit_vec3_t *position = &pose->position;
    double max_m = entities->max_coordinate_m;
    // Eighths cannot overflow, so the sum is finite if they all are.
    bool can_turn = isfinite((rotation[0] / 8 + rotation[2] / 8) + (rotation[1] / 8 + rotation[3] / 8));
    if (can_turn && fabs(position->x) <= max_m && fabs(position->y) <= max_m && fabs(position->z) <= max_m)
        return 0;
    return can_turn && amb_vec3_is_finite(*position) ? AMBIT_ERANGE : AMBIT_ENOTFINITE;
}

int motion_check(const entities_t *entities, const ambit_pose_t *pose, bool is_root, uint64_t *key) {
    int error = check_values(entities, pose);
    *key = 0;
    return error || !is_root ? error : amb_locate(&entities->regions.grid, &pose->position, key);
}

// It works in squares, which spares most poses a square root. The factor covers the rounding of floats.
static void add_travel(entities_t *entities, uint32_t index, body_t *body, ambit_vec3_t to) {
    speed_bound_t *bound = &entities->speed_bound;
    ambit_vec3_t way = amb_vec3_scale(amb_vec3_subtract(to, body->pose.position), bound->units_per_m);
    double squared = amb_vec3_dot(way, way), limit_squared = (double)bound->limit * bound->limit;
    if (body->travel_squared > 0)
        squared += body->travel_squared + 2 * sqrt(squared * body->travel_squared);
    bound->over_half_limit += squared > limit_squared / 4;
    if (!(squared <= limit_squared)) {
        bound->over_limit += !(entity_traits(entities, index) & TRAIT_OUTLIER);
        entities_mark_dirty(entities, index, TRAIT_OUTLIER);
        return;
    }
    body->travel_squared = (float)(squared * (1 + 1e-6));
    bound->max_squared =
        body->travel_squared > bound->max_squared ? body->travel_squared : bound->max_squared;
}

static bool same_pose(const ambit_pose_t *a, const ambit_pose_t *b) {
    return amb_vec3_equals(a->position, b->position) && a->rotation[0] == b->rotation[0] &&
           a->rotation[1] == b->rotation[1] && a->rotation[2] == b->rotation[2] &&
           a->rotation[3] == b->rotation[3];
}

static void store(entities_t *entities, uint32_t index, const ambit_pose_t *pose, bool has_changed) {
    body_t *body = body_at(entities, index);
    entities_list_moved(entities, index);
    if (body->input && has_changed)
        entity_at(entities, index)->exact_tick = entities->tick;
    if (body->region)
        add_travel(entities, index, body, pose->position);
    body->pose = *pose;
}

void motion_set_pose(entities_t *entities, uint32_t index, const ambit_pose_t *pose, int64_t time_ns) {
    body_t *body = body_at(entities, index);
    store(entities, index, pose, !same_pose(&body->pose, pose));
    body->time_ns = time_ns;
}

void motion_take_pose(entities_t *entities, uint32_t index, const ambit_pose_t *pose,
                      const host_tick_t *tick) {
    body_t *body = body_at(entities, index);
    bool has_changed = !same_pose(&body->pose, pose);
    if (has_changed) {
        pace_note_move(entities, index, tick);
        body->time_ns = tick->time_ns;
    }
    store(entities, index, pose, has_changed);
}

__attribute__((flatten)) size_t motion_move_within_regions(entities_t *restrict entities, const host_t *host,
                                                           const pose_row_t *rows, const ambit_pose_t *poses,
                                                           size_t count, const host_tick_t *tick) {
    size_t i = 0;
    for (; i < count; i++) {
        const body_t *body = body_at(entities, rows[i].index);
        if (body->authority != host || !body->region ||
            !region_surely_holds(&entities->regions, body->region, poses[i].position) ||
            check_values(entities, &poses[i]))
            break;
        region_move_point(body->region, body->place, poses[i].position);
        motion_take_pose(entities, rows[i].index, &poses[i], tick);
    }
    return i;
}
