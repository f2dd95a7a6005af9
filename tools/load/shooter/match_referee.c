#include "tools/load/shooter/match_referee.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    STALE_TICKS = MATCH_TICK_RATE / 2,
    HIDDEN_TICKS = MATCH_TICK_RATE / 2, // longer than a gateway goes on sending what has gone out of sight
    TELLING_PROJECTILES = 10, // a view that should have this many has some, however late its packets are
    PUBLIC_FIELDS = HAS_PHASE | HAS_VELOCITY | HAS_HEALTH,
};

typedef struct hearing {
    const match_referee_t *referee;
    const match_view_t *view;
    const match_state_t *state; // of the view's tick
    faults_t *faults;
    bool failed;
} hearing_t;

void match_referee_begin(match_referee_t *referee, const match_t *match, leave_rule_t leave) {
    referee->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    referee->match = match;
    referee->leave = leave;
    referee->ticks = 0;
}

void match_referee_record(match_referee_t *referee, int64_t time_ns) {
    pthread_mutex_lock(&referee->lock);
    if (!referee->ticks)
        referee->first_ns = time_ns;
    referee->states[referee->ticks++ % MATCH_REFEREE_TICKS] = referee->match->state;
    pthread_mutex_unlock(&referee->lock);
}

static int64_t tick_at(const match_referee_t *referee, int64_t time_ns) {
    return committed_tick(time_ns - referee->first_ns, MATCH_TICK_NS, referee->ticks);
}

// NULL if the tick is not remembered.
static const match_state_t *state_of(const match_referee_t *referee, int64_t tick) {
    bool is_remembered = tick >= 0 && tick >= referee->ticks - MATCH_REFEREE_TICKS;
    return is_remembered ? &referee->states[tick % MATCH_REFEREE_TICKS] : NULL;
}

// NULL if the entity does not exist in that state.
static const ambit_vec3_t *position_in(const match_referee_t *referee, const match_state_t *state,
                                       uint64_t number) {
    if (number < FIRST_SCENERY)
        return &state->players[number].pose.position;
    if (number < FIRST_PROJECTILE)
        return &referee->match->scenery[number - FIRST_SCENERY].position;
    uint64_t count = number - FIRST_PROJECTILE;
    bool flies = count >= state->ended && count < state->fired;
    return flies ? &state->projectiles[count % MATCH_PROJECTILES].position : NULL;
}

static double away_m(const hearing_t *hearing, const match_state_t *state, ambit_vec3_t position) {
    return distance_m(position, state->players[hearing->view->viewer].pose.position);
}

static bool is_within(ambit_vec3_t seen, ambit_vec3_t truth, double tolerance) {
    return fabs(seen.x - truth.x) <= tolerance && fabs(seen.y - truth.y) <= tolerance &&
           fabs(seen.z - truth.z) <= tolerance;
}

static void charge(hearing_t *hearing, fault_t fault) {
    hearing->failed |= !amb_array_push(hearing->faults, fault);
}

static uint32_t looks_of(const match_t *match, uint64_t number) {
    return number < FIRST_SCENERY ? LOOKS_PLAYER
           : number < FIRST_PROJECTILE
               ? LOOKS_SCENERY + (uint32_t)match->scenery[number - FIRST_SCENERY].variant
               : LOOKS_PROJECTILE;
}

static uint32_t fields_of(const hearing_t *hearing, uint64_t number) {
    return number >= FIRST_SCENERY           ? 0
           : number == hearing->view->viewer ? PUBLIC_FIELDS | HAS_INVENTORY
                                             : PUBLIC_FIELDS;
}

static bool has_long_been_hidden(const hearing_t *hearing, uint64_t number) {
    for (int64_t ago = 0; ago <= HIDDEN_TICKS; ago++) {
        const match_state_t *state = state_of(hearing->referee, hearing->state->tick - ago);
        if (!state || !walls_surely_hide(&hearing->referee->match->walls,
                                         state->players[hearing->view->viewer].pose.position,
                                         state->players[number].pose.position))
            return false;
    }
    return true;
}

static bool has_outstayed(const hearing_t *hearing, uint64_t number) {
    const match_referee_t *referee = hearing->referee;
    if (number >= FIRST_PROJECTILE)
        return number - FIRST_PROJECTILE < hearing->state->ended;
    if (number < FIRST_SCENERY && has_long_been_hidden(hearing, number))
        return true;
    double limit_m = MATCH_RADIUS_M + referee->leave.exit_margin_m + hearing->view->resolution_m;
    int64_t since = hearing->state->tick - (int64_t)ceil(referee->leave.linger_s * MATCH_TICK_RATE) - 1;
    const match_state_t *state = hearing->state;
    for (; state && state->tick >= since; state = state_of(referee, state->tick - 1))
        if (away_m(hearing, state, *position_in(referee, state, number)) <= limit_m)
            return false;
    return true;
}

// The latest tick in which the player had the value that the client has of this field, or -1.
static int64_t latest_tick_with(const hearing_t *hearing, uint64_t number, uint32_t field) {
    const player_t *seen = &hearing->view->players[number];
    const match_state_t *state = state_of(hearing->referee, hearing->referee->ticks - 1);
    for (; state; state = state_of(hearing->referee, state->tick - 1)) {
        const player_t *truth = &state->players[number];
        if (field == HAS_HEALTH ? seen->health == truth->health
                                : !memcmp(seen->inventory, truth->inventory, sizeof seen->inventory))
            return state->tick;
    }
    return -1;
}

