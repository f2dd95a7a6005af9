// The calls that generated code makes: each is the codec and then a raw call, or the other way round.
#include "base/struct_size.h"
#include "proto/schema/codec.h"
#include "worker_api/calls/worker.h"
#include "worker_api/players/screening.h"

#include <inttypes.h>
#include <string.h>

static const amb_declared_schema_t NO_SCHEMA;

static const amb_declared_schema_t *schema_of_world(const ambit_worker_t *worker, const char *world) {
    const amb_declaration_t *declaration =
        world ? amb_worlds_declaration(&worker->worlds, world) : worker->worlds.declarations.items[0];
    return declaration ? &declaration->schema : &NO_SCHEMA;
}

const ambit_schema_t *ambit_worker_schema(const ambit_worker_t *worker, const char *world) {
    return schema_of_world(worker, world)->tables;
}

// One entity's field.
typedef struct typed_field {
    const amb_declared_schema_t *schema;
    const amb_item_t *item;
} typed_field_t;

static int find_field(const amb_world_t *world, uint64_t id, ambit_schema_key_t key, size_t value_size,
                      typed_field_t *field, ambit_schema_fault_t *fault) {
    if (!world) {
        amb_schema_fail(fault, 0, "this worker does not hold it");
        return AMBIT_ENOTFOUND;
    }
    const ambit_schema_t *tables = world->declaration->schema.tables;
    *field =
        (typed_field_t){&world->declaration->schema, amb_schema_sized_item(tables, key, value_size, fault)};
    if (!field->item)
        return AMBIT_ESCHEMA;
    uint32_t kind = amb_store_entity(&world->store, amb_store_find(&world->store, id))->kind;
    if (ambit_schema_field(tables, kind, field->item->id) == key)
        return 0;
    const char *name = ambit_schema_kind_name(tables, kind, NULL);
    return amb_schema_fail(fault, AMBIT_ESCHEMA, "its kind is %" PRIu32 " (%s), which has no field %s", kind,
                           name ? name : "not in the schema", field->item->name);
}

// Returns the size. The bytes are in worker->encoded.
static int encode(ambit_worker_t *worker, const amb_declared_schema_t *schema, const amb_item_t *item,
                  const void *value, ambit_schema_fault_t *fault) {
    if (!amb_array_reserve(&worker->encoded, item->max_bytes + 1))
        return amb_schema_fail(fault, AMBIT_ENOMEM, "%s", ambit_strerror(AMBIT_ENOMEM));
    return amb_item_encode(schema->tables, item, value, worker->encoded.items, schema->newest_values, fault);
}

static int reject(ambit_worker_t *worker, const amb_world_t *world, uint64_t id, int error,
                  const ambit_schema_fault_t *fault) {
    amb_report_error(&worker->report, error, "entity %" PRIu64 ": %s", id, fault->text);
    amb_report_rejection(&worker->report, world ? world->name : "", id, error, worker->report.error_text);
    return error;
}

static int set_value(ambit_worker_t *worker, uint64_t id, ambit_schema_key_t key, uint64_t group,
                     const void *value, size_t value_size) {
    const amb_world_t *world = amb_worlds_of_entity(&worker->worlds, id);
    typed_field_t field;
    ambit_schema_fault_t fault;
    int error = find_field(world, id, key, value_size, &field, &fault);
    int size = error ? error : encode(worker, field.schema, field.item, value, &fault);
    if (size < 0)
        return reject(worker, world, id, size, &fault);
    ambit_audience_t audience = (ambit_audience_t)field.item->audience;
    if (field.item->sampled)
        return ambit_worker_set_sampled(worker, &id, 1, field.item->id, audience, group,
                                        worker->encoded.items, (size_t)size);
    return ambit_worker_set_field(worker, id, field.item->id, audience, group, worker->encoded.items,
                                  (size_t)size);
}

