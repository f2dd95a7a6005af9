// A scenario's entities, on gently turning paths over rolling ground. One seed always gives the same paths.
#pragma once

#include "tools/load/scenario.h"

#include <ambit/types.h>

typedef struct walker {
    double x, z;
    float yaw, turn_rate; // radians, and radians a second
} walker_t;

typedef struct herd {
    scenario_t scenario;
    uint64_t random;
    walker_t *walkers;
    uint64_t *ids;
    ambit_pose_t *poses; // with a yaw
} herd_t;

// False when out of memory; free it either way.
bool herd_open(herd_t *herd, const scenario_t *scenario, uint64_t seed);
// One tick.
void herd_step(herd_t *herd);
void herd_free(herd_t *herd);
