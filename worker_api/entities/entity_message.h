// An entity's state as an Entity message, for gateways and for the worker that takes it over.
#pragma once

#include "worker_api/entities/store.h"

// Points into itself and into the store, so it must not be copied, or used after the store changes.
typedef struct amb_entity_message {
    Amb__Link__Entity message;
    Amb__Link__Vec3 position;
    float rotation[4];
    Amb__Link__Field fields[AMB_MAX_FIELDS];
    Amb__Link__Field *field_list[AMB_MAX_FIELDS];
    Amb__Link__Field sampled[AMB_MAX_FIELDS];
    Amb__Link__Field *sampled_list[AMB_MAX_FIELDS];
} amb_entity_message_t;

// Includes the fields that changed after `after_tick`, or all of them if that is 0.
void amb_entity_to_message(const amb_store_t *store, amb_slot_t slot, uint64_t after_tick,
                           amb_entity_message_t *out);
// Replaces the message's values by patches from those of `after_tick`, where that is shorter. The patches lie
// in `scratch`. Without memory, the values stay whole.
void amb_entity_message_use_patches(amb_entity_message_t *out, const amb_stored_entity_t *entity,
                                    uint64_t after_tick, amb_buffer_t *scratch);

ambit_pose_t amb_entity_message_pose(const Amb__Link__Entity *message);
// Sets a new entity's whole state, except its pose and its parent. AMBIT_EINVAL, AMBIT_ELIMIT, AMBIT_ENOMEM.
int amb_entity_from_message(amb_store_t *store, amb_slot_t slot, const Amb__Link__Entity *message);
