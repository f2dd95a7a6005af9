#include "worker_api/worlds/schemas.h"

int amb_schemas_add(amb_schemas_t *schemas, const ambit_descriptor_t *descriptor, amb_report_t *report,
                    amb_declared_schema_t *declared) {
    for (uint32_t i = 0; i < schemas->count; i++)
        if (amb_schema_is_of(schemas->items[i].tables, descriptor)) {
            *declared = schemas->items[i];
            return 0;
        }
    if (schemas->count == AMB_MAX_WORKER_SCHEMAS)
        return amb_report_error(report, AMBIT_ELIMIT, "a worker has at most %d schemas",
                                AMB_MAX_WORKER_SCHEMAS);
    ambit_schema_t *tables;
    ambit_schema_fault_t fault;
    int error = ambit_schema_open(descriptor, &tables, &fault);
    if (error)
        return amb_report_error(report, error, "the option schema: %s", fault.text);
    uint16_t *newest_values = calloc(tables->types.count + 1, sizeof *newest_values);
    if (!newest_values) {
        ambit_schema_close(tables);
        return amb_report_no_memory(report);
    }
    *declared = (amb_declared_schema_t){tables, newest_values, schemas->count + 1};
    schemas->items[schemas->count++] = *declared;
    return 0;
}

void amb_schemas_free(amb_schemas_t *schemas) {
    for (uint32_t i = 0; i < schemas->count; i++) {
        ambit_schema_close(schemas->items[i].tables);
        free(schemas->items[i].newest_values);
    }
}
