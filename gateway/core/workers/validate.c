#include "gateway/core/workers/validate.h"

#include "gateway/core/workers/hosting.h"

#include <assert.h>

// A host is known to its instance. While its link lives, it declares the instance and has been sent every
// key.
static void validate_hosting(const worker_t *worker, const hosting_t *hosting) {
    const instance_t *instance = hosting->host.instance;
    assert(hosting->worker == worker && !hosting->is_committing);
    assert(amb_map_get_pointer(&instance->hosts_by_serial, hosting->host.serial) == &hosting->host);
    assert(hosting->answered_number <= hosting->last_number && hosting->last_number <= worker->last_number);
    assert(hosting->host.answered_version <= instance->version);
    if (worker->finished)
        return;
    bool exact;
    const declaration_t *declaration = declarations_find(&worker->declarations, instance->name, &exact);
    assert(declaration && exact == hosting->named_exactly);
    assert(hosting->counts[SET_IDS] == instance->wanted_ids.count &&
           hosting->counts[SET_OWNERS] == instance->wanted_owners.count &&
           hosting->counts[SET_TEAMS] == instance->wanted_teams.count);
    assert(hosting->counts[SET_TILES] == instance->counts.wanted_tiles.count &&
           hosting->counts[SET_COUNT_GROUPS] == instance->counts.wanted_groups.count);
    const regions_t *regions = &instance->entities.regions;
    for (size_t layer = 0; layer < regions->layers.count && !instance->has_new_layers; layer++)
        assert(hosting->counts[SET_REGIONS + layer] == regions->layers.items[layer].subscribed.count);
}

void workers_validate(const workers_t *workers) {
    size_t hostings = 0;
    roster_validate(&workers->roster);
    for (size_t i = 0; i < workers->links.count; i++) {
        const worker_t *worker = workers->links.items[i];
        assert((!worker->declared || worker->proven) && (!worker->released || worker->finished));
        assert((worker->declared && !worker->released) || !worker->hostings.count);
        assert(worker->output.sealed <= worker->output.frames.count &&
               worker->commit_bytes <= worker->input.frames.count);
        assert(worker->informant.is_asked || !worker->informant.listed.count);
        const hosting_t *hosting;
        for (size_t cursor = 0; (hosting = hosting_next(worker, &cursor)); hostings++)
            validate_hosting(worker, hosting);
    }
    for (size_t i = 0; i < workers->directory->instances.count; i++)
        hostings -= workers->directory->instances.items[i]->hosts.count;
    assert(!hostings && !workers->committing.count);
}
