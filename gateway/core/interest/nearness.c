#include "gateway/core/interest/nearness.h"

double foci_nearness_m(const foci_t *foci, const entities_t *entities, uint32_t root) {
    ambit_vec3_t position = entity_position(entities, root);
    double nearest = INFINITY;
    for (const focus_t *focus = foci->items; focus < foci->items + foci->count; focus++) {
        const amb_narrowing_t *narrowing = &focus->asked.narrowing;
        // Most roots spare the cache miss of their entity.
        if (!focus->active || (!focus->is_plain && narrowing->run_count &&
                               !amb_narrowing_admits(narrowing, entity_at(entities, root)->kind)))
            continue;
        double squared = shape_distance_squared(&focus->shape, position);
        nearest = squared < nearest ? squared : nearest;
    }
    return nearest < INFINITY ? sqrt(nearest) : foci_distance(foci, position);
}
