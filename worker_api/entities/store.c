// The life of a slot, and of a tick.
#include "worker_api/entities/store.h"

#include <assert.h>

amb_store_t amb_store_make(const amb_store_terms_t *terms) {
    return (amb_store_t){.terms = *terms, .tick = 1};
}

static void clear_slot(amb_store_t *store, amb_slot_t slot) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    for (size_t i = 0; i < entity->fields.count; i++)
        amb_array_free(&entity->fields.items[i].value);
    amb_array_free(&entity->fields);
    free(entity->only_groups);
    free(entity->hidden_groups);
    *entity = (amb_stored_entity_t){0};
}

void amb_store_free(amb_store_t *store) {
    for (amb_slot_t slot = 1; slot < store->slots; slot++)
        clear_slot(store, slot);
    amb_array_free(&store->movers);
    amb_array_free(&store->entities);
    amb_array_free(&store->large);
    amb_array_free(&store->compact);
    amb_map_free(&store->by_id);
    for (int index = 0; index < AMB_INDEX_COUNT; index++)
        amb_map_free(&store->heads[index]);
    amb_array_free(&store->moved);
    amb_array_free(&store->restated);
    amb_array_free(&store->born);
    amb_array_free(&store->gone);
    amb_array_free(&store->applying);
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

static void list(amb_u32s_t *slots, amb_slot_t slot) {
    assert(slots->count < slots->capacity);
    slots->items[slots->count++] = slot;
}

static bool add_free_slot(amb_store_t *store) {
    size_t slots = store->slots ? store->slots + 1 : 2;
    if (slots > UINT32_MAX || !amb_array_reserve(&store->movers, slots) ||
        !amb_array_reserve(&store->entities, slots) || !reserve_poses(store, slots) ||
        !amb_array_reserve(&store->moved, slots) || !amb_array_reserve(&store->restated, slots) ||
        !amb_array_reserve(&store->born, slots) || !amb_array_reserve(&store->gone, slots) ||
        !amb_array_reserve(&store->applying, slots) || !amb_array_reserve(&store->free, slots))
        return false;
    for (; store->slots < slots; store->slots++) {
        store->movers.items[store->slots] = (amb_mover_t){0};
        store->entities.items[store->slots] = (amb_stored_entity_t){0};
        amb_store_put_pose(store, (amb_slot_t)store->slots, &(ambit_pose_t){0});
    }
    list(&store->free, (amb_slot_t)(slots - 1));
    return true;
}

int amb_store_add(amb_store_t *store, uint64_t id, amb_slot_t parent, const ambit_pose_t *pose,
                  amb_slot_t *slot) {
    uint64_t region = 0;
    int error = amb_store_place(store, pose, !parent, &region);
    if (error)
        return error;
    if ((!store->free.count && !add_free_slot(store)) ||
        !amb_store_reserve_key(store, parent ? AMB_BY_PARENT : AMB_BY_REGION) ||
        !amb_map_put(&store->by_id, id, store->free.items[store->free.count - 1]))
        return AMBIT_ENOMEM;
    *slot = store->free.items[--store->free.count];
    store->movers.items[*slot] = (amb_mover_t){.id = id};
    store->entities.items[*slot] = (amb_stored_entity_t){.id = id, .serial = ++store->serials, .priority = 1};
    amb_store_put_pose(store, *slot, pose);
    amb_store_attach(store, *slot, parent, region);
    amb_store_restate(store, *slot);
    list(&store->born, *slot);
    return 0;
}

void amb_store_remove(amb_store_t *store, amb_slot_t slot, Amb__Link__Cause cause) {
    assert(!amb_store_first(store, AMB_BY_PARENT, slot));
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    // It may have been the reason why a gateway wanted its family.
    amb_store_reconsider(store, slot);
    amb_store_detach(store, slot);
    if (entity->owner)
        amb_store_unindex(store, AMB_BY_OWNER, entity->owner, slot);
    store->far_seen -= amb_is_far_seen(entity);
    amb_map_remove(&store->by_id, entity->id);
    store->movers.items[slot].id = 0;
    entity->cause = (uint8_t)cause;
    list(&store->gone, slot);
}

void amb_store_reconsider(amb_store_t *store, amb_slot_t slot) {
    amb_slot_t root = amb_store_root(store, slot);
    if (amb_store_entity(store, root)->listed_at == store->tick)
        return;
    amb_store_entity(store, root)->listed_at = store->tick;
    list(&store->restated, root);
}

void amb_store_restate(amb_store_t *store, amb_slot_t slot) {
    amb_store_entity(store, slot)->stated_at = store->tick;
    amb_store_reconsider(store, slot);
}

void amb_store_mark_applied(amb_store_t *store, amb_slot_t slot, uint32_t input) {
    assert(input);
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    if (!entity->is_applying)
        list(&store->applying, slot);
    entity->is_applying = true;
    entity->applying = input;
}

void amb_store_settle(amb_store_t *store, uint64_t new_epoch) {
    for (size_t i = 0; i < store->born.count; i++) {
        amb_stored_entity_t *entity = amb_store_entity(store, store->born.items[i]);
        if (!entity->epoch)
            entity->epoch = entity->birth = new_epoch;
    }
    for (size_t i = 0; i < store->applying.count; i++) {
        amb_slot_t slot = store->applying.items[i];
        amb_stored_entity_t *entity = amb_store_entity(store, slot);
        entity->applied = entity->applying;
        entity->applying = 0;
        entity->is_applying = false;
        entity->applied_at = store->tick;
        amb_store_reconsider(store, slot);
    }
    store->born.count = store->applying.count = 0;
}

void amb_store_end_tick(amb_store_t *store) {
    for (size_t i = 0; i < store->gone.count; i++) {
        clear_slot(store, store->gone.items[i]);
        store->movers.items[store->gone.items[i]] = (amb_mover_t){0};
        list(&store->free, store->gone.items[i]);
    }
    store->moved.count = store->restated.count = store->gone.count = 0;
    store->tick++;
}
