// Everything in the entity table that holds an index, for entities_renumber.
#include "gateway/core/world/entities.h"

#include "base/permutation.h"

#include <assert.h>

static void renumber_values(amb_map_entry_t *entries, size_t count, const uint32_t *plan) {
    for (size_t i = 0; i < count; i++)
        entries[i].value = plan[entries[i].value];
}

void entities_renumber(entities_t *entities, uint32_t *plan) {
    assert(!entities->dirty.count && !entities->moved.count);
    for (uint32_t index = 1; index < entities->all.count; index++) {
        entity_t *entity = entity_at(entities, index);
        entity->parent = plan[entity->parent];
        entity->first_child = plan[entity->first_child];
        entity->next_sibling = plan[entity->next_sibling];
        entity->next_owned = plan[entity->next_owned];
        entity->previous_owned = plan[entity->previous_owned];
        const body_t *body = body_at(entities, index);
        if (body->region)
            *region_entity(body->region, body->place) = plan[index];
    }
    renumber_values(entities->by_id.entries, entities->by_id.capacity, plan);
    renumber_values(entities->id_cache.items, entities->id_cache.count, plan);
    renumber_values(entities->by_owner.entries, entities->by_owner.capacity, plan);
    amb_renumber(entities->unused.items, entities->unused.count, plan);
    amb_renumber(entities->far_seen.items, entities->far_seen.count, plan);
    amb_renumber(entities->orphans.items, entities->orphans.count, plan);
    amb_array_permute(&entities->all, plan);
    amb_array_permute(&entities->bodies, plan);
    amb_array_permute(&entities->traits, plan);
    amb_permute(entities->sampled.bytes.items, entities->sampled.count, entities->sampled.width, plan);
    entities->displaced = 0;
}
