#include "gateway/core/world/entities.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/family.h"
#include "gateway/core/world/sampled.h"
#include "gateway/core/world/teams.h"
#include "grid/locate.h"

static bool grow(entities_t *entities) {
    size_t count = entities->all.count + 1;
    if (!amb_array_reserve(&entities->all, count) || !amb_array_reserve(&entities->bodies, count) ||
        !amb_array_reserve(&entities->traits, count) || !amb_array_reserve(&entities->pose_rows, count))
        return false;
    amb_u32s_t *lists[] = {&entities->unused,
                           &entities->far_seen,
                           &entities->moved,
                           &entities->dirty,
                           &entities->orphans,
                           &entities->ranged,
                           &entities->unsettled_globals};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (!amb_array_reserve(lists[i], count))
            return false;
    if (entities->id_cache.count < count) {
        size_t places = count > 1 ? 2 * entities->id_cache.count : 1;
        if (!amb_array_reserve(&entities->id_cache, places))
            return false;
        memset(entities->id_cache.items, 0, (entities->id_cache.count = places) * sizeof(amb_map_entry_t));
    }
    if (!amb_rows_fit(&entities->sampled, count, 0))
        return false;
    amb_array_append(&entities->all, (entity_t){0});
    amb_array_append(&entities->bodies, (body_t){0});
    amb_array_append(&entities->traits, 0);
    return true;
}

bool entities_init(entities_t *entities, const world_settings_t *world, uint32_t tick) {
    *entities = (entities_t){.rotation = world->rotation,
                             .max_coordinate_m = world_max_coordinate_m(world),
                             .tick = tick,
                             .speed_bound = speed_bound_start(world->radius_m)};
    return regions_init(&entities->regions, &world->grid) && grow(entities);
}

void entities_free(entities_t *entities) {
    for (uint32_t index = 0; index < entities->all.count; index++) {
        details_free(entity_at(entities, index));
        sampled_clear(entities, index);
    }
    amb_array_free(&entities->sampled.bytes);
    amb_array_free(&entities->all);
    amb_array_free(&entities->bodies);
    amb_array_free(&entities->traits);
    amb_map_free(&entities->by_id);
    amb_array_free(&entities->id_cache);
    amb_map_free(&entities->by_owner);
    amb_map_free(&entities->lookouts);
    free((void *)entities->team_memo);
    regions_free(&entities->regions);
    amb_array_free(&entities->unused);
    amb_array_free(&entities->far_seen);
    amb_array_free(&entities->ranged);
    amb_array_free(&entities->unsettled_globals);
    amb_array_free(&entities->moved);
    amb_array_free(&entities->dirty);
    amb_array_free(&entities->orphans);
    amb_array_free(&entities->pose_rows);
}

// A blank entity that no index finds, or 0 without memory.
static uint32_t add_blank(entities_t *entities, uint64_t id) {
    if (!entities->unused.count && !grow(entities))
        return 0;
    uint32_t index = entities->unused.count ? entities->unused.items[--entities->unused.count]
                                            : (uint32_t)entities->all.count - 1;
    entity_at(entities, index)->id = id;
    body_at(entities, index)->moved_tick = entities->tick - 1;
    return index;
}

uint32_t entities_add(entities_t *entities, uint64_t id) {
    uint32_t index =
        amb_map_reserve(&entities->by_id, entities->by_id.count + 1) ? add_blank(entities, id) : 0;
    if (index)
        amb_map_put(&entities->by_id, id, index);
    return index;
}

uint32_t entities_add_ghost(entities_t *entities, uint64_t id, ambit_leave_cause_t cause) {
    uint32_t index = add_blank(entities, id);
    if (!index)
        return 0;
    entity_at(entities, index)->is_ghost = true;
    entity_at(entities, index)->gone_cause = cause;
    entities_mark_dirty(entities, index, TRAIT_GONE | TRAIT_REDEFINED);
    return index;
}

static void unplace(entities_t *entities, body_t *body) {
    if (!body->region)
        return;
    uint32_t moved = regions_remove_point(&entities->regions, body->region, body->place);
    if (moved)
        body_at(entities, moved)->place = body->place;
    body->region = NULL;
}

