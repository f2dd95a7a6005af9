// Adding and removing entities, the dirty lists, and the end of a tick.
#include "worker_api/entities/store.h"

#include <assert.h>

amb_store_t amb_store_make(const amb_store_terms_t *terms) {
    return (amb_store_t){.terms = *terms, .tick = 1};
}

static void clear_slot(amb_store_t *store, amb_slot_t slot) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    for (size_t i = 0; i < entity->fields.count; i++) {
        amb_array_free(&entity->fields.items[i].value);
        amb_change_log_free(&entity->fields.items[i].log);
    }
    amb_array_free(&entity->fields);
    free(entity->sampled);
    free(entity->only_groups);
    free(entity->hidden_groups);
    *entity = (amb_stored_entity_t){0};
}

void amb_store_free(amb_store_t *store) {
    for (amb_slot_t slot = 1; slot < store->slots; slot++)
        clear_slot(store, slot);
    amb_array_free(&store->hot);
    amb_array_free(&store->entities);
    amb_array_free(&store->large);
    amb_array_free(&store->compact);
    amb_map_free(&store->by_id);
    for (int index = 0; index < AMB_INDEX_COUNT; index++)
        amb_map_free(&store->heads[index]);
    amb_array_free(&store->moved);
    amb_array_free(&store->dirty_families);
    amb_array_free(&store->added);
    amb_array_free(&store->removed);
    amb_array_free(&store->pending_inputs);
    amb_array_free(&store->free);
}

static bool reserve_poses(amb_store_t *store, size_t slots) {
    return store->terms.profile == AMBIT_PROFILE_COMPACT ? amb_array_reserve(&store->compact, slots)
                                                         : amb_array_reserve(&store->large, slots);
}

static uint64_t clamped_region(const amb_store_t *store, amb_slot_t slot) {
    uint64_t region = 0;
    ambit_grid_locate_clamped(&store->terms.grid, amb_store_pose(store, slot).position, &region);
    return region;
}

// Fills the poses of `next`, and leaves its map of regions empty but large enough.
static bool convert(amb_store_t *next, const amb_store_t *store) {
    if (!reserve_poses(next, store->slots))
        return false;
    for (amb_slot_t slot = 1; slot < store->slots; slot++) {
        ambit_pose_t pose = amb_store_pose(store, slot);
        amb_store_put_pose(next, slot, &pose);
        if (amb_store_is_root(next, slot) &&
            !amb_map_put(&next->heads[AMB_BY_REGION], clamped_region(next, slot), slot))
            return false;
    }
    amb_map_clear(&next->heads[AMB_BY_REGION]);
    return true;
}

bool amb_store_set_terms(amb_store_t *store, const amb_store_terms_t *terms) {
    amb_store_t next = *store;
    next.terms = *terms;
    next.large.items = NULL;
    next.compact.items = NULL;
    next.large.capacity = next.compact.capacity = 0;
    next.heads[AMB_BY_REGION] = (amb_map_t){0};
    bool converted = convert(&next, store);
    amb_store_t *spare = converted ? store : &next;
    amb_array_free(&spare->large);
    amb_array_free(&spare->compact);
    amb_map_free(&spare->heads[AMB_BY_REGION]);
    if (!converted)
        return false;
    *store = next;
    for (amb_slot_t slot = 1; slot < store->slots; slot++)
        if (amb_store_is_root(store, slot))
            amb_store_attach(store, slot, 0, clamped_region(store, slot));
    return true;
}

static void push_slot(amb_u32s_t *slots, amb_slot_t slot) {
    assert(slots->count < slots->capacity);
    slots->items[slots->count++] = slot;
}

static bool add_free_slot(amb_store_t *store) {
    size_t slots = store->slots ? store->slots + 1 : 2;
    if (slots > UINT32_MAX || !amb_array_reserve(&store->hot, slots) ||
        !amb_array_reserve(&store->entities, slots) || !reserve_poses(store, slots) ||
        !amb_array_reserve(&store->moved, slots) || !amb_array_reserve(&store->dirty_families, slots) ||
        !amb_array_reserve(&store->added, slots) || !amb_array_reserve(&store->removed, slots) ||
        !amb_array_reserve(&store->pending_inputs, slots) || !amb_array_reserve(&store->free, slots))
        return false;
    for (; store->slots < slots; store->slots++) {
        store->hot.items[store->slots] = (amb_hot_state_t){0};
        store->entities.items[store->slots] = (amb_stored_entity_t){0};
        amb_store_put_pose(store, (amb_slot_t)store->slots, &(ambit_pose_t){0});
    }
    push_slot(&store->free, (amb_slot_t)(slots - 1));
    return true;
}

