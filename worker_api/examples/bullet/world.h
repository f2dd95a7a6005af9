// What the example simulates: the same stack of boxes at several sites, and a projectile fired from far out.
#pragma once

#include "physics.h"

constexpr float STEP_S = 1.0f / 60;
constexpr double FRAME_RADIUS_M = 1000;

struct Site {
    const char *name;
    ambit_vec3_t ground; // the middle of its surface
};

// Far on all three axes, as on the surface of a planet.
constexpr ambit_vec3_t outwards(double distance_m) {
    return {0.48 * distance_m, 0.6 * distance_m, 0.64 * distance_m};
}

// The others are compared with the first. The second is a control: landing boxes magnify any rounding, so
// even it differs. The last shares the frame of the one before it.
constexpr Site SITES[] = {
    {"0", outwards(0)},
    {"30 m", outwards(30)},
    {"900 m", outwards(900)},
    {"10 km", outwards(1e4)},
    {"100 km", outwards(1e5)},
    {"10,000 km", outwards(1e7)},
    {"10,000 km + 900 m", outwards(1e7 + 900)},
};
constexpr size_t SITE_COUNT = sizeof SITES / sizeof *SITES;

// Box 0 is at the bottom. The last one is not in the stack: it slides along the ground beside it.
constexpr size_t BOX_COUNT = 6;
constexpr size_t TOP_BOX = BOX_COUNT - 2;

constexpr uint64_t PROJECTILE = 1;
constexpr ambit_vec3_t LAUNCH_POSITION = outwards(1e7 + 50);
constexpr ambit_vec3f_t LAUNCH_VELOCITY = {-500, 100, -10};
constexpr ambit_vec3f_t LAUNCH_SPIN = {1, 2, 3};

constexpr uint64_t box_id(size_t site, size_t box) {
    return 100 * (site + 1) + box;
}

void build_world(Physics &physics);
