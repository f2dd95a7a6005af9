// The calls about one entity.
#include "base/struct_size.h"
#include "proto/kind.h"
#include "worker_api/calls/worker.h"
#include "worker_api/entities/sampled.h"

#include "base/compiler.h"

#include <inttypes.h>
#include <math.h>

typedef struct held {
    amb_world_t *world; // NULL if the worker does not hold it
    amb_store_t *store;
    amb_slot_t slot;
    amb_stored_entity_t *entity;
} held_t;

static held_t find(const ambit_worker_t *worker, uint64_t id) {
    amb_world_t *world = amb_worlds_of_entity(&worker->worlds, id);
    if (!world)
        return (held_t){0};
    amb_slot_t slot = amb_store_find(&world->store, id);
    return (held_t){world, &world->store, slot, amb_store_entity(&world->store, slot)};
}

static int not_held(ambit_worker_t *worker, uint64_t id) {
    return amb_report_error(&worker->report, AMBIT_ENOTFOUND,
                            "entity %" PRIu64 ": this worker does not hold it", id);
}

// Returns `error`, which may be 0. `rule` names what was broken, unless memory ran out.
static int refuse(ambit_worker_t *worker, uint64_t id, int error, const char *rule) {
    if (!error)
        return 0;
    worker->report.totals.rejections_total++;
    return amb_report_error(&worker->report, error, "entity %" PRIu64 ": %s", id,
                            error == AMBIT_ENOMEM || !rule ? ambit_strerror(error) : rule);
}

static int refuse_number(ambit_worker_t *worker, uint64_t id, const char *name, float value,
                         const char *rule) {
    worker->report.totals.rejections_total++;
    return amb_report_error(&worker->report, isfinite(value) ? AMBIT_EINVAL : AMBIT_ENOTFINITE,
                            "entity %" PRIu64 ": its %s is %g, and must be finite and %s", id, name, value,
                            rule);
}

// As refuse, for a rule that names a limit.
static int refuse_over(ambit_worker_t *worker, uint64_t id, int error, const char *format, ...)
    AMB_PRINTF(4, 5);

static int refuse_over(ambit_worker_t *worker, uint64_t id, int error, const char *format, ...) {
    if (error != AMBIT_ELIMIT)
        return refuse(worker, id, error, NULL);
    char rule[AMB_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    amb_format_line(rule, sizeof rule, format, arguments);
    va_end(arguments);
    return refuse(worker, id, error, rule);
}

int ambit_worker_set_kind(ambit_worker_t *worker, uint64_t id, uint32_t kind) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (kind > AMBIT_MAX_KIND)
        return amb_report_error(&worker->report, AMBIT_ELIMIT,
                                "entity %" PRIu64 ": kind %" PRIu32 " is above the limit of %d", id, kind,
                                AMBIT_MAX_KIND);
    const ambit_schema_t *schema = held.world->declaration->schema.tables;
    uint32_t retyped = amb_schema_retyped_fields(schema, held.entity->kind, kind);
    if (schema && kind != held.entity->kind) {
        retyped |= held.entity->foreign_fields;
        held.entity->foreign_fields = 0;
    }
    for (; retyped; retyped &= retyped - 1)
        ambit_worker_remove_field(worker, id, amb_lowest_bit(retyped));
    amb_store_set_kind(held.store, held.slot, (uint16_t)kind);
    return 0;
}

int ambit_worker_set_flags(ambit_worker_t *worker, uint64_t id, uint8_t flags) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    amb_store_set_flags(held.store, held.slot, flags);
    return 0;
}

int ambit_worker_set_owner(ambit_worker_t *worker, uint64_t id, uint64_t player) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    return refuse(worker, id, amb_store_set_owner(held.store, held.slot, player), NULL);
}

int ambit_worker_set_parent(ambit_worker_t *worker, uint64_t id, uint64_t parent, const ambit_pose_t *pose) {
    held_t held = find(worker, id), above = find(worker, parent);
    if (!held.world || (parent && !above.world))
        return not_held(worker, held.world ? parent : id);
    if (parent && above.world != held.world)
        return refuse(worker, id, AMBIT_EINVAL, "its parent must be in the same world");
    int error = amb_store_set_parent(held.store, held.slot, above.slot, pose);
    if (error == AMBIT_ENOTCONNECTED)
        return refuse(worker, id, error,
                      "its world's rotation is not known yet; pass a pose, or declare the rotation");
    return refuse_over(worker, id, error, "a family holds %d entities at most, each with up to %d ancestors",
                       AMB_MAX_FAMILY, AMB_MAX_DEPTH);
}

