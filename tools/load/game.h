// The worker's side of a scenario with a game: riders, teams, fields that change, events and avatars.
#pragma once

#include "tools/load/scenario.h"

#include <ambit/worker.h>

typedef struct game {
    const scenario_t *scenario;
    ambit_worker_t *worker;
    uint64_t player_zero; // client n is this player plus n
    uint64_t events;
} game_t;

// Turns the riders' poses into the local ones that they keep.
void game_seat_riders(const scenario_t *scenario, ambit_pose_t *poses);
// Before each commit, the first of which is tick 0. Returns 0 or an Ambit error.
int game_tick(game_t *game, int64_t tick, const ambit_pose_t *poses);
void game_take_event(game_t *game, const ambit_worker_event_t *event);
