// The random things that a simulated worker does to its entities. Each is noted in the truth.
#pragma once

#include "tests/sim/model/truth.h"

// Within `reach_m` of the centre on the ground, and a fifth of that in height.
ambit_vec3_t random_point(ambit_vec3_t center, double reach_m);
ambit_vec3_t random_place(void);
// Each of the groups from bit 1 to `last`, with this probability.
groups_t random_groups(unsigned last, double probability);
// One that the worker may change now, or 0.
uint64_t random_entity_of(const sim_worker_t *worker);
bool is_avatar(uint64_t id);

void spawn_at_random(sim_worker_t *worker);
void change_an_entity(sim_worker_t *worker);
void move_entities(sim_worker_t *worker);
void emit_at_random(sim_worker_t *worker);
// An entity that comes, emits an event for its viewers and goes, all in one tick.
void fire_at_random(sim_worker_t *worker);
void hand_over_at_random(sim_worker_t *worker);
// The one worker that holds it, or NULL; with how many do.
sim_worker_t *find_holder(uint64_t id, size_t *holders);
// Thaws the families whose handover is over.
void finish_handovers(void);
