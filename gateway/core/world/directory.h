// The worlds that are set up and the instances that are running, by name. It does not own the instances'
// memory.
#pragma once

#include "gateway/core/world/instance.h"

typedef struct directory {
    AMB_ARRAY(world_t *) worlds; // in the order in which they were set up
    AMB_ARRAY(instance_t *) instances;
    amb_map_t by_name; // the instances, by directory_hash
} directory_t;

uint64_t directory_hash(const char *name);
// The world whose settings a name such as "dungeon/42" takes, or NULL.
world_t *directory_world(const directory_t *directory, const char *name);
// The caller has checked that the name is new. False without memory.
bool directory_add_world(directory_t *directory, const world_settings_t *settings);
// NULL unless an instance of that name is running.
instance_t *directory_instance(const directory_t *directory, const char *name);

// AMBIT_ENOMEM, or AMBIT_ELIMIT if another instance's name has the same hash.
int directory_add(directory_t *directory, instance_t *instance);
// The last instance moves to `place`.
void directory_remove(directory_t *directory, size_t place);

size_t directory_count_entities(const directory_t *directory);
void directory_free(directory_t *directory);
