// The arena's walls: what they hide, and what they stop. arena.h says where they stand.
#pragma once

#include "arena.h"

#include <ambit/worker.h>

// Gives the gateways the walls, and makes fighters and vehicles need line of sight. Returns 0 or an Ambit
// error.
int walls_build(ambit_worker_t *worker);
// The first wall on the way from `from` along the unit vector `way`, within `*length_m`, which it shortens to
// there; or NULL. Walls count as `margin_m` longer at each end.
const arena_wall_t *walls_stop(ambit_vec3_t from, ambit_vec2_t way, double margin_m, double *length_m);
