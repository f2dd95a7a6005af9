// Rewinds in the simulation: workers ask where every entity was at some inputs, and the answers are checked
// against the game's own record.
#pragma once

#include "tests/sim/model/truth.h"

static const double MAX_REWIND_S = 1;

// Takes INPUT and REWOUND events.
void rewinds_note_event(const sim_worker_t *worker, const ambit_worker_event_t *event);