bool entities_place(entities_t *entities, uint32_t index, uint64_t key) {
    const entity_t *entity = entity_at(entities, index);
    body_t *body = body_at(entities, index);
    bool belongs = !entity->parent && !entity->reparenting && entity->range_m <= 0;
    if (belongs != (body->region != NULL))
        entities_mark_dirty(entities, index, TRAIT_OUTLIER);
    if (!belongs) {
        unplace(entities, body);
        return true;
    }
    uint8_t layer = amb_kind_layer(&entities->kinds, entity->kind);
    if (layer) // its grid is no finer than the world's, so it has a key for the position too
        amb_locate(&entities->regions.layers.items[layer].grid, &body->pose.position, &key);
    if (body->region && body->region->key == key && body->region->layer == layer) {
        region_move_point(body->region, body->place, body->pose.position);
        return true;
    }
    region_t *region = regions_add_point(&entities->regions, layer, key, index, body->pose.position);
    if (!region)
        return false;
    unplace(entities, body);
    entities->displaced++;
    body->region = region;
    body->place = region->points - 1;
    return true;
}

void entities_note_rules(entities_t *entities, uint32_t index) {
    const entity_details_t *details = entity_at(entities, index)->details;
    entities_set_trait(entities, index, TRAIT_HAS_RULES,
                       (details && (details->only || details->hidden)) ||
                           entity_kind_rules(entities, index)->needs_sight);
}

void entities_set_kinds(entities_t *entities, const amb_kind_table_t *kinds) {
    for (uint32_t index = 1; index < entities->all.count; index++)
        unplace(entities, body_at(entities, index));
    regions_set_layers(&entities->regions, kinds);
    entities->kinds = *kinds;
    entities->kinds_version++;
    entities->kinds_have_tiers = entities->has_sight_rules = false;
    for (size_t set = 0; set < kinds->sets.count; set++) {
        entities->kinds_have_tiers |= kinds->sets.items[set].tier_count > 0;
        entities->has_sight_rules |= kinds->sets.items[set].needs_sight;
    }
    for (uint32_t index = 1; index < entities->all.count; index++) {
        const entity_t *entity = entity_at(entities, index);
        uint64_t key = 0;
        if (entity->id)
            entities_note_rules(entities, index);
        if (!entity->id || entity->parent || entity_traits(entities, index) & TRAIT_GONE)
            continue;
        amb_locate(&entities->regions.grid, &body_at(entities, index)->pose.position, &key);
        if (entities_place(entities, index, key))
            continue;
        if (entity->host)
            host_ask_again(entity->host, entity->id, LIMIT_ENTITIES);
        entities_remove(entities, index, AMBIT_LEAVE_OUT_OF_RANGE);
    }
    family_remove_descendants_of_gone(entities);
}

void entities_mark_dirty(entities_t *entities, uint32_t index, uint8_t traits) {
    if (!(entity_traits(entities, index) & TRAITS_DIRTY))
        amb_array_append(&entities->dirty, index);
    entities->traits.items[index] |= traits;
}

void entities_set_trait(entities_t *entities, uint32_t index, uint8_t trait, bool on) {
    if (on == !!(entity_traits(entities, index) & trait))
        return;
    entities_mark_dirty(entities, index, TRAIT_OUTLIER);
    entities->traits.items[index] ^= trait;
}

void entities_set_host(entities_t *entities, uint32_t index, host_t *host) {
    entity_t *entity = entity_at(entities, index);
    if (entity->host)
        entity->host->entities--;
    body_at(entities, index)->authority = entity->host = host;
    if (host)
        host->entities++;
}

static void unlist_owned(entities_t *entities, entity_t *entity) {
    if (!entity->owner)
        return;
    if (entity->next_owned)
        entity_at(entities, entity->next_owned)->previous_owned = entity->previous_owned;
    if (entity->previous_owned)
        entity_at(entities, entity->previous_owned)->next_owned = entity->next_owned;
    else if (entity->next_owned)
        amb_map_put(&entities->by_owner, entity->owner, entity->next_owned);
    else
        amb_map_remove(&entities->by_owner, entity->owner);
    entity->next_owned = entity->previous_owned = 0;
}

bool entities_set_owner(entities_t *entities, uint32_t index, uint64_t owner) {
    entity_t *entity = entity_at(entities, index);
    if (entity->owner == owner)
        return true;
    uint32_t first = (uint32_t)amb_map_get(&entities->by_owner, owner);
    if (owner && !amb_map_put(&entities->by_owner, owner, index))
        return false;
    unlist_owned(entities, entity);
    entity->owner = owner;
    body_at(entities, index)->input = 0;
    entity->next_owned = first;
    if (first)
        entity_at(entities, first)->previous_owned = index;
    return true;
}

