// LEAVES messages. Children leave before their parents, by the families that the client knows. Those can
// differ from the world's while a child waits for its new entity record.
#include "gateway/core/replication/steps.h"

#include "proto/messages/view.h"

enum { LEAVES_PER_MESSAGE = 200 };

static bool has_ancestor_with(const handles_t *handles, uint32_t handle, uint8_t state) {
    while ((handle = handles->details[handle].parent) != NO_HANDLE)
        if (handles->state[handle] & state)
            return true;
    return false;
}

static void take_descendants(snapshot_t *snapshot, uint8_t state) {
    handles_t *handles = &snapshot->replica->handles;
    handles_list(handles, HANDLE_CHILD, &snapshot->children);
    for (size_t i = 0; i < snapshot->children.count; i++) {
        uint32_t handle = snapshot->children.items[i];
        if (!has_ancestor_with(handles, handle, state))
            continue;
        snapshot_add_leaving(snapshot, handle, AMBIT_LEAVE_OUT_OF_RANGE);
        handles->state[handle] |= state;
    }
}

// A descendant that was only taken along is still in view, so it waits to enter again.
static void retire(snapshot_t *snapshot, uint32_t handle) {
    replica_t *replica = snapshot->replica;
    uint32_t slot = replica->handles.slot[handle];
    if (slot != NO_SLOT)
        replica->handle_of.items[slot] = NO_HANDLE;
    if (slot != NO_SLOT && snapshot->viewer->view.entity[slot]) {
        amb_array_append(&replica->waiting, slot);
        snapshot->slot_of.items[snapshot->viewer->view.entity[slot]] = slot;
    }
    handles_retire(&replica->handles, handle, snapshot->channel->out.written);
    fields_forget(replica, handle);
}

static void queue_message(snapshot_t *snapshot, const amb_ranked_t *order, size_t count) {
    uint8_t bytes[AMB_LEAVES_HEAD_BYTES + LEAVES_PER_MESSAGE * AMB_MAX_LEAVE_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_leaves_head(&body, snapshot->instance->time_ns);
    for (size_t i = 0; i < count; i++)
        amb_write_leave(&body, (amb_leave_t){order[i].index,
                                             snapshot->replica->handles.details[order[i].index].leave_cause});
    channel_write(snapshot->channel, AMB_MESSAGE_LEAVES, &body, NULL, 0);
    for (size_t i = 0; i < count; i++)
        retire(snapshot, order[i].index);
    snapshot->counters.leaves_sent += count;
}

static void queue_all_with(snapshot_t *snapshot, uint8_t state) {
    const handles_t *handles = &snapshot->replica->handles;
    amb_ranking_t *order = &snapshot->ranking;
    order->count = 0;
    for (size_t i = 0; i < snapshot->leaving.count; i++) {
        uint32_t leaver = snapshot->leaving.items[i];
        if (!(handles->state[leaver] & state))
            continue;
        float rank = 0;
        for (uint32_t handle = leaver; (handle = handles->details[handle].parent) != NO_HANDLE;)
            rank--;
        amb_array_append(order, (amb_ranked_t){rank, leaver});
    }
    amb_ranking_sort(order->items, order->count);
    for (size_t first = 0; first < order->count; first += LEAVES_PER_MESSAGE)
        queue_message(snapshot, order->items + first,
                      order->count - first < LEAVES_PER_MESSAGE ? order->count - first : LEAVES_PER_MESSAGE);
}

void leaves_queue(snapshot_t *snapshot) {
    take_descendants(snapshot, HANDLE_LEAVING);
    queue_all_with(snapshot, HANDLE_LEAVING);
}

static void queue_marked(snapshot_t *snapshot) {
    snapshot_prune_waiting(snapshot);
    take_descendants(snapshot, HANDLE_REPLACED);
    if (!snapshot->congested)
        enters_queue_redefined(snapshot, true);
    queue_all_with(snapshot, HANDLE_REPLACED);
}

void leaves_queue_replaced(snapshot_t *snapshot) {
    const handles_t *handles = &snapshot->replica->handles;
    bool any = false;
    for (size_t i = 0; i < snapshot->leaving.count; i++) {
        uint32_t handle = snapshot->leaving.items[i], index = handles->entity[handle];
        if (!(entity_traits(snapshot->entities, index) & TRAIT_GONE) ||
            !amb_map_get(&snapshot->instance->events.reused_ids, entity_at(snapshot->entities, index)->id))
            continue;
        handles->state[handle] |= HANDLE_REPLACED;
        any = true;
    }
    if (any)
        queue_marked(snapshot);
}

void leaves_evict(snapshot_t *snapshot, uint32_t handle) {
    snapshot_add_leaving(snapshot, handle, AMBIT_LEAVE_OUT_OF_RANGE);
    snapshot->replica->handles.state[handle] |= HANDLE_REPLACED;
    queue_marked(snapshot);
}

uint32_t leaves_find(snapshot_t *snapshot, uint64_t id) {
    const handles_t *handles = &snapshot->replica->handles;
    if (!snapshot->leaving_indexed)
        amb_map_clear(&snapshot->leaving_ids);
    for (; snapshot->leaving_indexed < snapshot->leaving.count; snapshot->leaving_indexed++) {
        uint32_t handle = snapshot->leaving.items[snapshot->leaving_indexed], index = handles->entity[handle];
        if (index &&
            !amb_map_put(&snapshot->leaving_ids, entity_at(snapshot->entities, index)->id, handle + 1))
            snapshot->channel->failure = AMBIT_ENOMEM;
    }
    uint32_t handle = (uint32_t)amb_map_get(&snapshot->leaving_ids, id) - 1;
    return handle != NO_HANDLE && handles->entity[handle] ? handle : NO_HANDLE;
}
