// An entity's kind and fields, with the names that its instance's schemas give them. The schema that knows
// most of a thing names it. Pointers live until the next call into the core.
#pragma once

#include "gateway/core/inspect/survey.h"

#include <ambit/schema.h>

typedef struct named_field {
    const char *name;
    const ambit_schema_t *schema;
    ambit_schema_key_t key;
    const uint8_t *bytes;
    size_t size;
} named_field_t;

typedef struct contents {
    uint32_t kind;
    const char *kind_name; // or NULL
    size_t count;
    named_field_t fields[AMB_MAX_FIELDS]; // those that it has and that are declared, whatever their audience
} contents_t;

// NULL if no schema declares it.
const char *contents_name_kind(const instance_t *instance, uint32_t kind);
// False unless the gateway holds the entity in that world, which may be NULL.
bool contents_of_entity(const gateway_t *gateway, const char *world, uint64_t id, contents_t *contents);
