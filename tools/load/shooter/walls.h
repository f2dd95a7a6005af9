// The walls of `shooter --walls N`, and what they hide by brute force. They are higher than anybody can look,
// so the ground plan decides. Players run through them, which keeps the motion that of a match without.
#pragma once

#include <ambit/worker.h>

enum { MAX_WALLS = 2000 };

typedef struct wall {
    double x, z, yaw, half_length_m;
} wall_t;

typedef struct walls {
    uint32_t count;
    wall_t items[MAX_WALLS];
} walls_t;

void walls_place(walls_t *walls, uint32_t count, uint64_t seed);
// With the rules that make `player_kind` need line of sight. Returns 0 or an Ambit error.
int walls_publish(const walls_t *walls, ambit_worker_t *worker, const char *world, uint16_t player_kind);

// Whether no wall comes near the line between two players.
bool walls_surely_show(const walls_t *walls, ambit_vec3_t a, ambit_vec3_t b);
// Whether one wall hides them from each other, wherever they can run in a gateway's default look-ahead.
bool walls_surely_hide(const walls_t *walls, ambit_vec3_t a, ambit_vec3_t b);
