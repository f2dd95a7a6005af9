// Arithmetic on poses, for any of the rotation kinds. Pure; any thread.
#ifndef AMBIT_POSE_H
#define AMBIT_POSE_H

#include <ambit/error.h>

AMBIT_BEGIN

// How many of a pose's four rotation floats a kind uses.
AMBIT_API uint32_t ambit_rotation_floats(ambit_rotation_t kind);

// The same turn as a unit quaternion (x, y, z, w). LOOK pitches about +X, upwards, and then yaws.
AMBIT_API void ambit_rotation_to_quaternion(ambit_rotation_t kind, const float rotation[4],
                                            float quaternion[4]);

// A child's pose in the space that its parent is in, and the way back. Yaws come out within -pi to pi.
AMBIT_API ambit_pose_t ambit_pose_compose(ambit_rotation_t kind, const ambit_pose_t *parent,
                                          const ambit_pose_t *local);
AMBIT_API ambit_pose_t ambit_pose_relative(ambit_rotation_t kind, const ambit_pose_t *parent,
                                           const ambit_pose_t *absolute);

// Turns the short way round from `from` (t = 0) to `to` (t = 1); t may pass 1. `mixed` may be an input.
AMBIT_API void ambit_rotation_mix(ambit_rotation_t kind, const float from[4], const float to[4], float t,
                                  float mixed[4]);

AMBIT_END

#endif
