#include "tests/sim/model/sight_game.h"

#include "grid/vec3.h"
#include "tests/sim/model/kind_game.h"

enum { WALLS = 6, HEARING_M = 15 };
// Above all that an eye or a body can reach in the look-ahead time, four deep in a family.
static const double DOUBT_M = 3, HALF_HEIGHT_M = 3000;

// It stands across x, or else across z.
typedef struct wall {
    ambit_vec3_t center;
    double half_length_m;
    bool is_across_x, is_mesh, is_open[WORKERS];
} wall_t;

static wall_t walls[WALLS];

bool plays_with_walls(void) {
    return fleet.seed % 5 == 4;
}

void add_sight_rules(ambit_kind_rules_t *rules, size_t place) {
    if (!plays_with_walls() || place % 2)
        return;
    rules->needs_sight = chance(0.8);
    rules->hearing_m = HEARING_M;
    rules->body_radius_m = rules->body_height_m = 0.3f;
    rules->speed_mps = 1;
}

void choose_walls(void) {
    for (wall_t *wall = walls; wall < walls + WALLS && plays_with_walls(); wall++) {
        *wall = (wall_t){.center = truth.origin, .half_length_m = round(random_between(30, 300))};
        wall->center.x += random_between(-150, 150);
        wall->center.z += random_between(-150, 150);
        wall->is_across_x = chance(0.5);
        wall->is_mesh = chance(0.5);
    }
}

static void state_wall(sim_worker_t *worker, size_t number) {
    const wall_t *wall = &walls[number];
    float length = (float)wall->half_length_m, height = (float)HALF_HEIGHT_M;
    const ambit_vec3f_t corners[] = {
        {-length, -height, 0}, {length, -height, 0}, {length, height, 0}, {-length, height, 0}};
    static const uint32_t TRIANGLES[] = {0, 1, 2, 0, 2, 3};
    ambit_occluder_t occluder = ambit_occluder_defaults();
    occluder.shape = wall->is_mesh ? AMBIT_OCCLUDER_MESH : AMBIT_OCCLUDER_BOX;
    occluder.position = wall->center;
    if (wall->is_across_x)
        occluder.rotation[1] = occluder.rotation[3] = (float)M_SQRT1_2;
    occluder.open = wall->is_open[index_of(worker)];
    occluder.half_size = (ambit_vec3f_t){length, height, 0.05f};
    occluder.vertices = corners;
    occluder.indices = TRIANGLES;
    occluder.vertex_count = 4;
    occluder.triangle_count = 2;
    MUST(ambit_worker_set_occluder(worker->api, NULL, number + 1, &occluder));
    MUST(ambit_worker_set_occluder(worker->api, "default/*", number + 1, &occluder));
}

void state_walls(sim_worker_t *worker) {
    for (size_t number = 0; number < WALLS && plays_with_walls(); number++)
        state_wall(worker, number);
}

void change_sight(sim_worker_t *worker, uint64_t id) {
    if (!plays_with_walls())
        return;
    entity_state_t *state = &truth.entities[id].now;
    state->team = chance(0.5) ? 1 + (unsigned)random_below(GAME_GROUPS) : 0;
    state->is_lookout = state->team && chance(0.3);
    MUST(ambit_worker_set_team(worker->api, id, state->team, state->is_lookout));
    size_t door = random_below(WALLS);
    bool is_open = walls[door].is_open[index_of(worker)] = chance(0.15);
    MUST(ambit_worker_open_occluder(worker->api, NULL, door + 1, is_open));
    MUST(ambit_worker_open_occluder(worker->api, "default/*", door + 1, is_open));
}

static bool needs_sight(uint64_t id) {
    return kind_rules_of(truth.entities[id].now.kind)->needs_sight;
}

bool may_be_occluded(uint64_t id) {
    return id && (needs_sight(id) || may_be_occluded(truth.entities[id].now.parent));
}

static verdict_t least(verdict_t a, verdict_t b) {
    return a < b ? a : b;
}

static verdict_t most(verdict_t a, verdict_t b) {
    return a > b ? a : b;
}

