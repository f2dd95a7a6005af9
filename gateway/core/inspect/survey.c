#include "gateway/core/inspect/survey.h"

#include "gateway/core/state.h"
#include "gateway/core/world/family.h"

bool survey_next_world(const gateway_t *gateway, size_t *cursor, surveyed_world_t *world) {
    if (*cursor >= gateway->directory.instances.count)
        return false;
    const instance_t *instance = gateway->directory.instances.items[(*cursor)++];
    *world = (surveyed_world_t){instance, instance->name, instance->settings,
                                population_of(instance)->clients.count, instance->entities.by_id.count};
    return true;
}

bool survey_next_worker(const instance_t *instance, size_t *cursor, surveyed_worker_t *worker) {
    if (*cursor >= instance->hosts.count)
        return false;
    const host_t *host = instance->hosts.items[(*cursor)++];
    *worker = (surveyed_worker_t){host, host->name, host->entities};
    return true;
}

static bool is_present(const entities_t *entities, uint32_t index) {
    return entity_at(entities, index)->id && !(entity_traits(entities, index) & TRAIT_GONE);
}

static surveyed_entity_t survey_entity(const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    return (surveyed_entity_t){entity->id, family_absolute_position(entities, index), entity->host,
                               entity->kind};
}

bool survey_next_entity(const instance_t *instance, size_t *cursor, surveyed_entity_t *entity) {
    while (*cursor < instance->entities.all.count) {
        uint32_t index = (uint32_t)(*cursor)++;
        if (is_present(&instance->entities, index)) {
            *entity = survey_entity(&instance->entities, index);
            return true;
        }
    }
    return false;
}

bool survey_next_region(const instance_t *instance, size_t *cursor, surveyed_region_t *surveyed) {
    const regions_t *regions = &instance->entities.regions;
    for (const region_t *region; (region = regions_next(regions, cursor));) {
        if (region->subscribed) {
            *surveyed =
                (surveyed_region_t){ambit_grid_bounds(&region_layer(regions, region)->grid, region->key),
                                    region->points, region->holders};
            return true;
        }
    }
    return false;
}

static surveyed_focus_t survey_focus(const focus_t *focus, shape_t shape) {
    return (surveyed_focus_t){shape, focus->cone.half_angle_rad, focus->cone.axis};
}

bool survey_next_range(const client_t *client, size_t *cursor, surveyed_focus_t *range) {
    const foci_t *foci = &client->viewer.foci;
    const entities_t *entities = &client->instance->entities;
    while (*cursor < (size_t)foci->count * AMB_MAX_LAYERS) {
        const focus_t *focus = &foci->items[*cursor / AMB_MAX_LAYERS];
        uint8_t layer = (*cursor)++ % AMB_MAX_LAYERS;
        if (!focus->active || !(focus->layers >> layer & 1) || layer >= entities->regions.layers.count)
            continue;
        *range = survey_focus(focus, focus_layer_shape(focus, entities, layer));
        if (range->shape.radius_m != focus->shape.radius_m)
            return true;
    }
    return false;
}

static ambit_vec3_t clamped(ambit_vec3_t point, double most_m) {
    return (ambit_vec3_t){fmax(-most_m, fmin(point.x, most_m)), fmax(-most_m, fmin(point.y, most_m)),
                          fmax(-most_m, fmin(point.z, most_m))};
}

// A focus that gets counts has no largest size, and may be too wide to compute with.
static shape_t drawn_shape(const focus_t *focus, const ambit_grid_t *grid) {
    double most_m =
        ldexp(amb_vec3_largest(grid->edge), AMB_MAX_COUNT_LEVEL + 2) + amb_vec3_largest(grid->offset);
    const shape_t *shape = &focus->shape;
    if (!focus->is_counted)
        return *shape;
    return (shape_t){{clamped(shape->core.min, most_m), clamped(shape->core.max, most_m)},
                     fmin(shape->radius_m, most_m)};
}

bool survey_client(const client_t *client, surveyed_client_t *surveyed) {
    if (!client || !client->instance)
        return false;
    const viewer_t *viewer = &client->viewer;
    *surveyed = (surveyed_client_t){.client = client,
                                    .player = viewer->policy.player,
                                    .avatar = viewer->policy.avatar,
                                    .world = client->instance->name,
                                    .transport = client->channel.transport->name,
                                    .visible = client->replica.handles.held,
                                    .round_trip_s = amb_to_seconds(client->channel.acks.round_trip_ns)};
    for (const focus_t *focus = viewer->foci.items; focus < viewer->foci.items + viewer->foci.count;
         focus++) {
        surveyed->gets_counts |= focus->is_counted;
        if (focus->active || focus->is_counted)
            surveyed->foci[surveyed->focus_count++] =
                survey_focus(focus, drawn_shape(focus, &client->instance->settings->grid));
    }
    return true;
}

bool survey_next_client(const instance_t *instance, size_t *cursor, surveyed_client_t *client) {
    return *cursor < population_of(instance)->clients.count &&
           survey_client(population_of(instance)->clients.items[(*cursor)++], client);
}

bool survey_next_in_view(const client_t *client, size_t *cursor, surveyed_entity_t *entity) {
    const handles_t *handles = &client->replica.handles;
    while (*cursor < handles->length) {
        uint32_t index = handles->entity[(*cursor)++];
        if (index) {
            *entity = survey_entity(&client->instance->entities, index);
            return true;
        }
    }
    return false;
}

bool survey_next_count(const client_t *client, size_t *cursor, surveyed_count_t *count) {
    const ambit_grid_t *grid = &client->instance->settings->grid;
    for (size_t focus = *cursor / AMB_MAX_COUNTS, row = *cursor % AMB_MAX_COUNTS;
         client->replica.counts && focus < AMB_COUNT_FOCI; focus++, row = 0) {
        const told_counts_t *told = &client->replica.counts[focus];
        if (row >= told->rows.count)
            continue;
        uint64_t place = told->rows.items[row].place;
        *count = (surveyed_count_t){
            .cell = amb_cells_bounds(grid, told->level, amb_cell_of_place(grid->planar, place), 1)};
        for (; row < told->rows.count && told->rows.items[row].place == place; row++)
            count->count += told->rows.items[row].count;
        *cursor = focus * AMB_MAX_COUNTS + row;
        return true;
    }
    return false;
}

surveyed_neighbours_t survey_neighbours(const instance_t *instance, uint64_t player) {
    surveyed_neighbours_t found = {0};
    for (size_t at = 0; at < population_of(instance)->clients.count; at++) {
        const client_t *client = population_of(instance)->clients.items[at];
        uint64_t other = client->viewer.policy.player;
        // The differences wrap round, and taking 1 from them puts `player` itself last.
        if (!at || other - player - 1 < found.next - player - 1)
            found.next = other;
        if (!at || player - other - 1 < player - found.previous - 1)
            found.previous = other;
    }
    return found;
}

const client_t *survey_find_player(const gateway_t *gateway, uint64_t player) {
    const client_t *found = NULL;
    for (size_t at = 0; at < gateway->sessions.clients.count; at++) {
        const client_t *client = gateway->sessions.clients.items[at];
        if (client->viewer.policy.player == player && (!found || client->instance))
            found = client;
    }
    return found;
}
