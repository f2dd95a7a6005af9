// Counts by cell, in two seeds of five: the right to them, foci that are wide enough for coarse cells, and
// what a client must then hold, by brute force.
#pragma once

#include "tests/sim/model/rules.h"

// These draw no random number in the other seeds.
bool random_right_to_counts(void);
void widen_at_random(ambit_focus_t *focus);

// At rest: what is wrong with the client's counts, or NULL.
const char *wrong_counts(const viewer_t *viewer);