static verdict_t past_wall(const wall_t *wall, ambit_vec3_t from, ambit_vec3_t to) {
    for (size_t worker = 0; worker < WORKERS; worker++)
        if (wall->is_open[worker])
            return IN_RANGE;
    from = amb_vec3_subtract(from, wall->center);
    to = amb_vec3_subtract(to, wall->center);
    double a = wall->is_across_x ? from.x : from.z, b = wall->is_across_x ? to.x : to.z,
           a_along = wall->is_across_x ? from.z : from.x, b_along = wall->is_across_x ? to.z : to.x;
    if (fmin(fabs(a), fabs(b)) < 2 * DOUBT_M)
        return EITHER;
    if (a * b > 0)
        return IN_RANGE;
    double beyond_m = fabs(a_along + (b_along - a_along) * a / (a - b)) - wall->half_length_m,
           doubt_m = 2 * DOUBT_M * (1 + fabs((b_along - a_along) / (a - b)));
    return beyond_m > doubt_m ? IN_RANGE : beyond_m < -doubt_m ? FORBIDDEN : EITHER;
}

static verdict_t judge_from(uint64_t eye, uint64_t id) {
    ambit_vec3_t from = absolute_pose(eye).position, to = absolute_pose(id).position;
    double distance_m = amb_vec3_distance(from, to);
    verdict_t verdict = IN_RANGE;
    for (const wall_t *wall = walls; wall < walls + WALLS; wall++)
        verdict = least(verdict, past_wall(wall, from, to));
    return most(verdict, distance_m < HEARING_M - 0.1   ? IN_RANGE
                         : distance_m < HEARING_M + 0.1 ? EITHER
                                                        : FORBIDDEN);
}

static verdict_t judge_from_lookout(uint64_t lookout, uint64_t id) {
    const entity_state_t *root = &truth.entities[root_of(id)].now;
    double range_m = root->range_m > 0 ? root->range_m : kind_rules_of(root->kind)->range_m;
    double beyond_m = amb_vec3_distance(absolute_pose(lookout).position, absolute_pose(id).position) -
                      (range_m > 0 ? range_m : fleet.worlds[0].radius_m);
    return least(judge_from(lookout, id), beyond_m > 0.1 ? FORBIDDEN : beyond_m > -0.1 ? EITHER : IN_RANGE);
}

static bool is_followed(const policy_t *policy, uint64_t id) {
    for (size_t i = 0; i < policy->foci.count; i++)
        if (policy->foci.items[i].kind == AMBIT_FOCUS_FOLLOW && policy->foci.items[i].entity == id)
            return true;
    return false;
}

// What `other` does to let the viewer see `id`.
static verdict_t judge_with(const viewer_t *viewer, uint64_t other, uint64_t id) {
    const policy_t *policy = viewer->policy;
    const entity_state_t *state = &truth.entities[other].now;
    if (!state->alive || state->world != viewer->world)
        return FORBIDDEN;
    bool is_permitted = is_allowed(state, viewer->world, policy->groups),
         is_mate = state->team && policy->groups >> state->team & 1,
         is_owned = state->owner == viewer->player, is_pinned = false;
    for (size_t i = 0; i < PINS; i++)
        is_pinned |= policy->pins[i] == other;
    if (descends_from(other, id) && is_permitted && (is_mate || is_owned || is_pinned || state->global))
        return IN_RANGE;
    verdict_t verdict = is_mate && state->is_lookout ? judge_from_lookout(other, id) : FORBIDDEN;
    if (other == policy->avatar && (is_permitted || is_owned))
        return most(verdict, judge_from(other, id));
    // A gateway may not hold an entity that a focus follows from afar.
    if (is_followed(policy, other) && (is_permitted || is_owned))
        return most(verdict, least(judge_from(other, id), EITHER));
    return verdict;
}

verdict_t judge_sight(const viewer_t *viewer, uint64_t id) {
    if (!id)
        return IN_RANGE;
    verdict_t verdict = !needs_sight(id) ? IN_RANGE : viewer->policy->lost_avatar ? EITHER : FORBIDDEN;
    for (uint64_t other = 1; other <= IDS && verdict != IN_RANGE; other++)
        verdict = most(verdict, judge_with(viewer, other, id));
    return least(verdict, judge_sight(viewer, truth.entities[id].now.parent));
}
