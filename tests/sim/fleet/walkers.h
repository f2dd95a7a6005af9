// What tests of clocks share. Each worker walks one entity along x at a steady speed, by the fleet's true
// time, and the client draws a frame in every step.
#pragma once

#include "tests/sim/story.h"

enum { MAX_WALKERS = 3, HOUR_S = 3600 };
static const double SPEED = 2, RECOVERY_S = 2;

// How an entity has been drawn since begin_watching.
typedef struct walk {
    double x, least_speed, most_speed, most_behind_s;
    int64_t drawn_ns;
    size_t frames;
    bool lay_in_the_future;
} walk_t;

extern walk_t walks[MAX_WALKERS + 1]; // by id
extern int64_t frame_time_ns;

double true_x(void);
void walk(sim_worker_t *worker);
// The game's clock is `ahead_s` ahead. The worker walks the entity `id`, unless that is 0.
sim_worker_t *add_walker(const char *name, uint64_t id, double ahead_s);
// Makes C.
void add_viewer(void);
// G, C and that many workers, of which W is the first.
void stage_walkers(size_t count);

typedef enum wrong_clock { OF_THE_GAME, OF_THE_MACHINE, FROM_THE_START, WRONG_CLOCKS } wrong_clock_t;

void start_with_clock(sim_worker_t *worker, wrong_clock_t wrong, double ahead_s);

void begin_watching(void);
// Watches for longer than the client remembers jitter, so that a late correction would show.
void assert_all_walk_smoothly(void);
// The same, after RECOVERY_S.
void assert_recovers(void);
