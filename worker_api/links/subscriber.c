// From a tick's changes to what one gateway is sent.
// An entity that only moved within its region costs one test and one pose row. Any other change marks its
// family dirty, and the family is then compared with what the gateway wants and has.
#include "worker_api/links/subscriber.h"

#include "worker_api/entities/entity_message.h"

static bool is_known(const amb_subscriber_t *subscriber, amb_slot_t slot) {
    return subscriber->marks.items[slot] & AMB_MARK_KNOWN;
}

static ambit_worker_status_t *totals(const amb_subscriber_t *subscriber) {
    return &subscriber->link->shared->report->totals;
}

void amb_subscriber_check_backlog(amb_subscriber_t *subscriber, bool added) {
    size_t limit = subscriber->link->shared->max_queued_bytes;
    if (!added)
        amb_link_fail_no_memory(subscriber->link);
    else if (subscriber->events.count + subscriber->seats.count > limit &&
             !amb_link_is_committing(subscriber->link))
        amb_link_fail(subscriber->link, AMBIT_ESLOW,
                      "it is too slow for the reliable events of %s, which passed max_queued_bytes (%zu)",
                      subscriber->world, limit);
}

void amb_subscriber_add_seat(amb_subscriber_t *subscriber, amb_commit_section_t section,
                             const ProtobufCMessage *message, const amb_buffer_t *more_fields) {
    amb_subscriber_check_backlog(
        subscriber,
        amb_queue_push_with(&subscriber->seats, (amb_queued_t){.section = section}, message, more_fields));
}

bool amb_subscriber_add_move(amb_subscriber_t *subscriber, Amb__Link__Move *move) {
    Amb__Link__ToGateway message = amb_to_gateway(AMB__LINK__TO_GATEWAY__BODY_MOVE, move);
    return amb_append_frame(&subscriber->moves, &message.base) == 0;
}

// A move must reach the gateway after the seat that it is about, so it waits while the link is behind.
void amb_subscriber_send_moves(amb_subscriber_t *subscriber) {
    if (!subscriber->moves.count || subscriber->link->behind)
        return;
    amb_link_send_frames(subscriber->link, &subscriber->moves);
    amb_array_free(&subscriber->moves);
}

// A gateway keeps its copy of a handed-over entity until it hears from the taker. So the taker must send a
// removal if it is not going to send the entity.
static bool awaits_taker(const amb_subscriber_t *subscriber, amb_slot_t slot) {
    return subscriber->subscribed &&
           amb_store_entity(subscriber->store, slot)->adopted_tick > subscriber->sent_tick;
}

static void queue_removal(amb_subscriber_t *subscriber, amb_slot_t slot, Amb__Link__Cause cause) {
    if (!is_known(subscriber, slot) && !awaits_taker(subscriber, slot))
        return;
    const amb_stored_entity_t *entity = amb_store_entity(subscriber->store, slot);
    subscriber->marks.items[slot] &= (uint8_t)~AMB_MARK_KNOWN;
    if (!amb_array_push(&subscriber->removals,
                        (amb_queued_removal_t){entity->id, entity->epoch, cause, false}))
        amb_link_fail_no_memory(subscriber->link);
}

static void send_patches(amb_subscriber_t *subscriber, amb_slot_t slot, uint64_t after_tick) {
    amb_entity_message_t state;
    amb_entity_to_message(subscriber->store, slot, after_tick, &state);
    amb_entity_message_use_patches(&state, amb_store_entity(subscriber->store, slot), after_tick,
                                   &subscriber->patches);
    Amb__Link__Patches patches = AMB__LINK__PATCHES__INIT;
    patches.id = state.message.id;
    patches.fields = state.message.fields;
    patches.n_fields = state.message.n_fields;
    amb_commit_add(&subscriber->link->commit, AMB_CHANGES_PATCHES, &patches.base);
}

