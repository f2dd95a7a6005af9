#include "gateway/core/workers/declared_schemas.h"

#include "gateway/core/workers/hosting.h"

#include <stdio.h>

// The different schemas that linked workers declare for one world of the settings and its instances.
typedef struct world_schemas {
    shared_schema_t *items[AMB_MAX_WORLD_SCHEMAS];
    size_t count;
} world_schemas_t;

void declarations_free(declarations_t *declarations) {
    for (size_t i = 0; i < declarations->count; i++) {
        shared_schema_release(declarations->items[i].schema);
        shared_kinds_replace(&declarations->items[i].kinds, NULL);
    }
    amb_array_free(declarations);
}

static bool is_rival(const worker_t *worker, const worker_t *other) {
    return other != worker && worker_is_linked(other);
}

static void list_declared(const declarations_t *declarations, const directory_t *directory,
                          const world_t *world, world_schemas_t *listed) {
    for (size_t i = 0; i < declarations->count; i++) {
        shared_schema_t *schema = declarations->items[i].schema;
        size_t at = 0;
        while (at < listed->count && listed->items[at] != schema)
            at++;
        if (schema && at == listed->count && at < AMB_MAX_WORLD_SCHEMAS &&
            directory_world(directory, declarations->items[i].world) == world)
            listed->items[listed->count++] = schema;
    }
}

static world_schemas_t list_in_use(const worker_t *worker, const declarations_t *fresh,
                                   const world_t *world) {
    const workers_t *workers = worker->workers;
    world_schemas_t listed = {0};
    for (size_t i = 0; i < workers->links.count; i++)
        if (is_rival(worker, workers->links.items[i]))
            list_declared(&workers->links.items[i]->declarations, workers->directory, world, &listed);
    list_declared(fresh, workers->directory, world, &listed);
    return listed;
}

static shared_schema_t *open_schema(worker_t *worker, const char *world,
                                    const ambit_descriptor_t *descriptor) {
    shared_schema_t *schema = calloc(1, sizeof *schema);
    ambit_schema_fault_t fault;
    int error = schema ? ambit_schema_open(descriptor, &schema->tables, &fault) : AMBIT_ENOMEM;
    if (!error)
        return schema;
    free(schema);
    if (error == AMBIT_ENOMEM)
        worker_refuse_for_memory(worker);
    else
        worker_refuse(worker, REFUSED_worker_schema, error, "its schema for \"%s\": %s", world, fault.text);
    return NULL;
}

static shared_schema_t *find_or_open(worker_t *worker, const char *world,
                                     const ambit_descriptor_t *descriptor, const world_schemas_t *in_use) {
    for (size_t i = 0; i < in_use->count; i++)
        if (amb_schema_is_of(in_use->items[i]->tables, descriptor))
            return in_use->items[i];
    if (in_use->count < AMB_MAX_WORLD_SCHEMAS)
        return open_schema(worker, world, descriptor);
    worker_refuse(worker, REFUSED_worker_schema, AMBIT_ELIMIT,
                  "the workers of \"%s\" have %d different schemas already; stop the oldest", world,
                  AMB_MAX_WORLD_SCHEMAS);
    return NULL;
}

// The name of an instance, or a pattern, that has the one schema in these declarations and the other in
// those.
static const char *find_overlap(const declarations_t *these, const shared_schema_t *one,
                                const declarations_t *those, const shared_schema_t *other) {
    for (size_t i = 0; i < these->count; i++) {
        bool exact;
        const declaration_t *same =
            these->items[i].schema == one ? declarations_find(those, these->items[i].world, &exact) : NULL;
        if (same && same->schema == other)
            return these->items[i].world;
    }
    return NULL;
}

