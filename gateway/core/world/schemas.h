// The schemas by which an instance's bytes may be read: those of its hosts, and of lost hosts whose entities
// may remain. Each is compatible with all the others. The gateway needs them only for checks and for names.
#pragma once

#include "proto/schema/schema.h"

// Declarations and instances hold references to it. The workers of a world share one for each descriptor.
typedef struct shared_schema {
    ambit_schema_t *tables;
    size_t references;
} shared_schema_t;

typedef struct instance_schema {
    shared_schema_t *schema;
    size_t hosts;
    int64_t until_ns; // without hosts: when their last orphan goes
} instance_schema_t;

typedef struct instance_schemas {
    instance_schema_t items[AMB_MAX_INSTANCE_SCHEMAS]; // oldest first
    size_t count;
} instance_schemas_t;

typedef enum schema_news {
    SCHEMA_KNOWN,
    SCHEMA_ADDED,
    SCHEMA_REPLACES, // a lost host's, whose entities and clients must go
} schema_news_t;

// Takes NULL.
void shared_schema_release(shared_schema_t *schema);

// A host begins to use a schema, which must be compatible with those of the other hosts. `conflict` is filled
// for SCHEMA_REPLACES.
schema_news_t instance_schemas_join(instance_schemas_t *schemas, shared_schema_t *schema, int64_t now_ns,
                                    ambit_schema_fault_t *conflict);
void instance_schemas_leave(instance_schemas_t *schemas, uint64_t hash, int64_t until_ns);
void instance_schemas_free(instance_schemas_t *schemas);

static inline bool instance_schema_is_in_use(const instance_schema_t *entry, int64_t now_ns) {
    return entry->hosts || now_ns < entry->until_ns;
}