// `has_row` says that the entity's pose is in the batch already.
static void send_changes(amb_subscriber_t *subscriber, amb_pose_batch_t *batch, amb_slot_t slot,
                         bool has_row) {
    const amb_stored_entity_t *entity = amb_store_entity(subscriber->store, slot);
    uint64_t after_tick = is_known(subscriber, slot) ? subscriber->sent_tick : 0;
    if (entity->state_tick <= after_tick && entity->patched_tick > after_tick)
        send_patches(subscriber, slot, after_tick);
    if (entity->state_tick > after_tick) {
        amb_entity_message_t state;
        amb_entity_to_message(subscriber->store, slot, after_tick, &state);
        amb_entity_message_use_patches(&state, entity, after_tick, &subscriber->patches);
        state.message.follows_events = amb_history_has_predecessor(subscriber->history, entity->id);
        amb_commit_add(&subscriber->link->commit, AMB_CHANGES_ENTITIES, &state.message.base);
        totals(subscriber)->entities_sent_total++;
    } else if (subscriber->store->hot.items[slot].moved_tick > after_tick && !has_row) {
        batch->slots.items[batch->slots.count++] = slot;
    }
    if (entity->applied && entity->applied_tick > after_tick)
        batch->applied.items[batch->applied.count++] = slot;
    subscriber->marks.items[slot] |= AMB_MARK_KNOWN;
}

// A dirty root is left to send_family, which may send its whole state instead of a row. So is a child whose
// state has changed, since its pose may be relative to a parent that the gateway will never have.
static void gather_rows(amb_subscriber_t *subscriber, amb_pose_batch_t *batch) {
    const amb_store_t *store = subscriber->store;
    const uint8_t *marks = subscriber->marks.items;
    amb_slot_t *rows = batch->slots.items;
    size_t count = batch->slots.count;
    for (size_t i = 0; i < store->moved.count; i++) {
        amb_slot_t slot = store->moved.items[i];
        rows[count] = slot;
        if (store->hot.items[slot].parent)
            count += is_known(subscriber, slot) &&
                     amb_store_entity(store, slot)->state_tick <= subscriber->sent_tick;
        else
            count += marks[slot] == AMB_MARK_KNOWN;
    }
    batch->slots.count = count;
}

// Whether to send an entity's last state before its removal. A child's pose is relative, so it is useless to
// a gateway that lacks one of the ancestors.
static bool takes_last_state(const amb_subscriber_t *subscriber, amb_slot_t slot) {
    while (slot && is_known(subscriber, slot))
        slot = subscriber->store->hot.items[slot].parent;
    return !slot;
}

static void send_family(amb_subscriber_t *subscriber, amb_pose_batch_t *batch, amb_slot_t root) {
    const amb_store_t *store = subscriber->store;
    if (!amb_store_is_root(store, root))
        return; // the entity was removed, or has joined another family, which is dirty too
    bool wanted = amb_subscriber_wants(subscriber, root),
         resend = wanted && subscriber->marks.items[root] & AMB_MARK_RESEND;
    for (amb_slot_t slot = root; slot && resend; slot = amb_store_walk(store, root, slot))
        subscriber->marks.items[slot] &= (uint8_t)~AMB_MARK_KNOWN;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        if (wanted || takes_last_state(subscriber, slot))
            send_changes(subscriber, batch, slot,
                         slot != root && store->hot.items[slot].moved_tick == store->tick);
    for (amb_slot_t slot = root; slot && !wanted; slot = amb_store_walk(store, root, slot))
        queue_removal(subscriber, slot, AMB__LINK__CAUSE__CAUSE_LEFT);
}

static void send_families(amb_subscriber_t *subscriber, amb_pose_batch_t *batch, bool deferred) {
    for (size_t i = 0; i < subscriber->dirty.count; i++)
        if (((subscriber->marks.items[subscriber->dirty.items[i]] & AMB_MARK_DEFERRED) != 0) == deferred)
            send_family(subscriber, batch, subscriber->dirty.items[i]);
    totals(subscriber)->poses_sent_total += batch->slots.count;
    amb_pose_batch_write(batch, subscriber->store, &subscriber->link->commit);
}

// A new entity must be sent after the removal of an old one with its id. Returns whether there is such an id.
static bool defer_reused_ids(amb_subscriber_t *subscriber) {
    bool any = false;
    for (size_t i = 0; i < subscriber->removals.count; i++) {
        amb_slot_t slot = amb_store_find(subscriber->store, subscriber->removals.items[i].id);
        if (!slot)
            continue;
        amb_subscriber_mark_dirty(subscriber, slot);
        subscriber->marks.items[amb_store_root(subscriber->store, slot)] |= AMB_MARK_DEFERRED;
        any = subscriber->removals.items[i].reused = true;
    }
    return any;
}

