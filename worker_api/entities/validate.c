// Checks the invariants at the head of store.h.
#include "worker_api/entities/store.h"

#include <assert.h>

static uint64_t key_in(const amb_store_t *store, amb_index_t index, amb_slot_t slot) {
    const amb_hot_state_t *hot = &store->hot.items[slot];
    if (index == AMB_BY_OWNER)
        return amb_store_entity(store, slot)->owner;
    if (index == AMB_BY_TEAM)
        return amb_store_entity(store, slot)->is_lookout ? amb_store_entity(store, slot)->team : 0;
    assert((index == AMB_BY_PARENT) == (hot->parent != 0));
    return hot->parent ? hot->parent : hot->region;
}

// Returns how many entities the index holds.
static size_t validate_index(const amb_store_t *store, amb_index_t index) {
    size_t count = 0;
    amb_map_entry_t head;
    for (size_t cursor = 0; amb_map_next(&store->heads[index], &cursor, &head);) {
        amb_slot_t previous = 0;
        for (amb_slot_t slot = (amb_slot_t)head.value; slot; slot = amb_store_next(store, index, slot)) {
            assert(slot < store->slots && store->hot.items[slot].id);
            assert(amb_store_entity(store, slot)->chains[index].previous == previous);
            assert(key_in(store, index, slot) == head.key);
            previous = slot;
            count++;
        }
    }
    return count;
}

static void validate_place_in_family(const amb_store_t *store, amb_slot_t slot) {
    uint32_t depth = 0;
    for (amb_slot_t above = slot; (above = store->hot.items[above].parent);) {
        depth++;
        assert(depth <= AMB_MAX_DEPTH && store->hot.items[above].id);
    }
    if (depth)
        return;
    uint64_t region = 0;
    ambit_grid_locate_clamped(&store->terms.grid, amb_store_pose(store, slot).position, &region);
    assert(store->hot.items[slot].region == region);
    size_t members = 0;
    for (amb_slot_t member = slot; member; member = amb_store_walk(store, slot, member)) {
        members++;
        assert(members <= AMB_MAX_FAMILY);
    }
}

static void validate_fields(const amb_store_t *store, const amb_stored_entity_t *entity) {
    uint32_t seen = 0;
    for (size_t i = 0; i < entity->fields.count; i++) {
        const amb_stored_field_t *field = &entity->fields.items[i];
        assert(field->index < AMB_MAX_FIELDS && !(seen >> field->index & 1));
        assert(!field->removed || !field->value.count);
        // Otherwise a subscriber would never notice the field's change.
        assert(field->changed_tick <= entity->state_tick || field->changed_tick <= entity->patched_tick);
        assert(entity->state_tick <= store->tick && entity->patched_tick <= store->tick);
        seen |= UINT32_C(1) << field->index;
    }
    assert(amb_stored_field_bytes(entity) <= AMB_MAX_FIELD_BYTES);
}

static void validate_live_entities(const amb_store_t *store) {
    size_t live = 0, owned = 0, long_range = 0;
    for (amb_slot_t slot = 1; slot < store->slots; slot++) {
        const amb_stored_entity_t *entity = amb_store_entity(store, slot);
        if (!store->hot.items[slot].id)
            continue;
        assert(entity->id == store->hot.items[slot].id && amb_store_find(store, entity->id) == slot);
        assert(entity->epoch || (store->added.count && entity->state_tick == store->tick));
        validate_place_in_family(store, slot);
        validate_fields(store, entity);
        if (entity->state_tick == store->tick)
            assert(amb_store_entity(store, amb_store_root(store, slot))->family_tick == store->tick);
        live++;
        owned += entity->owner != 0;
        long_range += amb_is_long_range(entity);
    }
    size_t roots = validate_index(store, AMB_BY_REGION), children = validate_index(store, AMB_BY_PARENT);
    size_t indexed_by_owner = validate_index(store, AMB_BY_OWNER);
    validate_index(store, AMB_BY_TEAM);
    assert(live == store->by_id.count && live == roots + children && owned == indexed_by_owner);
    assert(long_range == store->long_range_count && long_range <= AMB_MAX_FAR_SEEN);
    assert(!store->slots || 1 + live + store->removed.count + store->free.count == store->slots);
}

static void validate_lists(const amb_store_t *store) {
    size_t moved = 0, dirty_families = 0, pending_inputs = 0;
    for (amb_slot_t slot = 1; slot < store->slots; slot++) {
        moved += store->hot.items[slot].moved_tick == store->tick;
        dirty_families += amb_store_entity(store, slot)->family_tick == store->tick;
        pending_inputs += amb_store_entity(store, slot)->has_pending_input;
    }
    assert(moved == store->moved.count && dirty_families == store->dirty_families.count);
    assert(pending_inputs == store->pending_inputs.count);
    for (size_t i = 0; i < moved; i++)
        assert(store->hot.items[store->moved.items[i]].moved_tick == store->tick);
    for (size_t i = 0; i < dirty_families; i++)
        assert(amb_store_entity(store, store->dirty_families.items[i])->family_tick == store->tick);
    for (size_t i = 0; i < pending_inputs; i++)
        assert(amb_store_entity(store, store->pending_inputs.items[i])->has_pending_input);
    for (size_t i = 0; i < store->removed.count; i++) {
        amb_slot_t slot = store->removed.items[i];
        assert(!store->hot.items[slot].id && amb_store_entity(store, slot)->id);
    }
    for (size_t i = 0; i < store->free.count; i++)
        assert(!amb_store_entity(store, store->free.items[i])->id);
}

void amb_store_validate(const amb_store_t *store) {
    validate_live_entities(store);
    validate_lists(store);
}
