// The calls about occluders.
#include "base/struct_size.h"
#include "proto/occluder.h"
#include "worker_api/calls/worker.h"

#include <inttypes.h>
#include <string.h>

// Whose occluders a call is about: a world's, or else a pattern's.
typedef struct owner {
    amb_world_t *world;
    amb_occluders_t *set;
} owner_t;

void ambit_occluder_init(ambit_occluder_t *occluder, uint32_t size) {
    static const ambit_occluder_t DEFAULTS = {
        .size = sizeof DEFAULTS, .shape = AMBIT_OCCLUDER_BOX, .rotation = {0, 0, 0, 1}};
    amb_init_struct(occluder, size, &DEFAULTS, sizeof DEFAULTS);
}

static int find_owner(ambit_worker_t *worker, const char *name, owner_t *owner) {
    amb_worlds_t *worlds = &worker->worlds;
    amb_declaration_t *declaration =
        name ? amb_worlds_declaration(worlds, name) : worlds->declarations.items[0];
    if (declaration && amb_is_name_pattern(declaration->name) &&
        (!name || !strcmp(name, declaration->name))) {
        *owner = (owner_t){NULL, &declaration->occluders};
        return 0;
    }
    int error = amb_worlds_open(worlds, name, &owner->world);
    owner->set = error ? NULL : &owner->world->occluders;
    return error;
}

static void note_in_world(amb_world_t *world, uint64_t id, amb_occluder_change_t change) {
    for (size_t i = 0; i < world->subscribers.list.count; i++)
        amb_subscriber_note_occluder(world->subscribers.list.items[i], id, change);
}

// A change to a pattern's occluder also undoes whatever its instances have done to that one.
static void note(ambit_worker_t *worker, owner_t owner, uint64_t id, amb_occluder_change_t change) {
    amb_worlds_t *worlds = &worker->worlds;
    worlds->has_occluder_changes = true;
    if (owner.world)
        note_in_world(owner.world, id, change);
    for (size_t i = 0; !owner.world && i < worlds->list.count; i++) {
        amb_world_t *world = worlds->list.items[i];
        if (world->occluders.pattern != owner.set)
            continue;
        amb_map_remove(&world->occluders.flipped, id);
        note_in_world(world, id, change);
    }
}

static int refuse(ambit_worker_t *worker, uint64_t id, int error, const char *reason) {
    return amb_report_error(&worker->report, error, "occluder %" PRIu64 ": %s", id, reason);
}

int ambit_worker_set_occluder(ambit_worker_t *worker, const char *world, uint64_t id,
                              const ambit_occluder_t *occluder) {
    char reason[AMB_MAX_LOG_BYTES];
    int error = amb_check_size(AMB_STRUCT(ambit_occluder_t, occluder), reason, sizeof reason);
    if (!error)
        error = amb_occluder_check(occluder, reason, sizeof reason);
    if (error || !id)
        return refuse(worker, id, error ? error : AMBIT_EINVAL, error ? reason : "no occluder has the id 0");
    owner_t owner;
    if ((error = find_owner(worker, world, &owner)))
        return error;
    int is_new = amb_occluders_set(owner.set, id, occluder);
    if (is_new == AMBIT_ELIMIT)
        return amb_report_error(&worker->report, is_new,
                                "occluder %" PRIu64 ": a world has at most %d occluders, with %d MiB of "
                                "vertices, indices and heights",
                                id, AMBIT_MAX_OCCLUDERS, AMBIT_MAX_OCCLUDER_BYTES >> 20);
    if (is_new < 0)
        return amb_report_no_memory(&worker->report);
    note(worker, owner, id, is_new ? AMB_OCCLUDER_REPLACED : AMB_OCCLUDER_OPENED);
    return 0;
}

int ambit_worker_open_occluder(ambit_worker_t *worker, const char *world, uint64_t id, bool open) {
    owner_t owner;
    int error = find_owner(worker, world, &owner);
    if (error)
        return error;
    bool was_open;
    if (!amb_occluders_find(owner.set, id, &was_open))
        return refuse(worker, id, AMBIT_ENOTFOUND, "this worker has not given it to that world");
    if (was_open == open && owner.world)
        return 0;
    if (!amb_occluders_open(owner.set, id, open))
        return amb_report_no_memory(&worker->report);
    note(worker, owner, id, AMB_OCCLUDER_OPENED);
    return 0;
}

int ambit_worker_remove_occluder(ambit_worker_t *worker, const char *world, uint64_t id) {
    owner_t owner;
    int error = find_owner(worker, world, &owner);
    if (error)
        return error;
    if (!amb_occluders_remove(owner.set, id))
        return refuse(worker, id, AMBIT_ENOTFOUND,
                      amb_occluders_find(owner.set, id, NULL)
                          ? "it was set for the pattern; open it to take it out of one instance"
                          : "this worker has not given it to that world");
    note(worker, owner, id, AMB_OCCLUDER_REPLACED);
    return 0;
}

int ambit_worker_clear_occluders(ambit_worker_t *worker, const char *world) {
    owner_t owner;
    int error = find_owner(worker, world, &owner);
    if (error)
        return error;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&owner.set->by_id, &cursor, &entry);)
        note(worker, owner, entry.key, AMB_OCCLUDER_REPLACED);
    for (size_t cursor = 0; amb_map_next(&owner.set->flipped, &cursor, &entry);)
        note(worker, owner, entry.key, AMB_OCCLUDER_OPENED);
    amb_occluders_free(owner.set);
    return 0;
}
