// What the arena's workers and clients agree on beside arena.yaml: its measures, and the one rule of
// movement, which clients repeat to predict.
#pragma once

#include "arena_schema.h"

#include <math.h>

enum { ARENA_HALF_WIDTH_M = 48, ARENA_HALF_DEPTH_M = 20, ARENA_STEP_MS = 50 };
enum { ARENA_FIGHTER_SPEED_M_S = 6, ARENA_VEHICLE_SPEED_M_S = 15, ARENA_RELOAD_STEPS = 8 };
enum { ARENA_REACH_M = 3, ARENA_SHOT_RANGE_M = 30, ARENA_FULL_HEALTH = 100 };

// Each runs along z.
typedef struct {
    double x, z, half_length_m;
} arena_wall_t;

enum { ARENA_WALL_COUNT = 7 };
static const arena_wall_t ARENA_WALLS[ARENA_WALL_COUNT] = {
    {-35, -10, 6}, {-28, 6, 9}, {-17, -17, 5}, {0, -16, 6}, {17, -17, 5}, {28, 6, 9}, {35, -10, 6}};
#define ARENA_WALL_HALF_THICKNESS_M 0.4
#define ARENA_WALL_CLEARANCE_M 1.2 // from its middle line and its ends. It is more than any stride

static inline bool arena_is_walled(double x, double z) {
    for (const arena_wall_t *wall = ARENA_WALLS; wall < ARENA_WALLS + ARENA_WALL_COUNT; wall++)
        if (fabs(x - wall->x) < ARENA_WALL_CLEARANCE_M &&
            fabs(z - wall->z) < wall->half_length_m + ARENA_WALL_CLEARANCE_M)
            return true;
    return false;
}

static inline ambit_vec3_t arena_confine(ambit_vec3_t position) {
    return (ambit_vec3_t){fmax(-ARENA_HALF_WIDTH_M, fmin(ARENA_HALF_WIDTH_M, position.x)), 0,
                          fmax(-ARENA_HALF_DEPTH_M, fmin(ARENA_HALF_DEPTH_M, position.z))};
}

static inline double arena_stride_m(uint8_t kind) {
    return (kind == ARENA_KIND_VEHICLE ? ARENA_VEHICLE_SPEED_M_S : ARENA_FIGHTER_SPEED_M_S) * ARENA_STEP_MS /
           1000.0;
}

// Where one input takes a fighter or a vehicle. It slides along walls.
static inline ambit_pose_t arena_step(uint8_t kind, ambit_pose_t pose, arena_step_input_t input) {
    double scale = arena_stride_m(kind) / fmax(127, hypot(input.x, input.z));
    ambit_vec3_t *at = &pose.position;
    bool is_stuck = arena_is_walled(at->x, at->z); // a token may start a fighter anywhere
    if (is_stuck || !arena_is_walled(at->x + input.x * scale, at->z))
        at->x += input.x * scale;
    if (is_stuck || !arena_is_walled(at->x, at->z + input.z * scale))
        at->z += input.z * scale;
    pose.position = arena_confine(pose.position);
    pose.rotation[0] = (float)input.aim;
    return pose;
}

// The aim that faces along (x, z).
static inline double arena_aim(double x, double z) {
    return atan2(-x, -z);
}
