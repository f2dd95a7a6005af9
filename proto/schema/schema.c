// Looking up kinds and items in an open schema.
#include "proto/schema/schema.h"

#include "base/log.h"
#include "base/struct_size.h"

#include <string.h>

const char *const AMB_SECTION_NAMES[AMB_SCHEMA_SECTIONS] = {"field", "input", "message", "event"};

uint64_t amb_schema_hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

uint64_t amb_name_key(unsigned section, const char *name) {
    return amb_mix64(amb_schema_hash_bytes(name, strlen(name))) + section;
}

int amb_schema_fail(ambit_schema_fault_t *fault, int error, const char *format, ...) {
    if (!fault)
        return error;
    va_list arguments;
    va_start(arguments, format);
    amb_format_line(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    return error;
}

uint64_t ambit_schema_hash(const ambit_schema_t *schema) {
    return schema->hash;
}

bool amb_schema_is_of(const ambit_schema_t *schema, const ambit_descriptor_t *descriptor) {
    return descriptor->bytes && descriptor->size == schema->descriptor.count &&
           memcmp(descriptor->bytes, schema->descriptor.items, descriptor->size) == 0;
}

static ambit_schema_key_t key_at(const ambit_schema_t *schema, uint64_t place) {
    return place ? (schema->hash & ~AMBIT_SCHEMA_PLACE_BITS) | place : 0;
}

const amb_item_t *amb_schema_item(const ambit_schema_t *schema, ambit_schema_key_t key) {
    uint64_t place = key & AMBIT_SCHEMA_PLACE_BITS;
    if (!schema || !place || place > schema->items.count || key != key_at(schema, place))
        return NULL;
    return &schema->items.items[place - 1];
}

const amb_item_t *amb_schema_sized_item(const ambit_schema_t *schema, ambit_schema_key_t key,
                                        size_t value_size, ambit_schema_fault_t *fault) {
    const amb_item_t *item = amb_schema_item(schema, key);
    if (item && item->type->value_bytes == value_size)
        return item;
    if (item)
        amb_schema_fail(fault, 0, "a value of the %s %s has %zu bytes in this program, but must have %zu",
                        AMB_SECTION_NAMES[item->section], item->name, value_size,
                        (size_t)item->type->value_bytes);
    else
        amb_schema_fail(fault, 0, "%s; set the option `schema` to the one that this code was generated from",
                        schema ? "the schema in use is another one" : "no schema is in use");
    return NULL;
}

static int compare_with_kind(const void *id, const void *element) {
    const amb_kind_t *kind = element;
    uint32_t wanted = *(const uint32_t *)id;
    return wanted < kind->id ? -1 : wanted - kind->id >= kind->count;
}

const amb_kind_t *amb_schema_kind(const ambit_schema_t *schema, uint32_t kind) {
    if (!schema || !schema->kinds.count)
        return NULL;
    return bsearch(&kind, schema->kinds.items, schema->kinds.count, sizeof(amb_kind_t), compare_with_kind);
}

const char *ambit_schema_kind_name(const ambit_schema_t *schema, uint32_t kind, int32_t *variant) {
    const amb_kind_t *found = amb_schema_kind(schema, kind);
    if (variant)
        *variant = found && found->count > 1 ? (int32_t)(kind - found->id) : -1;
    return found ? found->name : NULL;
}

ambit_schema_key_t ambit_schema_field(const ambit_schema_t *schema, uint32_t kind, uint32_t index) {
    const amb_kind_t *found = amb_schema_kind(schema, kind);
    return found && index < AMB_MAX_FIELDS ? key_at(schema, found->fields->places[index]) : 0;
}

uint32_t amb_schema_retyped_fields(const ambit_schema_t *schema, uint32_t old_kind, uint32_t new_kind) {
    uint32_t retyped = 0;
    for (uint32_t index = 0; schema && old_kind != new_kind && index < AMB_MAX_FIELDS; index++)
        if (ambit_schema_field(schema, old_kind, index) != ambit_schema_field(schema, new_kind, index))
            retyped |= 1U << index;
    return retyped;
}

uint32_t amb_schema_fields_of(const ambit_schema_t *schema, uint32_t kind) {
    const amb_kind_t *found = amb_schema_kind(schema, kind);
    uint32_t indices = 0;
    for (uint32_t index = 0; found && index < AMB_MAX_FIELDS; index++)
        indices |= (uint32_t)(found->fields->places[index] != 0) << index;
    return indices;
}

ambit_schema_key_t ambit_schema_find(const ambit_schema_t *schema, ambit_schema_section_t section,
                                     uint32_t id) {
    return schema ? key_at(schema, amb_map_get(&schema->by_id, amb_id_key(section, id))) : 0;
}

int ambit_schema_get_item(const ambit_schema_t *schema, ambit_schema_key_t key, ambit_schema_item_t *item) {
    int error = amb_check_size(AMB_STRUCT(ambit_schema_item_t, item), NULL, 0);
    const amb_item_t *found = amb_schema_item(schema, key);
    if (error || !found)
        return error ? error : AMBIT_ESCHEMA;
    *item = (ambit_schema_item_t){.size = sizeof *item,
                                  .section = found->section,
                                  .name = found->name,
                                  .id = found->id,
                                  .max_bytes = found->max_bytes,
                                  .value_size = (uint32_t)found->type->value_bytes,
                                  .sampled = found->sampled};
    return 0;
}
