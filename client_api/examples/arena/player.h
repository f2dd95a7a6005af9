// One player's side of the arena: it sends input, predicts its own movement, and remembers what happened
// lately. The view itself stays in the client library.
#pragma once

#include "arena_client.h"
#include "worker_api/examples/arena/arena.h"

enum { PLAYER_RECENT = 32, PLAYER_MAX_SEEN = 2048 };

// What this player knows about an entity. -1 stands for a field that it was not sent.
typedef struct {
    uint64_t id, parent;
    uint8_t kind;
    ambit_pose_t pose; // absolute
    int team, health, ammo, medkits;
    char name[ARENA_BADGE_NAME_MAX + 1]; // printable ASCII
} sighting_t;

typedef struct {
    arena_shot_event_t shot;
    uint64_t shooter;
    uint64_t step; // in which it arrived
} tracer_t;

typedef struct {
    ambit_client_t *client;
    uint64_t avatar;
    uint64_t steps;
    ambit_client_frame_t frame; // of this step: what the screen shows, and what shots aim at

    uint64_t mover; // what takes the input: the avatar or its vehicle; 0 until the avatar is in view
    uint8_t mover_kind;
    ambit_pose_t confirmed;                  // by the worker, after input number `applied`
    ambit_pose_t predicted;                  // after input number `sent`
    uint64_t applied, sent, first_for_mover; // input numbers
    uint64_t corrections;                    // times that the worker disagreed with a prediction

    tracer_t tracers[PLAYER_RECENT]; // rings, with these totals
    arena_kill_event_t kills[PLAYER_RECENT];
    uint64_t tracer_total, kill_total;
    uint64_t leave_total;
} player_t;

// Returns 0, or the error that has closed the client.
int player_poll(player_t *player);
// Call these two every ARENA_STEP_MS, and choose the input between them.
void player_draw(player_t *player);
void player_step(player_t *player, arena_step_input_t input);
void player_heal(player_t *player);
// Makes the input fire at a point, from where the input takes the player.
void player_fire_at(const player_t *player, ambit_vec3_t point, arena_step_input_t *input);

// Zeros and -1s for an entity that is not in view.
sighting_t player_sighting(const player_t *player, uint64_t id);
// The ids in view. Returns how many.
int player_view(const player_t *player, uint64_t ids[PLAYER_MAX_SEEN]);
