// Fields as they arrive: listed in an entity record, or in a message, whole or as a patch, and perhaps in
// parts.
#include "client_api/view/view.h"

#include "base/compiler.h"
#include "proto/kind.h"
#include "proto/patches/diff.h"
#include "proto/schema/schema.h"

static ambit_client_event_t field_event(const amb_entity_t *entity, uint32_t index,
                                        const ambit_field_change_t *changes, size_t count) {
    ambit_client_event_t event = {.type = AMBIT_CLIENT_FIELD,
                                  .kind = amb_kind_byte(entity->kind),
                                  .wide_kind = entity->kind,
                                  .entity = entity->id,
                                  .number = index,
                                  .changes = changes,
                                  .change_count = count};
    event.data = amb_fields_get(&entity->fields, index, &event.data_size);
    return event;
}

static void push_field_event(amb_view_t *view, const amb_entity_t *entity, uint32_t index,
                             const ambit_field_change_t *change) {
    ambit_client_event_t event = field_event(entity, index, change, change != NULL);
    amb_events_push(view->events, &event);
}

void amb_view_keep_field(amb_view_t *view, const amb_entity_t *entity, uint32_t index) {
    size_t size = 0;
    const uint8_t *value = amb_fields_get(&entity->fields, index, &size);
    if (value)
        amb_events_end_borrowing(view->events, entity->fields.values[index].borrower);
    if (!amb_events_await_handler(view->events))
        return;
    value = entity->stale ? NULL : amb_view_field(view, entity, index, &size);
    amb_events_keep_earlier(view->events, entity->id, index, value, value ? size : 0);
}

void amb_view_keep_fields(amb_view_t *view, const amb_entity_t *entity) {
    const amb_sampled_t *sampled = amb_view_sampled(view, entity);
    for (uint32_t left = entity->fields.present | (sampled ? sampled->present : 0); left; left &= left - 1)
        amb_view_keep_field(view, entity, amb_lowest_bit(left));
}

static int set_field(amb_view_t *view, amb_entity_t *entity, uint32_t index, const uint8_t *value,
                     size_t size) {
    size_t old_size;
    const uint8_t *old = amb_fields_get(&entity->fields, index, &old_size);
    ambit_field_change_t change = amb_diff_span(old, old_size, value, size);
    if (old && !change.size && !change.old_size)
        return 0;
    amb_view_keep_field(view, entity, index);
    if (!amb_fields_set(&entity->fields, index, value, size))
        return AMBIT_ENOMEM;
    push_field_event(view, entity, index, &change);
    return 0;
}

// Puts the changes of a withdrawn event before those of the patch. False without memory.
static bool join_changes(amb_change_log_t *log, const ambit_client_event_t *withdrawn,
                         const amb_patch_t *patch, amb_changes_t *joined) {
    size_t first_size = withdrawn->data_size;
    for (size_t i = 0; i < withdrawn->change_count; i++)
        first_size = first_size + withdrawn->changes[i].old_size - withdrawn->changes[i].size;
    amb_change_log_restart(log, 0);
    amb_change_log_add(log, 1, first_size, withdrawn->changes, withdrawn->change_count);
    amb_change_log_add(log, 1, patch->base_size, patch->changes.items, patch->changes.count);
    return amb_change_log_since(log, 0, joined);
}

// An unread event of an earlier patch gives way to this one, since it would need a copy of the value.
static int patch_field(amb_view_t *view, amb_entity_t *entity, uint32_t index, const uint8_t *bytes,
                       size_t size) {
    size_t base_size;
    const uint8_t *base = amb_fields_get(&entity->fields, index, &base_size);
    amb_patch_t patch;
    if (!base || !amb_read_patch(bytes, size, base_size, &patch))
        return AMBIT_EPROTOCOL;
    if (amb_patch_is_idle(&patch, base))
        return 0;
    uint64_t *borrower = &entity->fields.values[index].borrower;
    ambit_client_event_t event;
    amb_changes_t joined;
    bool joins = amb_events_withdraw(view->events, *borrower, &event);
    if (joins && !join_changes(&view->joined_changes, &event, &patch, &joined))
        return AMBIT_ENOMEM;
    amb_view_keep_field(view, entity, index);
    if (!amb_fields_patch(&entity->fields, index, &patch))
        return AMBIT_ENOMEM;
    const amb_changes_t *changes = joins ? &joined : &patch.changes;
    event = field_event(entity, index, changes->items, changes->count);
    *borrower = changes->count ? amb_events_push_borrowing(view->events, &event) : 0;
    return 0;
}

static void remove_field(amb_view_t *view, amb_entity_t *entity, uint32_t index) {
    amb_view_keep_field(view, entity, index);
    if (amb_fields_remove(&entity->fields, index))
        push_field_event(view, entity, index, NULL);
}

void amb_view_retype(amb_view_t *view, amb_entity_t *entity, uint32_t kind) {
    uint32_t retyped = amb_schema_retyped_fields(view->schema, entity->kind, kind) & entity->fields.present;
    for (; retyped; retyped &= retyped - 1)
        remove_field(view, entity, amb_lowest_bit(retyped));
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

static int take_whole(amb_view_t *view, amb_entity_t *entity, const amb_field_part_t *part,
                      const uint8_t *bytes) {
    return (part->is_patch ? patch_field : set_field)(view, entity, part->index, bytes, part->whole_size);
}

static int take_part(amb_view_t *view, amb_entity_t *entity, const amb_field_part_t *part) {
    amb_partial_field_t *partial = &view->partial;
    if (part->offset == 0) {
        *partial =
            (amb_partial_field_t){entity, part->index, part->is_patch, part->whole_size, partial->bytes};
        partial->bytes.count = 0;
    }
    if (partial->entity != entity || partial->index != part->index || partial->is_patch != part->is_patch ||
        partial->size != part->whole_size || partial->bytes.count != part->offset)
        return AMBIT_EPROTOCOL;
    if (part->size && !amb_buffer_append(&partial->bytes, part->data, part->size))
        return AMBIT_ENOMEM;
    if (partial->bytes.count < partial->size)
        return 0;
    partial->entity = NULL;
    return take_whole(view, entity, part, partial->bytes.items);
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
        return take_whole(view, entity, &part, part.data);
    return take_part(view, entity, &part);
}
