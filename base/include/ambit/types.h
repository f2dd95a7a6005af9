// The plain values that every Ambit library shares. Metres and radians; Y up, right-handed, -Z forward.
//
// Build a program against the headers of the release whose libraries it runs with. A struct that starts with
// `size` may change between releases, so the library refuses a size other than its own with AMBIT_ESIZE, and
// a size of 0 with AMBIT_EINVAL. Get one that you pass in from its _defaults function. For one that the
// library fills, zero it and set `size` to its sizeof. No other struct ever changes its size or layout, so
// those may stand in arrays. Enums are 32 bits wide and may gain values; a bool is one byte.
//
// Each _defaults function is inline, so that it has the size that you compiled with. From another language,
// call the _init function that it wraps. No pointer may be NULL unless a comment allows it.
#ifndef AMBIT_TYPES_H
#define AMBIT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A DLL exports its functions by a list, and a caller needs no mark on them.
#if defined(__GNUC__) && !defined(_WIN32)
#define AMBIT_API __attribute__((visibility("default")))
#else
#define AMBIT_API
#endif

#ifdef __cplusplus
#define AMBIT_BEGIN extern "C" {
#define AMBIT_END }
#else
#define AMBIT_BEGIN
#define AMBIT_END
#endif

// Limits that clients, gateways and workers share.
enum {
    AMBIT_MAX_KIND = 65535,
    AMBIT_MAX_FOCI = 8,
    AMBIT_MAX_INPUT_BYTES = 256,
    AMBIT_MAX_MESSAGE_BYTES = 65536,
    AMBIT_MAX_TARGETS = 64,       // of a shot, with their ancestors
    AMBIT_MAX_SAMPLED_BYTES = 64, // of an entity's sampled fields together
};

typedef struct ambit_vec3 {
    double x, y, z;
} ambit_vec3_t;

typedef struct ambit_vec3f {
    float x, y, z;
} ambit_vec3f_t;

typedef struct ambit_box {
    ambit_vec3_t min, max;
} ambit_box_t;

// The precision of a world's positions. ANY is only for options: it takes whatever the world has.
typedef enum ambit_profile {
    AMBIT_PROFILE_ANY = 0,
    AMBIT_PROFILE_LARGE = 1,   // f64
    AMBIT_PROFILE_COMPACT = 2, // f32
} ambit_profile_t;

// What the four floats of a pose's rotation mean in a world. Unused ones are 0. ANY is only for options.
typedef enum ambit_rotation {
    AMBIT_ROTATION_ANY = 0,
    AMBIT_ROTATION_NONE = 1,
    AMBIT_ROTATION_YAW = 2,        // yaw about +Y; 0 faces -Z
    AMBIT_ROTATION_LOOK = 3,       // yaw, pitch, eye height in metres; children turn with the yaw alone
    AMBIT_ROTATION_QUATERNION = 4, // x, y, z, w
} ambit_rotation_t;

// Absolute for a root entity; relative to the parent for a child.
typedef struct ambit_pose {
    ambit_vec3_t position;
    float rotation[4];
} ambit_pose_t;

typedef struct ambit_posef {
    ambit_vec3f_t position;
    float rotation[4];
} ambit_posef_t;

// A sampled field between two of its samples, each of `size` bytes. To draw it in steps, take `from`.
typedef struct ambit_blend {
    const uint8_t *from, *to;
    uint32_t size;
    float fraction; // of the way from one to the other: 0 to 1
} ambit_blend_t;

// Where a player looks, as its client or its worker sets it.
typedef enum ambit_focus_kind {
    AMBIT_FOCUS_DISC = 1,   // center, radius_m
    AMBIT_FOCUS_FOLLOW = 2, // entity (0 is the avatar), radius_m
    AMBIT_FOCUS_BOX = 3,    // box
} ambit_focus_kind_t;

typedef struct ambit_focus {
    ambit_focus_kind_t kind;
    uint64_t entity;
    ambit_vec3_t center;
    double radius_m;
    ambit_box_t box;
} ambit_focus_t;

// Why an entity left a client's view. The client's library gives MISSING and WORLD_CHANGED.
typedef enum ambit_leave_cause {
    AMBIT_LEAVE_DESTROYED = 1,
    AMBIT_LEAVE_OUT_OF_RANGE = 2,
    AMBIT_LEAVE_HIDDEN = 3,
    AMBIT_LEAVE_MISSING = 4,       // it was gone after a resume, for a reason that the client missed
    AMBIT_LEAVE_WORLD_CHANGED = 5, // the client moved to another world
    AMBIT_LEAVE_OCCLUDED = 6,      // it went out of the player's line of sight
} ambit_leave_cause_t;

// A part of a field's value that has changed: `size` bytes at `offset` of the new value stand where
// `old_size` bytes stood. The sizes differ for an insertion or a removal, which moves the bytes behind it.
typedef struct ambit_field_change {
    uint32_t offset, size, old_size;
} ambit_field_change_t;

// What happens when an absolute position crosses an interface as floats in a large world.
typedef enum ambit_float_policy {
    AMBIT_FLOATS_WARN = 0, // logs once
    AMBIT_FLOATS_ALLOW = 1,
    AMBIT_FLOATS_ERROR = 2, // the call fails with AMBIT_EFLOAT
} ambit_float_policy_t;

typedef enum ambit_log_level {
    AMBIT_LOG_DEBUG = 0,
    AMBIT_LOG_INFO = 1,
    AMBIT_LOG_WARNING = 2,
    AMBIT_LOG_ERROR = 3,
} ambit_log_level_t;

// Called on the caller's thread, from inside a library call. The message lives until it returns.
typedef void (*ambit_log_fn)(void *context, ambit_log_level_t level, const char *message);

#endif
