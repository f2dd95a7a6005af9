// The calls that take arrays of entities. A bad row is refused, and the other rows still apply.
#include "worker_api/calls/worker.h"
#include "worker_api/entities/sampled.h"

#include <inttypes.h>
#include <stdio.h>

static void explain(char text[AMB_TEXT_BYTES], uint64_t id, const ambit_pose_t *pose, int error) {
    size_t used = (size_t)snprintf(text, AMB_TEXT_BYTES, "entity %" PRIu64 ": ", id),
           left = AMB_TEXT_BYTES - used;
    ambit_vec3_t at = pose->position;
    const float *turn = pose->rotation;
    if (error == AMBIT_ENOTFINITE)
        snprintf(text + used, left,
                 "position (%g, %g, %g) or rotation (%g, %g, %g, %g) holds NaN or infinity", at.x, at.y, at.z,
                 turn[0], turn[1], turn[2], turn[3]);
    else if (error == AMBIT_ERANGE)
        snprintf(
            text + used, left,
            "(%g, %g, %g) is beyond the far band, or what the world's codec can carry; raise world.edge or "
            "world.resolution",
            at.x, at.y, at.z);
    else
        snprintf(text + used, left, "%s",
                 error == AMBIT_ENOTFOUND ? "this worker does not hold it"
                 : error == AMBIT_EINVAL  ? "an id must not be 0"
                                          : ambit_strerror(error));
}

// The call returns the first bad row's error, and keeps that row's text.
static void reject_row(ambit_worker_t *worker, const amb_world_t *world, uint64_t id, const char *text,
                       int error, int *first_error) {
    amb_report_rejection(&worker->report, world ? world->name : NULL, id, error, text);
    if (!*first_error)
        *first_error = amb_report_error(&worker->report, error, "%s", text);
}

static void refuse_row(ambit_worker_t *worker, const amb_world_t *world, uint64_t id,
                       const ambit_pose_t *pose, int error, int *first_error) {
    char text[AMB_TEXT_BYTES];
    explain(text, id, pose, error);
    reject_row(worker, world, id, text, error, first_error);
}

static bool lacks_an_array(const amb_pose_rows_t *rows) {
    return rows->count && (!rows->ids || (!rows->large && !rows->compact));
}

static int refuse_arrays(ambit_worker_t *worker, size_t count) {
    return amb_report_error(&worker->report, AMBIT_EINVAL, "%zu rows were given, but an array is NULL",
                            count);
}

static bool needs_float_policy(const ambit_worker_t *worker, const amb_world_t *world,
                               const amb_pose_rows_t *rows) {
    return rows->compact && amb_float_policy_applies(&worker->float_policy, world);
}

// At most one of the arrays is given.
typedef struct kind_rows {
    const uint8_t *narrow;
    const uint16_t *wide;
} kind_rows_t;

static uint16_t kind_row(kind_rows_t kinds, size_t at) {
    return kinds.wide ? kinds.wide[at] : kinds.narrow ? kinds.narrow[at] : 0;
}

static int spawn_row(ambit_worker_t *worker, amb_world_t *world, uint64_t id, uint16_t kind,
                     const ambit_pose_t *pose) {
    if (!amb_worlds_of_entity(&worker->worlds, id) && amb_pending_is_offered(&worker->handover.pending, id))
        return AMBIT_EBUSY;
    amb_slot_t slot;
    int error = amb_worlds_add_entity(&worker->worlds, world, id, 0, pose, &slot);
    if (!error)
        amb_store_set_kind(&world->store, slot, kind);
    return error;
}

