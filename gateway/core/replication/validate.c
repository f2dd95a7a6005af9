#include "gateway/core/replication/validate.h"

#include <assert.h>

// The cache has each entity's present pose, and a time slot says what the record says.
void pose_cache_validate(const pose_cache_t *cache, const entities_t *entities) {
    size_t listed = 0;
    assert(cache->records.count == entities->all.count);
    for (uint32_t index = 1; index < entities->all.count; index++) {
        const pose_record_t *record = &cache->records.items[index];
        change_time_t change = pose_last_change(cache, index);
        assert(change.time_ns == record->time_ns && change.tick == record->changed_tick &&
               change.resting == pose_is_sent_resting(record));
        assert(record->resting || record->listed_moving);
        listed += record->listed_moving;
        if (!entity_at(entities, index)->id)
            continue;
        amb_coded_pose_t cached = pose_coded(cache, index),
                         coded = amb_pose_encode(&cache->format, &body_at(entities, index)->pose);
        if (record->is_refined)
            coded.rotation[1] = amb_rotation_refine(&cache->format, body_at(entities, index)->pose.rotation);
        assert(!memcmp(&cached, &coded, sizeof coded));
        assert(!(record->is_refined || record->has_lead || record->has_lurched) ||
               !cache->hot.items[index].time_slot);
        const sampled_values_t *values = sampled_values(entities, index);
        const sampled_row_t *row = values ? sampled_row(&cache->sampled, index) : NULL;
        assert(!row || (row->size == values->size && row->is_restricted == values->is_restricted));
        assert(!row || !memcmp(row->bytes, values->bytes, row->size) ||
               (!record->resting && !memcmp(row->bytes, values->bytes + row->size, row->size)));
    }
    assert(listed == cache->moving.count);
}

// A handle and its slot name each other, and the parent that the client knows has not left.
static void validate_handle(const replica_t *replica, const view_t *view, uint32_t handle, uint32_t tick) {
    const handles_t *handles = &replica->handles;
    uint32_t slot = handles->slot[handle], parent = handles->details[handle].parent;
    uint8_t state = handles->state[handle];
    assert(slot < view->length && view->entity[slot] == handles->entity[handle] &&
           replica->handle_of.items[slot] == handle);
    assert(!(state & (HANDLE_LEAVING | HANDLE_REPLACED | HANDLE_RETIRED)));
    assert(state & HANDLE_CHILD ? handles->entity[parent] != 0 : parent == NO_HANDLE);
    assert(state & HANDLE_STALE_RECORD ||
           view->parent[slot] == (parent == NO_HANDLE ? NO_SLOT : handles->slot[parent]));
    assert(!amb_is_newer(handles->acked_tick[handle], tick));
}

void replica_validate(const replica_t *replica, const channel_t *channel, const view_t *view, uint32_t tick) {
    const handles_t *handles = &replica->handles;
    size_t held = 0, retired = 0, in_view = 0, runs = 0;
    for (uint32_t handle = 0; handle < handles->length; handle++) {
        if (handles->entity[handle])
            validate_handle(replica, view, handle, tick);
        else
            assert(handles->state[handle] == HANDLE_RETIRED ||
                   (!handles->state[handle] && handle >= handles->lowest_free));
        held += handles->entity[handle] != 0;
        retired += handles->state[handle] == HANDLE_RETIRED;
    }
    for (uint32_t slot = 0; slot < view->length; slot++)
        in_view += view->entity[slot] != 0;
    for (size_t i = 0; i < replica->waiting.count; i++)
        assert(view->entity[replica->waiting.items[i]] &&
               replica->handle_of.items[replica->waiting.items[i]] == NO_HANDLE);
    size_t in_backlog = 0;
    for (uint32_t slot = 0; slot < replica->backlog.is_held.count; slot++) {
        if (!enter_backlog_holds(&replica->backlog, slot))
            continue;
        assert(view->entity[slot] && replica->handle_of.items[slot] == NO_HANDLE);
        assert(!(view->state[slot] & VIEW_URGENT));
        assert(view->parent[slot] == NO_SLOT || enter_backlog_holds(&replica->backlog, view->parent[slot]));
        in_backlog++;
    }
    assert(in_backlog == replica->backlog.held);
    assert(held == handles->held && retired == handles->retired.count &&
           held + replica_count_waiting(replica) == in_view);
    assert(!replica->transfer.value.count || handles->entity[replica->transfer.handle]);
    assert(replica->told_complete == !replica->awaited_version);

    for (size_t i = 0; i < channel->acks.payloads.count; i++)
        runs += channel->acks.payloads.items[i].runs;
    assert(runs == channel->acks.runs.count && channel->acks.payloads.count <= MAX_PAYLOADS_IN_FLIGHT);
    amb_stream_sender_validate(&channel->out);
    amb_stream_receiver_validate(&channel->in);
}
