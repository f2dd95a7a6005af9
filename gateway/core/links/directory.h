// The worlds that are set up, their running instances, the linked workers, and which worker hosts which.
// An instance is made for its first client, and closed a while after its last.
#pragma once

#include "gateway/core/links/subscriber.h"

typedef struct directory {
    AMB_ARRAY(world_t) worlds; // never moves once filled
    AMB_ARRAY(instance_t *) instances;
    amb_map_t by_name; // by the name's hash
    AMB_ARRAY(worker_t *) workers;
    subscriber_t subscriber;
    bool peers_changed;
} directory_t;

// The world whose settings a name such as "dungeon/42" takes, or NULL.
world_t *directory_world(const directory_t *directory, const char *name);
instance_t *directory_instance(const directory_t *directory, const char *name);
// Finds or makes it. AMBIT_ENOTFOUND, AMBIT_ELIMIT or AMBIT_ENOMEM.
int directory_use_instance(directory_t *directory, const gateway_options_t *options, const char *name,
                           int64_t now_ns, instance_t **instance);
void directory_close_unused(directory_t *directory, int64_t now_ns);

// Makes the worker a host of the instances that it declares, and of no others. A finished one hosts none.
void directory_match_worker(directory_t *directory, worker_t *worker, int64_t now_ns);
// One that is welcomed and not finished, or NULL.
worker_t *directory_worker(const directory_t *directory, const char *name);
void directory_send_peers(directory_t *directory);

size_t directory_entities(const directory_t *directory);
// Frees the instances, but not the workers.
void directory_free(directory_t *directory);
