// An entity's kind and fields by name, from the schemas that the gateway has sent. The newest one that
// declares a thing names it.
#pragma once

#include "base/array.h"

#include <ambit/client.h>

enum { FIELD_INDICES = 32 };

// NULL if no schema declares the kind.
const char *name_of_kind(const ambit_client_t *client, uint32_t kind);
// Returns the field's name, and puts its value in `json` as text that ends in a zero. NULL if the entity
// lacks the field, no schema declares it, its bytes are no value, or memory has run out.
const char *name_of_field(const ambit_client_t *client, uint64_t id, uint32_t kind, uint32_t index,
                          amb_buffer_t *json);
