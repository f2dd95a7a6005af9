// Arithmetic on vectors of doubles, and the conversions of vectors and poses to and from floats.
#pragma once

#include <ambit/types.h>

#include <math.h>

static inline ambit_vec3_t amb_vec3_add(ambit_vec3_t a, ambit_vec3_t b) {
    return (ambit_vec3_t){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ambit_vec3_t amb_vec3_subtract(ambit_vec3_t a, ambit_vec3_t b) {
    return (ambit_vec3_t){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ambit_vec3_t amb_vec3_scale(ambit_vec3_t v, double factor) {
    return (ambit_vec3_t){v.x * factor, v.y * factor, v.z * factor};
}

// From `a` at 0 to `b` at 1, and beyond.
static inline ambit_vec3_t amb_vec3_mix(ambit_vec3_t a, ambit_vec3_t b, double share) {
    return amb_vec3_add(a, amb_vec3_scale(amb_vec3_subtract(b, a), share));
}

static inline double amb_vec3_dot(ambit_vec3_t a, ambit_vec3_t b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ambit_vec3_t amb_vec3_cross(ambit_vec3_t a, ambit_vec3_t b) {
    return (ambit_vec3_t){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double amb_vec3_length(ambit_vec3_t v) {
    return sqrt(amb_vec3_dot(v, v));
}

static inline double amb_vec3_distance(ambit_vec3_t a, ambit_vec3_t b) {
    return amb_vec3_length(amb_vec3_subtract(a, b));
}

// The largest magnitude of the three.
static inline double amb_vec3_largest(ambit_vec3_t v) {
    return fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z)));
}

static inline bool amb_vec3_equals(ambit_vec3_t a, ambit_vec3_t b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool amb_vec3_is_finite(ambit_vec3_t v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

// False for NaN too.
static inline bool amb_box_is_ordered(const ambit_box_t *box) {
    return box->min.x <= box->max.x && box->min.y <= box->max.y && box->min.z <= box->max.z;
}

static inline ambit_vec3_t amb_vec3_widen(ambit_vec3f_t v) {
    return (ambit_vec3_t){v.x, v.y, v.z};
}

static inline ambit_vec3f_t amb_vec3_narrow(ambit_vec3_t v) {
    return (ambit_vec3f_t){(float)v.x, (float)v.y, (float)v.z};
}

static inline ambit_pose_t amb_pose_widen(const ambit_posef_t *pose) {
    const float *turn = pose->rotation;
    return (ambit_pose_t){amb_vec3_widen(pose->position), {turn[0], turn[1], turn[2], turn[3]}};
}

static inline ambit_posef_t amb_pose_narrow(const ambit_pose_t *pose) {
    const float *turn = pose->rotation;
    return (ambit_posef_t){amb_vec3_narrow(pose->position), {turn[0], turn[1], turn[2], turn[3]}};
}
