// An entity's groups and fields, which most entities lack and so are allocated apart.
#pragma once

#include "gateway/core/world/entity.h"

// Returns whether the groups have changed, or AMBIT_ENOMEM with nothing changed.
int details_set_groups(entity_t *entity, const uint64_t *only, size_t only_count, const uint64_t *hidden,
                       size_t hidden_count);
// Returns whether the field has changed, or AMBIT_ENOMEM.
int details_set_field(entity_t *entity, uint32_t index, audience_t audience, uint64_t group,
                      const uint8_t *bytes, size_t size);
// Likewise. The patch has been read against the field's value.
int details_patch_field(entity_t *entity, uint32_t index, const amb_patch_t *patch);
// The field must exist.
void details_remove_field(entity_t *entity, uint32_t index);
void details_free(entity_t *entity);

// By bit.
static inline uint32_t entity_fields(const entity_t *entity) {
    return entity->details ? entity->details->present_fields : 0;
}

// NULL if the entity has no such field.
static inline const field_t *entity_field(const entity_t *entity, uint32_t index) {
    return entity_fields(entity) >> index & 1 ? entity->details->fields.items[index] : NULL;
}
