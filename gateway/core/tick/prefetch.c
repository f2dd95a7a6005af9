// A pointer is followed only a step after the memory that holds it was asked for.
#include "gateway/core/tick/prefetch.h"

#include "gateway/core/interest/rate.h"
#include "gateway/core/replication/snapshot.h"

enum {
    MAX_ITEMS = 256, // the processor follows a longer array by itself
    MAX_REGIONS = 48,
    USUAL_RUNS_IN_PAYLOAD = 12,
    FOCI_AHEAD = 2,
};

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

#define PREFETCH_ITEMS(level, items, count)                                                                  \
    amb_prefetch_span(level, items, at_most(count, MAX_ITEMS) * sizeof *(items))

void prefetch_poses(const entities_t *entities, const pose_columns_t *columns, const pose_row_t *rows,
                    size_t count) {
    enum {
        STEP = POSES_PER_PREFETCH,
        BODIES_AHEAD = 6 * STEP,
        REGIONS_AHEAD = 3 * STEP,
        POINTS_AHEAD = STEP
    };
    const char *positions = columns->large ? (const char *)columns->large : (const char *)columns->compact;
    size_t size = 3 * (columns->large ? sizeof(double) : sizeof(float)),
           floats = ambit_rotation_floats(entities->rotation);
    for (size_t i = BODIES_AHEAD; i < at_most(count, BODIES_AHEAD + STEP); i++) {
        amb_prefetch(AMB_L1, positions + size * rows[i].row);
        amb_prefetch(AMB_L1, positions + size * rows[i].row + size - 1);
        amb_prefetch(AMB_L1, floats ? columns->rotations + floats * rows[i].row : NULL);
        amb_prefetch(AMB_L1, body_at(entities, rows[i].index));
        amb_prefetch(AMB_L1, &body_at(entities, rows[i].index)->last_gap);
        if (columns->sampled_size && entities->sampled.width) {
            amb_prefetch(AMB_L1, columns->sampled + columns->sampled_size * rows[i].row);
            amb_prefetch(AMB_L1, sampled_values(entities, rows[i].index));
        }
    }
    for (size_t i = REGIONS_AHEAD; i < at_most(count, REGIONS_AHEAD + STEP); i++)
        amb_prefetch(AMB_L1, body_at(entities, rows[i].index)->region);
    for (size_t i = POINTS_AHEAD; i < at_most(count, POINTS_AHEAD + STEP); i++) {
        const body_t *body = body_at(entities, rows[i].index);
        if (body->region) {
            amb_prefetch(AMB_L1, body->region->blocks[body->place / BLOCK_POINTS].x);
            amb_prefetch(AMB_L1, body->region->blocks[body->place / BLOCK_POINTS].z);
        }
        if (!body->region || body->input)
            amb_prefetch_span(AMB_L1, entity_at(entities, rows[i].index), sizeof(entity_t));
    }
}

void prefetch_encoding(const pose_cache_t *poses, const entities_t *entities, const uint32_t *moved,
                       size_t count) {
    enum { AHEAD = 2 * POSES_AT_ONCE };
    for (size_t i = AHEAD; i < at_most(count, AHEAD + POSES_AT_ONCE); i++) {
        amb_prefetch(AMB_L1, body_at(entities, moved[i]));
        amb_prefetch(AMB_L1, &body_at(entities, moved[i])->last_gap);
        amb_prefetch(AMB_L1, &poses->records.items[moved[i]]);
    }
}

void prefetch_receiver(const client_t *client, bool again) {
    const channel_t *channel = &client->channel;
    if (!again) {
        amb_prefetch(AMB_L2, &client->upload_credit);
        amb_prefetch(AMB_L2, &client->phase);
        amb_prefetch(AMB_L2, &client->replica.freshness);
        amb_prefetch_span(AMB_L2, &client->replica.handles, sizeof(handles_t));
        amb_prefetch_span(AMB_L2, channel, offsetof(channel_t, out.window));
        return;
    }
    amb_prefetch_span(AMB_L2, channel->acks.payloads.items, 2 * AMB_CACHE_LINE_BYTES);
    PREFETCH_ITEMS(AMB_L2, channel->acks.runs.items, at_most(channel->acks.runs.count, MAX_ITEMS / 2));
    amb_prefetch(AMB_L2, &channel->out.window[channel->out.first % AMB_STREAM_WINDOW]);
    PREFETCH_ITEMS(AMB_L1, client->replica.handles.acked_tick, client->replica.handles.length);
}

