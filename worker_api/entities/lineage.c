#include "worker_api/entities/lineage.h"

// An entity that came and went within this tick has the same birth as a successor from this tick.
uint64_t amb_lineage_birth(const amb_store_t *store, amb_slot_t slot) {
    const amb_stored_entity_t *entity = amb_store_entity(store, slot);
    amb_slot_t living = amb_store_find(store, entity->id);
    bool has_twin = living && living != slot && amb_store_entity(store, living)->birth == entity->birth;
    return has_twin ? entity->serial : entity->birth;
}

void amb_lineage_to_messages(const amb_store_t *store, amb_slot_t slot, amb_lineage_t *out) {
    // The ancestors of a removed entity may have been given ancestors of their own since.
    size_t count = 0;
    for (; slot && count <= AMB_MAX_DEPTH; slot = store->hot.items[slot].parent, count++) {
        amb_entity_to_message(store, slot, 0, &out->states[count]);
        out->states[count].message.birth = amb_lineage_birth(store, slot);
    }
    for (out->count = 0; out->count < count; out->count++)
        out->list[out->count] = &out->states[count - 1 - out->count].message;
}
