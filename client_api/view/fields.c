#include "client_api/view/fields.h"

#include "proto/limits.h"

#include <assert.h>
#include <string.h>

static bool has(const amb_fields_t *fields, uint32_t index) {
    return index < fields->count && fields->present >> index & 1;
}

static bool make_room(amb_fields_t *fields, uint32_t index) {
    if (index < fields->count)
        return true;
    amb_field_value_t *values = realloc(fields->values, (index + 1) * sizeof *values);
    if (!values)
        return false;
    memset(values + fields->count, 0, (index + 1 - fields->count) * sizeof *values);
    fields->values = values;
    fields->count = index + 1;
    return true;
}

bool amb_fields_set(amb_fields_t *fields, uint32_t index, const uint8_t *value, size_t size) {
    if (!make_room(fields, index) || !amb_array_reserve(&fields->values[index].bytes, size))
        return false;
    amb_buffer_t *held = &fields->values[index].bytes;
    if (size)
        memcpy(held->items, value, size);
    held->count = size;
    fields->present |= (uint32_t)1 << index;
    return true;
}

bool amb_fields_patch(amb_fields_t *fields, uint32_t index, const amb_patch_t *patch) {
    amb_buffer_t *held = &fields->values[index].bytes;
    if (!amb_array_reserve(held, patch->size))
        return false;
    amb_patch_apply(patch, held->items);
    held->count = patch->size;
    return true;
}

bool amb_fields_remove(amb_fields_t *fields, uint32_t index) {
    if (!has(fields, index))
        return false;
    amb_array_free(&fields->values[index].bytes);
    fields->present &= ~((uint32_t)1 << index);
    return true;
}

const uint8_t *amb_fields_get(const amb_fields_t *fields, uint32_t index, size_t *size) {
    static const uint8_t empty[1];
    *size = has(fields, index) ? fields->values[index].bytes.count : 0;
    if (*size)
        return fields->values[index].bytes.items;
    return has(fields, index) ? empty : NULL;
}

void amb_fields_free(amb_fields_t *fields) {
    for (uint32_t index = 0; index < fields->count; index++)
        amb_array_free(&fields->values[index].bytes);
    free(fields->values);
    *fields = (amb_fields_t){0};
}

void amb_fields_validate(const amb_fields_t *fields) {
    assert(fields->count <= AMB_MAX_FIELDS && (uint64_t)fields->present >> fields->count == 0);
    for (uint32_t index = 0; index < fields->count; index++)
        assert(fields->values[index].bytes.count <= (has(fields, index) ? AMB_MAX_FIELD_BYTES : 0));
}
