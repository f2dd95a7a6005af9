// Gives a running gateway new limits and new settings for its worlds.
#include "gateway/core/state.h"

void gateway_set_limits(gateway_t *gateway, const gateway_limits_t *limits) {
    workers_options_t *workers = &gateway->workers.options;
    workers->max_workers = limits->workers;
    workers->max_entities = limits->entities;
    workers->max_queue_bytes = limits->worker_queue_bytes;
    workers->timeout_s = limits->worker_timeout_s;
    placing_configure(&gateway->placing, gateway->workers.gateway_id, limits->placement == PLACEMENT_AREA,
                      limits->crowd);

    sessions_t *sessions = &gateway->sessions;
    sessions->options.max_clients = limits->clients;
    sessions->options.max_instances = limits->instances;
    sessions->options.client_queue_bytes = limits->client_queue_bytes;
    sessions->options.client_upload = limits->client_upload;
    // Tokens are renewed by the lifetime that is in force, which may outlast the ones that clients hold.
    bool lifetime_grew = limits->resume_lifetime_s > sessions->tokens.resume_lifetime_s;
    sessions->tokens.resume_lifetime_s = limits->resume_lifetime_s;
    for (size_t i = 0; i < sessions->clients.count; i++) {
        client_t *client = sessions->clients.items[i];
        client->channel.max_queue_bytes = limits->client_queue_bytes;
        client->wants_resume_token |= lifetime_grew && client->phase == CLIENT_PLAYING;
    }
}

static void retune_instance(instance_t *instance) {
    instance->entities.speed_bound = speed_bound_start(instance->settings->radius_m);
    const population_t *population = population_of(instance);
    for (size_t i = 0; i < population->clients.count; i++) {
        client_t *client = population->clients.items[i];
        viewer_retune(&client->viewer);
        budget_set_ceiling(&client->channel.budget, instance->settings->client_budget);
        replica_send_seat(&client->channel, instance->settings, &client->viewer.policy);
    }
}

bool gateway_set_world(gateway_t *gateway, const world_settings_t *settings) {
    directory_t *directory = &gateway->directory;
    world_t *world = directory_world(directory, settings->name);
    if (!world)
        return directory_add_world(directory, settings);
    world->settings = *settings;
    for (size_t i = 0; i < directory->instances.count; i++)
        if (directory->instances.items[i]->world == world)
            retune_instance(directory->instances.items[i]);
    return true;
}
