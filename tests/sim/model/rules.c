#include "tests/sim/model/rules.h"

#include "grid/vec3.h"
#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/sight_game.h"

#include <ambit/pose.h>

#include <float.h>

// A focus once the policy has had its say. An open one is somewhere within `radius_m` of its centre.
typedef struct shape {
    enum { DISC, BOX, OPEN } kind;
    ambit_vec3_t center;
    double radius_m;
    ambit_box_t box;
    const narrowing_t *narrowing; // or NULL
    ambit_vec3_t axis;            // of a cone
    bool from_worker;
} shape_t;

typedef struct shapes {
    size_t count;
    shape_t items[2 * FOCI];
    size_t counted_count;
    counted_focus_t counted[2 * FOCI]; // these are not among the items
} shapes_t;

static const shape_t ANYWHERE = {.kind = OPEN, .radius_m = INFINITY};

bool is_allowed(const entity_state_t *entity, size_t world, groups_t groups) {
    for (const gate_t *gate = entity->gates; gate <= &entity->gates[DEPTH]; gate++)
        if ((gate->only && !(gate->only & groups)) || (gate->hidden & groups))
            return false;
    return entity->alive && entity->world == world;
}

bool may_read(const entity_state_t *entity, const field_t *field, uint64_t player, groups_t groups) {
    if (field->audience == AMBIT_AUDIENCE_OWNER)
        return entity->owner == player;
    return field->audience == AMBIT_AUDIENCE_EVERYONE || (groups >> field->group & 1);
}

static bool viewer_is_allowed(const viewer_t *viewer, uint64_t id) {
    return id && is_allowed(&truth.entities[id].now, viewer->world, viewer->policy->groups);
}

static shape_t place(const viewer_t *viewer, const ambit_focus_t *focus) {
    if (focus->kind == AMBIT_FOCUS_DISC)
        return (shape_t){.kind = DISC, .center = focus->center, .radius_m = focus->radius_m};
    if (focus->kind == AMBIT_FOCUS_BOX)
        return (shape_t){BOX, amb_vec3_scale(amb_vec3_add(focus->box.min, focus->box.max), 0.5),
                         amb_vec3_distance(focus->box.min, focus->box.max) / 2, .box = focus->box};
    uint64_t followed = focus->entity ? focus->entity : viewer->policy->avatar;
    if (!viewer_is_allowed(viewer, followed) ||
        (followed != viewer->policy->avatar && may_be_occluded(followed)))
        return ANYWHERE;
    return (shape_t){.kind = DISC, .center = absolute_pose(followed).position, .radius_m = focus->radius_m};
}

// The avatar, or the start.
static shape_t anchor(const viewer_t *viewer, double radius_m) {
    if (viewer->policy->avatar || viewer->policy->lost_avatar)
        return place(viewer, &(ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .radius_m = radius_m});
    return (shape_t){.kind = DISC, .center = viewer->policy->start, .radius_m = radius_m};
}

static shape_t within_radius(shape_t shape, double max_radius_m) {
    if (shape.kind == OPEN || shape.radius_m <= max_radius_m)
        return shape;
    shape.kind = shape.kind == BOX ? OPEN : DISC;
    shape.radius_m = max_radius_m;
    return shape;
}

static shape_t within_leash(const viewer_t *viewer, shape_t shape, double max_radius_m) {
    double leash_m = fleet.worlds[0].focus_leash_m;
    shape_t post = anchor(viewer, 0);
    if (viewer->policy->free_focus)
        return shape;
    if (post.kind == OPEN)
        return ANYWHERE;
    if (isfinite(shape.radius_m) && amb_vec3_distance(shape.center, post.center) < leash_m - 0.5)
        return shape;
    return (shape_t){
        .kind = OPEN, .center = post.center, .radius_m = leash_m + fmin(shape.radius_m, max_radius_m)};
}

// The third column of the entity's rotation matrix, negated.
static ambit_vec3_t aim_of(uint64_t id) {
    float q[4];
    ambit_rotation_to_quaternion(fleet.worlds[0].rotation, absolute_pose(id).rotation, q);
    return (ambit_vec3_t){-2 * (q[0] * q[2] + q[3] * q[1]), -2 * (q[1] * q[2] - q[3] * q[0]),
                          2 * (q[0] * q[0] + q[1] * q[1]) - 1};
}

