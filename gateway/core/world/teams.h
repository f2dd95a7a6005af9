// Entities' teams, and each team's *lookouts*: the entities whose sight it shares. A team's lookouts are
// chained by id, newest first. The teams are in the entities' details.
#pragma once

#include "gateway/core/world/entities.h"

enum { TEAM_MEMO_SLOTS = 4096 };

// False without memory.
bool teams_set(entities_t *entities, uint32_t index, uint64_t team, bool is_lookout);
// For an entity that is being removed. It keeps its team.
void teams_drop_lookout(entities_t *entities, uint32_t index);

static inline uint64_t entity_team(const entity_t *entity) {
    return entity->details ? entity->details->team : 0;
}

// Both give 0 at the end.
static inline uint32_t teams_first_lookout(const entities_t *entities, uint64_t team) {
    return entities_find(entities, amb_map_get(&entities->lookouts, team));
}

static inline uint32_t teams_next_lookout(const entities_t *entities, uint32_t index) {
    return entities_find(entities, entity_at(entities, index)->details->next_lookout);
}
