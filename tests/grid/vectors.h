// Random vectors, and comparing vectors of either precision.
#pragma once

#include "grid/vec3.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#define VEC3(...) ((ambit_vec3_t){__VA_ARGS__})

#define assert_near(actual, expected, tolerance)                                                             \
    do {                                                                                                     \
        __typeof__(actual) a_ = (actual);                                                                    \
        __typeof__(expected) e_ = (expected);                                                                \
        ck_assert_msg(                                                                                       \
            fabs((double)a_.x - e_.x) <= (tolerance) && fabs((double)a_.y - e_.y) <= (tolerance) &&          \
                fabs((double)a_.z - e_.z) <= (tolerance),                                                    \
            "%s is %.17g,%.17g,%.17g, not %.17g,%.17g,%.17g", #actual, a_.x, a_.y, a_.z, e_.x, e_.y, e_.z);  \
    } while (0)

static inline ambit_vec3_t seeded_vec3(uint64_t *seed, double reach) {
    ambit_vec3_t v;
    v.x = seeded_between(seed, -reach, reach);
    v.y = seeded_between(seed, -reach, reach);
    v.z = seeded_between(seed, -reach, reach);
    return v;
}

static inline void seeded_quaternion(uint64_t *seed, float xyzw[4]) {
    ambit_vec3_t axis = seeded_vec3(seed, 1);
    double w = seeded_between(seed, -1, 1), length = sqrt(amb_vec3_dot(axis, axis) + w * w);
    const double parts[4] = {axis.x, axis.y, axis.z, w};
    for (int i = 0; i < 4; i++)
        xyzw[i] = (float)(parts[i] / length);
}