static shape_t narrowed(const viewer_t *viewer, shape_t shape, const foci_t *foci, size_t i) {
    shape.narrowing = &foci->narrowings[i];
    shape.from_worker = foci == &viewer->policy->foci;
    shape.axis = shape.narrowing->direction;
    if (shape.kind == DISC && shape.narrowing->half_angle_rad > 0 && amb_vec3_largest(shape.axis) == 0)
        shape.axis = aim_of(foci->items[i].entity ? foci->items[i].entity : viewer->policy->avatar);
    return shape;
}

// Adds the focus to those that get counts, if it is one.
static bool add_if_counted(const viewer_t *viewer, const foci_t *foci, size_t i, double max_radius_m,
                           shapes_t *shapes) {
    const ambit_focus_t *focus = &foci->items[i];
    double radius_m = focus->kind == AMBIT_FOCUS_BOX ? amb_vec3_distance(focus->box.min, focus->box.max) / 2
                                                     : focus->radius_m;
    if (!viewer->policy->counts || foci->narrowings[i].half_angle_rad > 0 || radius_m <= max_radius_m)
        return false;
    bool from_worker = foci == &viewer->policy->foci;
    shape_t shape = from_worker ? place(viewer, focus) : within_leash(viewer, place(viewer, focus), INFINITY);
    shapes->counted[shapes->counted_count++] =
        (counted_focus_t){i,
                          from_worker,
                          shape.kind != OPEN,
                          shape.kind == BOX ? shape.box : (ambit_box_t){shape.center, shape.center},
                          shape.kind == BOX ? 0 : radius_m,
                          &foci->narrowings[i]};
    return true;
}

static shapes_t shapes_of(const viewer_t *viewer) {
    const world_settings_t *world = &fleet.worlds[0];
    const true_player_t *player = &truth.players[viewer->player];
    const policy_t *policy = viewer->policy;
    double max_radius_m =
        fmin(policy->max_radius_m > 0 ? policy->max_radius_m : world->radius_m, world->max_radius_m);
    shapes_t shapes = {0};
    for (size_t i = 0; i < policy->foci.count; i++)
        if (!add_if_counted(viewer, &policy->foci, i, world->max_radius_m, &shapes))
            shapes.items[shapes.count++] =
                narrowed(viewer, within_radius(place(viewer, &policy->foci.items[i]), world->max_radius_m),
                         &policy->foci, i);
    bool has_far_cone = false;
    for (size_t i = 0; i < player->foci.count; i++) {
        if (add_if_counted(viewer, &player->foci, i, max_radius_m, &shapes))
            continue;
        double angle_rad = player->foci.narrowings[i].half_angle_rad, most_m = max_radius_m;
        if (!has_far_cone && angle_rad > 0 && angle_rad <= policy->max_cone_half_angle_rad &&
            player->foci.items[i].radius_m > max_radius_m) {
            has_far_cone = true;
            most_m = fmax(most_m, fmin(policy->max_cone_m, world->max_radius_m));
        }
        shape_t wanted = within_radius(place(viewer, &player->foci.items[i]), most_m);
        shapes.items[shapes.count++] =
            narrowed(viewer, within_leash(viewer, wanted, most_m), &player->foci, i);
    }
    if (!policy->foci.count && !player->chose_foci)
        shapes.items[shapes.count++] = anchor(viewer, fmin(world->radius_m, max_radius_m));
    return shapes;
}

size_t list_counted_foci(const viewer_t *viewer, counted_focus_t foci[2 * FOCI]) {
    shapes_t shapes = shapes_of(viewer);
    memcpy(foci, shapes.counted, sizeof shapes.counted);
    return shapes.counted_count;
}

static double step_m(void) {
    return fleet.worlds[0].codec == AMB_CODEC_SOURCE ? 1.0 / 32 : fleet.worlds[0].resolution_m;
}

