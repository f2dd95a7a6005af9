#include "gateway/core/workers/hosting.h"

#include "gateway/core/workers/absentees.h"
#include "gateway/core/workers/declared_kinds.h"

#include <stdio.h>

static const declaration_t *find_declaration(const declarations_t *declarations, const char *name) {
    uint64_t hash = directory_hash(name);
    for (size_t i = 0; i < declarations->count; i++)
        if (declarations->items[i].hash == hash && !strcmp(declarations->items[i].world, name))
            return &declarations->items[i];
    return NULL;
}

const declaration_t *declarations_find(const declarations_t *declarations, const char *instance,
                                       bool *exact) {
    const declaration_t *declaration = find_declaration(declarations, instance);
    const char *slash = strchr(instance, '/');
    *exact = declaration != NULL;
    if (declaration || !slash)
        return declaration;
    char pattern[AMB_NAME_BYTES + 2];
    snprintf(pattern, sizeof pattern, "%.*s/*", (int)(slash - instance), instance);
    return find_declaration(declarations, pattern);
}

static hosting_t *start_hosting(worker_t *worker, instance_t *instance) {
    hosting_t *hosting = calloc(1, sizeof *hosting);
    if (!hosting || !amb_map_reserve(&worker->hostings, worker->hostings.count + 1) ||
        !instance_add_host(instance, &hosting->host, worker->name, worker->workers->now_ns)) {
        free(hosting);
        worker_refuse_for_memory(worker);
        return NULL;
    }
    amb_map_put_pointer(&worker->hostings, (uintptr_t)instance, hosting);
    hosting->worker = worker;
    hosting->host.clock = &worker->clock;
    hosting->host.events.source = amb_mix64(worker->incarnation ^ directory_hash(instance->name));
    // Numbers go on from the link's highest, so that an answer for an earlier instance of this name shows.
    hosting->last_number = worker->last_number;
    hosting->first_number = worker->last_number + 1;
    worker->workers->options.on_new_host(worker->workers->options.player_context, &hosting->host);
    subscription_send_whole(hosting);
    return hosting;
}

// The host's entities may outlast it by the grace time, and so does its schema.
static void leave_schema(hosting_t *hosting) {
    instance_t *instance = hosting->host.instance;
    if (hosting->schema_hash)
        instance_schemas_leave(&instance->schemas, hosting->schema_hash,
                               world_grace_end_ns(instance->settings, hosting->worker->workers->now_ns));
    hosting->schema_hash = 0;
}

static void take_schema(hosting_t *hosting, shared_schema_t *schema) {
    const workers_t *workers = hosting->worker->workers;
    instance_t *instance = hosting->host.instance;
    uint64_t hash = schema ? schema->tables->hash : 0;
    if (hash == hosting->schema_hash)
        return;
    leave_schema(hosting);
    hosting->schema_hash = hash;
    ambit_schema_fault_t conflict;
    schema_news_t news =
        schema ? instance_schemas_join(&instance->schemas, schema, workers->now_ns, &conflict) : SCHEMA_KNOWN;
    if (news == SCHEMA_REPLACES)
        instance_end_grace(instance, workers->now_ns);
    if (news != SCHEMA_KNOWN)
        workers->options.on_new_schema(workers->options.player_context, instance, schema->tables,
                                       news == SCHEMA_REPLACES ? conflict.text : NULL);
}

static void free_hosting(hosting_t *hosting) {
    instance_t *instance = hosting->host.instance;
    leave_schema(hosting);
    instance_remove_host(instance, &hosting->host, hosting->worker->workers->now_ns);
    declared_kinds_review_retiring(instance);
    free(hosting);
}

static void dismiss(const hosting_t *hosting) {
    const instance_t *instance = hosting->host.instance;
    subscription_send_closed(hosting->worker, instance->name, instance->settings);
    amb_map_remove(&hosting->worker->hostings, (uintptr_t)instance);
}

static void match(worker_t *worker, instance_t *instance) {
    bool exact = false;
    const declaration_t *declaration =
        worker->finished ? NULL : declarations_find(&worker->declarations, instance->name, &exact);
    hosting_t *hosting = hosting_find(worker, instance);
    if (hosting && !declaration) {
        dismiss(hosting);
        free_hosting(hosting);
    }
    if (!declaration || (!hosting && !(hosting = start_hosting(worker, instance))))
        return;
    hosting->named_exactly = exact;
    hosting->has_area = declaration->has_area;
    hosting->area = declaration->area;
    take_schema(hosting, declaration->schema);
    declared_kinds_give(hosting, declaration->kinds);
}

void hosting_match_worker(worker_t *worker) {
    if (!worker->serial) {
        worker->serial = ++worker->workers->last_serial;
        absentees_remove(worker);
    }
    const directory_t *directory = worker->workers->directory;
    for (size_t i = 0; i < directory->instances.count; i++)
        match(worker, directory->instances.items[i]);
    worker->is_announced = false;
}

void hosting_release_worker(worker_t *worker) {
    if (!worker->declared || worker->released)
        return;
    worker->released = true;
    hosting_t *hosting;
    for (size_t cursor = 0; (hosting = hosting_next(worker, &cursor));)
        free_hosting(hosting);
    amb_map_free(&worker->hostings);
    workers_t *workers = worker->workers;
    if (!worker->has_retired) {
        workers->lost_ns = workers->now_ns;
        absentees_add(worker);
    }
    worker_name_t name;
    memcpy(name.text, worker->name, sizeof name.text);
    if (!amb_array_push(&workers->departed, name)) // without memory, everyone gets the whole list again
        for (size_t i = 0; i < workers->links.count; i++)
            workers->links.items[i]->knows_peers = false;
}

void hosting_match_instance(workers_t *workers, instance_t *instance) {
    for (size_t i = 0; i < workers->links.count; i++)
        match(workers->links.items[i], instance);
}

void hosting_release_instance(const instance_t *instance) {
    for (size_t i = 0; i < instance->hosts.count; i++) {
        dismiss(hosting_of(instance->hosts.items[i]));
        host_free(instance->hosts.items[i]);
        free(hosting_of(instance->hosts.items[i]));
    }
}
