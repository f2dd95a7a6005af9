#include "gateway/core/world/details.h"

#include "proto/patches/diff.h"

#include <ambit/error.h>

#include <string.h>

static bool make_details(entity_t *entity) {
    if (!entity->details)
        entity->details = calloc(1, sizeof *entity->details);
    return entity->details != NULL;
}

static bool holds_same(const group_list_t *list, const uint64_t *groups, size_t count) {
    return list ? list->count == count && !memcmp(list->items, groups, count * sizeof *groups) : !count;
}

static group_list_t *copy_groups(const uint64_t *groups, size_t count) {
    group_list_t *list = count ? malloc(sizeof *list + count * sizeof *groups) : NULL;
    if (list) {
        list->count = (uint32_t)count;
        memcpy(list->items, groups, count * sizeof *groups);
    }
    return list;
}

int details_set_groups(entity_t *entity, const uint64_t *only, size_t only_count, const uint64_t *hidden,
                       size_t hidden_count) {
    const entity_details_t *old = entity->details;
    if (holds_same(old ? old->only : NULL, only, only_count) &&
        holds_same(old ? old->hidden : NULL, hidden, hidden_count))
        return false;
    group_list_t *new_only = copy_groups(only, only_count), *new_hidden = copy_groups(hidden, hidden_count);
    if ((only_count && !new_only) || (hidden_count && !new_hidden) || !make_details(entity)) {
        free(new_only);
        free(new_hidden);
        return AMBIT_ENOMEM;
    }
    free(entity->details->only);
    free(entity->details->hidden);
    entity->details->only = new_only;
    entity->details->hidden = new_hidden;
    return true;
}

static void forget_changes(field_t *field) {
    if (!field || !field->changes)
        return;
    amb_change_log_free(&field->changes->log);
    amb_array_free(&field->changes->patch);
    free(field->changes);
    field->changes = NULL;
}

static void write_shared_patch(field_t *field) {
    field_changes_t *noted = field->changes;
    amb_changes_t changes;
    size_t size =
        amb_change_log_since(&noted->log, noted->version - 1, &changes) ? amb_patch_size(&changes) : SIZE_MAX;
    noted->has_patch = size < field->size && amb_array_reserve(&noted->patch, size);
    noted->patch.count = noted->has_patch ? size : 0;
    if (noted->has_patch)
        amb_write_patch(noted->patch.items, &changes, field->bytes);
}

// Call it once the field has its new value. Without `changes`, or without memory, clients get that whole.
static void note_change(entity_details_t *details, uint32_t index, size_t old_size,
                        const amb_changes_t *changes) {
    field_t *field = details->fields.items[index];
    bool is_first_in_tick = !(details->changed_fields >> index & 1);
    details->fields_version += !details->changed_fields;
    details->changed_fields |= 1u << index;
    if (!changes)
        forget_changes(field);
    else if (!field->changes && is_first_in_tick && (field->changes = calloc(1, sizeof *field->changes)))
        amb_change_log_restart(&field->changes->log, details->fields_version - 1);
    if (!field->changes)
        return;
    field->changes->version = details->fields_version;
    amb_change_log_add(&field->changes->log, details->fields_version, old_size, changes->items,
                       changes->count);
    write_shared_patch(field);
}

// Makes the field, or room in it. NULL without memory.
static field_t *resize_field(entity_details_t *details, uint32_t index, size_t size) {
    field_t *old = details->fields.items[index];
    if (old && old->size == size)
        return old;
    bool is_new = !old;
    field_t *field = realloc(old, sizeof *field + size);
    if (!field)
        return NULL;
    if (is_new)
        field->changes = NULL;
    field->size = (uint32_t)size;
    return details->fields.items[index] = field;
}

// A whole value may differ in only a part: it comes from a worker that sends no patches, or after a handover.
int details_set_field(entity_t *entity, uint32_t index, audience_t audience, uint64_t group,
                      const uint8_t *bytes, size_t size) {
    const field_t *old = entity_field(entity, index);
    if (old && old->audience == audience && old->group == group && old->size == size &&
        (!size || !memcmp(old->bytes, bytes, size)))
        return false;
    if (!make_details(entity))
        return AMBIT_ENOMEM;
    entity_details_t *details = entity->details;
    while (details->fields.count <= index)
        if (!amb_array_push(&details->fields, NULL))
            return AMBIT_ENOMEM;
    amb_changes_t changes;
    size_t old_size = old ? old->size : 0;
    bool is_partial = old && amb_diff(old->bytes, old_size, bytes, size, &changes);
    field_t *field = resize_field(details, index, size);
    if (!field)
        return AMBIT_ENOMEM;
    field->group = group;
    field->audience = audience;
    if (size)
        memcpy(field->bytes, bytes, size);
    details->present_fields |= 1u << index;
    note_change(details, index, old_size, is_partial ? &changes : NULL);
    return true;
}

int details_patch_field(entity_t *entity, uint32_t index, const amb_patch_t *patch) {
    entity_details_t *details = entity->details;
    if (amb_patch_is_idle(patch, details->fields.items[index]->bytes))
        return false;
    if (patch->size > patch->base_size && !resize_field(details, index, patch->size))
        return AMBIT_ENOMEM;
    amb_patch_apply(patch, details->fields.items[index]->bytes);
    if (!resize_field(details, index, patch->size)) // it keeps its larger block
        details->fields.items[index]->size = (uint32_t)patch->size;
    note_change(details, index, patch->base_size, &patch->changes);
    return true;
}

void details_remove_field(entity_t *entity, uint32_t index) {
    forget_changes(entity->details->fields.items[index]);
    free(entity->details->fields.items[index]);
    entity->details->fields.items[index] = NULL;
    entity->details->present_fields &= ~(1u << index);
}

void details_free(entity_t *entity) {
    entity_details_t *details = entity->details;
    if (!details)
        return;
    for (size_t i = 0; i < details->fields.count; i++) {
        forget_changes(details->fields.items[i]);
        free(details->fields.items[i]);
    }
    amb_array_free(&details->fields);
    free(details->only);
    free(details->hidden);
    free(details);
    entity->details = NULL;
}