// Negative inside.
static double beyond_box_m(const ambit_box_t *box, ambit_vec3_t point) {
    ambit_vec3_t out = {fmax(box->min.x - point.x, point.x - box->max.x),
                        fmax(box->min.y - point.y, point.y - box->max.y),
                        fmax(box->min.z - point.z, point.z - box->max.z)};
    double outside_m = amb_vec3_length((ambit_vec3_t){fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0)});
    return outside_m > 0 ? outside_m : fmax(out.x, fmax(out.y, out.z));
}

static bool names_kinds(const shape_t *shape) {
    return shape->narrowing && shape->narrowing->kind_count;
}

static bool is_cone(const shape_t *shape) {
    return shape->narrowing && shape->narrowing->half_angle_rad > 0;
}

static bool admits(const shape_t *shape, uint16_t kind) {
    bool is_named = !names_kinds(shape);
    for (size_t i = 0; !is_named && i < shape->narrowing->kind_count; i++)
        is_named = shape->narrowing->kinds[i] == kind;
    return is_named;
}

// From the shape's centre, by the table in docs/interest.md.
static double reach_m(const shape_t *shape, const entity_state_t *root) {
    double range_m = root->range_m > 0 ? root->range_m : kind_range_m(root->kind);
    bool is_short =
        range_m > 0 && range_m < fleet.worlds[0].radius_m && !(names_kinds(shape) && shape->from_worker);
    if (shape->kind == OPEN)
        return shape->radius_m + range_m;
    if (shape->kind == BOX)
        return is_short && root->range_m == 0 ? range_m : INFINITY;
    if (names_kinds(shape))
        return is_short ? fmin(range_m, shape->radius_m) : shape->radius_m;
    if (is_cone(shape))
        return is_short ? range_m : fmax(range_m, shape->radius_m);
    return range_m > 0 ? range_m : shape->radius_m;
}

static verdict_t judge_angle(const shape_t *shape, ambit_vec3_t position, double doubt_m) {
    ambit_vec3_t offset = amb_vec3_subtract(position, shape->center);
    double distance_m = amb_vec3_length(offset), margin_rad = fleet.worlds[0].cone_margin_rad;
    if (distance_m <= 2 * doubt_m)
        return EITHER;
    double cosine = amb_vec3_dot(offset, shape->axis) / distance_m / amb_vec3_length(shape->axis);
    double beyond_rad = acos(fmax(fmin(cosine, 1), -1)) - shape->narrowing->half_angle_rad - margin_rad;
    double doubt_rad = 2 * doubt_m / distance_m + 1e-3;
    return beyond_rad > margin_rad + doubt_rad ? OUT_OF_RANGE : beyond_rad < -doubt_rad ? IN_RANGE : EITHER;
}

static verdict_t judge_range(const shape_t *shape, const entity_state_t *root) {
    const world_settings_t *world = &fleet.worlds[0];
    double radius_m = reach_m(shape, root);
    double beyond_m = amb_vec3_distance(root->pose.position, shape->center) - radius_m;
    if (shape->kind == BOX) {
        beyond_m = fmax(beyond_m, beyond_box_m(&shape->box, root->pose.position));
        radius_m = fmax(shape->radius_m, root->range_m);
    }
    double doubt_m = step_m() + 1e-6 * (radius_m + world->grid.edge.x * AMBIT_FAR_SCALE);
    if (beyond_m > world->exit_margin_m + doubt_m || !admits(shape, root->kind))
        return OUT_OF_RANGE;
    verdict_t by_distance = shape->kind != OPEN && beyond_m < -doubt_m ? IN_RANGE : EITHER;
    verdict_t by_angle =
        shape->kind == DISC && is_cone(shape) ? judge_angle(shape, root->pose.position, doubt_m) : IN_RANGE;
    return by_angle < by_distance ? by_angle : by_distance;
}

static bool is_always_relevant(const viewer_t *viewer, uint64_t id) {
    const entity_state_t *entity = &truth.entities[id].now;
    bool pinned = false;
    for (size_t i = 0; i < PINS; i++)
        pinned |= viewer->policy->pins[i] == id;
    return viewer_is_allowed(viewer, id) && (pinned || entity->global || entity->owner == viewer->player);
}

