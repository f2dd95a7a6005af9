// Rules by kind, and foci that are narrowed. Two seeds in five play with them, on a few kinds only.
#pragma once

#include "tests/sim/model/truth.h"

bool plays_with_kinds(void);
// One of the few kinds if the seed plays with them, or else `any`.
uint16_t playable_kind(uint16_t any);
// Zeroed if it has none.
const ambit_kind_rules_t *kind_rules_of(uint16_t kind);
// 0 if it has none.
double kind_range_m(uint16_t kind);
// Likewise.
uint32_t kind_cap(uint16_t kind);
// Whether the world or any kind has a cap.
bool has_any_cap(void);

// Draws new rules, and has every worker that runs state them.
void choose_kind_rules(void);
void state_kind_rules(sim_worker_t *worker);

narrowing_t random_narrowing(const ambit_focus_t *focus);
// As the libraries take them. They point into `foci`.
void list_narrow_foci(const foci_t *foci, ambit_narrow_focus_t narrow[FOCI]);
void set_random_max_cone(sim_worker_t *worker, const char *world, uint64_t player, policy_t *policy);
