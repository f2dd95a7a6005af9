#include "gateway/core/world/lingering.h"

#include "gateway/core/world/family.h"

// A focus may leave a region before its entities have come. They are charged only if the region is still
// there.
#define MIN_EMPTY_LINGER_NS (500 * AMB_MS)

size_t region_count_entities(const region_t *region, const entities_t *entities) {
    size_t count = region->points;
    for (uint32_t place = 0; place < region->points; place++) {
        uint32_t root = *region_entity(region, place);
        if (entity_traits(entities, root) & TRAIT_PARENT)
            for (uint32_t member = root; (member = family_next(entities, root, member, true));)
                count++;
    }
    return count;
}

static void charge(lingering_region_t *item, const entities_t *entities, int64_t now_ns) {
    if (item->region->points <= item->roots && item->cost)
        return;
    uint32_t cost = 1 + (uint32_t)region_count_entities(item->region, entities);
    item->roots = item->region->points;
    if (cost > item->cost) {
        account_charge(item->payer, cost - item->cost, now_ns);
        item->cost = cost;
    }
}

// Counts the region against its player's bounds, if it fits.
static bool fits_bounds(const lingering_region_t *item, uint64_t pass, size_t max_entities) {
    account_t *payer = item->payer;
    if (payer->linger_pass != pass)
        payer->lingering_regions = payer->lingering_entities = 0;
    payer->linger_pass = pass;
    size_t entities = payer->lingering_entities + item->cost - 1;
    if (payer->lingering_regions == MAX_LINGERING_REGIONS_PER_PLAYER || entities > max_entities)
        return false;
    payer->lingering_regions++;
    payer->lingering_entities = entities;
    return true;
}

static bool stays(lingering_region_t *item, instance_t *instance, size_t max_entities, int64_t now_ns) {
    region_t *region = item->region;
    if (region->holders)
        return false;
    if (!region->released_ns)
        region->released_ns = now_ns;
    int64_t linger_ns = amb_to_ns(instance->settings->region_linger_s), age_ns = now_ns - region->released_ns;
    if (!item->payer)
        return age_ns < linger_ns && (max_entities || !region->points);
    charge(item, &instance->entities, now_ns);
    return (age_ns < linger_ns || (!region->points && age_ns < MIN_EMPTY_LINGER_NS)) &&
           fits_bounds(item, instance->entities.regions.accounts.linger_pass, max_entities);
}

void lingering_tend(instance_t *instance, size_t max_entities_per_player, int64_t now_ns) {
    regions_t *regions = &instance->entities.regions;
    lingering_region_t *items = regions->lingering.items;
    size_t first_kept = regions->lingering.count;
    regions->accounts.linger_pass++;
    for (size_t i = regions->lingering.count; i-- > 0;) {
        if (stays(&items[i], instance, max_entities_per_player, now_ns))
            items[--first_kept] = items[i];
        else
            regions_end_lingering(regions, items[i].region);
    }
    if (first_kept)
        amb_array_erase(&regions->lingering, 0, first_kept);
    accounts_sweep(&regions->accounts, now_ns);
}
