#include "measure.h"

#include "world.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

constexpr int STEPS = 600;
constexpr double ONE_FRAME_RADIUS_M = 1e12; // everything stays in the default frame, as in a plain engine

struct Outcome {
    double stray_m[SITE_COUNT];      // the farthest that any box ever was from its twin at the first site
    double top_height_m[SITE_COUNT]; // at the end
    double slide_m[SITE_COUNT];
    double flight_error_m; // the worst over the flight
    double velocity_error, spin_error;
    int migrations;
    size_t frames;
};

static double distance(ambit_vec3_t a, ambit_vec3_t b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

static ambit_vec3_t widen(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

static ambit_vec3_t on_site(const Physics &physics, size_t site, size_t box) {
    ambit_vec3_t absolute = physics.position(box_id(site, box)), ground = SITES[site].ground;
    return {absolute.x - ground.x, absolute.y - ground.y, absolute.z - ground.z};
}

static void compare_stacks(const Physics &physics, Outcome &outcome) {
    for (size_t site = 0; site < SITE_COUNT; site++) {
        for (size_t box = 0; box < BOX_COUNT; box++)
            outcome.stray_m[site] = std::max(outcome.stray_m[site],
                                             distance(on_site(physics, site, box), on_site(physics, 0, box)));
        outcome.top_height_m[site] = on_site(physics, site, TOP_BOX).y;
        outcome.slide_m[site] = on_site(physics, site, BOX_COUNT - 1).x;
    }
}

// Against Bullet's own integration, semi-implicit Euler, worked out in double.
static void compare_flight(const Physics &physics, int steps, Outcome &outcome) {
    double time_s = steps * double{STEP_S}, gravity = ambit_frames_defaults().gravity.y;
    ambit_vec3_t position = {LAUNCH_POSITION.x + LAUNCH_VELOCITY.x * time_s,
                             LAUNCH_POSITION.y + LAUNCH_VELOCITY.y * time_s +
                                 gravity * time_s * (time_s + STEP_S) / 2,
                             LAUNCH_POSITION.z + LAUNCH_VELOCITY.z * time_s};
    ambit_vec3_t velocity = {LAUNCH_VELOCITY.x, LAUNCH_VELOCITY.y + gravity * time_s, LAUNCH_VELOCITY.z};
    const btRigidBody &body = physics.body(PROJECTILE);
    outcome.flight_error_m =
        std::max(outcome.flight_error_m, distance(physics.position(PROJECTILE), position));
    outcome.velocity_error = distance(widen(body.getLinearVelocity()), velocity);
    outcome.spin_error =
        distance(widen(body.getAngularVelocity()), {LAUNCH_SPIN.x, LAUNCH_SPIN.y, LAUNCH_SPIN.z});
}

static Outcome run(double frame_radius_m) {
    Physics physics(frame_radius_m);
    build_world(physics);
    Outcome outcome{};
    for (int steps = 1; steps <= STEPS; steps++) {
        physics.step(STEP_S);
        compare_stacks(physics, outcome);
        compare_flight(physics, steps, outcome);
    }
    outcome.migrations = physics.migrations();
    outcome.frames = physics.frame_count();
    return outcome;
}

static void print(const char *title, const Outcome &outcome) {
    std::printf("%s\n  %-18s %16s %14s %10s\n", title, "stack at", "strays by (mm)", "top box (m)",
                "slide (m)");
    for (size_t site = 0; site < SITE_COUNT; site++)
        std::printf("  %-18s %16.3f %14.3f %10.3f\n", SITES[site].name, outcome.stray_m[site] * 1000,
                    outcome.top_height_m[site], outcome.slide_m[site]);
    std::printf(
        "  projectile: off by %.3f m, %.4f m/s and %.4f rad/s after %d migrations; frames in use: %zu\n\n",
        outcome.flight_error_m, outcome.velocity_error, outcome.spin_error, outcome.migrations,
        outcome.frames);
}

static bool claim(bool holds, const char *text) {
    std::printf("%-7s %s\n", holds ? "ok" : "FAILED", text);
    return holds;
}

static bool behaves_like_first(const Outcome &outcome, size_t site) {
    return outcome.stray_m[site] < 0.03 &&
           std::abs(outcome.top_height_m[site] - outcome.top_height_m[0]) < 0.001;
}

bool measure() {
    Outcome with = run(FRAME_RADIUS_M), without = run(ONE_FRAME_RADIUS_M);
    print("With frames of radius 1,000 m", with);
    print("Without frames", without);
    constexpr size_t FAR = SITE_COUNT - 2, OFF_CENTER = SITE_COUNT - 1;
    bool ok = claim(std::abs(with.top_height_m[0] - 2.25) < 0.01 && with.slide_m[0] > 1,
                    "at the origin the stack stands and the loose box slides");
    ok &= claim(behaves_like_first(with, FAR) && behaves_like_first(with, OFF_CENTER),
                "with frames both stacks at 10,000 km keep within 3 cm of that, and end as high to 1 mm");
    ok &= claim(!behaves_like_first(without, FAR) && without.stray_m[FAR] > 0.5,
                "without frames a box there strays by more than its own edge");
    ok &= claim(with.migrations >= 3 && with.velocity_error < 0.01 && with.spin_error < 0.01,
                "the projectile crosses frames and keeps its velocity and spin");
    ok &= claim(with.flight_error_m < 0.05 && without.flight_error_m > 10,
                "it keeps within 5 cm of its path with frames, and misses by over 10 m without");
    return ok;
}
