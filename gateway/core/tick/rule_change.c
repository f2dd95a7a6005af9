#include "gateway/core/tick/rule_change.h"

#include "gateway/core/sessions/client.h"

bool rule_change_apply(population_t *population) {
    instance_t *instance = &population->instance;
    if (!instance_reserve_kinds(instance))
        return false;
    for (size_t i = 0; i < population->clients.count; i++) {
        viewer_t *viewer = &population->clients.items[i]->viewer;
        foci_release_regions(&viewer->foci, instance);
        viewer_retune(viewer);
    }
    instance_apply_kinds(instance);
    return true;
}