int amb_store_add(amb_store_t *store, uint64_t id, amb_slot_t parent, const ambit_pose_t *pose,
                  amb_slot_t *slot) {
    uint64_t region = 0;
    int error = amb_store_check_pose(store, pose, !parent, &region);
    if (error)
        return error;
    if ((!store->free.count && !add_free_slot(store)) ||
        !amb_store_reserve_key(store, parent ? AMB_BY_PARENT : AMB_BY_REGION) ||
        !amb_map_put(&store->by_id, id, store->free.items[store->free.count - 1]))
        return AMBIT_ENOMEM;
    *slot = store->free.items[--store->free.count];
    store->hot.items[*slot] = (amb_hot_state_t){.id = id};
    store->entities.items[*slot] = (amb_stored_entity_t){.id = id, .serial = ++store->serials, .priority = 1};
    amb_store_put_pose(store, *slot, pose);
    amb_store_attach(store, *slot, parent, region);
    amb_store_mark_changed(store, *slot);
    push_slot(&store->added, *slot);
    return 0;
}

void amb_store_remove(amb_store_t *store, amb_slot_t slot, Amb__Link__Cause cause) {
    assert(!amb_store_first(store, AMB_BY_PARENT, slot));
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    // The entity may have been the reason why a gateway wanted its family.
    amb_store_mark_family_dirty(store, slot);
    amb_store_detach(store, slot);
    if (entity->owner)
        amb_store_unindex(store, AMB_BY_OWNER, entity->owner, slot);
    if (entity->is_lookout)
        amb_store_unindex(store, AMB_BY_TEAM, entity->team, slot);
    store->long_range_count -= amb_is_long_range(entity);
    amb_map_remove(&store->by_id, entity->id);
    store->hot.items[slot].id = 0;
    entity->cause = (uint8_t)cause;
    push_slot(&store->removed, slot);
}

void amb_store_mark_family_dirty(amb_store_t *store, amb_slot_t slot) {
    amb_slot_t root = amb_store_root(store, slot);
    if (amb_store_entity(store, root)->family_tick == store->tick)
        return;
    amb_store_entity(store, root)->family_tick = store->tick;
    push_slot(&store->dirty_families, root);
}

void amb_store_mark_changed(amb_store_t *store, amb_slot_t slot) {
    amb_store_entity(store, slot)->state_tick = store->tick;
    amb_store_mark_family_dirty(store, slot);
}

void amb_store_mark_adopted(amb_store_t *store, amb_slot_t slot, uint64_t epoch_step) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    entity->epoch += epoch_step;
    entity->adopted_tick = store->tick;
    amb_store_mark_family_dirty(store, slot);
}

void amb_store_raise_epochs(amb_store_t *store, uint64_t least, uint64_t step, bool was_published) {
    for (amb_slot_t slot = 1; slot < store->slots; slot++) {
        amb_stored_entity_t *entity = amb_store_entity(store, slot);
        if (!store->hot.items[slot].id || !entity->epoch || entity->epoch < least || entity->adopted_tick)
            continue;
        entity->epoch += step;
        if (was_published)
            amb_store_mark_changed(store, slot);
        else
            entity->birth += step;
    }
}

void amb_store_mark_applied(amb_store_t *store, amb_slot_t slot, uint32_t input) {
    assert(input);
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    if (!entity->has_pending_input)
        push_slot(&store->pending_inputs, slot);
    entity->has_pending_input = true;
    entity->pending_input = input;
}

void amb_store_prepare_commit(amb_store_t *store, uint64_t new_epoch) {
    for (size_t i = 0; i < store->added.count; i++) {
        amb_stored_entity_t *entity = amb_store_entity(store, store->added.items[i]);
        if (!entity->epoch)
            entity->epoch = entity->birth = new_epoch;
    }
    for (size_t i = 0; i < store->pending_inputs.count; i++) {
        amb_slot_t slot = store->pending_inputs.items[i];
        amb_stored_entity_t *entity = amb_store_entity(store, slot);
        entity->applied = entity->pending_input;
        entity->pending_input = 0;
        entity->has_pending_input = false;
        entity->applied_tick = store->tick;
        amb_store_mark_family_dirty(store, slot);
    }
    store->added.count = store->pending_inputs.count = 0;
}

void amb_store_end_tick(amb_store_t *store) {
    for (size_t i = 0; i < store->removed.count; i++) {
        clear_slot(store, store->removed.items[i]);
        store->hot.items[store->removed.items[i]] = (amb_hot_state_t){0};
        push_slot(&store->free, store->removed.items[i]);
    }
    store->moved.count = store->dirty_families.count = store->removed.count = 0;
    store->tick++;
}
