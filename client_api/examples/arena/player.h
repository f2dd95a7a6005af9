// One player's side of the arena: it sends input, predicts its own movement, and remembers what happened
// lately. The view itself stays in the client library.
#pragma once

#include "worker_api/examples/arena/arena.h"

#include <ambit/client.h>

enum { PLAYER_MAX_PENDING = 64, PLAYER_RECENT = 32, PLAYER_MAX_SEEN = 2048 };

// What this player knows about an entity. -1 stands for a field that it was not sent.
typedef struct {
    uint64_t id, parent;
    uint8_t kind;
    ambit_pose_t pose; // absolute
    int team, health, ammo, medkits;
    char name[ARENA_MAX_NAME_BYTES + 1]; // printable ASCII
} sighting_t;

typedef struct {
    arena_shot_t shot;
    uint64_t shooter;
    uint64_t step; // in which it arrived
} tracer_t;

typedef struct {
    ambit_client_t *client;
    uint64_t avatar;
    uint64_t steps;

    uint64_t mover; // what takes the input: the avatar or its vehicle; 0 until the avatar is in view
    uint8_t mover_kind;
    ambit_pose_t confirmed;                    // by the worker, after input number `applied`
    ambit_pose_t predicted;                    // after input number `sent`
    uint64_t applied, sent, first_for_mover;   // input numbers
    arena_input_t pending[PLAYER_MAX_PENDING]; // by number, as a ring
    uint64_t corrections;                      // times that the worker disagreed with a prediction

    tracer_t tracers[PLAYER_RECENT]; // rings, with these totals
    arena_kill_t kills[PLAYER_RECENT];
    uint64_t tracer_total, kill_total;
    uint64_t leave_total;
} player_t;

// Returns 0, or the error that has closed the client.
int player_poll(player_t *player);
// Call it every ARENA_STEP_MS.
void player_step(player_t *player, arena_input_t input);
void player_heal(player_t *player);

// Zeros and -1s for an entity that is not in view.
sighting_t player_sighting(const player_t *player, uint64_t id);
// The ids in view. Returns how many.
int player_view(const player_t *player, uint64_t ids[PLAYER_MAX_SEEN]);
