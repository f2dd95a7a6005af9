// From a tick's changes to what one gateway is sent.
// An entity that only moved within its region costs one test and one row. Any other change queues its family,
// which is then compared with what the gateway wants and has.
#include "worker_api/link/feed.h"

#include "worker_api/entities/entity_message.h"

static bool is_known(const amb_feed_t *feed, amb_slot_t slot) {
    return feed->marks.items[slot] & AMB_FEED_KNOWN;
}

static ambit_worker_status_t *totals(const amb_feed_t *feed) {
    return &feed->link->dialler->report->totals;
}

static void check_backlog(amb_feed_t *feed, bool added) {
    size_t limit = feed->link->dialler->max_queued_bytes;
    if (!added)
        amb_uplink_fail_no_memory(feed->link);
    else if (feed->events.count + feed->seats.count > limit && !feed->link->commit.output)
        amb_uplink_fail(
            feed->link, AMBIT_ESLOW,
            "it is too slow for the reliable events of %s, which passed max_queued_bytes (%zu) and "
            "are lost",
            feed->world, limit);
}

void amb_feed_add_seat(amb_feed_t *feed, amb_commit_section_t section, const ProtobufCMessage *message) {
    check_backlog(feed, amb_item_push(&feed->seats, (amb_item_t){.section = section}, message));
}

static bool has_viewers(const amb_feed_t *feed, amb_slot_t slot) {
    return is_known(feed, slot) ||
           (feed->store->movers.items[slot].id && amb_feed_wants(feed, amb_store_root(feed->store, slot)));
}

void amb_feed_add_event(amb_feed_t *feed, const amb_item_t *event, const uint8_t *packed) {
    if (feed->link->failed || !amb_feed_fit(feed) || (event->slot && !has_viewers(feed, event->slot)))
        return;
    if (event->reliable || feed->link->commit.output)
        check_backlog(feed, amb_item_copy(&feed->events, event, packed));
    else
        totals(feed)->events_dropped_total++;
}

// A gateway keeps a handed-over entity for its taker, who must say so if it is not going to send it.
static bool keeps_a_copy(const amb_feed_t *feed, amb_slot_t slot) {
    return feed->subscribed && amb_store_entity(feed->store, slot)->adopted_at > feed->sent_tick;
}

static void owe_removal(amb_feed_t *feed, amb_slot_t slot, Amb__Link__Cause cause) {
    if (!is_known(feed, slot) && !keeps_a_copy(feed, slot))
        return;
    const amb_stored_entity_t *entity = amb_store_entity(feed->store, slot);
    feed->marks.items[slot] &= (uint8_t)~AMB_FEED_KNOWN;
    if (!amb_array_push(&feed->removals, (amb_owed_removal_t){entity->id, entity->epoch, cause, false}))
        amb_uplink_fail_no_memory(feed->link);
}

// With `has_row`, this tick's row for it is in the columns already.
static void send_changes(amb_feed_t *feed, amb_columns_t *columns, amb_slot_t slot, bool has_row) {
    const amb_stored_entity_t *entity = amb_store_entity(feed->store, slot);
    uint64_t after_tick = is_known(feed, slot) ? feed->sent_tick : 0;
    if (entity->stated_at > after_tick) {
        amb_entity_message_t state;
        amb_entity_to_message(feed->store, slot, after_tick, &state);
        amb_commit_add(&feed->link->commit, AMB_CHANGES_ENTITIES, &state.message.base);
        totals(feed)->entities_sent_total++;
    } else if (feed->store->movers.items[slot].moved_at > after_tick && !has_row) {
        columns->slots.items[columns->slots.count++] = slot;
    }
    if (entity->applied && entity->applied_at > after_tick)
        columns->applied.items[columns->applied.count++] = slot;
    feed->marks.items[slot] |= AMB_FEED_KNOWN;
}

// A queued root's row is left to its family's turn, which may send its whole state instead.
static void gather_rows(amb_feed_t *feed, amb_columns_t *columns) {
    const amb_store_t *store = feed->store;
    const uint8_t *marks = feed->marks.items;
    amb_slot_t *rows = columns->slots.items;
    size_t count = columns->slots.count;
    for (size_t i = 0; i < store->moved.count; i++) {
        amb_slot_t slot = store->moved.items[i];
        rows[count] = slot;
        count += marks[slot] == AMB_FEED_KNOWN;
        if (marks[slot] > AMB_FEED_QUEUED)
            count += is_known(feed, slot) && store->movers.items[slot].parent;
    }
    columns->slots.count = count;
}

// Before its removal. A pose means nothing to a gateway that lacks one of the ancestors.
static bool takes_last_state(const amb_feed_t *feed, amb_slot_t slot) {
    while (slot && is_known(feed, slot))
        slot = feed->store->movers.items[slot].parent;
    return !slot;
}

static void send_family(amb_feed_t *feed, amb_columns_t *columns, amb_slot_t root) {
    const amb_store_t *store = feed->store;
    if (!amb_store_is_root(store, root))
        return; // it has gone, or joined a family that is queued too
    bool wanted = amb_feed_wants(feed, root), afresh = wanted && feed->marks.items[root] & AMB_FEED_RESEND;
    for (amb_slot_t slot = root; slot && afresh; slot = amb_store_walk(store, root, slot))
        feed->marks.items[slot] &= (uint8_t)~AMB_FEED_KNOWN;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        if (wanted || takes_last_state(feed, slot))
            send_changes(feed, columns, slot,
                         slot != root && store->movers.items[slot].moved_at == store->tick);
    for (amb_slot_t slot = root; slot && !wanted; slot = amb_store_walk(store, root, slot))
        owe_removal(feed, slot, AMB__LINK__CAUSE__CAUSE_LEFT);
}

