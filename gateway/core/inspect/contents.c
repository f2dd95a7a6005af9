#include "gateway/core/inspect/contents.h"

#include "gateway/core/state.h"
#include "gateway/core/world/details.h"
#include "gateway/core/world/sampled.h"

const char *contents_name_kind(const instance_t *instance, uint32_t kind) {
    const char *name = NULL;
    for (size_t i = instance->schemas.count; !name && i-- > 0;)
        name = ambit_schema_kind_name(instance->schemas.items[i].schema->tables, kind, NULL);
    return name;
}

// Compatible types of a field differ only in their enums, so the one with the most parts names the most
// values.
static void add_field(const instance_t *instance, uint32_t index, const uint8_t *bytes, size_t size,
                      contents_t *contents) {
    const amb_item_t *best = NULL;
    for (size_t i = 0; i < instance->schemas.count && contents->count < AMB_MAX_FIELDS; i++) {
        const ambit_schema_t *schema = instance->schemas.items[i].schema->tables;
        ambit_schema_key_t key = ambit_schema_field(schema, contents->kind, index);
        const amb_item_t *item = amb_schema_item(schema, key);
        if (item && (!best || item->type->parts >= best->type->parts)) {
            best = item;
            contents->fields[contents->count] = (named_field_t){item->name, schema, key, bytes, size};
        }
    }
    contents->count += best != NULL;
}

bool contents_of_entity(const gateway_t *gateway, const char *world, uint64_t id, contents_t *contents) {
    const instance_t *instance = world ? directory_instance(&gateway->directory, world) : NULL;
    uint32_t place = instance ? entities_find(&instance->entities, id) : 0;
    if (!place)
        return false;
    const entity_t *entity = entity_at(&instance->entities, place);
    *contents = (contents_t){entity->kind, .kind_name = contents_name_kind(instance, entity->kind)};
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++) {
        const field_t *field = entity_field(entity, index);
        if (field)
            add_field(instance, index, field->bytes, field->size, contents);
    }
    for (size_t i = 0, offset = 0; entity->sampled && i < entity->sampled->count; i++) {
        const sampled_field_t *field = &entity->sampled->items[i];
        add_field(instance, field->index, sampled_values(&instance->entities, place)->bytes + offset,
                  field->size, contents);
        offset += field->size;
    }
    return true;
}
