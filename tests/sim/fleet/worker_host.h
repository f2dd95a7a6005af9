// A machine that runs a game on the worker library: it polls every step, commits every tick, and keeps the
// events. Tests call the library on `api` between steps, or from the hooks.
#pragma once

#include "tests/sim/fleet/gateway_host.h"
#include "tests/sim/fleet/link.h"

#include <ambit/worker.h>

enum { AVATAR_IDS = 1000000000 }; // with makes_avatars, a player's avatar is this plus the player's id

// An event with its own copies of the world, peer, text, claims and data. It has no family, targets or
// rewound entities.
typedef ambit_worker_event_t worker_news_t;

// The game's clock, which stamps its commits.
typedef enum game_clock {
    GAME_CLOCK_LIBRARY, // ambit_worker_time_ns
    GAME_CLOCK_TICKS,   // one period more for each tick, so it never makes up for a pause of the worker
    GAME_CLOCK_STOPPED, // the same time in every commit
} game_clock_t;

typedef struct sim_worker sim_worker_t;
struct sim_worker {
    ambit_worker_t *api; // NULL while it is down
    char name[AMB_NAME_BYTES];
    bool paused;        // as by SIGSTOP
    bool idle;          // polls, but does not commit
    bool makes_avatars; // at the token's start, and destroys them when their players leave
    int64_t period_ns, next_tick_ns;
    int64_t unix_offset_ns;      // of the machine's calendar, which the library reads when it opens
    int64_t monotonic_offset_ns; // see suspend_machine
    game_clock_t clock;
    int64_t clock_offset_ns; // of the game's clock from the library's. Changing it steps the clock
    bool counts_from_start;  // restart_worker sets the game's clock to zero
    int64_t committed_ns;    // the time in the latest commit
    int64_t ticked_ns;       // the library's time at the latest commit; 0 before a process's first
    int64_t linked_ns;       // when the process first linked, on the fleet's clock; 0 before that
    heap_t heap;

    void (*on_event)(sim_worker_t *worker, const ambit_worker_event_t *event);
    void (*on_tick)(sim_worker_t *worker); // just before the commit
    void *context;
    AMB_ARRAY(worker_news_t) news;

    ambit_worker_options_t options; // what these point to must outlive the fleet
    wiring_t wirings[MAX_GATEWAYS];
    int connections;
};

// The library's defaults, with the development secret and a name that resolves to every gateway.
ambit_worker_options_t worker_options(const char *name);
sim_worker_t *add_worker_with(ambit_worker_options_t options);
sim_worker_t *add_worker(const char *name);
void kill_worker(sim_worker_t *worker);
// Empty, under the same name. Kills it first if it runs.
void restart_worker(sim_worker_t *worker);
void free_worker(sim_worker_t *worker);

// Steps the game's clock, so that it reads `time_ns` now.
void set_game_clock(sim_worker_t *worker, int64_t time_ns);
int64_t game_clock_ns(const sim_worker_t *worker);
// Runs the fleet while the worker is paused and its machine's monotonic clock stands still.
void suspend_machine(sim_worker_t *worker, double duration_s);

wiring_t *wiring(sim_worker_t *worker, const sim_gateway_t *gateway);
ambit_worker_status_t worker_status(const sim_worker_t *worker);
// To every gateway that runs.
bool is_linked(const sim_worker_t *worker);

size_t count_news(const sim_worker_t *worker, ambit_worker_event_type_t type);
// Counted from 0, among those of the type. Fails the test if there is none. Lives until the next step.
const worker_news_t *nth_news(const sim_worker_t *worker, ambit_worker_event_type_t type, size_t n);

void worker_take_turn(sim_worker_t *worker);