verdict_t judge(const viewer_t *viewer, uint64_t id) {
    if (!viewer_is_allowed(viewer, id))
        return FORBIDDEN;
    for (uint64_t other = 1; other <= IDS; other++)
        if (descends_from(other, id) && is_always_relevant(viewer, other))
            return ALWAYS;
    shapes_t shapes = shapes_of(viewer);
    verdict_t best = OUT_OF_RANGE;
    for (size_t i = 0; i < shapes.count; i++) {
        verdict_t verdict = judge_range(&shapes.items[i], &truth.entities[root_of(id)].now);
        best = verdict > best ? verdict : best;
    }
    verdict_t sight = judge_sight(viewer, id);
    return sight < best ? sight : best;
}

verdict_t judge_disc(const viewer_t *viewer, ambit_vec3_t center, double radius_m) {
    shapes_t shapes = shapes_of(viewer);
    verdict_t best = OUT_OF_RANGE;
    for (const shape_t *shape = shapes.items; shape < shapes.items + shapes.count; shape++) {
        double distance_m =
            shape->kind == BOX ? beyond_box_m(&shape->box, center) : amb_vec3_distance(center, shape->center);
        verdict_t verdict = shape->kind == OPEN || fabs(distance_m - radius_m) < 0.5 ? EITHER
                            : distance_m < radius_m                                  ? IN_RANGE
                                                                                     : OUT_OF_RANGE;
        best = verdict > best ? verdict : best;
    }
    return best;
}

static uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = amb_mix64(hash + bits + 1);
    }
    return hash;
}

static bool any_follows(const foci_t *foci) {
    for (size_t i = 0; i < foci->count; i++)
        if (foci->items[i].kind == AMBIT_FOCUS_FOLLOW && foci->items[i].entity)
            return true;
    return false;
}

bool follows_others(const viewer_t *viewer) {
    return any_follows(&viewer->policy->foci) || any_follows(&truth.players[viewer->player].foci);
}

viewpoint_t viewpoint_of(const viewer_t *viewer) {
    shapes_t shapes = shapes_of(viewer);
    uint64_t hash = viewer->world;
    for (const shape_t *shape = shapes.items; shape < shapes.items + shapes.count; shape++)
        hash = hash_numbers(hash,
                            (double[]){shape->kind, shape->center.x, shape->center.y, shape->center.z,
                                       shape->radius_m, shape->axis.x, shape->axis.y, shape->axis.z},
                            8);
    for (size_t i = 0; i < PINS; i++)
        hash = amb_mix64(hash + viewer->policy->pins[i]);
    return hash;
}

double nearness_m(const viewer_t *viewer, uint64_t root) {
    shapes_t shapes = shapes_of(viewer);
    if (shapes.count != 1 || shapes.items[0].kind != DISC || truth.entities[root].now.range_m > 0 ||
        kind_range_m(truth.entities[root].now.kind) > 0 || is_cone(&shapes.items[0]))
        return NAN;
    return amb_vec3_distance(truth.entities[root].now.pose.position, shapes.items[0].center);
}

static bool rotation_matches(const float shown[4], const float actual[4], double sign) {
    const world_settings_t *world = &fleet.worlds[0];
    double tolerance =
        world->codec == AMB_CODEC_EXACT ? 0 : fmax(M_PI / (1 << world->rotation_bits), 5e-4) + 1e-6;
    for (size_t i = 0; i < 4; i++)
        if (fabs(sign * shown[i] - actual[i]) > tolerance)
            return false;
    return true;
}

bool pose_matches(const ambit_pose_t *shown, const ambit_pose_t *actual) {
    const world_settings_t *world = &fleet.worlds[0];
    double epsilon = world->profile == AMBIT_PROFILE_COMPACT ? FLT_EPSILON : DBL_EPSILON;
    double tolerance_m =
        step_m() / (world->codec == AMB_CODEC_CELL ? 2 : 1) + amb_vec3_largest(actual->position) * epsilon;
    if (amb_vec3_largest(amb_vec3_subtract(shown->position, actual->position)) >
        (world->codec == AMB_CODEC_EXACT ? 0 : tolerance_m))
        return false;
    return rotation_matches(shown->rotation, actual->rotation, 1) ||
           (world->rotation == AMBIT_ROTATION_QUATERNION &&
            rotation_matches(shown->rotation, actual->rotation, -1));
}
