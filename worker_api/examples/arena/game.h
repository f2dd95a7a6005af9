// The arena's rules: what joins, inputs and messages do to its entities.
#pragma once

#include "actors.h"
#include "border.h"
#include "scene.h"
#include "shots.h"

// Players' ids end below this one. Bots, vehicles and crates count on from it.
#define GAME_FIRST_OWN_ID (UINT64_C(1) << 63)

typedef struct {
    ambit_worker_t *worker;
    border_t border;
    actors_t actors;
    scene_t scene;
} game_t;

// Both return 0 or an Ambit error. A fighter without a start of its own, at (0, 0), starts at its base.
int game_spawn(game_t *game, uint64_t id, uint8_t kind, ambit_vec3_t position);
int game_spawn_fighter(game_t *game, uint64_t id, arena_team_t team, ambit_vec3_t start, const void *name,
                       size_t name_size);

void game_handle(game_t *game, const ambit_worker_event_t *event);
// `steps` have passed since the last call: more than one if the worker was held up.
void game_tick(game_t *game, int64_t steps);
// One step of a fighter, from its player's INPUT event or, with NULL, from its bot.
void game_play(game_t *game, uint64_t fighter, arena_step_input_t input, const ambit_worker_event_t *event);