static void unlist_far_seen(entities_t *entities, entity_t *entity) {
    if (!entity->far_seen_place)
        return;
    uint32_t last = entities->far_seen.items[--entities->far_seen.count];
    entities->far_seen.items[entity->far_seen_place - 1] = last;
    entity_at(entities, last)->far_seen_place = entity->far_seen_place;
    entity->far_seen_place = 0;
}

void entities_set_far_seen(entities_t *entities, uint32_t index, bool global, float range_m) {
    entity_t *entity = entity_at(entities, index);
    if (entity->global != global)
        entities_mark_dirty(entities, index, TRAIT_OUTLIER);
    entity->global = global;
    entity->range_m = range_m;
    if (!global && range_m <= 0) {
        unlist_far_seen(entities, entity);
    } else if (!entity->far_seen_place) {
        amb_array_append(&entities->far_seen, index);
        entity->far_seen_place = (uint32_t)entities->far_seen.count;
    }
}

void entities_remove(entities_t *entities, uint32_t index, ambit_leave_cause_t cause) {
    entity_t *entity = entity_at(entities, index);
    teams_drop_lookout(entities, index);
    amb_map_remove(&entities->by_id, entity->id);
    entities_cached_id(entities, entity->id)->value = 0;
    unplace(entities, body_at(entities, index));
    unlist_owned(entities, entity);
    unlist_far_seen(entities, entity);
    entities_set_host(entities, index, NULL);
    entity->orphan_until_ns = 0;
    entity->gone_cause = cause;
    entities_mark_dirty(entities, index, TRAIT_GONE);
}

void entities_orphan(entities_t *entities, uint32_t index, int64_t until_ns) {
    entity_t *entity = entity_at(entities, index);
    if (!entity->orphan_until_ns)
        entity->orphan_until_ns = until_ns;
    body_at(entities, index)->authority = NULL;
    if (!entity->listed_orphan)
        amb_array_append(&entities->orphans, index);
    entity->listed_orphan = true;
}

// The list of orphans drops a freed index when it is next walked.
static void free_index(entities_t *entities, uint32_t index) {
    entity_t *entity = entity_at(entities, index);
    details_free(entity);
    sampled_clear(entities, index);
    *entity = (entity_t){.listed_orphan = entity->listed_orphan};
    *body_at(entities, index) = (body_t){0};
    entities->traits.items[index] = 0;
    amb_array_append(&entities->unused, index);
}

void entities_mark_outliers(entities_t *entities) {
    for (size_t i = 0; i < entities->dirty.count; i++) {
        uint32_t index = entities->dirty.items[i];
        if (entity_traits(entities, index) & (TRAIT_REDEFINED | TRAIT_OUTLIER | TRAIT_GONE))
            entities_mark_dirty(entities, family_root(entities, index), TRAIT_OUTLIER);
    }
    for (size_t i = 0; i < entities->dirty.count; i++) {
        uint32_t index = entities->dirty.items[i];
        if (entity_traits(entities, index) & TRAIT_OUTLIER && body_at(entities, index)->region) {
            body_at(entities, index)->region->outlier_tick = entities->tick;
            entities->speed_bound.has_outliers = true;
        }
    }
}

void entities_sort_far_seen(entities_t *entities) {
    entities->ranged.count = entities->unsettled_globals.count = 0;
    for (size_t i = 0; i < entities->far_seen.count; i++) {
        uint32_t index = entities->far_seen.items[i];
        const entity_t *entity = entity_at(entities, index);
        if (entity->range_m > 0 && !entity->parent)
            amb_array_append(&entities->ranged, index);
        if (entity->global && family_lineage_traits(entities, index) & (TRAIT_OUTLIER | TRAIT_HAS_RULES))
            amb_array_append(&entities->unsettled_globals, index);
    }
}

void entities_end_tick(entities_t *entities) {
    for (size_t i = 0; i < entities->dirty.count; i++)
        if (entity_traits(entities, entities->dirty.items[i]) & TRAIT_GONE)
            family_unlink(entities, entities->dirty.items[i]);
    for (size_t i = 0; i < entities->dirty.count; i++) {
        uint32_t index = entities->dirty.items[i];
        entity_t *entity = entity_at(entities, index);
        entity->last_event = 0;
        entity->retyped_fields = 0;
        if (entity->details)
            entity->details->changed_fields = 0;
        if (entity_traits(entities, index) & TRAIT_GONE)
            free_index(entities, index);
        entities->traits.items[index] &= (uint8_t)~TRAITS_DIRTY;
    }
    speed_bound_end_tick(&entities->speed_bound, entities->moved.count);
    entities->dirty.count = entities->moved.count = 0;
    entities->tick++;
}