static void send_families(amb_feed_t *feed, amb_columns_t *columns, bool deferred) {
    for (size_t i = 0; i < feed->queue.count; i++)
        if (((feed->marks.items[feed->queue.items[i]] & AMB_FEED_DEFERRED) != 0) == deferred)
            send_family(feed, columns, feed->queue.items[i]);
    totals(feed)->poses_sent_total += columns->slots.count;
    amb_columns_write(columns, feed->store, &feed->link->commit);
}

// Returns whether any id that is owed a removal has a new entity.
static bool defer_reused_ids(amb_feed_t *feed) {
    bool any = false;
    for (size_t i = 0; i < feed->removals.count; i++) {
        amb_slot_t slot = amb_store_find(feed->store, feed->removals.items[i].id);
        if (!slot)
            continue;
        amb_feed_queue(feed, slot);
        feed->marks.items[amb_store_root(feed->store, slot)] |= AMB_FEED_DEFERRED;
        any = feed->removals.items[i].reused = true;
    }
    return any;
}

// Events keep their order, except that those of an old entity never wait until a new one has its id.
static void send_events(amb_feed_t *feed, bool any_deferred, bool deferred) {
    const amb_store_t *store = feed->store;
    bool waiting = false;
    amb_item_t event;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_item_next(&feed->events, &cursor, &event));) {
        amb_slot_t slot = any_deferred ? amb_store_find(store, event.entity) : 0;
        bool outlived = slot && amb_store_entity(store, slot)->serial != event.serial;
        waiting |= slot && !outlived && feed->marks.items[amb_store_root(store, slot)] & AMB_FEED_DEFERRED;
        if ((waiting && !outlived) == deferred)
            amb_commit_add_packed(&feed->link->commit, AMB_CHANGES_EVENTS, packed, event.size);
    }
}

static void send_seats(amb_feed_t *feed, amb_commit_section_t section) {
    amb_item_t item;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_item_next(&feed->seats, &cursor, &item));)
        if (item.section == section)
            amb_commit_add_packed(&feed->link->commit, section, packed, item.size);
}

static void send_removals(amb_feed_t *feed, bool reused) {
    for (size_t i = 0; i < feed->removals.count; i++) {
        const amb_owed_removal_t *owed = &feed->removals.items[i];
        Amb__Link__Removal removal = AMB__LINK__REMOVAL__INIT;
        removal.id = owed->id;
        removal.epoch = owed->epoch;
        removal.cause = owed->cause;
        if (owed->reused == reused)
            amb_commit_add(&feed->link->commit, AMB_CHANGES_REMOVALS, &removal.base);
    }
}

static void send_all(amb_feed_t *feed, amb_columns_t *columns) {
    bool any_deferred = defer_reused_ids(feed);
    gather_rows(feed, columns);
    send_families(feed, columns, false);
    send_seats(feed, AMB_CHANGES_SEATS);
    send_seats(feed, AMB_CHANGES_UNSEATS);
    send_events(feed, any_deferred, false);
    if (any_deferred) {
        send_removals(feed, true);
        send_families(feed, columns, true);
        send_events(feed, true, true);
    }
    send_removals(feed, false);
    for (size_t i = 0; i < feed->queue.count; i++)
        feed->marks.items[feed->queue.items[i]] &= AMB_FEED_KNOWN;
    feed->queue.count = feed->removals.count = feed->seats.count = feed->events.count = 0;
    feed->sent_tick = feed->store->tick;
    feed->answer_due = false;
}

// `columns` is NULL for a slow gateway, which does without the last state of what has gone.
static void take_changes(amb_feed_t *feed, amb_columns_t *columns) {
    const amb_store_t *store = feed->store;
    for (size_t i = 0; i < store->gone.count; i++) {
        amb_slot_t slot = store->gone.items[i];
        if (columns && takes_last_state(feed, slot))
            send_changes(feed, columns, slot, false);
        owe_removal(feed, slot, (Amb__Link__Cause)amb_store_entity(store, slot)->cause);
    }
    for (size_t i = 0; i < store->restated.count; i++)
        amb_feed_queue(feed, store->restated.items[i]);
    for (size_t i = 0; i < store->moved.count && !columns; i++)
        if (is_known(feed, store->moved.items[i]))
            amb_feed_queue(feed, store->moved.items[i]);
}

void amb_feed_serve(amb_feed_t *feed, amb_columns_t *columns) {
    amb_uplink_t *link = feed->link;
    if (link->failed || !amb_feed_fit(feed))
        return;
    if (!link->commit.output) {
        take_changes(feed, NULL);
    } else if (amb_array_reserve(&columns->slots, feed->store->slots) &&
               amb_array_reserve(&columns->applied, feed->store->slots)) {
        // While it resyncs, it repeats its last answer: a gateway takes no entities from a commit without
        // one.
        amb_commit_world(&link->commit, feed->world, feed->number, feed->answer_due);
        take_changes(feed, columns);
        send_all(feed, columns);
    } else {
        amb_uplink_fail_no_memory(link);
    }
}