// Instances are apart, so two schemas that conflict may serve different ones.
static void check_pair(worker_t *worker, const declarations_t *fresh, const shared_schema_t *own,
                       const shared_schema_t *other) {
    const workers_t *workers = worker->workers;
    ambit_schema_fault_t fault;
    if (own == other ||
        !ambit_schema_compare(own->tables, "this worker's", other->tables, "that one's", &fault))
        return;
    for (size_t i = 0; i < workers->links.count && !worker->finished; i++) {
        const worker_t *rival = workers->links.items[i];
        if (!is_rival(worker, rival))
            continue;
        const char *world = find_overlap(fresh, own, &rival->declarations, other);
        if (world || (world = find_overlap(&rival->declarations, other, fresh, own)))
            worker_refuse(worker, REFUSED_worker_schema, AMBIT_ESCHEMA,
                          "its schema for \"%s\" conflicts with that of the worker %s: %s", world,
                          rival->name, fault.text);
    }
}

// Gives the schema of the declaration at `first` to all from there on that have the same one in the same
// world.
static void share(worker_t *worker, const Amb__Link__Declare *declare, declarations_t *fresh, size_t first) {
    const directory_t *directory = worker->workers->directory;
    const char *name = fresh->items[first].world;
    const world_t *world = directory_world(directory, name);
    uint32_t number = declare->worlds[first]->schema;
    const ambit_descriptor_t descriptor = {declare->schemas[number - 1].data,
                                           declare->schemas[number - 1].len};
    world_schemas_t in_use = list_in_use(worker, fresh, world);
    shared_schema_t *schema = find_or_open(worker, name, &descriptor, &in_use);
    for (size_t i = first; schema && i < fresh->count; i++)
        if (declare->worlds[i]->schema == number &&
            directory_world(directory, fresh->items[i].world) == world) {
            fresh->items[i].schema = schema;
            schema->references++;
        }
    for (size_t i = 0; schema && i < in_use.count; i++)
        check_pair(worker, fresh, schema, in_use.items[i]);
}

// Lost hosts may be back in a moment, so their clients keep their schemas in force for the grace time.
static void check_against_lost_hosts(worker_t *worker, const declarations_t *fresh,
                                     const instance_t *instance) {
    bool exact, has_clients = instance->wanted_owners.count > 0; // each client wants what its player owns
    const declaration_t *own = has_clients ? declarations_find(fresh, instance->name, &exact) : NULL;
    for (size_t i = 0; own && own->schema && i < instance->schemas.count && !worker->finished; i++) {
        const instance_schema_t *last = &instance->schemas.items[i];
        ambit_schema_fault_t fault;
        if (!last->hosts && instance_schema_is_in_use(last, worker->workers->now_ns) &&
            ambit_schema_compare(own->schema->tables, "this worker's", last->schema->tables, "that one",
                                 &fault))
            worker_refuse(worker, REFUSED_worker_schema, AMBIT_ESCHEMA,
                          "its schema for \"%s\" conflicts with the last one, which holds for "
                          "world.worker_grace: %s",
                          instance->name, fault.text);
    }
}

void declared_schemas_take(worker_t *worker, const Amb__Link__Declare *declare, declarations_t *fresh) {
    // A worker that has finished is no rival, so its schema must not count as a host's either.
    for (size_t i = 0; declare->n_schemas && i < worker->workers->links.count; i++)
        if (worker->workers->links.items[i]->finished)
            hosting_release_worker(worker->workers->links.items[i]);
    for (size_t i = 0; i < fresh->count && !worker->finished; i++) {
        uint32_t number = declare->worlds[i]->schema;
        if (number > declare->n_schemas || number > AMB_MAX_WORKER_SCHEMAS)
            worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                          "its schema for \"%s\" is not among the first %d that it sends",
                          fresh->items[i].world, AMB_MAX_WORKER_SCHEMAS);
        else if (number && !fresh->items[i].schema)
            share(worker, declare, fresh, i);
    }
    const directory_t *directory = worker->workers->directory;
    for (size_t i = 0; declare->n_schemas && i < directory->instances.count && !worker->finished; i++)
        check_against_lost_hosts(worker, fresh, directory->instances.items[i]);
}
