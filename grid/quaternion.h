// Unit quaternions in double, so that turning a long offset adds no error to that of the float rotation.
#pragma once

#include "grid/vec3.h"

typedef struct amb_quaternion {
    ambit_vec3_t axis; // x, y, z
    double w;
} amb_quaternion_t;

// Normalises. All zeros, as in a pose that was never given a rotation, is no turn.
static inline amb_quaternion_t amb_quaternion_load(const float xyzw[4]) {
    amb_quaternion_t q = {{xyzw[0], xyzw[1], xyzw[2]}, xyzw[3]};
    double length = sqrt(amb_vec3_dot(q.axis, q.axis) + q.w * q.w);
    if (length == 0)
        return (amb_quaternion_t){.w = 1};
    return (amb_quaternion_t){amb_vec3_scale(q.axis, 1 / length), q.w / length};
}

static inline void amb_quaternion_store(amb_quaternion_t q, float xyzw[4]) {
    xyzw[0] = (float)q.axis.x;
    xyzw[1] = (float)q.axis.y;
    xyzw[2] = (float)q.axis.z;
    xyzw[3] = (float)q.w;
}

static inline amb_quaternion_t amb_quaternion_inverse(amb_quaternion_t q) {
    return (amb_quaternion_t){amb_vec3_scale(q.axis, -1), q.w};
}

// Turns by b first, then by a.
static inline amb_quaternion_t amb_quaternion_multiply(amb_quaternion_t a, amb_quaternion_t b) {
    ambit_vec3_t sum = amb_vec3_add(amb_vec3_scale(b.axis, a.w), amb_vec3_scale(a.axis, b.w));
    return (amb_quaternion_t){amb_vec3_add(sum, amb_vec3_cross(a.axis, b.axis)),
                              a.w * b.w - amb_vec3_dot(a.axis, b.axis)};
}

static inline ambit_vec3_t amb_quaternion_rotate(amb_quaternion_t q, ambit_vec3_t v) {
    ambit_vec3_t twice = amb_vec3_scale(amb_vec3_cross(q.axis, v), 2);
    return amb_vec3_add(v, amb_vec3_add(amb_vec3_scale(twice, q.w), amb_vec3_cross(q.axis, twice)));
}
