#include "gateway/core/world/directory.h"

#include <xxhash.h>

uint64_t directory_hash(const char *name) {
    return XXH3_64bits(name, strlen(name));
}

world_t *directory_world(const directory_t *directory, const char *name) {
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < directory->worlds.count; i++) {
        world_t *world = directory->worlds.items[i];
        if (!strncmp(world->settings.name, name, length) && !world->settings.name[length])
            return world;
    }
    return NULL;
}

bool directory_add_world(directory_t *directory, const world_settings_t *settings) {
    world_t *world = malloc(sizeof *world);
    if (!world || !amb_array_push(&directory->worlds, world)) {
        free(world);
        return false;
    }
    *world = (world_t){.settings = *settings};
    return true;
}

instance_t *directory_instance(const directory_t *directory, const char *name) {
    instance_t *instance = amb_map_get_pointer(&directory->by_name, directory_hash(name));
    return instance && !strcmp(instance->name, name) ? instance : NULL;
}

int directory_add(directory_t *directory, instance_t *instance) {
    uint64_t hash = directory_hash(instance->name);
    if (amb_map_get(&directory->by_name, hash))
        return AMBIT_ELIMIT;
    if (!amb_array_reserve(&directory->instances, directory->instances.count + 1) ||
        !amb_map_put_pointer(&directory->by_name, hash, instance))
        return AMBIT_ENOMEM;
    amb_array_append(&directory->instances, instance);
    return 0;
}

void directory_remove(directory_t *directory, size_t place) {
    amb_map_remove(&directory->by_name, directory_hash(directory->instances.items[place]->name));
    amb_array_swap_remove(&directory->instances, place);
}

size_t directory_count_entities(const directory_t *directory) {
    size_t count = 0;
    for (size_t i = 0; i < directory->instances.count; i++)
        count += directory->instances.items[i]->entities.by_id.count;
    return count;
}

void directory_free(directory_t *directory) {
    amb_array_free(&directory->instances);
    for (size_t i = 0; i < directory->worlds.count; i++)
        free(directory->worlds.items[i]);
    amb_array_free(&directory->worlds);
    amb_map_free(&directory->by_name);
}
