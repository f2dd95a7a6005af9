// The workloads of `ambit load`, as one table. The constants are those of all but shooter.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    LOAD_TICK_RATE = 20,
    LOAD_TICK_NS = 1000000000 / LOAD_TICK_RATE,
    LOAD_RADIUS_M = 120,
    LOAD_SPEED_M_S = 5
};

// Without matches, entities have the ids from 1, and client n follows entity n.
typedef struct scenario {
    const char *name;
    uint32_t entities, clients;
    double width_m;    // of the ground, which has its middle at the origin
    bool round;        // a disc, which keeps its width; else a square, which keeps its density
    bool game;         // with the parts that game_rules.h gives out
    bool scopes;       // with the kinds and foci of scopes.h
    bool sampled;      // every mover has a sampled field that changes on every tick
    uint32_t cap;      // the max_visible of the walkers' kind, or 0
    uint32_t counting; // so many clients, from the first, also get counts of the whole ground
    uint32_t matches;  // of shooter; else 0
    uint32_t walls;    // in each match
} scenario_t;

// These end with a zeroed entry, and have the same order.
extern const scenario_t scenarios[];
extern const char *const scenario_names[];

// `name` is one of scenario_names. A count of 0 is the scenario's own, times `scale`. Matches are multiplied
// whole.
scenario_t scenario_resize(const char *name, double scale, uint32_t entities, uint32_t clients);
