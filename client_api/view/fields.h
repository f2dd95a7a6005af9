// One entity's fields: opaque values by index. A zeroed set is empty and owns no memory.
//
// Invariants: `values` has an entry for each bit of `present`, and the entries of absent fields are empty.
#pragma once

#include "base/array.h"
#include "proto/patches/patch.h"

typedef struct amb_field_value {
    amb_buffer_t bytes;
    uint64_t borrower; // the serial of the last event that borrowed `bytes`, or 0
} amb_field_value_t;

typedef struct amb_fields {
    uint32_t present;          // a bit for each index that has a value
    uint32_t count;            // of `values`
    amb_field_value_t *values; // by index
} amb_fields_t;

// These two return false without memory. A patch has been read against the field's value.
bool amb_fields_set(amb_fields_t *fields, uint32_t index, const uint8_t *value, size_t size);
bool amb_fields_patch(amb_fields_t *fields, uint32_t index, const amb_patch_t *patch);
// Returns whether there was such a field.
bool amb_fields_remove(amb_fields_t *fields, uint32_t index);
// NULL only when there is no such field.
const uint8_t *amb_fields_get(const amb_fields_t *fields, uint32_t index, size_t *size);
void amb_fields_free(amb_fields_t *fields);
void amb_fields_validate(const amb_fields_t *fields);
