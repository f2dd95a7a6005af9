// Fields as they arrive: listed in an entity record, whole in a message, or in parts.
#include "client_api/view.h"

static void announce(amb_view_t *view, const amb_entity_t *entity, uint32_t index) {
    ambit_client_event_t event = {.type = AMBIT_CLIENT_FIELD, .entity = entity->id, .number = index};
    event.data = amb_fields_get(&entity->fields, index, &event.data_size);
    amb_events_push(view->events, &event);
}

static int set_field(amb_view_t *view, amb_entity_t *entity, uint32_t index, const uint8_t *value,
                     size_t size) {
    int changed = amb_fields_set(&entity->fields, index, value, size);
    if (changed > 0)
        announce(view, entity, index);
    return changed < 0 ? changed : 0;
}

static void remove_field(amb_view_t *view, amb_entity_t *entity, uint32_t index) {
    if (amb_fields_remove(&entity->fields, index))
        announce(view, entity, index);
}

int amb_view_take_field_list(amb_view_t *view, amb_entity_t *entity, amb_reader_t *body, unsigned count,
                             bool replace) {
    uint32_t unlisted = replace ? entity->fields.present : 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t index = amb_read_u8(body);
        uint64_t size = amb_read_varint(body);
        const uint8_t *value = amb_read_span(body, size);
        if (body->failed || index >= AMB_MAX_FIELDS || size > AMB_MAX_FIELD_BYTES)
            return AMBIT_EPROTOCOL;
        unlisted &= ~((uint32_t)1 << index);
        int error = set_field(view, entity, index, value, (size_t)size);
        if (error)
            return error;
    }
    for (uint32_t index = 0; unlisted; index++, unlisted >>= 1)
        if (unlisted & 1)
            remove_field(view, entity, index);
    return 0;
}

typedef struct part {
    amb_entity_t *entity;
    uint32_t index;
    size_t whole_size, offset, size;
    const uint8_t *bytes;
} part_t;

static int take_part(amb_view_t *view, const part_t *part) {
    amb_partial_field_t *partial = &view->partial;
    if (part->offset == 0) {
        *partial = (amb_partial_field_t){part->entity, part->index, part->whole_size, partial->bytes};
        partial->bytes.count = 0;
    }
    if (partial->entity != part->entity || partial->index != part->index ||
        partial->size != part->whole_size || partial->bytes.count != part->offset)
        return AMBIT_EPROTOCOL;
    if (part->size && !amb_buffer_append(&partial->bytes, part->bytes, part->size))
        return AMBIT_ENOMEM;
    if (partial->bytes.count < partial->size)
        return 0;
    partial->entity = NULL;
    return set_field(view, part->entity, part->index, partial->bytes.items, partial->size);
}

int amb_view_take_field(amb_view_t *view, amb_reader_t *body) {
    part_t part = {.entity = amb_view_at(view, amb_read_varint(body))};
    part.index = amb_read_u8(body);
    uint64_t size_plus_one = amb_read_varint(body);
    uint64_t offset = amb_read_varint(body);
    if (body->failed || !part.entity || part.index >= AMB_MAX_FIELDS)
        return AMBIT_EPROTOCOL;
    if (size_plus_one == 0) {
        remove_field(view, part.entity, part.index);
        return 0;
    }
    uint64_t whole_size = size_plus_one - 1;
    part.size = amb_reader_left(body);
    part.bytes = amb_read_span(body, part.size);
    if (whole_size > AMB_MAX_FIELD_BYTES || offset > whole_size || part.size > whole_size - offset)
        return AMBIT_EPROTOCOL;
    if (part.size == whole_size)
        return set_field(view, part.entity, part.index, part.bytes, part.size);
    part.whole_size = (size_t)whole_size;
    part.offset = (size_t)offset;
    return take_part(view, &part);
}
