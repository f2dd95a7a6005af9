#include "tools/load/referee.h"

#include "tools/load/count_referee.h"
#include "tools/load/game_rules.h"
#include "tools/load/scopes.h"

#include <float.h>
#include <math.h>

enum { STALE_TICKS = LOAD_TICK_RATE / 2, STALE_COUNT_TICKS = LOAD_TICK_RATE };

static const double DOUBT_RAD = 0.001;
static const double INCUMBENT_SHARE = 0.95; // as the manual states it

typedef struct hearing {
    const referee_t *referee;
    const observed_view_t *observed_view;
    int64_t tick;
    faults_t *faults;
    bool failed;
} hearing_t;

bool referee_open(referee_t *referee, const scenario_t *scenario, leave_rule_t leave) {
    *referee =
        (referee_t){.lock = PTHREAD_MUTEX_INITIALIZER,
                    .scenario = *scenario,
                    .leave = leave,
                    .positions = calloc((size_t)scenario->entities * REFEREE_TICKS, sizeof(ambit_vec3f_t))};
    if (scenario->scopes)
        referee->yaws = calloc((size_t)scenario->clients * REFEREE_TICKS, sizeof *referee->yaws);
    return referee->positions && (referee->yaws || !scenario->scopes);
}

static ambit_vec3f_t *positions_at(const referee_t *referee, int64_t tick) {
    return referee->positions + (size_t)(tick % REFEREE_TICKS) * referee->scenario.entities;
}

static float *yaws_at(const referee_t *referee, int64_t tick) {
    return referee->yaws + (size_t)(tick % REFEREE_TICKS) * referee->scenario.clients;
}

void referee_record(referee_t *referee, int64_t time_ns, const ambit_pose_t *poses) {
    pthread_mutex_lock(&referee->lock);
    if (!referee->ticks)
        referee->first_ns = time_ns;
    for (size_t i = 0; referee->yaws && i < referee->scenario.clients; i++)
        yaws_at(referee, referee->ticks)[i] = poses[i].rotation[0];
    ambit_vec3f_t *positions = positions_at(referee, referee->ticks++);
    for (size_t i = 0; i < referee->scenario.entities; i++)
        positions[i] = (ambit_vec3f_t){(float)poses[i].position.x, (float)poses[i].position.y,
                                       (float)poses[i].position.z};
    pthread_mutex_unlock(&referee->lock);
}

static int64_t tick_of(const referee_t *referee, int64_t time_ns) {
    return committed_tick(time_ns - referee->first_ns, LOAD_TICK_NS, referee->ticks);
}

static bool remembers(const referee_t *referee, int64_t tick) {
    return tick >= 0 && tick >= referee->ticks - REFEREE_TICKS;
}

static double distance_squared(ambit_vec3f_t a, ambit_vec3f_t b) {
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z;
}

// Beyond half a step, once the float that the referee keeps has been allowed for.
static double excess_m(double seen, float truth, double resolution_m) {
    return fabs(seen - truth) - resolution_m / 2 - fabsf(truth) * FLT_EPSILON - 1e-9;
}

static void charge(hearing_t *hearing, fault_t fault) {
    hearing->failed |= !amb_array_push(hearing->faults, fault);
}

// Whether the client's foci held a root in that tick, had they been so much longer and wider.
static bool foci_hold(const hearing_t *hearing, int64_t tick, uint64_t id, double more_m, double more_rad) {
    const referee_t *referee = hearing->referee;
    uint64_t viewer = hearing->observed_view->follows;
    ambit_vec3f_t from = positions_at(referee, tick)[viewer - 1], to = positions_at(referee, tick)[id - 1];
    uint16_t kind = referee->scenario.scopes ? scopes_kind(&referee->scenario, id) : SCOPES_PLAIN;
    static const double RADII_M[] = {[SCOPES_PLAIN] = LOAD_RADIUS_M,
                                     [SCOPES_LOOT] = LOOT_RANGE_M,
                                     [SCOPES_VEHICLE] = VEHICLE_RANGE_M,
                                     [SCOPES_MARKER] = MINIMAP_RADIUS_M};
    double away_squared = distance_squared(from, to), radius_m = RADII_M[kind] + more_m;
    if (away_squared <= radius_m * radius_m)
        return true;
    if (!referee->scenario.scopes || kind == SCOPES_LOOT || sqrt(away_squared) > SCOPE_LENGTH_M + more_m)
        return false;
    double yaw = yaws_at(referee, tick)[viewer - 1];
    double ahead_m = -sin(yaw) * (to.x - from.x) - cos(yaw) * (to.z - from.z);
    return ahead_m >= sqrt(away_squared) * cos(SCOPES_HALF_ANGLE_RAD + SCOPES_CONE_MARGIN_RAD + more_rad);
}

