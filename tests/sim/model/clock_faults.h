// Workers with wrong clocks, and the checks that nobody's drawing freezes. A wrong clock is never healed.
// All of these do nothing unless fleet.clocks_are_wrong is set.
#pragma once

#include "tests/sim/fleet.h"

// Restarts a new worker with a clock that may be wrong, on a machine whose calendar may be.
void choose_clock(sim_worker_t *worker);
// Steps or stops the clock of one worker or of all, or sets the clock that a worker's next process will have.
void disturb_a_clock(void);

// In a world at rest, every client must come to draw each entity where it has been told that the entity is.
void require_drawing_at_rest(void);
// Ends the game and its audit. Each worker then walks an entity that everybody sees, and a clock is disturbed
// once more. Two seconds later every client must be drawing those entities at their speed.
void require_drawing_in_motion(void);
