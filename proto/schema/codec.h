// Values to bytes and back. A field has the fixed layout, in which every part has whole bytes of its own at a
// place that never changes, so a small change makes a small patch. Inputs, messages and events are packed.
// In both, a code of 0 is the type's default, which is how a member that an older sender lacks is read.
#pragma once

#include "proto/schema/schema.h"

// `newest_values` is NULL, or has for each of the schema's types the highest enum value that decoding has
// met. Encoding allows values up to that one, so an older worker can write back what a newer one handed over.

// `bytes` has room for the item's max_bytes. Returns the size, or AMBIT_EVALUE.
int amb_item_encode(const ambit_schema_t *schema, const amb_item_t *item, const void *value, uint8_t *bytes,
                    const uint16_t *newest_values, ambit_schema_fault_t *fault);
// A NULL `value` only checks. AMBIT_EVALUE.
int amb_item_decode(const ambit_schema_t *schema, const amb_item_t *item, const uint8_t *bytes, size_t size,
                    void *value, uint16_t *newest_values, ambit_schema_fault_t *fault);

// Codes count upwards from the number nearest to 0, and go on from the least.

static inline int64_t amb_default_steps(const amb_type_t *type) {
    return type->least > 0 ? type->least : type->most < 0 ? type->most : 0;
}

static inline uint64_t amb_code_of_steps(const amb_type_t *type, int64_t steps) {
    int64_t code = steps - amb_default_steps(type);
    return (uint64_t)(code < 0 ? code + (type->most - type->least + 1) : code);
}

static inline bool amb_steps_of_code(const amb_type_t *type, uint64_t code, int64_t *steps) {
    *steps = (int64_t)code + amb_default_steps(type);
    if (*steps > type->most)
        *steps -= type->most - type->least + 1;
    return code <= (uint64_t)(type->most - type->least);
}

static inline int64_t amb_load_int(const amb_type_t *type, const void *value) {
    return amb_type_is_wide(type) ? *(const int64_t *)value : *(const int32_t *)value;
}

static inline void amb_store_int(const amb_type_t *type, void *value, int64_t number) {
    if (amb_type_is_wide(type))
        *(int64_t *)value = number;
    else
        *(int32_t *)value = (int32_t)number;
}

// content.c

// True for UTF-8 without a zero byte.
bool amb_is_text(const uint8_t *bytes, size_t size);
// `keys` are a map's codes, or its strings' hashes. They get sorted.
bool amb_keys_are_distinct(uint64_t *keys, size_t count);
