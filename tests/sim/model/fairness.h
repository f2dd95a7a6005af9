// The promise of fairness: random trials in which honest clients share a gateway with a greedy one while the
// gateway runs short of CPU, and the same shortage as a fault for every other trial.
#pragma once

#include "tests/sim/fleet.h"

// Plays in a fleet that has just begun.
void play_fairness_trial(void);

// For one step of a storm: now and then a gateway's ticks grow long, come back to normal, or stall.
void vary_cpu_at_random(void);
void give_cpu_back(void);
