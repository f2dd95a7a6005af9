// Entities' sampled fields. An entity has their layout, and the table `sampled` has their values, side by
// side with the bodies: a block of bytes in the order of the layout.
#pragma once

#include "gateway/core/world/entities.h"

typedef struct sampled_values {
    int64_t time_ns;     // of the last change
    uint32_t changed_at; // the number of the host's tick that made it
    uint8_t size;
    bool is_restricted; // some field is not for everyone
    bool is_suspended;  // an update was refused, so the worker's layout may be another
    // The latest block. After a change within a stride, a second follows it, whose fields for everyone are as
    // of the entity's last move.
    uint8_t bytes[];
} sampled_values_t;

typedef struct sampled_update {
    const sampled_field_t
        *fields; // by rising index, none empty, and AMBIT_MAX_SAMPLED_BYTES at most together
    size_t count;
    const uint8_t *block;
} sampled_update_t;

// NULL until some entity has had a sampled field.
static inline sampled_values_t *sampled_values(const entities_t *entities, uint32_t index) {
    return entities->sampled.width ? amb_row(&entities->sampled, index) : NULL;
}

// Another layout redefines the entity. False without memory.
bool sampled_set(entities_t *entities, uint32_t index, const sampled_update_t *update,
                 const host_tick_t *tick);
// Takes new values, after the pose of the same tick. A block that is not of the layout's size is ignored.
void sampled_take(entities_t *entities, uint32_t index, const uint8_t *block, size_t size,
                  const host_tick_t *tick);
void sampled_clear(entities_t *entities, uint32_t index);

// Whether the values have changed since the entity last moved.
static inline bool sampled_are_newer(const sampled_values_t *values, const body_t *body) {
    return amb_is_newer(values->changed_at, body->moved_at);
}
