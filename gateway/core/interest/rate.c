#include "gateway/core/interest/rate.h"

#include "gateway/core/interest/nearness.h"
#include "gateway/core/world/family.h"

static uint32_t tier_interval(const rate_tier_t *tiers, uint32_t count, double distance_m) {
    uint32_t interval = 1;
    for (uint32_t i = 0; i < count && distance_m > tiers[i].distance_m; i++)
        interval = tiers[i].interval;
    return interval;
}

uint8_t rate_interval(const viewer_t *viewer, const instance_t *instance, uint32_t index, uint32_t slot) {
    const entities_t *entities = &instance->entities;
    const world_settings_t *world = instance->settings;
    const ambit_kind_rules_t *rules = entity_kind_rules(entities, index);
    uint32_t root = family_root(entities, index);
    double distance_m = foci_nearness_m(&viewer->foci, entities, root);
    uint32_t by_tier = rules->tier_count ? tier_interval(rules->tiers, rules->tier_count, distance_m)
                                         : tier_interval(world->tiers, world->tier_count, distance_m);
    // What is always relevant owes its place to no focus.
    bool goes_by_foci =
        viewer->foci.has_intervals && !(slot != NO_SLOT && viewer->view.state[slot] & VIEW_ALWAYS);
    uint32_t by_foci = goes_by_foci ? foci_interval(&viewer->foci, instance, root) : 1;
    return (uint8_t)(by_tier > by_foci ? by_tier : by_foci);
}
