// The parts of an entity's state that have an index, a limit or memory of their own.
#include "worker_api/entities/store.h"

#include <string.h>

int amb_store_set_owner(amb_store_t *store, amb_slot_t slot, uint64_t owner) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    if (entity->owner == owner)
        return 0;
    if (!amb_store_reserve_key(store, AMB_BY_OWNER))
        return AMBIT_ENOMEM;
    if (entity->owner)
        amb_store_unindex(store, AMB_BY_OWNER, entity->owner, slot);
    if (owner)
        amb_store_index(store, AMB_BY_OWNER, owner, slot);
    entity->owner = owner;
    entity->applied = entity->applying = 0; // they counted another player's inputs
    amb_store_restate(store, slot);
    return 0;
}

int amb_store_set_reach(amb_store_t *store, amb_slot_t slot, float range_m, bool global) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    if (entity->range_m == range_m && entity->global == global)
        return 0;
    size_t far_seen = store->far_seen - amb_is_far_seen(entity) + (global || range_m > 0);
    if (far_seen > AMB_MAX_FAR_SEEN)
        return AMBIT_ELIMIT;
    store->far_seen = far_seen;
    entity->range_m = range_m;
    entity->global = global;
    amb_store_restate(store, slot);
    return 0;
}

static bool same_bytes(const void *a, size_t a_size, const void *b, size_t b_size) {
    return a_size == b_size && (!a_size || memcmp(a, b, a_size) == 0);
}

int amb_store_set_groups(amb_store_t *store, amb_slot_t slot, bool hidden, const uint64_t *groups,
                         size_t count) {
    if (count > AMB_MAX_GROUPS)
        return AMBIT_ELIMIT;
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    amb_group_list_t **list = hidden ? &entity->hidden_groups : &entity->only_groups;
    if (!*list && !count)
        return 0;
    if (!*list)
        *list = calloc(1, sizeof **list);
    if (!*list)
        return AMBIT_ENOMEM;
    if (same_bytes((*list)->items, (*list)->count * sizeof *groups, groups, count * sizeof *groups))
        return 0;
    for (size_t i = 0; i < count; i++)
        (*list)->items[i] = groups[i];
    (*list)->count = count;
    amb_store_restate(store, slot);
    return 0;
}

static amb_stored_field_t *find_field(const amb_stored_entity_t *entity, uint32_t index) {
    for (size_t i = 0; i < entity->fields.count; i++)
        if (entity->fields.items[i].index == index)
            return &entity->fields.items[i];
    return NULL;
}

const amb_stored_field_t *amb_stored_field(const amb_stored_entity_t *entity, uint32_t index) {
    const amb_stored_field_t *field = find_field(entity, index);
    return field && !field->removed ? field : NULL;
}

size_t amb_stored_field_bytes(const amb_stored_entity_t *entity) {
    size_t bytes = 0;
    for (size_t i = 0; i < entity->fields.count; i++)
        bytes += entity->fields.items[i].value.count;
    return bytes;
}

static bool is_same_field(const amb_stored_field_t *stored, const Amb__Link__Field *field) {
    if (!stored || field->removed)
        return !stored && field->removed;
    return stored->audience == field->audience && stored->group == field->group &&
           same_bytes(stored->value.items, stored->value.count, field->value.data, field->value.len);
}

static amb_stored_field_t *find_or_add_field(amb_stored_entity_t *entity, uint32_t index) {
    if (!find_field(entity, index) &&
        !amb_array_push(&entity->fields, (amb_stored_field_t){.index = (uint8_t)index, .removed = true}))
        return NULL;
    return find_field(entity, index);
}

int amb_store_set_field(amb_store_t *store, amb_slot_t slot, const Amb__Link__Field *field) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    const amb_stored_field_t *old = amb_stored_field(entity, field->index);
    if (is_same_field(old, field))
        return 0;
    size_t size = field->removed ? 0 : field->value.len;
    if (size > AMB_MAX_FIELD_BYTES - (amb_stored_field_bytes(entity) - (old ? old->value.count : 0)))
        return AMBIT_ELIMIT;
    amb_stored_field_t *stored = find_or_add_field(entity, field->index);
    if (!stored || !amb_array_reserve(&stored->value, size))
        return AMBIT_ENOMEM;
    if (size)
        memmove(stored->value.items, field->value.data, size); // it may be a part of the old value
    else
        amb_array_free(&stored->value);
    stored->value.count = size;
    if (!field->removed) {
        stored->audience = (uint8_t)field->audience;
        stored->group = field->group;
    }
    stored->removed = field->removed;
    stored->changed_at = store->tick;
    amb_store_restate(store, slot);
    return 0;
}
