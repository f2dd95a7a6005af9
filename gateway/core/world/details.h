// An entity's groups and fields. Each setter returns whether it changed anything, or AMBIT_ENOMEM.
#pragma once

#include "gateway/core/world/entity.h"

int details_set_groups(entity_t *entity, const uint64_t *only, size_t only_count, const uint64_t *hidden,
                       size_t hidden_count);
int details_set_field(entity_t *entity, uint32_t index, audience_t audience, uint64_t group,
                      const uint8_t *bytes, size_t size);
bool details_remove_field(entity_t *entity, uint32_t index);
void details_free(entity_t *entity);

// NULL if the entity has no such field.
static inline const field_t *entity_field(const entity_t *entity, uint32_t index) {
    const entity_details_t *details = entity->details;
    return details && details->present_fields >> index & 1 ? details->fields.items[index] : NULL;
}