static int spawn(ambit_worker_t *worker, const char *name, kind_rows_t kinds, amb_pose_rows_t rows) {
    if (lacks_an_array(&rows))
        return refuse_arrays(worker, rows.count);
    amb_world_t *world;
    int first_error = amb_worlds_open(&worker->worlds, name, &world);
    if (first_error)
        return first_error;
    for (size_t at = 0; at < rows.count; at++) {
        ambit_pose_t pose = amb_pose_row(&rows, at);
        int error = needs_float_policy(worker, world, &rows)
                        ? amb_float_policy_apply(&worker->float_policy, world->declaration, rows.ids[at])
                        : 0;
        if (!error)
            error = spawn_row(worker, world, rows.ids[at], kind_row(kinds, at), &pose);
        if (error)
            refuse_row(worker, world, rows.ids[at], &pose, error, &first_error);
    }
    return first_error;
}

// Moves the row at *at, and leaves *at on it if that fails.
static int move_one(ambit_worker_t *worker, amb_world_t *world, amb_pose_rows_t rows, size_t *at,
                    bool teleport) {
    amb_store_t *store = &world->store;
    uint64_t id = rows.ids[*at];
    amb_slot_t slot = amb_store_find(store, id);
    int error = needs_float_policy(worker, world, &rows) && amb_store_is_root(store, slot)
                    ? amb_float_policy_apply(&worker->float_policy, world->declaration, id)
                    : 0;
    rows.count = *at + 1;
    if (!error)
        error = amb_store_move(store, &rows, at);
    if (!error && teleport)
        amb_store_count_teleport(store, slot);
    return error;
}

static int move(ambit_worker_t *worker, amb_pose_rows_t rows, bool teleport) {
    if (lacks_an_array(&rows))
        return refuse_arrays(worker, rows.count);
    int first_error = 0;
    for (size_t at = 0; at < rows.count;) {
        amb_world_t *world = amb_worlds_of_entity(&worker->worlds, rows.ids[at]);
        int error = AMBIT_ENOTFOUND;
        if (world && (teleport || needs_float_policy(worker, world, &rows)))
            error = move_one(worker, world, rows, &at, teleport);
        else if (world)
            error = amb_store_move(&world->store, &rows, &at);
        // amb_store_move also stops, with ENOTFOUND, at a row that is in another world.
        if (!error || (world && error == AMBIT_ENOTFOUND))
            continue;
        ambit_pose_t pose = amb_pose_row(&rows, at);
        if (error == AMBIT_ENOTFINITE && world)
            error = amb_store_check_pose(&world->store, &pose, false,
                                         NULL); // ERANGE if it only overflows a float
        refuse_row(worker, world, rows.ids[at++], &pose, error, &first_error);
    }
    return first_error;
}

int ambit_worker_spawn(ambit_worker_t *worker, const char *world, const uint64_t *ids, const uint8_t *kinds,
                       const ambit_pose_t *poses, size_t count) {
    return spawn(worker, world, (kind_rows_t){.narrow = kinds}, (amb_pose_rows_t){ids, poses, NULL, count});
}

int ambit_worker_spawnf(ambit_worker_t *worker, const char *world, const uint64_t *ids, const uint8_t *kinds,
                        const ambit_posef_t *poses, size_t count) {
    return spawn(worker, world, (kind_rows_t){.narrow = kinds}, (amb_pose_rows_t){ids, NULL, poses, count});
}

int ambit_worker_spawn_wide(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                            const uint16_t *kinds, const ambit_pose_t *poses, size_t count) {
    return spawn(worker, world, (kind_rows_t){.wide = kinds}, (amb_pose_rows_t){ids, poses, NULL, count});
}

int ambit_worker_spawn_widef(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                             const uint16_t *kinds, const ambit_posef_t *poses, size_t count) {
    return spawn(worker, world, (kind_rows_t){.wide = kinds}, (amb_pose_rows_t){ids, NULL, poses, count});
}

int ambit_worker_move(ambit_worker_t *worker, const uint64_t *ids, const ambit_pose_t *poses, size_t count) {
    return move(worker, (amb_pose_rows_t){ids, poses, NULL, count}, false);
}

int ambit_worker_movef(ambit_worker_t *worker, const uint64_t *ids, const ambit_posef_t *poses,
                       size_t count) {
    return move(worker, (amb_pose_rows_t){ids, NULL, poses, count}, false);
}