static bool has_outstayed(const hearing_t *hearing, uint64_t id) {
    const referee_t *referee = hearing->referee;
    double more_m = referee->leave.exit_margin_m + hearing->observed_view->resolution_m;
    int64_t since = hearing->tick - (int64_t)ceil(referee->leave.linger_s * LOAD_TICK_RATE) - 1;
    for (int64_t tick = hearing->tick; tick >= since && remembers(referee, tick); tick--)
        if (foci_hold(hearing, tick, id, more_m, SCOPES_CONE_MARGIN_RAD + DOUBT_RAD))
            return false;
    return true;
}

// Metres from where the worker had it, or 0 if that is within the codec's promise.
static double misplacement_m(const hearing_t *hearing, const observed_entity_t *observed_entity,
                             int64_t tick) {
    uint64_t root = game_root(&hearing->referee->scenario, observed_entity->id);
    ambit_vec3f_t truth = positions_at(hearing->referee, tick)[root - 1];
    ambit_vec3_t seen = observed_entity->position;
    double step_m = hearing->observed_view->resolution_m;
    if (root != observed_entity->id) {
        // Two rounded poses, and a mount's rounded rotation, which tilts a quaternion a little.
        seen.y -= RIDER_HEIGHT_M;
        step_m = 2 * step_m + 0.05;
    }
    if (excess_m(seen.x, truth.x, step_m) <= 0 && excess_m(seen.y, truth.y, step_m) <= 0 &&
        excess_m(seen.z, truth.z, step_m) <= 0)
        return 0;
    return hypot(hypot(seen.x - truth.x, seen.y - truth.y), seen.z - truth.z);
}

static void examine(hearing_t *hearing, const observed_entity_t *observed_entity, double away_m) {
    const scenario_t *scenario = &hearing->referee->scenario;
    uint64_t id = observed_entity->id, viewer = hearing->observed_view->follows;
    uint32_t fields = game_fields_seen(scenario, viewer, id);
    int64_t tick = tick_of(hearing->referee, observed_entity->time_ns);
    double off_m = tick < 0                            ? NAN
                   : remembers(hearing->referee, tick) ? misplacement_m(hearing, observed_entity, tick)
                                                       : 0;
    bool health_is_stale =
        fields & 1u << FIELD_HEALTH && observed_entity->health < game_health(id, hearing->tick - STALE_TICKS);
    if (!game_may_see(scenario, viewer, id) || observed_entity->fields & ~fields)
        charge(hearing, (fault_t){FAULT_LEAKED, id, away_m, 0});
    else if (off_m != 0)
        charge(hearing, (fault_t){FAULT_MISPLACED, id, off_m, 0});
    else if (game_has_phase(scenario, id) && observed_entity->phase != game_phase(id, tick))
        charge(hearing, (fault_t){FAULT_WRONG_VALUE, id, away_m, 0});
    else if (has_outstayed(hearing, game_root(scenario, id)))
        charge(hearing, (fault_t){FAULT_SURPLUS, id, away_m, 0});
    else if (hearing->tick - tick > STALE_TICKS)
        charge(hearing, (fault_t){FAULT_STALE, id, (double)(hearing->tick - tick) / LOAD_TICK_RATE,
                                  observed_entity->time_ns});
    else if (observed_entity->fields != fields || health_is_stale)
        charge(hearing, (fault_t){FAULT_FIELDS, id, away_m, 0});
}