void prefetch_foci(client_t *const *clients, size_t at) {
    if (at < 3 * FOCI_AHEAD)
        return;
    const client_t *far = clients[at - 3 * FOCI_AHEAD];
    amb_prefetch(AMB_L1, &far->instance);
    amb_prefetch(AMB_L1, &far->viewer.view.length);
    amb_prefetch_span(AMB_L1, &far->viewer.foci, offsetof(foci_t, items[0].asked.narrowing));
    amb_prefetch_span(AMB_L1, &far->viewer.has_next_request,
                      offsetof(viewer_t, policy.groups) - offsetof(viewer_t, has_next_request));
    const entities_t *entities = &clients[at]->instance->entities;
    amb_map_prefetch(&entities->by_id, clients[at - 2 * FOCI_AHEAD]->viewer.foci.items[0].followed);
    uint32_t followed = entities_find(entities, clients[at - FOCI_AHEAD]->viewer.foci.items[0].followed);
    amb_prefetch(AMB_L1, &entities->traits.items[followed]);
    amb_prefetch(AMB_L1, &entity_at(entities, followed)->teleports);
    amb_prefetch(AMB_L1, &entity_at(entities, followed)->owner);
    amb_prefetch_span(AMB_L1, body_at(entities, followed), sizeof(ambit_pose_t));
}

// What a distance needs.
static void prefetch_body(const entities_t *entities, uint32_t index) {
    amb_prefetch(AMB_L1, &body_at(entities, index)->pose);
    amb_prefetch(AMB_L1, &body_at(entities, index)->region);
}

static void prefetch_client(amb_cache_level_t level, const client_t *client) {
    amb_prefetch_span(level, &client->channel, offsetof(channel_t, out.window));
    amb_prefetch_span(level, &client->replica,
                      offsetof(client_t, viewer.policy.groups) - offsetof(client_t, replica));
    amb_prefetch_span(level, &client->viewer.foci, offsetof(foci_t, items[0].regions.made));
}

static void prefetch_view(const client_t *client) {
    const viewer_t *viewer = &client->viewer;
    PREFETCH_ITEMS(AMB_L1, viewer->view.entity, viewer->view.length);
    PREFETCH_ITEMS(AMB_L1, viewer->view.check_at, viewer->view.length);
    PREFETCH_ITEMS(AMB_L1, viewer->view.state, viewer->view.length);
    PREFETCH_ITEMS(AMB_L1, viewer->schedule.outsiders.items, viewer->schedule.outsiders.count);
}

// Neighbours share cache lines, so a sample of the entities brings most of the rest.
static void prefetch_traits(const client_t *client) {
    const view_t *view = &client->viewer.view;
    for (size_t slot = 0; slot < at_most(view->length, MAX_ITEMS); slot += 8)
        amb_prefetch(AMB_L1, &client->instance->entities.traits.items[view->entity[slot]]);
}

static void prefetch_channel(const client_t *client) {
    const channel_t *channel = &client->channel;
    const ack_tracker_t *acks = &channel->acks;
    amb_prefetch(AMB_L1, channel->connection);
    if (acks->payloads.items)
        amb_prefetch_span(AMB_L1, acks->payloads.items + acks->payloads.count - (acks->payloads.count > 0),
                          2 * sizeof(sent_payload_t));
    if (acks->runs.items)
        PREFETCH_ITEMS(AMB_L1, acks->runs.items + acks->runs.count, USUAL_RUNS_IN_PAYLOAD);
    amb_prefetch(AMB_L1, channel->out.bytes.items);
    amb_prefetch(AMB_L1, &channel->out.window[channel->out.first % AMB_STREAM_WINDOW]);
    amb_prefetch(AMB_L1, &channel->out.window[channel->out.next % AMB_STREAM_WINDOW]);
    amb_prefetch(AMB_L1, client->replica.handles.retired.items);
    amb_prefetch(AMB_L1, client->replica.waiting.items);
    amb_map_prefetch(&client->instance->entities.by_owner, client->viewer.policy.player);
}

// Whether the client's next turn is likely to search its regions.
static bool may_search(const client_t *client) {
    const speed_bound_t *bound = &client->instance->entities.speed_bound;
    return bound->has_outliers ||
           client->viewer.schedule.until_search <=
               speed_bound_travel(bound) + speed_bound_units(bound, client->viewer.foci.shift_m);
}

