// What a client is allowed to see, as its token and its seat's holder have said.
#pragma once

#include "gateway/core/world/entities.h"

typedef struct policy {
    uint64_t player;
    uint64_t avatar;
    bool trusted, free_focus;
    float max_radius_m; // 0 stands for the world's default radius
    ambit_vec3_t start;
    uint32_t group_count, pin_count, focus_count;
    uint64_t groups[AMB_MAX_GROUPS];
    uint64_t pins[AMB_MAX_PINS];
    ambit_focus_t foci[AMB_MAX_FOCI];
} policy_t;

bool policy_in_group(const policy_t *policy, uint64_t group);
// By the entity's own groups, whatever its ancestors'.
bool policy_permits(const policy_t *policy, const entities_t *entities, uint32_t index);
// The entity and every ancestor.
bool policy_allows(const policy_t *policy, const entities_t *entities, uint32_t index);
// The entity's fields that the client may read, by bit.
uint32_t policy_fields(const policy_t *policy, const entity_t *entity);
