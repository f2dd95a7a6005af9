// What the game does with sampled fields, and what clients may hold of them.
#pragma once

#include "tests/sim/model/truth.h"

// Adds or removes one, or gives it another size or audience.
void define_sampled(sim_worker_t *worker, uint64_t id);
// Changes a few bytes of some of the worker's entities.
void change_sampled(sim_worker_t *worker);

// Whether the player's client has this sampled field exactly as the state has it for these groups: the same
// bytes, or none.
bool holds_sampled(uint64_t player, uint64_t id, uint32_t slot, const entity_state_t *state, groups_t groups);
