#include "gateway/core/replication/replica.h"

#include "base/permutation.h"
#include "proto/messages/session.h"

void replica_start(replica_t *replica, channel_t *channel, const instance_t *instance, const viewer_t *viewer,
                   freshness_t freshness, int64_t now_ns) {
    const policy_t *policy = &viewer->policy;
    const world_settings_t *world = instance->settings;
    channel->budget = budget_start(world->client_budget, channel->transport->lossless, now_ns);
    ack_tracker_forget_handles(&channel->acks, instance->entities.tick - UINT16_MAX);
    amb_world_message_t message = {.serial = ++channel->world_serial,
                                   .player = policy->player,
                                   .format = world_pose_format(world),
                                   .tick_rate = world->tick_rate,
                                   .jump_distance_m = foci_jump_distance(world),
                                   .has_ended = viewer->sees_nothing};
    memcpy(message.name, instance->name, sizeof message.name);
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_WORLD_BYTES);
    amb_write_world(&body, &message);
    channel_write_unpaced(channel, AMB_MESSAGE_WORLD, &body, NULL, 0);
    *replica = (replica_t){.world_message_end = channel->out.written, .freshness = freshness};
    replica_send_seat(channel, world, policy);
}

void replica_free(replica_t *replica) {
    handles_free(&replica->handles);
    amb_array_free(&replica->handle_of);
    amb_array_free(&replica->waiting);
    enter_backlog_free(&replica->backlog);
    amb_array_free(&replica->transfer.value);
    amb_map_free(&replica->field_bases);
    amb_array_free(&replica->held_events);
    for (size_t i = 0; replica->counts && i < AMB_COUNT_FOCI; i++)
        amb_array_free(&replica->counts[i].rows);
    free(replica->counts);
    *replica = (replica_t){0};
}

void replica_send_seat(channel_t *channel, const world_settings_t *world, const policy_t *policy) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_SEAT_BYTES);
    amb_write_seat(&body, &(amb_seat_info_t){policy->avatar, foci_max_radius(policy, world),
                                             policy->free_focus, policy->seat_tag});
    channel_write_unpaced(channel, AMB_MESSAGE_SEAT, &body, NULL, 0);
}

// Once the client has WORLD, it has stopped listening to its old gateway.
bool replica_needs_fresh_state(const replica_t *replica, const channel_t *channel) {
    return replica->freshness.version == VERSION_TO_COME &&
           channel->out.delivered >= replica->world_message_end;
}

void replica_renumber(replica_t *replica, const uint32_t *plan) {
    amb_renumber(replica->handles.entity, replica->handles.length, plan);
}
