// Local physics frames, so that a single-precision engine works anywhere in a large world. A frame is one
// scene of your engine, with its zero at an absolute origin; its axes are the world's and it never moves.
// This keeps track of which body belongs in which frame, and tells you in events. It knows no engine.
// Bodies in different frames do not collide: group those that must stay together. One thread at a time.
#ifndef AMBIT_FRAMES_H
#define AMBIT_FRAMES_H

#include <ambit/error.h>

AMBIT_BEGIN

enum { AMBIT_DEFAULT_FRAME = 0 }; // at the world's origin, and never removed

typedef struct ambit_frames ambit_frames_t;

typedef struct ambit_frames_options {
    uint32_t size;
    uint32_t max_frames;   // 4,096
    double radius_m;       // a frame contains what is within this distance of its origin; 100,000
    double margin_radii;   // a body migrates so far beyond the radius; 0.2
    double look_ahead_s;   // 1
    ambit_vec3f_t gravity; // (0, -9.81, 0)
} ambit_frames_options_t;

// A body as its engine holds it. Only the position depends on the frame.
typedef struct ambit_body_state {
    ambit_posef_t local;
    ambit_vec3f_t linear_velocity;
    ambit_vec3f_t angular_velocity;
} ambit_body_state_t;

typedef struct ambit_physics_frame {
    uint64_t id; // never used again
    ambit_vec3_t origin;
    ambit_vec3f_t gravity;
    size_t bodies;
} ambit_physics_frame_t;

typedef enum ambit_frames_event_type {
    AMBIT_FRAME_ADDED = 1,   // make a scene for `frame`
    AMBIT_FRAME_REMOVED = 2, // destroy it; it is empty
    AMBIT_FRAME_GRAVITY = 3, // give it frame.gravity
    AMBIT_BODY_JOINED = 4,   // put the new `body` into it, at `state`
    AMBIT_BODY_MIGRATED = 5, // take `body` out of `from_frame` and put it into `frame`, at `state`
} ambit_frames_event_type_t;

typedef struct ambit_frames_event {
    ambit_frames_event_type_t type;
    ambit_physics_frame_t frame;
    uint64_t body;
    uint64_t from_frame;
    ambit_body_state_t state;
    uint64_t reserved[4];
} ambit_frames_event_t;

AMBIT_API void ambit_frames_options_init(ambit_frames_options_t *options, uint32_t size);

static inline ambit_frames_options_t ambit_frames_defaults(void) {
    ambit_frames_options_t options;
    ambit_frames_options_init(&options, sizeof options);
    return options;
}

// The first event adds the default frame. AMBIT_EINVAL, AMBIT_ENOTFINITE, AMBIT_ENOMEM.
AMBIT_API int ambit_frames_open(const ambit_frames_options_t *options, ambit_frames_t **frames);
// Takes NULL.
AMBIT_API void ambit_frames_close(ambit_frames_t *frames);

// Apply all events, in order, before the engine's next step. Skip types that you do not know.
AMBIT_API bool ambit_frames_next_event(ambit_frames_t *frames, ambit_frames_event_t *event);

// A body joins its group's frame, or else the nearest that contains it, or else a new one centred on it.
// Group 0 is none. These three change nothing when they fail: AMBIT_EEXISTS or AMBIT_ENOTFOUND for the body,
// AMBIT_ENOTFINITE, AMBIT_ELIMIT past max_frames or the range of a float, AMBIT_ENOMEM.
AMBIT_API int ambit_frames_add(ambit_frames_t *frames, uint64_t body, uint64_t group,
                               const ambit_pose_t *absolute);
// Take it out of its scene yourself. To teleport a body, remove it and add it again.
AMBIT_API int ambit_frames_remove(ambit_frames_t *frames, uint64_t body);
// The members of a group are always in one frame, so the body may migrate, with the state last reported.
AMBIT_API int ambit_frames_set_group(ambit_frames_t *frames, uint64_t body, uint64_t group);

// Call after each step, with every body whose state changed. A body, or a group by its mean position, that is
// beyond the radius and the margin goes to the frame that contains the place where it will be in
// look_ahead_s, or else to one that contains it now, or else to a new one centred on it. Returns how many
// bodies migrated. AMBIT_EBUSY, doing nothing, while events are unread. Otherwise an error (as for
// ambit_frames_add) is the first one met: that body keeps its frame and the others are handled.
AMBIT_API int ambit_frames_update(ambit_frames_t *frames, const uint64_t *bodies,
                                  const ambit_body_state_t *states, size_t count);

// The latest absolute poses, ready to publish. Migrating does not change a resting body's by one bit.
// AMBIT_ENOTFOUND.
AMBIT_API int ambit_frames_poses(const ambit_frames_t *frames, const uint64_t *bodies, size_t count,
                                 ambit_pose_t *absolute);

// The frame that a body is in, and the nearest one that contains a position. AMBIT_ENOTFOUND.
AMBIT_API int ambit_frames_of(const ambit_frames_t *frames, uint64_t body, ambit_physics_frame_t *frame);
AMBIT_API int ambit_frames_at(const ambit_frames_t *frames, ambit_vec3_t absolute,
                              ambit_physics_frame_t *frame);
AMBIT_API size_t ambit_frames_count(const ambit_frames_t *frames);

// For every frame, present and future. AMBIT_ENOTFINITE, AMBIT_ENOMEM.
AMBIT_API int ambit_frames_set_gravity(ambit_frames_t *frames, ambit_vec3f_t gravity);
AMBIT_API ambit_vec3f_t ambit_frames_gravity(const ambit_frames_t *frames);
// For the frame at a position, while it lasts. Where there is none, setting gives AMBIT_ENOTFOUND, and
// reading gives what a new frame would get.
AMBIT_API int ambit_frames_set_gravity_at(ambit_frames_t *frames, ambit_vec3_t absolute,
                                          ambit_vec3f_t gravity);
AMBIT_API ambit_vec3f_t ambit_frames_gravity_at(const ambit_frames_t *frames, ambit_vec3_t absolute);

AMBIT_END

#endif
