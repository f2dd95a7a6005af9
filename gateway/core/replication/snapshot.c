// The order in which a client hears of a tick: fields, enters, redefined entities, events, leaves, and poses.
// So no event precedes its entity's enter or follows its leave, and no child outlives its parent.
#include "gateway/core/replication/steps.h"

#include "proto/messages/view.h"

#define HANDOVER_NS (500 * AMB_MS) // longer than one takes between healthy workers

enum { CONGESTED_BACKLOG_BYTES = 128 * 1024 };

bool snapshot_reserve(snapshot_t *snapshot, size_t entities, size_t handles, size_t events) {
    if (!amb_array_reserve(&snapshot->slot_of, entities))
        return false;
    while (snapshot->slot_of.count < entities)
        amb_array_append(&snapshot->slot_of, NO_SLOT);
    size_t room = handles + AMB_COLUMN_SPARE;
    return amb_array_reserve(&snapshot->unsettled, room) && amb_array_reserve(&snapshot->leaving, room) &&
           amb_array_reserve(&snapshot->recorded, 2 * room) && amb_array_reserve(&snapshot->hot, room) &&
           amb_array_reserve(&snapshot->due, room) && amb_array_reserve(&snapshot->masked, room) &&
           amb_array_reserve(&snapshot->ranking, room) && amb_array_reserve(&snapshot->children, room) &&
           amb_array_reserve(&snapshot->turns, room + SKIPPABLE_HANDLES) &&
           amb_array_reserve(&snapshot->events, events);
}

void snapshot_free(snapshot_t *snapshot) {
    amb_array_free(&snapshot->unsettled);
    amb_array_free(&snapshot->leaving);
    amb_array_free(&snapshot->turns);
    amb_array_free(&snapshot->slot_of);
    amb_array_free(&snapshot->events);
    amb_array_free(&snapshot->patch);
    amb_array_free(&snapshot->records);
    amb_array_free(&snapshot->recorded);
    amb_array_free(&snapshot->hot);
    amb_array_free(&snapshot->due);
    amb_array_free(&snapshot->masked);
    amb_array_free(&snapshot->ranking);
    amb_array_free(&snapshot->children);
    amb_array_free(&snapshot->count_rows);
    amb_array_free(&snapshot->count_bytes);
    amb_map_free(&snapshot->leaving_ids);
}

// Each slot of the view may take a new handle in this turn, beside those that there are.
static bool make_room(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    size_t slots = snapshot->viewer->view.capacity;
    return amb_array_reserve(&replica->handle_of, slots) && amb_array_reserve(&replica->waiting, slots) &&
           snapshot_reserve(snapshot, snapshot->entities->all.count, replica->handles.capacity + slots,
                            snapshot->delta->events.count);
}

// Poses and the stream each get at least half of a tick's bytes, and whatever the other does not want.
static void share_out_bytes(snapshot_t *snapshot) {
    channel_t *channel = snapshot->channel;
    snapshot->stalled = channel->blocked || ack_tracker_is_silent(&channel->acks, snapshot->now_ns);
    snapshot->congested = snapshot->stalled || channel_backlog(channel) > CONGESTED_BACKLOG_BYTES;
    snapshot->allowance = budget_refill(&channel->budget, snapshot->instance->period_ns, snapshot->now_ns);
    size_t half = snapshot->allowance / 2, poses = snapshot->replica->pose_bytes;
    snapshot->stream_share = snapshot->stalled ? 0 : snapshot->allowance - (poses < half ? poses : half);
    snapshot->has_room = !snapshot->stalled && channel_backlog(channel) <= snapshot->stream_share;
}