int ambit_worker_set_values(ambit_worker_t *worker, const uint64_t *ids, size_t count, ambit_schema_key_t key,
                            uint64_t group, const void *values, size_t value_size) {
    if (count && (!ids || !values))
        return amb_report_error(&worker->report, AMBIT_EINVAL, "the ids or the values are NULL");
    int first_error = 0;
    char first_text[sizeof worker->report.error_text];
    for (size_t i = 0; i < count; i++) {
        int error =
            set_value(worker, ids[i], key, group, (const uint8_t *)values + i * value_size, value_size);
        if (error && !first_error) {
            first_error = error;
            memcpy(first_text, worker->report.error_text, sizeof first_text);
        }
    }
    return first_error ? amb_report_error(&worker->report, first_error, "%s", first_text) : 0;
}

int ambit_worker_remove_value(ambit_worker_t *worker, uint64_t id, ambit_schema_key_t key) {
    const amb_world_t *world = amb_worlds_of_entity(&worker->worlds, id);
    const amb_item_t *item = world ? amb_schema_item(world->declaration->schema.tables, key) : NULL;
    typed_field_t field;
    ambit_schema_fault_t fault;
    int error = find_field(world, id, key, item ? item->type->value_bytes : 0, &field, &fault);
    return error ? reject(worker, world, id, error, &fault)
                 : ambit_worker_remove_field(worker, id, field.item->id);
}

int ambit_worker_get_value(const ambit_worker_t *worker, uint64_t id, ambit_schema_key_t key, void *value,
                           size_t value_size) {
    typed_field_t field;
    const uint8_t *bytes = NULL;
    int error = find_field(amb_worlds_of_entity(&worker->worlds, id), id, key, value_size, &field, NULL);
    int size = error ? error : ambit_worker_get_field(worker, id, field.item->id, &bytes);
    if (size >= 0)
        return amb_item_decode(field.schema->tables, field.item, bytes, (size_t)size, value,
                               field.schema->newest_values, NULL);
    memset(value, 0, value_size);
    return size;
}

int ambit_worker_emit_value(ambit_worker_t *worker, const ambit_emission_t *given, ambit_schema_key_t key,
                            const void *value, size_t value_size) {
    if (amb_check_size(AMB_STRUCT(ambit_emission_t, given), NULL, 0))
        return ambit_worker_emit(worker, given); // which says what is wrong
    const amb_world_t *viewed =
        given->target == AMBIT_TO_VIEWERS ? amb_worlds_of_entity(&worker->worlds, given->id) : NULL;
    const amb_declared_schema_t *schema =
        viewed ? &viewed->declaration->schema : schema_of_world(worker, given->world);
    if (schema == &NO_SCHEMA || (given->target == AMBIT_TO_VIEWERS && !viewed))
        return ambit_worker_emit(worker, given);
    ambit_schema_fault_t fault;
    const amb_item_t *item = amb_schema_sized_item(schema->tables, key, value_size, &fault);
    int size = item ? encode(worker, schema, item, value, &fault) : AMBIT_ESCHEMA;
    if (size < 0)
        return amb_report_error(&worker->report, size, "%s", fault.text);
    if (item->section != AMBIT_SCHEMA_EVENT)
        return amb_report_error(&worker->report, AMBIT_ESCHEMA, "%s is not an event", item->name);
    ambit_emission_t emission = *given;
    emission.kind = item->id;
    emission.data = worker->encoded.items;
    emission.data_size = (size_t)size;
    return ambit_worker_emit(worker, &emission);
}

static const ambit_schema_t *schema_of_event(const ambit_worker_t *worker,
                                             const ambit_worker_event_t *event) {
    const amb_world_t *world = amb_worlds_find(&worker->worlds, event->world);
    return world ? world->declaration->schema.tables : ambit_worker_schema(worker, event->world);
}

ambit_schema_key_t ambit_worker_event_key(const ambit_worker_t *worker, const ambit_worker_event_t *event) {
    return amb_sent_key(schema_of_event(worker, event), event);
}

bool ambit_worker_read_value(const ambit_worker_t *worker, const ambit_worker_event_t *event,
                             ambit_schema_key_t key, void *value, size_t value_size) {
    const ambit_schema_t *schema = schema_of_event(worker, event);
    return key && amb_sent_key(schema, event) == key &&
           !ambit_schema_decode(schema, key, event->data, event->data_size, value, value_size, NULL);
}
