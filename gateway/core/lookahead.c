#include "gateway/core/lookahead.h"

enum {
    MAX_REGIONS = 32,
    MAX_HANDLES = 256, // the processor follows a longer array by itself
};

static size_t searched_regions(const client_t *client) {
    size_t count =
        client->instance->entities.pace.has_strays ? client->viewer.foci.sights[0].cover.searched : 0;
    return count < MAX_REGIONS ? count : MAX_REGIONS;
}

static size_t fetched_handles(const view_t *view) {
    return view->length < MAX_HANDLES ? view->length : MAX_HANDLES;
}

void lookahead_foci(const client_t *client) {
    amb_prefetch(&client->instance);
    amb_prefetch_span(&client->viewer.foci, offsetof(foci_t, sights[1]));
    amb_prefetch_span(&client->viewer.policy, offsetof(policy_t, groups));
}

void lookahead_followed_id(const client_t *client) {
    amb_map_prefetch(&client->instance->entities.by_id, client->viewer.foci.sights[0].followed);
}

void lookahead_followed(const client_t *client) {
    const entities_t *entities = &client->instance->entities;
    uint32_t index = entities_find(entities, client->viewer.foci.sights[0].followed);
    amb_prefetch(&entities->records.items[index]);
    amb_prefetch(&entity_at(entities, index)->teleports);
    amb_prefetch(&entity_at(entities, index)->owner);
    amb_prefetch_span(body_at(entities, index), sizeof(ambit_pose_t));
}

void lookahead_client(const client_t *client) {
    amb_prefetch_span(&client->channel, offsetof(channel_t, out.window));
    amb_prefetch_span(&client->progress,
                      offsetof(client_t, viewer.foci.sights[1]) - offsetof(client_t, progress));
    amb_prefetch_span(&client->viewer.policy, offsetof(policy_t, groups));
}

void lookahead_channel(const client_t *client) {
    const channel_t *channel = &client->channel;
    amb_prefetch(channel->connection);
    amb_prefetch(channel->flight.payloads.items);
    amb_prefetch(channel->flight.runs.items);
    amb_prefetch(channel->out.bytes.items);
    amb_prefetch(&channel->out.window[channel->out.next % AMB_STREAM_WINDOW]);
    amb_prefetch(client->viewer.view.retired.items);
    amb_prefetch_span(client->viewer.foci.sights[0].cover.regions.items,
                      searched_regions(client) * sizeof(region_t *));
    amb_map_prefetch(&client->instance->entities.by_owner, client->viewer.policy.player);
}

void lookahead_view(const client_t *client) {
    const view_t *view = &client->viewer.view;
    size_t handles = fetched_handles(view);
    amb_prefetch_span(view->entity, handles * sizeof *view->entity);
    amb_prefetch_span(view->acked_tick, handles * sizeof *view->acked_tick);
    amb_prefetch_span(view->look_at, handles * sizeof *view->look_at);
    amb_prefetch_span(view->state, handles);
    amb_prefetch_span(client->viewer.lookout.outsiders.items,
                      client->viewer.lookout.outsiders.count * sizeof(outsider_t));
}

void lookahead_regions(const client_t *client) {
    const channel_t *channel = &client->channel;
    if (channel->transport->prefetch)
        channel->transport->prefetch(channel->connection);
}

void lookahead_entities(const client_t *client) {
    const view_t *view = &client->viewer.view;
    const entity_record_t *records = client->instance->entities.records.items;
    const uint32_t *held = view->entity;
#pragma GCC unroll 4
    for (size_t handle = 0, count = fetched_handles(view); handle < count; handle++)
        amb_prefetch(&records[held[handle]]);
}
