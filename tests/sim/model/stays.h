// Each player's stay in a world as the game knows it: whether it has one seat, what it looks at, and when any
// of that last changed. The checks of delivery use these to tell what is owed. Times are on the fleet's
// clock.
#pragma once

#include "tests/sim/model/rules.h"

typedef struct stay {
    bool is_seated; // it has one seat, which is not being moved, and its client has been told of it
    bool is_moving;
    size_t world;
    const sim_worker_t *holder; // NULL while the seat is being handed over
    policy_t policy;
    viewpoint_t viewpoint;

    int64_t joined_ns, entered_ns; // when a seat was last made, and when the client last got into a world
    int64_t ended_ns;              // when a seat last ended or was replaced, but not by a move
    int64_t moved_ns;              // when a move was last asked for
    int64_t groups_changed_ns, viewpoint_changed_ns;
    int64_t troubled_ns; // until when an input may be lost on its way
    int64_t doubled_ns;  // when it last had two seats
    size_t shown_world;  // by the client
    int64_t doubted_ns;  // when a seat that is gone may last have taken its messages
} stay_t;

stay_t *stay_of(uint64_t player);
viewer_t stay_viewer(uint64_t player);
// Counts those whose player is lost too.
size_t count_seats(uint64_t player);
// Whether a worker has lately been stopped, or cut off from every gateway, so that nobody can know that it
// lives.
bool stays_may_lack_a_worker(void);

void stays_note_end(uint64_t player);
void stays_note_worker_event(const ambit_worker_event_t *event);
void stays_note_client_event(uint64_t player, const ambit_client_event_t *event);
void stays_note_crash(const sim_worker_t *worker);
// After each step, and at the end of each tick of a worker.
void stays_update(void);
void stays_free(void);
