// Which of a world's events one gateway is sent, and in which form.
#include "worker_api/links/subscriber.h"

static bool has_viewers(const amb_subscriber_t *subscriber, amb_slot_t slot) {
    if (subscriber->marks.items[slot] & AMB_MARK_KNOWN)
        return true;
    for (amb_slot_t member = slot; member; member = subscriber->store->hot.items[member].parent)
        if (amb_subscriber_wants_member(subscriber, member))
            return true;
    return amb_subscriber_wants(subscriber, amb_store_root(subscriber->store, slot));
}

void amb_subscriber_add_event(amb_subscriber_t *subscriber, amb_queued_t event, const uint8_t *packed) {
    if (subscriber->link->failed || !amb_subscriber_reserve(subscriber) ||
        (event.slot && !has_viewers(subscriber, event.slot)))
        return;
    event.is_late = !amb_link_is_committing(subscriber->link);
    if (!event.is_late && !subscriber->store->removed.count && !subscriber->removals.count &&
        !(event.slot && subscriber->store->hot.items[event.slot].parent))
        event.size = event.plain_size;
    if (event.reliable || !event.is_late)
        amb_subscriber_check_backlog(subscriber, amb_queue_copy(&subscriber->events, &event, packed));
    else
        subscriber->link->shared->report->totals.events_dropped_total++;
}

// Whether the gateway may lack the event's entity, as it was, when it reads the event.
static bool needs_lineage(const amb_subscriber_t *subscriber, const amb_queued_t *event) {
    const amb_store_t *store = subscriber->store;
    if (!event->slot)
        return false;
    // A child that leaves the subscription may go without its last state, and its new ancestors may hide it.
    bool has_left_as_child =
        store->hot.items[event->slot].parent && !(subscriber->marks.items[event->slot] & AMB_MARK_KNOWN);
    return has_left_as_child || !store->hot.items[event->slot].id ||
           subscriber->marks.items[amb_store_root(store, event->slot)] & AMB_MARK_DEFERRED;
}

void amb_subscriber_send_events(amb_subscriber_t *subscriber) {
    amb_commit_writer_t *commit = &subscriber->link->commit;
    if (subscriber->replay.serial)
        amb_history_write_replay(subscriber->history, commit, &subscriber->replay, subscriber->sent_event);
    amb_queued_t event;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_queue_next(&subscriber->events, &cursor, &event));)
        if (event.is_late || needs_lineage(subscriber, &event))
            amb_history_write_event(subscriber->history, commit, &event, packed, false);
        else
            amb_commit_add_packed(commit, AMB_CHANGES_EVENTS, packed, event.plain_size);
}

// A new subscription's first answer tells the gateway where its events start.
void amb_subscriber_send_progress(amb_subscriber_t *subscriber) {
    const amb_history_t *history = subscriber->history;
    Amb__Link__Progress progress = AMB__LINK__PROGRESS__INIT;
    progress.after = subscriber->sent_event;
    progress.through = subscriber->sent_event = history->last;
    progress.replay = subscriber->replay.serial;
    if (progress.replay) {
        progress.forgotten = history->forgotten < progress.after ? history->forgotten : progress.after;
        progress.forgotten_age_ns = amb_histories_age_ns(history->shared, history->forgotten_ns);
        amb_map_free(&subscriber->replay.players);
        subscriber->replay.serial = 0;
    }
    if (progress.replay || progress.through != progress.after || (subscriber->answer_due && progress.through))
        amb_commit_add(&subscriber->link->commit, AMB_CHANGES_PROGRESS, &progress.base);
}
