// Walls, doors and teams, and line of sight by brute force. One seed in five plays with them.
#pragma once

#include "tests/sim/model/rules.h"

bool plays_with_walls(void);
// Makes some of the kinds need line of sight. `place` counts the ruled kinds.
void add_sight_rules(ambit_kind_rules_t *rules, size_t place);
// Draws new walls. Each worker gives all of them, and has doors of its own open.
void choose_walls(void);
void state_walls(sim_worker_t *worker);
// One of the worker's doors, and the team of one of its entities.
void change_sight(sim_worker_t *worker, uint64_t id);

// Whether the entity or an ancestor needs line of sight.
bool may_be_occluded(uint64_t id);
// For a world at rest, and an entity that the groups allow: FORBIDDEN, EITHER, or IN_RANGE if it is in sight.
verdict_t judge_sight(const viewer_t *viewer, uint64_t id);
