#include "gateway/core/world/validate.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/family.h"

#include <assert.h>

// What the entities add up to, for comparing with the lists and indexes.
typedef struct totals {
    size_t free, living, dirty, moved, far_seen, placed, hosted, owners;
} totals_t;

// Parents and children point at each other, traits say so, and no living entity has a parent that is gone.
static void validate_family(const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    uint8_t traits = entity_traits(entities, index);
    assert(!entity->reparenting);
    assert(!(traits & TRAIT_CHILD) == !entity->parent && !(traits & TRAIT_PARENT) == !entity->first_child);
    for (uint32_t child = entity->first_child; child; child = entity_at(entities, child)->next_sibling)
        assert(entity_at(entities, child)->parent == index);
    if (entity->parent && !(traits & TRAIT_GONE))
        assert(!(entity_traits(entities, entity->parent) & TRAIT_GONE) &&
               family_depth(entities, index) <= AMB_MAX_DEPTH);
}

// Every index leads back to a living entity, and only its host has authority over it.
static void validate_living(const entities_t *entities, uint32_t index, totals_t *totals) {
    const entity_t *entity = entity_at(entities, index);
    const body_t *body = body_at(entities, index);
    assert(entities_find(entities, entity->id) == index);
    assert(entity->host || entity->orphan_until_ns);
    assert(body->authority == (entity->orphan_until_ns ? NULL : entity->host));
    assert(!entity->orphan_until_ns || entity->listed_orphan);
    assert(!body->region == (entity->parent || entity->range_m > 0));
    assert(!body->region ||
           (body->place < body->region->points && *region_entity(body->region, body->place) == index));
    assert(!body->region || body->region->layer == amb_kind_layer(&entities->kinds, entity->kind));
    assert(!entity->far_seen_place == !(entity->global || entity->range_m > 0));
    assert(!entity->far_seen_place || entities->far_seen.items[entity->far_seen_place - 1] == index);
    assert(!(entity_traits(entities, index) & TRAIT_HAS_RULES) ==
           !((entity->details && (entity->details->only || entity->details->hidden)) ||
             entity_kind_rules(entities, index)->needs_sight));
    if (entity->previous_owned)
        assert(entity_at(entities, entity->previous_owned)->next_owned == index &&
               entity_at(entities, entity->previous_owned)->owner == entity->owner);
    else
        assert(!entity->owner || amb_map_get(&entities->by_owner, entity->owner) == index);
    totals->living++;
    totals->far_seen += entity->far_seen_place != 0;
    totals->placed += body->region != NULL;
    totals->hosted += entity->host != NULL;
    totals->owners += entity->owner && !entity->previous_owned;
}

// A region exists for a reason, and one that nobody holds is subscribed only while it lingers.
static size_t validate_regions(const regions_t *regions) {
    size_t points = 0, lingering = 0;
    size_t count = 0;
    const region_t *region;
    for (size_t cursor = 0; (region = regions_next(regions, &cursor)); count++) {
        assert(amb_map_get_pointer(&region_layer(regions, region)->by_key, region->key) == region &&
               (region->subscribed || region->points));
        assert(region->subscribed == (region->holders || region->lingering));
        points += region->points;
        lingering += region->lingering;
    }
    assert(lingering == regions->lingering.count && count == regions->count);
    return points;
}

void instance_validate(const instance_t *instance) {
    counts_validate(&instance->counts);
    const entities_t *entities = &instance->entities;
    totals_t totals = {0};
    assert(!entity_at(entities, 0)->id && !entity_traits(entities, 0) && !body_at(entities, 0)->region);
    for (uint32_t index = 1; index < entities->all.count; index++) {
        uint8_t traits = entity_traits(entities, index);
        validate_family(entities, index);
        if (entity_at(entities, index)->id && !(traits & TRAIT_GONE))
            validate_living(entities, index, &totals);
        totals.free += !entity_at(entities, index)->id;
        totals.dirty += (traits & TRAITS_DIRTY) != 0;
        totals.moved +=
            entity_at(entities, index)->id && body_at(entities, index)->moved_tick == entities->tick;
    }
    assert(totals.free == entities->unused.count && totals.living == entities->by_id.count);
    assert(totals.dirty == entities->dirty.count && totals.moved == entities->moved.count);
    assert(totals.far_seen == entities->far_seen.count && totals.owners == entities->by_owner.count);
    occluders_validate(&instance->occluders);
    size_t points = validate_regions(&entities->regions);
    assert(totals.placed == points);
    for (size_t i = 0; i < entities->id_cache.count; i++) {
        amb_map_entry_t cached = entities->id_cache.items[i];
        assert(!cached.value || entities_find(entities, cached.key) == cached.value);
    }

    assert(!instance->reparents.count && !instance->over_limit.count &&
           instance->hosts.count == instance->hosts_by_serial.count);
    for (size_t i = 0; i < instance->hosts.count; i++)
        totals.hosted -= instance->hosts.items[i]->entities;
    assert(!totals.hosted);
}
