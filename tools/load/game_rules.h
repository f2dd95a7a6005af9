// The part that each entity plays in a scenario with a game, by its id alone, so that the worker, the clients
// and the referee agree without talking. Without a game, all are plain roots that everybody may see.
#pragma once

#include "tools/load/scenario.h"

enum {
    FIELD_NAME,   // for everyone; never changes
    FIELD_HEALTH, // for the entity's team
    FIELD_BAG,    // of an avatar, for its owner
    FIELD_PHASE,  // sampled, with or without a game
    TEAMS = 4,
    HEALTH_PERIOD_TICKS = 5 * LOAD_TICK_RATE,
    BAG_PERIOD_TICKS = 2 * LOAD_TICK_RATE,
    EVENT_PERIOD_TICKS = 50 * LOAD_TICK_RATE,
    RIDER_HEIGHT_M = 2,
};

static inline bool game_is_avatar(const scenario_t *scenario, uint64_t id) {
    return scenario->game && id <= scenario->clients;
}

// A group.
static inline uint64_t game_team(uint64_t id) {
    return 1 + id % TEAMS;
}

// A tenth of the others ride on the entity before them.
static inline uint64_t game_root(const scenario_t *scenario, uint64_t id) {
    return scenario->game && id > scenario->clients && id % 10 == 0 ? id - 1 : id;
}

// One in 25 is for its own team's eyes only. None of these rides or has a rider.
static inline bool game_is_stealthy(const scenario_t *scenario, uint64_t id) {
    return scenario->game && id > scenario->clients && id % 25 == 3;
}

static inline bool game_may_see(const scenario_t *scenario, uint64_t viewer, uint64_t id) {
    return !game_is_stealthy(scenario, id) || game_team(id) == game_team(viewer);
}

// A rider never moves by itself.
static inline bool game_has_phase(const scenario_t *scenario, uint64_t id) {
    return scenario->sampled && game_root(scenario, id) == id;
}

// An animation's, which takes every value in 256 ticks.
static inline uint8_t game_phase(uint64_t id, int64_t tick) {
    return (uint8_t)(37 * id + 13 * (uint64_t)tick);
}

// Bit n: the viewer gets field n of the entity.
static inline uint32_t game_fields_seen(const scenario_t *scenario, uint64_t viewer, uint64_t id) {
    uint32_t phase = game_has_phase(scenario, id) ? 1u << FIELD_PHASE : 0;
    if (!scenario->game)
        return phase;
    return phase | 1u << FIELD_NAME | (game_team(id) == game_team(viewer) ? 1u << FIELD_HEALTH : 0) |
           (id == viewer ? 1u << FIELD_BAG : 0);
}

// Health holds the number of the tick that last changed it: 0, and then each tick that is the entity's turn.
static inline uint32_t game_health(uint64_t id, int64_t tick) {
    int64_t since = (tick - (int64_t)(id % HEALTH_PERIOD_TICKS) + HEALTH_PERIOD_TICKS) % HEALTH_PERIOD_TICKS;
    return tick > 0 && tick > since ? (uint32_t)(tick - since) : 0;
}
