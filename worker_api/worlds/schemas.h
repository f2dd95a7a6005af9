// The schemas of a worker's worlds. Each is opened once, however many worlds declare it.
#pragma once

#include "proto/schema/schema.h"
#include "worker_api/report/report.h"

typedef struct amb_declared_schema {
    ambit_schema_t *tables;
    uint16_t *newest_values; // see proto/schema/codec.h
    uint32_t number;         // its place in the Declare message, counted from 1
} amb_declared_schema_t;

typedef struct amb_schemas {
    amb_declared_schema_t items[AMB_MAX_WORKER_SCHEMAS];
    uint32_t count;
} amb_schemas_t;

// AMBIT_ESCHEMA, AMBIT_ELIMIT, AMBIT_ENOMEM. What `declared` points to stays the list's.
int amb_schemas_add(amb_schemas_t *schemas, const ambit_descriptor_t *descriptor, amb_report_t *report,
                    amb_declared_schema_t *declared);
void amb_schemas_free(amb_schemas_t *schemas);
