// Fields as they arrive: listed in an entity record, whole in a message, or in parts.
#include "client_api/view/view.h"

static void push_field_event(amb_view_t *view, const amb_entity_t *entity, uint32_t index) {
    ambit_client_event_t event = {.type = AMBIT_CLIENT_FIELD, .entity = entity->id, .number = index};
    event.data = amb_fields_get(&entity->fields, index, &event.data_size);
    amb_events_push(view->events, &event);
}

void amb_view_keep_field(amb_view_t *view, const amb_entity_t *entity, uint32_t index) {
    if (!amb_events_await_handler(view->events))
        return;
    size_t size = 0;
    const uint8_t *value = amb_fields_get(&entity->fields, index, &size);
    amb_events_keep_earlier(view->events, entity->id, index, value, size);
}

static int set_field(amb_view_t *view, amb_entity_t *entity, uint32_t index, const uint8_t *value,
                     size_t size) {
    amb_view_keep_field(view, entity, index);
    int changed = amb_fields_set(&entity->fields, index, value, size);
    if (changed > 0)
        push_field_event(view, entity, index);
    return changed < 0 ? changed : 0;
}

static void remove_field(amb_view_t *view, amb_entity_t *entity, uint32_t index) {
    amb_view_keep_field(view, entity, index);
    if (amb_fields_remove(&entity->fields, index))
        push_field_event(view, entity, index);
}

int amb_view_take_field_list(amb_view_t *view, amb_entity_t *entity, amb_reader_t *body, unsigned count,
                             bool replace) {
    uint32_t unlisted = replace ? entity->fields.present : 0;
    for (unsigned i = 0; i < count; i++) {
        amb_record_field_t field = amb_read_record_field(body);
        if (body->failed)
            return AMBIT_EPROTOCOL;
        unlisted &= ~((uint32_t)1 << field.index);
        int error = set_field(view, entity, field.index, field.data, field.size);
        if (error)
            return error;
    }
    for (uint32_t index = 0; unlisted; index++, unlisted >>= 1)
        if (unlisted & 1)
            remove_field(view, entity, index);
    return 0;
}

static int take_part(amb_view_t *view, amb_entity_t *entity, const amb_field_part_t *part) {
    amb_partial_field_t *partial = &view->partial;
    if (part->offset == 0) {
        *partial = (amb_partial_field_t){entity, part->index, part->whole_size, partial->bytes};
        partial->bytes.count = 0;
    }
    if (partial->entity != entity || partial->index != part->index || partial->size != part->whole_size ||
        partial->bytes.count != part->offset)
        return AMBIT_EPROTOCOL;
    if (part->size && !amb_buffer_append(&partial->bytes, part->data, part->size))
        return AMBIT_ENOMEM;
    if (partial->bytes.count < partial->size)
        return 0;
    partial->entity = NULL;
    return set_field(view, entity, part->index, partial->bytes.items, partial->size);
}

int amb_view_take_field(amb_view_t *view, amb_reader_t *body) {
    amb_field_part_t part = amb_read_field_part(body);
    amb_entity_t *entity = amb_view_at(view, part.handle);
    if (body->failed || !entity)
        return AMBIT_EPROTOCOL;
    if (part.removed) {
        remove_field(view, entity, part.index);
        return 0;
    }
    if (part.size == part.whole_size)
        return set_field(view, entity, part.index, part.data, part.size);
    return take_part(view, entity, &part);
}
