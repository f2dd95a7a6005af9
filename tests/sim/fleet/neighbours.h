// What tests of fairness share: a plain of resting entities, a greedy client with one habit or another, and a
// crowd whose every snapshot can be checked for being whole.
#pragma once

#include "tests/sim/story.h"

enum { PLAIN_IDS = 1000, CROWD_IDS = 100, CROWD_SIZE = 300, GREEDY_PLAYER = 99 };

typedef enum habit {
    HABIT_HOPS,                // puts 8 discs somewhere else on every tick
    HABIT_RESIZES,             // switches 8 discs between nothing and their whole radius
    HABIT_FOLLOWS,             // follows 8 other entities on every tick
    HABIT_FOLLOWS_TELEPORTERS, // follows 8 entities that teleport on every tick
    HABIT_RECONNECTS,          // hops, and logs in again three times a second
    HABIT_STARES,              // looks at the whole plain, and keeps still
    HABITS
} habit_t;

// W spawns entities at random between (0, 0) and (side_m, side_m).
void spawn_plain(size_t count, double side_m);
ambit_focus_t random_disc_on_plain(double radius_m);
// How many of the plain's entities within the disc the client lacks.
size_t count_missing(const sim_client_t *client, ambit_focus_t focus);

// The client keeps to its habit in every step from now on, through fleet.after_step.
void add_greedy_client(habit_t habit, ambit_claims_t claims);
// Its latest session.
sim_client_t *greedy_client(void);
void calm_greedy_client(void);

// W spawns a crowd far from the plain, and moves all of it on every tick. Returns a client that sees it.
sim_client_t *add_crowd_and_watcher(uint64_t player);
// Whether the watcher holds the whole crowd as of one commit.
bool sees_crowd_whole(const sim_client_t *watcher);
