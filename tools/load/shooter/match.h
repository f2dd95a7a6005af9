// One match of `shooter`, as the worker simulates it. One seed always gives the same match: the players are
// flown by seeded pilots and not by their clients, so that every network is measured on the same motion.
#pragma once

#include "tools/load/shooter/walls.h"

enum {
    MATCH_TICK_RATE = 60,
    MATCH_TICK_NS = 1000000000 / MATCH_TICK_RATE,
    MATCH_RADIUS_M = 400,

    MATCH_PLAYERS = 32,
    ARENA_WIDTH_M = 240,
    RUN_SPEED_M_S = 6,
    FULL_HEALTH = 100,
    INVENTORY_SLOTS = 40,
    INVENTORY_PERIOD_TICKS = 2 * MATCH_TICK_RATE,
    ITEMS = 1000,
    MAX_STACK = 99,

    SHOTS_PER_SECOND = 50, // of a match
    PROJECTILE_SPEED_M_S = 300,
    PROJECTILE_TICKS = MATCH_TICK_RATE / 2,
    MATCH_PROJECTILES = SHOTS_PER_SECOND * PROJECTILE_TICKS / MATCH_TICK_RATE, // in flight at once

    MATCH_SCENERY = 100000,
    SCENERY_KINDS = 600,
    SCENERY_WIDTH_M = 4096,

    // A match's entities are numbered from 0: its players, its scenery, and its projectiles as they are
    // fired.
    FIRST_SCENERY = MATCH_PLAYERS,
    FIRST_PROJECTILE = FIRST_SCENERY + MATCH_SCENERY,
};

// Which of a trial's matches one is. The matches take turns at the ids from 1, which must differ among them.
typedef struct match_place {
    uint32_t index, count;
} match_place_t;

static inline uint64_t match_id(match_place_t place, uint64_t number) {
    return number * place.count + place.index + 1;
}

static inline match_place_t match_place_of(uint64_t id, uint32_t count) {
    return (match_place_t){(uint32_t)((id - 1) % count), count};
}

static inline uint64_t match_number_of(uint64_t id, uint32_t count) {
    return (id - 1) / count;
}

// A player's hands. Angles are in radians.
typedef struct pilot {
    uint64_t random;
    double heading, yaw, pitch;
    double yaw_per_tick, pitch_per_tick;
    int ticks_left; // until it picks a new direction
} pilot_t;

typedef struct slot {
    uint16_t item, count;
} slot_t;

typedef struct player {
    ambit_pose_t pose; // with yaw, pitch and eye height
    ambit_vec3_t velocity;
    uint8_t phase, health;
    slot_t inventory[INVENTORY_SLOTS];
} player_t;

// All that changes, at one tick.
typedef struct match_state {
    int64_t tick;
    player_t players[MATCH_PLAYERS];
    uint64_t ended, fired;                       // projectiles so far; those between the two are in flight
    ambit_pose_t projectiles[MATCH_PROJECTILES]; // by their count, modulo the length
} match_state_t;

typedef struct piece {
    ambit_vec3_t position;
    float yaw;
    uint16_t variant; // below SCENERY_KINDS
} piece_t;

typedef struct match {
    match_place_t place;
    uint64_t random;
    match_state_t state;
    pilot_t pilots[MATCH_PLAYERS];
    piece_t scenery[MATCH_SCENERY];
    walls_t walls;
} match_t;

// Sets up tick 0.
void match_begin(match_t *match, match_place_t place, uint64_t seed);
void match_step(match_t *match);
// One tick. A new direction keeps a player who is at `position` inside the arena.
void pilot_step(pilot_t *pilot, ambit_vec3_t position);
