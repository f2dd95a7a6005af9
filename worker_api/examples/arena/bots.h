// Fighters without a player. They remember nothing, so whichever worker holds one can play it.
#pragma once

#include "game.h"

// Returns 0 or an Ambit error.
int bots_spawn(game_t *game, uint64_t id, arena_team_t team);
void bots_play(game_t *game, int64_t time_ns);
