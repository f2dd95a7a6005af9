// Workers that retire in the middle of a game, and start again empty once they may exit.
#pragma once

#include "tests/sim/model/truth.h"

// Does nothing while another worker is retiring, or if there is no other.
void retire_at_random(void);
void restart_the_retired(void);
// Runs until no worker is retiring. Returns whether one was.
bool finish_retirements(void);
// It has handed everything over, so its game has nothing left to do.
bool has_left_the_game(const sim_worker_t *worker);