int ambit_worker_teleport(ambit_worker_t *worker, const uint64_t *ids, const ambit_pose_t *poses,
                          size_t count) {
    return move(worker, (amb_pose_rows_t){ids, poses, NULL, count}, true);
}

int ambit_worker_teleportf(ambit_worker_t *worker, const uint64_t *ids, const ambit_posef_t *poses,
                           size_t count) {
    return move(worker, (amb_pose_rows_t){ids, NULL, poses, count}, true);
}

static void sample_row(ambit_worker_t *worker, uint64_t id, const Amb__Link__Field *field, int *first_error) {
    amb_world_t *world = amb_worlds_of_entity(&worker->worlds, id);
    amb_slot_t slot = world ? amb_store_find(&world->store, id) : 0;
    int error = !world ? AMBIT_ENOTFOUND
                : amb_stored_field(amb_store_entity(&world->store, slot), field->index)
                    ? AMBIT_EINVAL
                    : amb_store_set_sampled(&world->store, slot, field);
    char text[AMB_TEXT_BYTES];
    if (error == AMBIT_EINVAL)
        snprintf(text, sizeof text,
                 "entity %" PRIu64 ": field %u is not sampled; use set_field, or remove it first", id,
                 field->index);
    else if (error == AMBIT_ELIMIT)
        snprintf(text, sizeof text,
                 "entity %" PRIu64 ": with field %u, its sampled fields would pass the limit of %d bytes", id,
                 field->index, AMBIT_MAX_SAMPLED_BYTES);
    else if (error)
        explain(text, id, &(ambit_pose_t){0}, error);
    if (error)
        reject_row(worker, world, id, text, error, first_error);
}

int ambit_worker_set_sampled(ambit_worker_t *worker, const uint64_t *ids, size_t count, uint32_t index,
                             ambit_audience_t audience, uint64_t group, const void *values, size_t size) {
    if (count && (!ids || !values))
        return refuse_arrays(worker, count);
    if (index >= AMB_MAX_FIELDS || size > AMBIT_MAX_SAMPLED_BYTES)
        return amb_report_error(
            &worker->report, AMBIT_ELIMIT,
            "a sampled field has an index up to %d and at most %d bytes, not the index %u and %zu bytes",
            AMB_MAX_FIELDS - 1, AMBIT_MAX_SAMPLED_BYTES, index, size);
    if (!size || !amb_is_audience((Amb__Link__Audience)audience))
        return amb_report_error(&worker->report, AMBIT_EINVAL,
                                "sampled field %u is empty, or its audience does not exist", index);
    Amb__Link__Field field = AMB__LINK__FIELD__INIT;
    field.index = index;
    field.audience = (Amb__Link__Audience)audience;
    field.group = audience == AMBIT_AUDIENCE_GROUP ? group : 0;
    int first_error = 0;
    for (size_t at = 0; at < count; at++) {
        field.value = (ProtobufCBinaryData){size, (uint8_t *)values + at * size};
        sample_row(worker, ids[at], &field, &first_error);
    }
    return first_error;
}

int ambit_worker_destroy(ambit_worker_t *worker, const uint64_t *ids, size_t count) {
    if (count && !ids)
        return refuse_arrays(worker, count);
    // The ids are checked first, since a row may name a descendant of an earlier one.
    int first_error = 0;
    for (size_t at = 0; at < count; at++)
        if (!amb_worlds_of_entity(&worker->worlds, ids[at]))
            refuse_row(worker, NULL, ids[at], &(ambit_pose_t){0}, AMBIT_ENOTFOUND, &first_error);
    for (size_t at = 0; at < count; at++) {
        amb_world_t *world = amb_worlds_of_entity(&worker->worlds, ids[at]);
        if (world)
            amb_worlds_remove_entity(&worker->worlds, world, amb_store_find(&world->store, ids[at]),
                                     AMB__LINK__CAUSE__CAUSE_DESTROYED);
    }
    return first_error;
}
