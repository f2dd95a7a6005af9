// What prediction would save on `city`, and what it would cost. A predicted record holds the same layers of
// low bits as now, read against a line through two acknowledged ticks rather than against the latest value.
// The gateway would keep each entity's recent positions, and size a record for each age that clients' acks
// have.
#include "proto/pose_section.h"
#include "tools/load/herd.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { HISTORY = 8, AGES = 5, LINE_TICKS = 2, TICKS = 60, DROP = 2, ROTATION_BITS = 8 };

typedef struct steps {
    int32_t axis[3];
} steps_t;

static double cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static steps_t on_line(const steps_t *older, const steps_t *acked, int age) {
    steps_t guess;
    for (int i = 0; i < 3; i++)
        guess.axis[i] = acked->axis[i] + (acked->axis[i] - older->axis[i]) * age / LINE_TICKS;
    return guess;
}

static unsigned layers_between(const steps_t *guess, const steps_t *actual) {
    int reach = abs(actual->axis[0] - guess->axis[0]) | abs(actual->axis[1] - guess->axis[1]) << DROP |
                abs(actual->axis[2] - guess->axis[2]);
    return (unsigned)(32 - __builtin_clz((unsigned)reach | 8) + 1) / AMB_LAYER_BITS;
}

static bool decodes(const steps_t *guess, const steps_t *actual, unsigned layers) {
    int64_t held[3] = {guess->axis[0], guess->axis[1], guess->axis[2]};
    const int64_t steps[3] = {actual->axis[0], actual->axis[1], actual->axis[2]};
    amb_apply_layers(held, amb_layer_steps(steps, DROP), layers, DROP);
    return !memcmp(held, steps, sizeof steps);
}

static double record_bytes(unsigned layers) {
    return (ROTATION_BITS + amb_layers_width(layers, DROP)) / 8.0;
}

enum { ENTITIES = 50000 };
static steps_t history[HISTORY][ENTITIES], latest[ENTITIES];
static uint8_t layers_by_age[ENTITIES][AGES];

static const steps_t *at_tick(int tick, int entity) {
    return &history[tick % HISTORY][entity];
}

// The work that prediction adds to a gateway's tick, before any client's turn.
static void predict(int tick) {
    for (int e = 0; e < ENTITIES; e++) {
        history[tick % HISTORY][e] = latest[e];
        for (int age = 1; age <= AGES; age++) {
            steps_t guess = on_line(at_tick(tick - age - LINE_TICKS, e), at_tick(tick - age, e), age);
            layers_by_age[e][age - 1] = (uint8_t)layers_between(&guess, &latest[e]);
        }
    }
}

int main(void) {
    static const amb_pose_format_t format = {
        AMBIT_PROFILE_LARGE, AMB_CODEC_CELL, 0.01, AMBIT_ROTATION_YAW, 8, DROP};
    static herd_t herd;
    scenario_t city = scenario_resize("city", 1, ENTITIES, 0);
    if (!herd_open(&herd, &city, 1))
        return EXIT_FAILURE;
    double spent_ns = 0, plain_bytes = 0, predicted_bytes = 0;
    for (int tick = HISTORY; tick < 2 * HISTORY + TICKS; tick++) {
        herd_step(&herd);
        for (int e = 0; e < ENTITIES; e++) {
            amb_coded_pose_t coded = amb_pose_encode(&format, &herd.poses[e]);
            latest[e] =
                (steps_t){{(int32_t)coded.steps[0], (int32_t)coded.steps[1], (int32_t)coded.steps[2]}};
        }
        double start_ns = cpu_ns();
        predict(tick);
        if (tick < 2 * HISTORY)
            continue;
        spent_ns += cpu_ns() - start_ns;
        for (int e = 0, age = 1 + tick % AGES; e < ENTITIES; e++) {
            steps_t guess = on_line(at_tick(tick - age - LINE_TICKS, e), at_tick(tick - age, e), age);
            if (!decodes(&guess, &latest[e], layers_by_age[e][age - 1]))
                return EXIT_FAILURE;
            predicted_bytes += record_bytes(layers_by_age[e][age - 1]);
            plain_bytes += record_bytes(layers_between(at_tick(tick - age, e), &latest[e]));
        }
    }
    printf("{\"plain_bytes\": %.2f, \"predicted_bytes\": %.2f, \"ns_per_client_tick\": %.0f}\n",
           plain_bytes / TICKS / ENTITIES, predicted_bytes / TICKS / ENTITIES,
           spent_ns / TICKS / city.clients);
    return 0;
}
