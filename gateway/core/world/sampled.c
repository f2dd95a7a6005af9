#include "gateway/core/world/sampled.h"

#include "gateway/core/world/pace.h"

#include <string.h>

static bool has_layout(const sampled_layout_t *layout, const sampled_update_t *update) {
    if ((layout ? layout->count : 0) != update->count)
        return false;
    for (size_t i = 0; layout && i < update->count; i++) {
        const sampled_field_t *old = &layout->items[i], *field = &update->fields[i];
        if (old->index != field->index || old->size != field->size || old->audience != field->audience ||
            old->group != field->group)
            return false;
    }
    return true;
}

static bool set_layout(entities_t *entities, uint32_t index, const sampled_update_t *update,
                       const host_tick_t *tick) {
    sampled_values_t head = {.time_ns = tick->time_ns, .changed_at = tick->number};
    for (size_t i = 0; i < update->count; i++) {
        head.size = (uint8_t)(head.size + update->fields[i].size);
        head.is_restricted |= update->fields[i].audience != AUDIENCE_EVERYONE;
    }
    size_t width = (offsetof(sampled_values_t, bytes) + 2u * head.size + 7) & ~(size_t)7;
    sampled_layout_t *layout = malloc(sizeof *layout + update->count * sizeof *layout->items);
    if (!layout || !amb_rows_fit(&entities->sampled, entities->all.count, width)) {
        free(layout);
        return false;
    }
    entities->widest_sampled = head.size > entities->widest_sampled ? head.size : entities->widest_sampled;
    layout->count = (uint32_t)update->count;
    memcpy(layout->items, update->fields, update->count * sizeof *layout->items);
    sampled_clear(entities, index);
    entity_at(entities, index)->sampled = layout;
    sampled_values_t *values = sampled_values(entities, index);
    *values = head;
    memcpy(values->bytes, update->block, head.size);
    memcpy(values->bytes + head.size, update->block, head.size);
    return true;
}

bool sampled_set(entities_t *entities, uint32_t index, const sampled_update_t *update,
                 const host_tick_t *tick) {
    if (has_layout(entity_at(entities, index)->sampled, update)) {
        sampled_values_t *values = sampled_values(entities, index);
        if (values) {
            values->is_suspended = false;
            sampled_take(entities, index, update->block, values->size, tick);
        }
        return true;
    }
    entities_mark_dirty(entities, index, TRAIT_REDEFINED);
    entities_list_moved(entities, index);
    if (update->count)
        return set_layout(entities, index, update, tick);
    sampled_clear(entities, index);
    return true;
}

// A player who is let into an audience must not get a value from before.
static void refresh_restricted(const sampled_layout_t *layout, sampled_values_t *values) {
    for (uint32_t i = 0, offset = 0; i < layout->count; offset += layout->items[i++].size)
        if (layout->items[i].audience != AUDIENCE_EVERYONE)
            memcpy(values->bytes + values->size + offset, values->bytes + offset, layout->items[i].size);
}

void sampled_take(entities_t *entities, uint32_t index, const uint8_t *block, size_t size,
                  const host_tick_t *tick) {
    sampled_values_t *values = sampled_values(entities, index);
    if (!values || !size || values->size != size || values->is_suspended)
        return;
    const body_t *body = body_at(entities, index);
    bool keeps_block = body->stride && !sampled_are_newer(values, body), has_changed = false;
    for (size_t i = 0; i < size; i++) {
        has_changed |= values->bytes[i] != block[i];
        if (keeps_block)
            values->bytes[size + i] = values->bytes[i];
        values->bytes[i] = block[i];
    }
    if (body->stride && values->is_restricted)
        refresh_restricted(entity_at(entities, index)->sampled, values);
    if (!has_changed)
        return;
    if (tick->number - values->changed_at > 1 && body->moved_at != tick->number && tick->previous_ns)
        pace_note_departure(entities, index, amb_tame_time(tick->previous_ns));
    values->time_ns = tick->time_ns;
    values->changed_at = tick->number;
    entities_list_moved(entities, index);
}

void sampled_clear(entities_t *entities, uint32_t index) {
    entity_t *entity = entity_at(entities, index);
    if (!entity->sampled)
        return;
    free(entity->sampled);
    entity->sampled = NULL;
    *sampled_values(entities, index) = (sampled_values_t){0};
}
