// What the arena's workers and clients agree on: the kinds, the bytes, and the one rule of movement, which
// clients repeat to predict. Numbers are little-endian. The floor is y = 0, and yaw 0 faces -Z.
#pragma once

#include <ambit/types.h>
#include <math.h>

enum { ARENA_HALF_WIDTH_M = 48, ARENA_HALF_DEPTH_M = 20, ARENA_STEP_MS = 50 };
enum { ARENA_FIGHTER_SPEED_M_S = 6, ARENA_VEHICLE_SPEED_M_S = 15, ARENA_RELOAD_STEPS = 8 };
enum { ARENA_REACH_M = 3, ARENA_SHOT_RANGE_M = 30, ARENA_FULL_HEALTH = 100, ARENA_MAX_NAME_BYTES = 15 };

// Teams are Ambit groups. A token may name one as its first group, and has the player's name as its data.
enum { ARENA_RED = 1, ARENA_BLUE = 2 };

// A player's fighter has the player's id. A driver is the child of its vehicle, and owns it.
enum { ARENA_FIGHTER = 1, ARENA_VEHICLE = 2, ARENA_CRATE = 3 };

// A fighter's fields.
enum {
    ARENA_FIELD_BADGE = 0,     // for everyone: the team's byte, then the name
    ARENA_FIELD_HEALTH = 1,    // for the team: one byte
    ARENA_FIELD_INVENTORY = 2, // for the owner: arena_inventory_t
};

typedef struct {
    uint8_t ammo, medkits;
} arena_inventory_t;

// One is sent every ARENA_STEP_MS, to the vehicle while driving and otherwise to the fighter.
typedef struct {
    int8_t x, z; // where to go: -127 to 127
    uint8_t aim; // the yaw, in 256ths of a turn
    uint8_t buttons;
} arena_input_t;

enum { ARENA_BUTTON_FIRE = 1, ARENA_BUTTON_USE = 2 }; // USE boards or leaves a vehicle: set it for one input

enum {
    ARENA_EVENT_SHOT = 1, // unreliable, to those who see the shooter: arena_shot_t
    ARENA_EVENT_KILL = 2, // reliable, to the world: arena_kill_t
};

typedef struct {
    float from_x, from_z, to_x, to_z;
    uint64_t victim; // 0 for a miss
} arena_shot_t;

typedef struct {
    uint64_t shooter, victim;
} arena_kill_t;

// A message goes to a fighter, and starts with one of these bytes.
enum {
    ARENA_MESSAGE_HEAL = 1, // the sender uses a medkit
    ARENA_MESSAGE_HIT = 2,  // from another worker, followed by the shooter's id
};

static inline ambit_vec3_t arena_confine(ambit_vec3_t position) {
    return (ambit_vec3_t){fmax(-ARENA_HALF_WIDTH_M, fmin(ARENA_HALF_WIDTH_M, position.x)), 0,
                          fmax(-ARENA_HALF_DEPTH_M, fmin(ARENA_HALF_DEPTH_M, position.z))};
}

static inline double arena_stride_m(uint8_t kind) {
    return (kind == ARENA_VEHICLE ? ARENA_VEHICLE_SPEED_M_S : ARENA_FIGHTER_SPEED_M_S) * ARENA_STEP_MS /
           1000.0;
}

// Where one input takes a fighter or a vehicle.
static inline ambit_pose_t arena_step(uint8_t kind, ambit_pose_t pose, arena_input_t input) {
    double scale = arena_stride_m(kind) / fmax(127, hypot(input.x, input.z));
    pose.position.x += input.x * scale;
    pose.position.z += input.z * scale;
    pose.position = arena_confine(pose.position);
    pose.rotation[0] = (float)remainder(input.aim * M_PI / 128, 2 * M_PI);
    return pose;
}

// The aim that faces along (x, z).
static inline uint8_t arena_aim(double x, double z) {
    return (uint8_t)lround(atan2(-x, -z) * 128 / M_PI);
}
