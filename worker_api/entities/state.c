// An entity's state, apart from its pose and its parent.
#include "worker_api/entities/store.h"

#include "proto/patches/diff.h"
#include "proto/worker_link.h"

#include <string.h>

AMB_ASSERT_SAME_VALUE(AMBIT_AUDIENCE_EVERYONE, AMB__LINK__AUDIENCE__AUDIENCE_EVERYONE);
AMB_ASSERT_SAME_VALUE(AMBIT_AUDIENCE_GROUP, AMB__LINK__AUDIENCE__AUDIENCE_GROUP);
AMB_ASSERT_SAME_VALUE(AMBIT_AUDIENCE_OWNER, AMB__LINK__AUDIENCE__AUDIENCE_OWNER);

void amb_store_set_kind(amb_store_t *store, amb_slot_t slot, uint16_t kind) {
    if (amb_store_entity(store, slot)->kind != kind)
        amb_store_mark_changed(store, slot);
    amb_store_entity(store, slot)->kind = kind;
}

void amb_store_set_flags(amb_store_t *store, amb_slot_t slot, uint8_t flags) {
    if (amb_store_entity(store, slot)->flags != flags)
        amb_store_mark_changed(store, slot);
    amb_store_entity(store, slot)->flags = flags;
}

void amb_store_set_priority(amb_store_t *store, amb_slot_t slot, float priority) {
    if (amb_store_entity(store, slot)->priority != priority)
        amb_store_mark_changed(store, slot);
    amb_store_entity(store, slot)->priority = priority;
}

void amb_store_set_stays_here(amb_store_t *store, amb_slot_t slot, bool stays_here) {
    amb_store_entity(store, slot)->stays_here = stays_here;
}

void amb_store_count_teleport(amb_store_t *store, amb_slot_t slot) {
    amb_store_entity(store, slot)->teleports++;
    amb_store_mark_changed(store, slot);
}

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
    entity->applied = entity->pending_input = 0; // these were the old owner's inputs
    amb_store_mark_changed(store, slot);
    return 0;
}

int amb_store_set_team(amb_store_t *store, amb_slot_t slot, uint64_t team, bool is_lookout) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    is_lookout = is_lookout && team;
    if (entity->team == team && entity->is_lookout == is_lookout)
        return 0;
    if (is_lookout && !amb_store_reserve_key(store, AMB_BY_TEAM))
        return AMBIT_ENOMEM;
    if (entity->is_lookout)
        amb_store_unindex(store, AMB_BY_TEAM, entity->team, slot);
    if (is_lookout)
        amb_store_index(store, AMB_BY_TEAM, team, slot);
    entity->team = team;
    entity->is_lookout = is_lookout;
    amb_store_mark_changed(store, slot);
    return 0;
}

int amb_store_set_range(amb_store_t *store, amb_slot_t slot, float range_m, bool global) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    if (entity->range_m == range_m && entity->global == global)
        return 0;
    size_t count = store->long_range_count - amb_is_long_range(entity) + (global || range_m > 0);
    if (count > AMB_MAX_FAR_SEEN)
        return AMBIT_ELIMIT;
    store->long_range_count = count;
    entity->range_m = range_m;
    entity->global = global;
    amb_store_mark_changed(store, slot);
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
    amb_store_mark_changed(store, slot);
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

// Notes what a new value changes. False if it must go whole.
static bool log_changes(amb_stored_field_t *stored, const Amb__Link__Field *field, uint64_t tick) {
    amb_changes_t changes;
    if (field->removed || stored->audience != field->audience || stored->group != field->group ||
        stored->log.oldest == tick ||
        !amb_diff(stored->value.items, stored->value.count, field->value.data, field->value.len, &changes))
        return false;
    amb_change_log_add(&stored->log, tick, stored->value.count, changes.items, changes.count);
    return true;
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
    if (log_changes(stored, field, store->tick)) {
        entity->patched_tick = store->tick;
        amb_store_mark_family_dirty(store, slot);
    } else {
        amb_change_log_restart(&stored->log, store->tick);
        amb_store_mark_changed(store, slot);
    }
    if (size)
        memmove(stored->value.items, field->value.data, size); // the new value may overlap the old
    else
        amb_array_free(&stored->value);
    stored->value.count = size;
    if (!field->removed) {
        stored->audience = (uint8_t)field->audience;
        stored->group = field->group;
    }
    stored->removed = field->removed;
    stored->changed_tick = store->tick;
    return 0;
}
