// The client's own schema, and those that gateways send: each is checked against the client's, and kept only
// for a tool that wants them.
#pragma once

#include "base/bytes.h"
#include "proto/limits.h"

#include <ambit/schema.h>

typedef struct amb_client_schemas {
    ambit_schema_t *own;   // or NULL
    uint64_t checked_hash; // of the latest one that suits `own`
    ambit_schema_fault_t conflict;
    ambit_schema_t *of_world[AMB_MAX_INSTANCE_SCHEMAS]; // oldest first
    size_t count;
} amb_client_schemas_t;

// A SCHEMA message. AMBIT_ESCHEMA, with the cause in `conflict`; AMBIT_EPROTOCOL, AMBIT_ENOMEM.
int amb_client_schemas_take(amb_client_schemas_t *schemas, amb_reader_t *body, bool keep);
void amb_client_schemas_free(amb_client_schemas_t *schemas);