// An entity whose enter still waits needs nothing: the enter will carry its latest state.
static void take_change(snapshot_t *snapshot, view_change_t change) {
    handles_t *handles = &snapshot->replica->handles;
    uint32_t handle = snapshot->replica->handle_of.items[change.slot];
    if (handle == NO_HANDLE && change.redefined)
        enters_reconsider(snapshot, change.slot);
    if (handle == NO_HANDLE)
        return;
    const entity_t *entity = entity_at(snapshot->entities, handles->entity[handle]);
    if (change.redefined ||
        rules_readable_sampled(snapshot->policy, entity) != handles->details[handle].held_sampled)
        handles->state[handle] |= HANDLE_STALE_RECORD;
    if (entity->retyped_fields)
        fields_retype(snapshot, handle, entity->retyped_fields);
    if (change.fields_changed)
        fields_mark_stale(snapshot->replica, handle, entity);
}

void snapshot_add_leaving(snapshot_t *snapshot, uint32_t handle, ambit_leave_cause_t cause) {
    handles_t *handles = &snapshot->replica->handles;
    if (handles->state[handle] & HANDLE_LEAVING)
        return;
    handles->state[handle] |= HANDLE_LEAVING;
    handles->details[handle].leave_cause = (uint8_t)cause;
    amb_array_append(&snapshot->leaving, handle);
}

static void take_leave(snapshot_t *snapshot, view_leave_t leave) {
    uint32_t handle = snapshot->replica->handle_of.items[leave.slot];
    if (handle == NO_HANDLE) {
        enter_backlog_remove(&snapshot->replica->backlog, leave.slot);
        return;
    }
    snapshot_add_leaving(snapshot, handle, leave.cause);
    snapshot->replica->handles.details[handle].shows_last_state = leave.shows_last_state;
}

static void take_delta(snapshot_t *snapshot, const view_delta_t *delta) {
    replica_t *replica = snapshot->replica;

    snapshot->leaving.count = snapshot->events.count = snapshot->next_event = snapshot->leaving_indexed = 0;
    snapshot->wrote_fields = false;
    snapshot->last_view_leaves = 0;
    for (size_t i = 0; i < delta->entered.count; i++) {
        replica->handle_of.items[delta->entered.items[i]] = NO_HANDLE;
        amb_array_append(&replica->waiting, delta->entered.items[i]);
    }
    for (size_t i = 0; i < delta->changed.count; i++)
        take_change(snapshot, delta->changed.items[i]);
    for (size_t i = 0; i < delta->left.count; i++)
        take_leave(snapshot, delta->left.items[i]);
}

// Brings the handles' states up to date with the pose cache and with what the stream has delivered.
static void list_unsettled(snapshot_t *snapshot) {
    handles_t *handles = &snapshot->replica->handles;
    for (uint32_t handle = 0; snapshot->poses->has_new_anchors && handle < handles->length; handle++)
        if (handles->entity[handle] &&
            snapshot->poses->wholes.items[handles->entity[handle]].anchor_tick == snapshot->entities->tick)
            handles->state[handle] |= HANDLE_STALE_RECORD;
    bool may_confirm = snapshot->replica->delivered != snapshot->channel->out.delivered;
    snapshot->replica->delivered = snapshot->channel->out.delivered;
    handles_list(handles,
                 HANDLE_STALE_RECORD | HANDLE_STALE_FIELDS | HANDLE_LEAVING |
                     (may_confirm ? HANDLE_UNCONFIRMED : 0),
                 &snapshot->unsettled);
    for (size_t i = 0; i < snapshot->unsettled.count; i++) {
        uint32_t handle = snapshot->unsettled.items[i];
        if (handles->state[handle] & HANDLE_UNCONFIRMED &&
            handles->details[handle].message_end <= snapshot->channel->out.delivered)
            handles->state[handle] &= (uint8_t)~HANDLE_UNCONFIRMED;
    }
}

static void tell_complete(snapshot_t *snapshot, bool complete) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_VIEW_BYTES);
    amb_write_view(&body, &(amb_view_message_t){complete, snapshot->viewer->foci.jump_number});
    channel_write(snapshot->channel, AMB_MESSAGE_VIEW, &body, NULL, 0);
    snapshot->replica->told_complete = complete;
}

// A focus that outruns its regions on every tick must not put off being complete for ever.
static void note_incomplete(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    if (snapshot->delta->focus_jumped || (snapshot->delta->focus_outran && !replica->awaited_version))
        replica->awaited_version = snapshot->instance->version;
    if (replica->awaited_version && replica->told_complete)
        tell_complete(snapshot, false);
}

