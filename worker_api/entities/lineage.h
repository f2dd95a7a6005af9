// The whole state of an entity and its ancestors, for a gateway that may have none of them by the time it
// reads this. The entity may have been removed in this tick.
#pragma once

#include "worker_api/entities/entity_message.h"

// Points into itself and into the store, as its states do.
typedef struct amb_lineage {
    size_t count;
    Amb__Link__Entity *list[AMB_MAX_DEPTH + 1]; // root first
    amb_entity_message_t states[AMB_MAX_DEPTH + 1];
} amb_lineage_t;

void amb_lineage_to_messages(const amb_store_t *store, amb_slot_t slot, amb_lineage_t *out);
// The birth that a lineage gives the entity.
uint64_t amb_lineage_birth(const amb_store_t *store, amb_slot_t slot);