// The same for the oldest of its fields that are not sampled.
static int64_t fields_tick(const hearing_t *hearing, const sighting_t *sighting, uint64_t number) {
    int64_t tick = hearing->state->tick;
    for (uint32_t field = HAS_HEALTH; field <= HAS_INVENTORY; field <<= 1) {
        int64_t latest = sighting->fields & field ? latest_tick_with(hearing, number, field) : tick;
        tick = latest < tick ? latest : tick;
    }
    return tick;
}

// Sampled fields come with the pose, so no delay explains one that is missing.
static bool samples_are_of(const player_t *truth, const sighting_t *sighting, const player_t *seen) {
    return sighting->fields & HAS_PHASE && sighting->fields & HAS_VELOCITY && seen->phase == truth->phase &&
           is_within(seen->velocity, truth->velocity, VELOCITY_TOLERANCE_M_S);
}

// Metres from where the worker had it, NAN if it had it nowhere, or 0 if that is within the codec's promise.
static double misplacement_m(const hearing_t *hearing, const sighting_t *sighting,
                             const ambit_vec3_t *truth) {
    if (!truth)
        return NAN;
    // A compact world holds floats.
    double tolerance_m =
        hearing->view->resolution_m / 2 + fmax(fabs(truth->x), fabs(truth->z)) * FLT_EPSILON + 1e-6;
    return is_within(sighting->position, *truth, tolerance_m) ? 0 : distance_m(sighting->position, *truth);
}

static void examine(hearing_t *hearing, const sighting_t *sighting) {
    const match_referee_t *referee = hearing->referee;
    match_place_t place = referee->match->place;
    uint64_t id = sighting->id, number = match_number_of(id, place.count);
    bool rests = number >= FIRST_SCENERY && number < FIRST_PROJECTILE;
    int64_t now = hearing->state->tick, tick = rests ? now : tick_at(referee, sighting->time_ns);
    const match_state_t *posed = state_of(referee, tick);
    double away = away_m(hearing, hearing->state, sighting->position);
    double off_m = tick < 0 ? NAN
                   : posed  ? misplacement_m(hearing, sighting, position_in(referee, posed, number))
                            : 0;
    uint32_t fields = fields_of(hearing, number);
    if (match_place_of(id, place.count).index != place.index || sighting->fields & ~fields)
        charge(hearing, (fault_t){FAULT_LEAKED, id, away, 0});
    else if (off_m != 0)
        charge(hearing, (fault_t){FAULT_MISPLACED, id, off_m, 0});
    else if (sighting->looks != looks_of(referee->match, number) ||
             fields_tick(hearing, sighting, number) < 0 ||
             (fields && posed &&
              !samples_are_of(&posed->players[number], sighting, &hearing->view->players[number])))
        charge(hearing, (fault_t){FAULT_WRONG_VALUE, id, away, 0});
    else if (has_outstayed(hearing, number))
        charge(hearing, (fault_t){FAULT_SURPLUS, id, away, 0});
    else if (now - tick > STALE_TICKS)
        charge(hearing,
               (fault_t){FAULT_STALE, id, (double)(now - tick) / MATCH_TICK_RATE, sighting->time_ns});
    else if (sighting->fields != fields || now - fields_tick(hearing, sighting, number) > STALE_TICKS)
        charge(hearing, (fault_t){FAULT_FIELDS, id, away, 0});
}

// Charges an entity that is not in the view, if it should be.
static bool is_missed(hearing_t *hearing, uint64_t number) {
    double away = away_m(hearing, hearing->state, *position_in(hearing->referee, hearing->state, number));
    bool is_due = away < MATCH_RADIUS_M - hearing->view->resolution_m - 0.001;
    const player_t *players = hearing->state->players;
    if (number < FIRST_SCENERY && number != hearing->view->viewer)
        is_due &=
            walls_surely_show(&hearing->referee->match->walls, players[hearing->view->viewer].pose.position,
                              players[number].pose.position);
    if (is_due)
        charge(hearing, (fault_t){FAULT_MISSING, match_id(hearing->referee->match->place, number), away, 0});
    return is_due;
}

static void hear(hearing_t *hearing) {
    const sighting_t *next = hearing->view->entities.items, *end = next + hearing->view->entities.count;
    match_place_t place = hearing->referee->match->place;
    uint64_t first_flying = FIRST_PROJECTILE + hearing->state->ended, projectiles_missed = 0;
    for (uint64_t number = 0; number < FIRST_PROJECTILE + hearing->state->fired;
         number = number + 1 == FIRST_PROJECTILE ? first_flying : number + 1) {
        bool is_seen = false;
        for (; next < end && next->id <= match_id(place, number); next++) {
            is_seen = next->id == match_id(place, number);
            examine(hearing, next);
        }
        projectiles_missed += !is_seen && is_missed(hearing, number) && number >= FIRST_PROJECTILE;
    }
    while (next < end)
        examine(hearing, next++);
    bool has_projectile = hearing->view->entities.count && end[-1].id >= match_id(place, FIRST_PROJECTILE);
    if (!has_projectile && projectiles_missed >= TELLING_PROJECTILES)
        charge(hearing, (fault_t){FAULT_NO_PROJECTILES, UINT64_MAX, (double)projectiles_missed, 0});
}

bool match_referee_judge(match_referee_t *referee, const match_view_t *view, faults_t *faults) {
    pthread_mutex_lock(&referee->lock);
    hearing_t hearing = {.referee = referee,
                         .view = view,
                         .state = state_of(referee, tick_at(referee, view->time_ns)),
                         .faults = faults};
    faults->count = 0;
    if (hearing.state)
        hear(&hearing);
    pthread_mutex_unlock(&referee->lock);
    return hearing.state && !hearing.failed;
}