// Neither worker sends an entity that is between them. A client that brings it from another gateway would
// drop it from a view that is called complete, and its messages to it would be refused.
static bool may_lack_handovers(const snapshot_t *snapshot) {
    const freshness_t *freshness = &snapshot->replica->freshness;
    return freshness->version && snapshot->instance->hosts.count > 1 &&
           (!freshness->answered_ns || snapshot->now_ns - freshness->answered_ns < HANDOVER_NS);
}

static void note_complete(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    if (!replica->awaited_version || snapshot->instance->answered_version < replica->awaited_version ||
        replica_count_waiting(replica) || snapshot->congested || snapshot->viewer->cursors.is_catching_up ||
        counting_is_behind(snapshot->viewer->counting) || may_lack_handovers(snapshot))
        return;
    replica->awaited_version = 0;
    tell_complete(snapshot, true);
}

void snapshot_prune_waiting(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    const view_t *view = &snapshot->viewer->view;
    size_t count = 0;
    for (size_t i = 0; i < replica->waiting.count; i++) {
        uint32_t slot = replica->waiting.items[count] = replica->waiting.items[i];
        count += view->entity[slot] && replica->handle_of.items[slot] == NO_HANDLE;
    }
    replica->waiting.count = count;
}

// Flushing once for each time that the stream has room queues no history. Any more counts towards the limit.
void snapshot_flush(snapshot_t *snapshot) {
    uint64_t written = snapshot->channel->out.written;
    fields_flush(snapshot);
    enters_queue(snapshot, true);
    enters_queue_redefined(snapshot, false);
    if (!snapshot->has_room)
        channel_count_unpaced(snapshot->channel, (size_t)(snapshot->channel->out.written - written));
}

void snapshot_queue_changes(snapshot_t *snapshot, const view_delta_t *delta) {
    replica_t *replica = snapshot->replica;
    snapshot->delta = delta;
    snapshot->policy = &snapshot->viewer->policy;
    snapshot->updates_before = snapshot->counters.updates_sent;
    if (delta->overflowed || !make_room(snapshot)) {
        snapshot->channel->failure = AMBIT_ENOMEM;
        return;
    }
    snapshot->channel->tick++;
    share_out_bytes(snapshot);
    freshness_update(&replica->freshness, snapshot->instance, snapshot->now_ns);
    handles_reclaim(&replica->handles, snapshot->channel->out.delivered);
    take_delta(snapshot, delta);
    list_unsettled(snapshot);
    note_incomplete(snapshot);
    if (snapshot->instance->events.reused_ids.count) { // an entity must be gone before its successor enters
        events_queue_early(snapshot);
        leaves_queue_replaced(snapshot);
    }
    fields_queue(snapshot,
                 replica_count_waiting(replica) ? snapshot->stream_share / 2 : snapshot->stream_share);
    enters_queue(snapshot, false);
    if (!snapshot->congested)
        enters_queue_redefined(snapshot, false);
    if (delta->events.count || replica->held_events.count)
        events_queue(snapshot);
    snapshot_prune_waiting(snapshot);
    if (snapshot->leaving.count)
        leaves_queue(snapshot);
    if (replica->waiting.count || replica->backlog.order.items)
        enters_tend_backlog(snapshot);
    if (replica->told_version != snapshot->instance->events.version)
        checkpoints_queue(snapshot);
    if (snapshot->viewer->counting)
        counts_queue(snapshot);
    note_complete(snapshot);
}

void snapshot_send(snapshot_t *snapshot) {
    if (!snapshot->channel->failure) {
        schedule_poses(snapshot);
        payloads_send(snapshot);
    }
    snapshot->replica->updates_sent = (uint32_t)(snapshot->counters.updates_sent - snapshot->updates_before);
    histogram_add(&snapshot->counters.view_size, VIEW_SIZE_FIRST_BOUND, snapshot->replica->handles.held);
}