// Of the client's first focus. Step 0 asks for the list of regions, 1 for the regions, and 2 for their
// points.
static void prefetch_regions(const client_t *client, int step) {
    const focus_regions_t *regions = &client->viewer.foci.items[0].regions;
    size_t count = at_most(regions->searched, MAX_REGIONS);
    if (step == 0)
        PREFETCH_ITEMS(AMB_L2, regions->list.items, count);
    for (size_t i = 0; step == 1 && i < count; i++)
        amb_prefetch(AMB_L2, regions->list.items[i]);
    for (size_t i = 0; step == 2 && i < count; i++)
        PREFETCH_ITEMS(AMB_L2, regions->list.items[i]->blocks,
                       at_most(region_block_count(regions->list.items[i]), 2));
}

void prefetch_before_search(const decision_t *decision, client_t *const *queue, size_t waiting) {
    const view_t *view = &decision->viewer->view;
    for (size_t i = 0; i < decision->due.slots.count; i++) {
        uint32_t slot = decision->due.slots.items[i];
        prefetch_body(decision->entities, view->entity[slot]);
        amb_prefetch(AMB_L1, &view->linger_end_ns[slot]);
    }
    for (size_t i = 0; i < decision->due.outsiders.count; i++)
        prefetch_body(decision->entities, decision->due.outsiders.items[i]);
    if (decision->due.searches)
        prefetch_regions(queue[0], 2);
    if (waiting >= 1 && queue[1]->channel.transport->prefetch)
        queue[1]->channel.transport->prefetch(queue[1]->channel.connection);
    if (waiting >= 1) {
        const handles_t *handles = &queue[1]->replica.handles;
        PREFETCH_ITEMS(AMB_L1, handles->entity, handles->length);
        PREFETCH_ITEMS(AMB_L1, handles->acked_tick, handles->length);
        PREFETCH_ITEMS(AMB_L1, handles->state, handles->length);
    }
}

void prefetch_before_deciding(const decision_t *decision) {
    for (size_t i = 0; decision->due.searches && i < decision->due.outsiders.count; i++)
        prefetch_body(decision->entities, decision->due.outsiders.items[i]);
}

void prefetch_before_queueing(const view_delta_t *delta, client_t *const *queue, size_t waiting) {
    const client_t *client = queue[0];
    const pose_cache_t *poses = &population_of(client->instance)->poses;
    const handles_t *handles = &client->replica.handles;
    for (size_t handle = 0; handle < at_most(handles->length, MAX_ITEMS); handle += 4) {
        amb_prefetch(AMB_L1, &poses->hot.items[handles->entity[handle]]);
        amb_prefetch(AMB_L1, &poses->heads.items[handles->entity[handle]]);
        if (poses->sampled.width)
            amb_prefetch(AMB_L1, sampled_row(&poses->sampled, handles->entity[handle]));
    }
    for (size_t i = 0; i < at_most(delta->entered.count, MAX_ITEMS); i++) {
        uint32_t index = client->viewer.view.entity[delta->entered.items[i]];
        amb_prefetch_span(AMB_L2, entity_at(&client->instance->entities, index), sizeof(entity_t));
        amb_prefetch(AMB_L2, &poses->records.items[index]);
        amb_prefetch(AMB_L2, &body_at(&client->instance->entities, index)->stride);
    }
    if (waiting >= 2)
        prefetch_channel(queue[2]);
    if (waiting >= 2 && may_search(queue[2]))
        prefetch_regions(queue[2], 0);
    if (waiting >= 5)
        prefetch_client(AMB_L2, queue[5]);
}

// A client is asked for twice, a turn apart: to the second level of the cache, and then to the first.
void prefetch_before_sending(client_t *const *queue, size_t waiting) {
    const handles_t *handles = &queue[0]->replica.handles;
    const instance_t *instance = queue[0]->instance;
    for (uint32_t handle = instance->entities.tick % TIER_REVIEW_TICKS;
         rate_can_be_lower(&queue[0]->viewer, instance) && handle < handles->length;
         handle += TIER_REVIEW_TICKS)
        amb_prefetch(AMB_L2, body_at(&instance->entities, handles->entity[handle]));
    if (waiting >= 4)
        prefetch_client(AMB_L1, queue[4]);
    if (waiting >= 1 && may_search(queue[1]))
        prefetch_regions(queue[1], 1);
    if (waiting >= 1)
        prefetch_traits(queue[1]);
    if (waiting >= 2)
        prefetch_view(queue[2]);
}