static int set_range(ambit_worker_t *worker, held_t held, float range_m, bool global) {
    return refuse_over(worker, held.entity->id, amb_store_set_range(held.store, held.slot, range_m, global),
                       "its world already has the limit of %d entities that are global or have a range",
                       AMB_MAX_FAR_SEEN);
}

int ambit_worker_set_range(ambit_worker_t *worker, uint64_t id, float range_m) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (!isfinite(range_m) || range_m < 0)
        return refuse_number(worker, id, "range", range_m, "0 or more");
    return set_range(worker, held, range_m, held.entity->global);
}

int ambit_worker_set_global(ambit_worker_t *worker, uint64_t id, bool global) {
    held_t held = find(worker, id);
    return held.world ? set_range(worker, held, held.entity->range_m, global) : not_held(worker, id);
}

int ambit_worker_set_priority(ambit_worker_t *worker, uint64_t id, float priority) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (!isfinite(priority) || priority <= 0)
        return refuse_number(worker, id, "priority", priority, "above 0");
    amb_store_set_priority(held.store, held.slot, priority);
    return 0;
}

static int set_groups(ambit_worker_t *worker, uint64_t id, bool hidden, const uint64_t *groups,
                      size_t count) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    int error =
        count && !groups ? AMBIT_EINVAL : amb_store_set_groups(held.store, held.slot, hidden, groups, count);
    return refuse_over(worker, id, error, "each of its lists holds %d groups at most", AMB_MAX_GROUPS);
}

int ambit_worker_set_only_groups(ambit_worker_t *worker, uint64_t id, const uint64_t *groups, size_t count) {
    return set_groups(worker, id, false, groups, count);
}

int ambit_worker_set_hidden_groups(ambit_worker_t *worker, uint64_t id, const uint64_t *groups,
                                   size_t count) {
    return set_groups(worker, id, true, groups, count);
}

int ambit_worker_set_team(ambit_worker_t *worker, uint64_t id, uint64_t team, bool lookout) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (lookout && !team)
        return refuse(worker, id, AMBIT_EINVAL, "a lookout needs a team");
    return refuse(worker, id, amb_store_set_team(held.store, held.slot, team, lookout), NULL);
}

uint64_t ambit_worker_own_group(uint64_t player) {
    return amb_own_group(player);
}

static int put_field(ambit_worker_t *worker, uint64_t id, const Amb__Link__Field *field) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (field->index >= AMB_MAX_FIELDS)
        return refuse_over(worker, id, AMBIT_ELIMIT, "a field's index is from 0 to %d", AMB_MAX_FIELDS - 1);
    if (!amb_is_audience(field->audience) || (field->value.len && !field->value.data))
        return refuse(worker, id, AMBIT_EINVAL, "the field's audience does not exist, or its value is NULL");
    if (amb_sampled_fields(held.entity) >> field->index & 1)
        return field->removed ? amb_store_set_sampled(held.store, held.slot, field)
                              : refuse(worker, id, AMBIT_EINVAL,
                                       "the field is sampled; use set_sampled, or remove it first");
    return refuse_over(worker, id, amb_store_set_field(held.store, held.slot, field),
                       "its fields together would pass the limit of %d bytes", AMB_MAX_FIELD_BYTES);
}

int ambit_worker_set_field(ambit_worker_t *worker, uint64_t id, uint32_t index, ambit_audience_t audience,
                           uint64_t group, const void *value, size_t size) {
    Amb__Link__Field field = AMB__LINK__FIELD__INIT;
    field.index = index;
    field.audience = (Amb__Link__Audience)audience;
    field.group = audience == AMBIT_AUDIENCE_GROUP ? group : 0;
    field.value = (ProtobufCBinaryData){size, (uint8_t *)value};
    return put_field(worker, id, &field);
}

