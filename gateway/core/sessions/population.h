// An instance together with its clients and the poses that are encoded for them. Every running instance is
// part of one: it opens for its first client, and closes world.region_linger after its last.
#pragma once

#include "gateway/core/replication/pose_cache.h"
#include "gateway/core/workers/worker.h"

typedef struct client client_t;

typedef struct population {
    instance_t instance; // first, so that population_of can cast
    pose_cache_t poses;
    AMB_ARRAY(client_t *) clients;
    size_t joins;       // clients on their way in
    bool has_laggards;  // some clients need catch_up_tend
    bool has_endings;   // some seats have ended since the last tick
    bool has_newcomers; // whose regions are worth asking for before the next tick
    uint64_t barrier;   // the version of the subscription that this tick's departures wait for, or 0
    int64_t used_ns;    // when it was last seen with a client or a join
} population_t;

static inline population_t *population_of(const instance_t *instance) {
    return (population_t *)instance;
}

// Opens an instance of `world` in the workers' directory. AMBIT_ELIMIT or AMBIT_ENOMEM.
int population_open(workers_t *workers, world_t *world, const char *name, uint32_t first_tick, int64_t now_ns,
                    instance_t **instance);
// Tells the hosts what the clients now look at. False without memory.
bool population_subscribe(population_t *population, workers_t *workers);
// Closes the instance at this place of the directory. It must have no clients.
void population_close(directory_t *directory, size_t place);
void population_close_unused(directory_t *directory, int64_t now_ns);