// How near a root must be to be owed a place, and the furthest one in a view that is over the cap, or 0.
typedef struct cap_verdict {
    double owed_within_m;
    uint64_t surplus;
} cap_verdict_t;

static cap_verdict_t judge_cap(const hearing_t *hearing, const ambit_vec3f_t *positions) {
    const observed_view_t *view = hearing->observed_view;
    const scenario_t *scenario = &hearing->referee->scenario;
    uint64_t roots = 0, furthest = 0;
    double furthest_m = 0;
    for (size_t i = 0; scenario->cap && i < view->entities.count; i++) {
        uint64_t id = view->entities.items[i].id;
        if (!id || id > scenario->entities || game_root(scenario, id) != id)
            continue;
        double away_m = sqrt(distance_squared(positions[id - 1], positions[view->follows - 1]));
        roots++;
        furthest = away_m >= furthest_m ? id : furthest;
        furthest_m = fmax(furthest_m, away_m);
    }
    return (cap_verdict_t){scenario->cap && roots >= scenario->cap ? furthest_m * INCUMBENT_SHARE : INFINITY,
                           roots > scenario->cap ? furthest : 0};
}

// The only worker sends all of its counts of one tick together.
static bool has_recent_counts(const hearing_t *hearing) {
    const referee_t *referee = hearing->referee;
    const observed_view_t *view = hearing->observed_view;
    if (view->follows > referee->scenario.counting)
        return !view->counts.count;
    for (int64_t tick = referee->ticks - 1;
         tick >= hearing->tick - STALE_COUNT_TICKS && remembers(referee, tick); tick--)
        if (counts_match(&referee->scenario, view->follows, positions_at(referee, tick), view->counts.items,
                         view->counts.count))
            return true;
    return false;
}

static void hear(hearing_t *hearing) {
    if (!has_recent_counts(hearing))
        charge(hearing, (fault_t){FAULT_COUNTS, 0, (double)STALE_COUNT_TICKS / LOAD_TICK_RATE, 0});
    const observed_view_t *observed_view = hearing->observed_view;
    const ambit_vec3f_t *positions = positions_at(hearing->referee, hearing->tick);
    ambit_vec3f_t center = positions[observed_view->follows - 1];
    double doubt_m = observed_view->resolution_m + 0.001;
    cap_verdict_t cap = judge_cap(hearing, positions);
    const scenario_t *scenario = &hearing->referee->scenario;
    size_t next = 0;
    for (uint64_t id = 1; id <= scenario->entities; id++) {
        double away_squared = distance_squared(positions[game_root(scenario, id) - 1], center);
        bool is_held = next < observed_view->entities.count && observed_view->entities.items[next].id == id;
        if (id == cap.surplus)
            charge(hearing,
                   (fault_t){FAULT_SURPLUS, observed_view->entities.items[next++].id, sqrt(away_squared), 0});
        else if (is_held)
            examine(hearing, &observed_view->entities.items[next++], sqrt(away_squared));
        else if (foci_hold(hearing, hearing->tick, game_root(scenario, id), -doubt_m, -DOUBT_RAD) &&
                 sqrt(away_squared) < cap.owed_within_m - doubt_m &&
                 game_may_see(scenario, observed_view->follows, id))
            charge(hearing, (fault_t){FAULT_MISSING, id, sqrt(away_squared), 0});
    }
    for (; next < observed_view->entities.count; next++)
        charge(hearing, (fault_t){FAULT_SURPLUS, observed_view->entities.items[next].id, NAN, 0});
}

bool referee_judge(referee_t *referee, const observed_view_t *observed_view, faults_t *faults) {
    pthread_mutex_lock(&referee->lock);
    hearing_t hearing = {.referee = referee,
                         .observed_view = observed_view,
                         .tick = tick_of(referee, observed_view->time_ns),
                         .faults = faults};
    bool can_tell = remembers(referee, hearing.tick);
    faults->count = 0;
    if (can_tell)
        hear(&hearing);
    pthread_mutex_unlock(&referee->lock);
    return can_tell && !hearing.failed;
}

void referee_free(referee_t *referee) {
    free(referee->positions);
    free(referee->yaws);
}
