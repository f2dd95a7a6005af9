#include "gateway/core/links/directory.h"

#include "grid/base/durations.h"

world_t *directory_world(const directory_t *directory, const char *name) {
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < directory->worlds.count; i++) {
        world_t *world = &directory->worlds.items[i];
        if (!strncmp(world->settings.name, name, length) && !world->settings.name[length])
            return world;
    }
    return NULL;
}

instance_t *directory_instance(const directory_t *directory, const char *name) {
    instance_t *instance = amb_map_get_pointer(&directory->by_name, world_name_hash(name));
    return instance && !strcmp(instance->name, name) ? instance : NULL;
}

static void match(directory_t *directory, instance_t *instance, worker_t *worker, int64_t now_ns) {
    bool exact = false;
    const declaration_t *declaration =
        worker->finished ? NULL : worker_declaration(worker, instance->name, &exact);
    host_t *host = instance_find_host(instance, worker);
    if (host && !declaration) {
        subscriber_send_closed(worker, instance->name, instance->settings);
        instance_remove_host(instance, host, now_ns);
    }
    if (!declaration)
        return;
    if (!host && !(host = instance_add_host(instance, worker, worker->name, now_ns))) {
        worker_refuse(worker, REFUSED_memory, AMBIT_ENOMEM, "the gateway is out of memory");
        return;
    }
    host->named_exactly = exact;
    host->has_area = declaration->has_area;
    host->area = declaration->area;
    if (!host->first_number)
        subscriber_send_whole(&directory->subscriber, instance, host);
}

void directory_match_worker(directory_t *directory, worker_t *worker, int64_t now_ns) {
    for (size_t i = 0; i < directory->instances.count; i++)
        match(directory, directory->instances.items[i], worker, now_ns);
    directory->peers_changed = true;
}

int directory_use_instance(directory_t *directory, const gateway_options_t *options, const char *name,
                           int64_t now_ns, instance_t **instance) {
    if ((*instance = directory_instance(directory, name)))
        return 0;
    world_t *world = directory_world(directory, name);
    uint64_t hash = world_name_hash(name);
    if (!world)
        return AMBIT_ENOTFOUND;
    if (directory->instances.count >= options->limits.instances || amb_map_get(&directory->by_name, hash))
        return AMBIT_ELIMIT;
    if (!amb_array_reserve(&directory->instances, directory->instances.count + 1) ||
        !amb_map_reserve(&directory->by_name, directory->instances.count + 1) ||
        !(*instance = instance_open(world, name, options->first_tick, now_ns)))
        return AMBIT_ENOMEM;
    directory->instances.items[directory->instances.count++] = *instance;
    amb_map_put_pointer(&directory->by_name, hash, *instance);
    for (size_t i = 0; i < directory->workers.count; i++)
        match(directory, *instance, directory->workers.items[i], now_ns);
    return 0;
}

void directory_close_unused(directory_t *directory, int64_t now_ns) {
    for (size_t i = directory->instances.count; i-- > 0;) {
        instance_t *instance = directory->instances.items[i];
        if (instance->clients.count || instance->joins)
            instance->used_ns = now_ns;
        if (now_ns - instance->used_ns <= amb_to_ns(instance->settings->region_linger_s))
            continue;
        for (size_t h = 0; h < instance->hosts.count; h++)
            subscriber_send_closed(instance->hosts.items[h]->worker, instance->name, instance->settings);
        amb_map_remove(&directory->by_name, world_name_hash(instance->name));
        amb_array_swap_remove(&directory->instances, i);
        instance_close(instance);
    }
}

worker_t *directory_worker(const directory_t *directory, const char *name) {
    for (size_t i = 0; i < directory->workers.count; i++) {
        worker_t *worker = directory->workers.items[i];
        if (worker->welcomed && !worker->finished && !strcmp(worker->name, name))
            return worker;
    }
    return NULL;
}

size_t directory_entities(const directory_t *directory) {
    size_t count = 0;
    for (size_t i = 0; i < directory->instances.count; i++)
        count += directory->instances.items[i]->entities.by_id.count;
    return count;
}

void directory_free(directory_t *directory) {
    for (size_t i = 0; i < directory->instances.count; i++)
        instance_close(directory->instances.items[i]);
    amb_array_free(&directory->instances);
    amb_array_free(&directory->worlds);
    amb_array_free(&directory->workers);
    amb_map_free(&directory->by_name);
    subscriber_free(&directory->subscriber);
}
