#include "client_api/session/schemas.h"

#include "base/array.h"

static void forget_oldest(amb_client_schemas_t *schemas) {
    ambit_schema_close(schemas->of_world[0]);
    amb_array_close_gap(schemas->of_world, &schemas->count, 0, 1, sizeof *schemas->of_world);
}

static void forget_all(amb_client_schemas_t *schemas) {
    while (schemas->count)
        forget_oldest(schemas);
}

int amb_client_schemas_take(amb_client_schemas_t *schemas, amb_reader_t *body, bool keep) {
    size_t size = amb_reader_left(body);
    if (!size) {
        forget_all(schemas);
        return 0;
    }
    ambit_schema_t *schema;
    int error = ambit_schema_open(&(ambit_descriptor_t){amb_read_span(body, size), size}, &schema, NULL);
    if (error)
        return error == AMBIT_ENOMEM ? error : AMBIT_EPROTOCOL;
    if (schemas->own)
        error = ambit_schema_compare(schemas->own, "this client's schema", schema, "the world's",
                                     &schemas->conflict);
    if (!error)
        schemas->checked_hash = ambit_schema_hash(schema);
    if (error || !keep) {
        ambit_schema_close(schema);
        return error;
    }
    if (schemas->count == AMB_MAX_INSTANCE_SCHEMAS)
        forget_oldest(schemas);
    schemas->of_world[schemas->count++] = schema;
    return 0;
}

void amb_client_schemas_free(amb_client_schemas_t *schemas) {
    ambit_schema_close(schemas->own);
    forget_all(schemas);
}