static void send_seats(amb_subscriber_t *subscriber, amb_commit_section_t section) {
    amb_queued_t item;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_queue_next(&subscriber->seats, &cursor, &item));)
        if (item.section == section)
            amb_commit_add_packed(&subscriber->link->commit, section, packed, item.size);
}

static void send_removals(amb_subscriber_t *subscriber, bool reused) {
    for (size_t i = 0; i < subscriber->removals.count; i++) {
        const amb_queued_removal_t *queued = &subscriber->removals.items[i];
        Amb__Link__Removal removal = AMB__LINK__REMOVAL__INIT;
        removal.id = queued->id;
        removal.epoch = queued->epoch;
        removal.cause = queued->cause;
        if (queued->reused == reused)
            amb_commit_add(&subscriber->link->commit, AMB_CHANGES_REMOVALS, &removal.base);
    }
}

static void send_all(amb_subscriber_t *subscriber, amb_pose_batch_t *batch) {
    bool any_deferred = defer_reused_ids(subscriber);
    gather_rows(subscriber, batch);
    send_families(subscriber, batch, false);
    send_seats(subscriber, AMB_CHANGES_SEATS);
    send_seats(subscriber, AMB_CHANGES_UNSEATS);
    amb_subscriber_send_events(subscriber);
    if (any_deferred) {
        send_removals(subscriber, true);
        send_families(subscriber, batch, true);
    }
    send_removals(subscriber, false);
    amb_subscriber_send_progress(subscriber);
    amb_subscriber_send_occluders(subscriber);
    if (subscriber->counts.sent_tiles.count)
        amb_subscriber_send_counts(subscriber);
    for (size_t i = 0; i < subscriber->dirty.count; i++)
        subscriber->marks.items[subscriber->dirty.items[i]] &= AMB_MARK_KNOWN;
    subscriber->dirty.count = subscriber->removals.count = subscriber->seats.count =
        subscriber->events.count = 0;
    subscriber->sent_tick = subscriber->store->tick;
    subscriber->answer_due = false;
}

// `batch` is NULL for a slow gateway, which is not sent the last state of removed entities.
static void take_changes(amb_subscriber_t *subscriber, amb_pose_batch_t *batch) {
    const amb_store_t *store = subscriber->store;
    for (size_t i = 0; i < store->removed.count; i++) {
        amb_slot_t slot = store->removed.items[i];
        if (batch && takes_last_state(subscriber, slot))
            send_changes(subscriber, batch, slot, false);
        queue_removal(subscriber, slot, (Amb__Link__Cause)amb_store_entity(store, slot)->cause);
    }
    for (size_t i = 0; i < store->dirty_families.count; i++)
        amb_subscriber_mark_dirty(subscriber, store->dirty_families.items[i]);
    // In the far band, a root can change its region in a coarse layer and keep the one that the store
    // watches.
    for (size_t i = 0; i < store->moved.count && subscriber->regions.has_coarse; i++)
        if (ambit_region_key_is_far(store->hot.items[store->moved.items[i]].region))
            amb_subscriber_mark_dirty(subscriber, store->moved.items[i]);
    for (size_t i = 0; i < store->moved.count && !batch; i++)
        if (is_known(subscriber, store->moved.items[i]))
            amb_subscriber_mark_dirty(subscriber, store->moved.items[i]);
}

void amb_subscriber_publish(amb_subscriber_t *subscriber, amb_pose_batch_t *batch) {
    amb_link_t *link = subscriber->link;
    if (link->failed || !amb_subscriber_reserve(subscriber))
        return;
    if (!amb_link_is_committing(link)) {
        take_changes(subscriber, NULL);
    } else if (amb_array_reserve(&batch->slots, subscriber->store->slots) &&
               amb_array_reserve(&batch->applied, subscriber->store->slots)) {
        // During a resync this repeats the last number, since a gateway ignores entities that come without
        // one.
        amb_commit_world(&link->commit, subscriber->world, subscriber->number, subscriber->answer_due);
        take_changes(subscriber, batch);
        send_all(subscriber, batch);
    } else {
        amb_link_fail_no_memory(link);
    }
}
