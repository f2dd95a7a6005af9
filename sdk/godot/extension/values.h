// Typed values. Generated GDScript packs one as docs/schema-format.md lays it out in memory, and the C codec
// does the rest.
#pragma once

#include "sdk/godot/extension/native.h"

typedef struct value {
    void *bytes;
    size_t size;
} value_t;

// Room for a value of an item, for as long as the call.
int value_allocate(call_t *call, ambit_schema_key_t key, value_t *value);
// Returns the value that a lookup has filled, unless that gave an error.
int value_return(call_t *call, int error, value_t value);
// Adds the item's place as `item`, which is 0 for raw bytes. Adds `value` if `data` holds one.
void value_write(call_t *call, variant_t *event, ambit_schema_key_t key, const uint8_t *data, size_t size);
// {from, to, fraction}
variant_t blend_write(const native_t *self, const ambit_blend_t *blend);
