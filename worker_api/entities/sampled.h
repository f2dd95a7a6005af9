// An entity's sampled fields. A change of their values counts as a move, and goes out in the entity's row of
// poses. A change of their indices, sizes or audiences is a change of state.
#pragma once

#include "proto/sampled.h"
#include "worker_api/entities/store.h"

struct amb_stored_sampled {
    amb_sampled_t values;
    uint8_t audiences[AMB_MAX_FIELDS];
    uint64_t groups[]; // by index, up to the highest that is present
};

// Takes the field's index, audience, group and value, which is not empty; or that it is removed.
// AMBIT_ELIMIT, AMBIT_ENOMEM.
int amb_store_set_sampled(amb_store_t *store, amb_slot_t slot, const Amb__Link__Field *field);

// NULL if the entity has none.
static inline const amb_sampled_t *amb_stored_sampled(const amb_stored_entity_t *entity) {
    return entity->sampled ? &entity->sampled->values : NULL;
}

// By bit.
static inline uint32_t amb_sampled_fields(const amb_stored_entity_t *entity) {
    return entity->sampled ? entity->sampled->values.present : 0;
}

// Fills in a message for each, by rising index, and lists them. Returns how many.
size_t amb_sampled_to_messages(const amb_stored_entity_t *entity, Amb__Link__Field *fields,
                               Amb__Link__Field **list);
// For a new entity. AMBIT_EINVAL, AMBIT_ELIMIT, AMBIT_ENOMEM.
int amb_sampled_from_message(amb_store_t *store, amb_slot_t slot, const Amb__Link__Entity *message);
