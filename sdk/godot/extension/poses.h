// Between Ambit's poses and Godot's transforms. Both have Y up and -Z forward.
#pragma once

#include "sdk/godot/extension/engine.h"

transform_t transform_from_render(ambit_rotation_t kind, const ambit_posef_t *render, ambit_vec3f_t scale);
transform_t transform_from_pose(ambit_rotation_t kind, const ambit_pose_t *pose, ambit_vec3_t origin);
// Drops the scale, and what of the turn the kind cannot hold. A LOOK gets an eye height of 0.
ambit_pose_t pose_from_transform(ambit_rotation_t kind, const transform_t *transform, ambit_vec3_t origin);
