#include "tools/load/shooter/match.h"

#include "tools/cli/random.h"

#include <math.h>

enum { HIT_SHARE = 5, HIT_DAMAGE = 13 }; // one projectile in so many hurts a player

static const double stride_m = (double)RUN_SPEED_M_S / MATCH_TICK_RATE;
static const double max_pitch = 0.5;
static const float eye_height_m = 1.6f;

static double ground_height_m(double x, double z) {
    return 2 * sin(x / 9) * cos(z / 7);
}

static int random_below(uint64_t *random, int count) {
    return (int)random_between(random, 0, count);
}

static double random_sign(uint64_t *random) {
    return random_below(random, 2) ? 1 : -1;
}

static ambit_vec3_t random_ground(uint64_t *random, double width_m) {
    double x = random_between(random, -0.5, 0.5) * width_m;
    double z = random_between(random, -0.5, 0.5) * width_m;
    return (ambit_vec3_t){x, ground_height_m(x, z), z};
}

static bool leg_stays_inside(const pilot_t *pilot, ambit_vec3_t from) {
    double length_m = pilot->ticks_left * stride_m;
    return fmax(fabs(from.x - length_m * sin(pilot->heading)),
                fabs(from.z - length_m * cos(pilot->heading))) < ARENA_WIDTH_M / 2.0;
}

void pilot_step(pilot_t *pilot, ambit_vec3_t position) {
    uint64_t *random = &pilot->random;
    if (!pilot->ticks_left) {
        pilot->ticks_left = MATCH_TICK_RATE / 5 + random_below(random, MATCH_TICK_RATE * 4 / 5 + 1);
        do
            pilot->heading = random_between(random, -M_PI, M_PI);
        while (!leg_stays_inside(pilot, position));
        // At least one step of a 10-bit yaw in every tick.
        pilot->yaw_per_tick = random_between(random, 0.5, 3) / MATCH_TICK_RATE;
        pilot->yaw_per_tick *= random_sign(random);
        pilot->pitch_per_tick =
            (random_between(random, -max_pitch, max_pitch) - pilot->pitch) / pilot->ticks_left;
    }
    pilot->ticks_left--;
    pilot->yaw = remainder(pilot->yaw + pilot->yaw_per_tick, 2 * M_PI);
    pilot->pitch += pilot->pitch_per_tick;
}

// The speed is along the ground, so a slope changes all three parts of the velocity.
static void run(player_t *player, const pilot_t *pilot) {
    ambit_vec3_t from = player->pose.position;
    double ahead_x = -sin(pilot->heading), ahead_z = -cos(pilot->heading);
    double rise_m = ground_height_m(from.x + stride_m * ahead_x, from.z + stride_m * ahead_z) - from.y;
    double level_m = stride_m * stride_m / hypot(stride_m, rise_m);
    ambit_vec3_t to = {from.x + level_m * ahead_x, 0, from.z + level_m * ahead_z};
    to.y = ground_height_m(to.x, to.z);
    player->pose = (ambit_pose_t){to, {(float)pilot->yaw, (float)pilot->pitch, eye_height_m}};
    player->velocity = (ambit_vec3_t){(to.x - from.x) * MATCH_TICK_RATE, (to.y - from.y) * MATCH_TICK_RATE,
                                      (to.z - from.z) * MATCH_TICK_RATE};
    player->phase += 7; // a pace of 0.6 s
}

// Always to another item.
static void refill(slot_t *slot, uint64_t *random) {
    slot->item = (uint16_t)((slot->item + 1 + random_below(random, ITEMS - 1)) % ITEMS);
    slot->count = (uint16_t)(1 + random_below(random, MAX_STACK));
}

static void fly(ambit_pose_t *projectile) {
    double step_m = (double)PROJECTILE_SPEED_M_S / MATCH_TICK_RATE;
    double yaw = projectile->rotation[0], pitch = projectile->rotation[1];
    projectile->position.x -= step_m * cos(pitch) * sin(yaw);
    projectile->position.y += step_m * sin(pitch);
    projectile->position.z -= step_m * cos(pitch) * cos(yaw);
}

static uint64_t fired_by(int64_t tick) {
    return tick > 0 ? (uint64_t)tick * SHOTS_PER_SECOND / MATCH_TICK_RATE : 0;
}

static void step_projectiles(match_t *match) {
    match_state_t *state = &match->state;
    for (; state->ended < fired_by(state->tick - PROJECTILE_TICKS); state->ended++) {
        uint8_t *health = &state->players[random_below(&match->random, MATCH_PLAYERS)].health;
        if (state->ended % HIT_SHARE == 0)
            *health = *health > HIT_DAMAGE ? (uint8_t)(*health - HIT_DAMAGE) : FULL_HEALTH;
    }
    for (uint64_t n = state->ended; n < state->fired; n++)
        fly(&state->projectiles[n % MATCH_PROJECTILES]);
    for (; state->fired < fired_by(state->tick); state->fired++) {
        ambit_pose_t muzzle = state->players[state->fired % MATCH_PLAYERS].pose;
        muzzle.position.y += eye_height_m;
        muzzle.rotation[2] = 0;
        state->projectiles[state->fired % MATCH_PROJECTILES] = muzzle;
    }
}

void match_step(match_t *match) {
    int64_t tick = ++match->state.tick;
    for (int n = 0; n < MATCH_PLAYERS; n++) {
        player_t *player = &match->state.players[n];
        pilot_step(&match->pilots[n], player->pose.position);
        run(player, &match->pilots[n]);
        if (tick % INVENTORY_PERIOD_TICKS == n * INVENTORY_PERIOD_TICKS / MATCH_PLAYERS)
            refill(&player->inventory[random_below(&match->random, INVENTORY_SLOTS)], &match->random);
    }
    step_projectiles(match);
}

void match_begin(match_t *match, match_place_t place, uint64_t seed) {
    match->place = place;
    match->random = amb_mix64(amb_mix64(seed) + place.index);
    match->state = (match_state_t){0};
    match->walls.count = 0;
    uint64_t *random = &match->random;
    for (int n = 0; n < MATCH_PLAYERS; n++) {
        player_t *player = &match->state.players[n];
        player->pose = (ambit_pose_t){random_ground(random, ARENA_WIDTH_M), {0, 0, eye_height_m}};
        player->phase = (uint8_t)random_below(random, 256);
        player->health = FULL_HEALTH;
        for (int slot = 0; slot < INVENTORY_SLOTS; slot++)
            refill(&player->inventory[slot], random);
        match->pilots[n] = (pilot_t){.random = amb_mix64(*random)};
    }
    for (piece_t *piece = match->scenery; piece < match->scenery + MATCH_SCENERY; piece++) {
        piece->position = random_ground(random, SCENERY_WIDTH_M);
        piece->yaw = (float)random_between(random, -M_PI, M_PI);
        piece->variant = (uint16_t)random_below(random, SCENERY_KINDS);
    }
}