int ambit_worker_remove_field(ambit_worker_t *worker, uint64_t id, uint32_t index) {
    Amb__Link__Field field = AMB__LINK__FIELD__INIT;
    field.index = index;
    field.removed = true;
    return put_field(worker, id, &field);
}

int ambit_worker_mark_applied(ambit_worker_t *worker, uint64_t id, uint32_t input) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (!input)
        return refuse(worker, id, AMBIT_EINVAL, "no input has the number 0");
    amb_store_mark_applied(held.store, held.slot, input);
    return 0;
}

int ambit_worker_hand_over(ambit_worker_t *worker, uint64_t id, const char *to, const void *data,
                           size_t size) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    if (!amb_store_is_root(held.store, held.slot) || !to || (size && !data))
        return refuse(worker, id, AMBIT_EINVAL,
                      "a handover needs a family's root, a worker's name, and its data");
    if (size > AMB_MAX_MESSAGE_BYTES ||
        amb_family_field_bytes(held.store, held.slot) > AMB_MAX_HANDOVER_FIELD_BYTES)
        return refuse_over(worker, id, AMBIT_ELIMIT,
                           "a handover carries %d KiB of data and %d MiB of fields at most",
                           AMB_MAX_MESSAGE_BYTES >> 10, AMB_MAX_HANDOVER_FIELD_BYTES >> 20);
    if (!amb_gateways_find_peer(&worker->gateways, to, held.world->name))
        return amb_report_error(&worker->report, AMBIT_ENOTFOUND,
                                "entity %" PRIu64
                                ": no linked gateway has another worker \"%.80s\" that serves %s",
                                id, to, held.world->name);
    return amb_requests_add(&worker->handover.requests, held.entity, to, data, size)
               ? 0
               : amb_report_no_memory(&worker->report);
}

int ambit_worker_keep(ambit_worker_t *worker, uint64_t id, bool keep) {
    held_t held = find(worker, id);
    if (!held.world)
        return not_held(worker, id);
    amb_store_set_stays_here(held.store, held.slot, keep);
    if (keep && worker->retirement.phase == AMBIT_RETIREMENT_NONE)
        amb_requests_cancel(&worker->handover.requests, id);
    return 0;
}

bool ambit_worker_holds(const ambit_worker_t *worker, uint64_t id) {
    return amb_worlds_of_entity(&worker->worlds, id) != NULL;
}

int ambit_worker_get_entity(const ambit_worker_t *worker, uint64_t id, ambit_worker_entity_t *info) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_worker_entity_t, info), &worker->report.log);
    if (error)
        return error;
    held_t held = find(worker, id);
    if (!held.world)
        return AMBIT_ENOTFOUND;
    const amb_stored_entity_t *entity = held.entity;
    ambit_worker_entity_t found = {
        .size = sizeof found,
        .kind = amb_kind_byte(entity->kind),
        .wide_kind = entity->kind,
        .flags = entity->flags,
        .global = entity->global,
        .world = held.world->name,
        .pose = amb_store_pose(held.store, held.slot),
        .owner = entity->owner,
        .parent = amb_store_entity(held.store, held.store->hot.items[held.slot].parent)->id,
        .epoch = entity->epoch,
        .range_m = entity->range_m,
        .priority = entity->priority,
        .fields = amb_sampled_fields(entity),
        .applied_input = entity->pending_input ? entity->pending_input : entity->applied,
    };
    for (size_t i = 0; i < entity->fields.count; i++)
        found.fields |= (uint32_t)!entity->fields.items[i].removed << entity->fields.items[i].index;
    *info = found;
    return 0;
}

int ambit_worker_get_field(const ambit_worker_t *worker, uint64_t id, uint32_t index, const uint8_t **value) {
    held_t held = find(worker, id);
    size_t size;
    const uint8_t *sampled =
        held.world ? amb_sampled_get(amb_stored_sampled(held.entity), index, &size) : NULL;
    if (sampled && value)
        *value = sampled;
    if (sampled)
        return (int)size;
    const amb_stored_field_t *field = held.world ? amb_stored_field(held.entity, index) : NULL;
    if (value) // an empty field has no buffer, but its value must not be NULL
        *value = !field ? NULL : field->value.count ? field->value.items : (const uint8_t *)"";
    return field ? (int)field->value.count : AMBIT_ENOTFOUND;
}
