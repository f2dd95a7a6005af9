// What the arena's workers and clients agree on beside arena.yaml: its measures, and the one rule of
// movement, which clients repeat to predict.
#pragma once

#include "arena_schema.h"

#include <math.h>

enum { ARENA_HALF_WIDTH_M = 48, ARENA_HALF_DEPTH_M = 20, ARENA_STEP_MS = 50 };
enum { ARENA_FIGHTER_SPEED_M_S = 6, ARENA_VEHICLE_SPEED_M_S = 15, ARENA_RELOAD_STEPS = 8 };
enum { ARENA_REACH_M = 3, ARENA_SHOT_RANGE_M = 30, ARENA_FULL_HEALTH = 100 };

static inline ambit_vec3_t arena_confine(ambit_vec3_t position) {
    return (ambit_vec3_t){fmax(-ARENA_HALF_WIDTH_M, fmin(ARENA_HALF_WIDTH_M, position.x)), 0,
                          fmax(-ARENA_HALF_DEPTH_M, fmin(ARENA_HALF_DEPTH_M, position.z))};
}

static inline double arena_stride_m(uint8_t kind) {
    return (kind == ARENA_KIND_VEHICLE ? ARENA_VEHICLE_SPEED_M_S : ARENA_FIGHTER_SPEED_M_S) * ARENA_STEP_MS /
           1000.0;
}

// Where one input takes a fighter or a vehicle.
static inline ambit_pose_t arena_step(uint8_t kind, ambit_pose_t pose, arena_step_input_t input) {
    double scale = arena_stride_m(kind) / fmax(127, hypot(input.x, input.z));
    pose.position.x += input.x * scale;
    pose.position.z += input.z * scale;
    pose.position = arena_confine(pose.position);
    pose.rotation[0] = (float)input.aim;
    return pose;
}

// The aim that faces along (x, z).
static inline double arena_aim(double x, double z) {
    return atan2(-x, -z);
}
