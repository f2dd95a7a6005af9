// The entities that this worker simulates. Their poses, parents and fields live in the worker library and
// nowhere else, so a handover carries all that matters without the game's help.
#pragma once

#include "arena.h"
#include "arena_worker.h"

enum { MAX_ACTORS = 1024 };

typedef struct {
    uint64_t id;
    int steps_ahead;  // inputs taken beyond one a tick
    int reload_steps; // until it can fire again
} actor_t;

typedef struct {
    actor_t items[MAX_ACTORS];
    size_t count;
} actors_t;

actor_t *actors_find(actors_t *actors, uint64_t id);
// False when there is no room.
bool actors_add(actors_t *actors, uint64_t id);
// Forgets those that the worker no longer holds: the destroyed, and the handed over.
void actors_prune(actors_t *actors, const ambit_worker_t *worker);

// These give zeros for an entity or a field that is not here.
ambit_worker_entity_t entity_of(const ambit_worker_t *worker, uint64_t id);
ambit_pose_t absolute_pose_of(const ambit_worker_t *worker, uint64_t id);
arena_team_t team_of(const ambit_worker_t *worker, uint64_t id);
int32_t health_of(const ambit_worker_t *worker, uint64_t id);
arena_inventory_t inventory_of(const ambit_worker_t *worker, uint64_t id);
