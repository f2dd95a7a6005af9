// What a gateway wants. A change queues only the families under the keys that it names.
#include "worker_api/link/feed.h"

#include <inttypes.h>

typedef void (*queue_key_fn)(amb_feed_t *feed, uint64_t key);

amb_feed_t *amb_feed_new(amb_uplink_t *link, const amb_store_t *store, const char *world) {
    amb_feed_t *feed = malloc(sizeof *feed);
    if (feed)
        *feed = (amb_feed_t){.link = link, .store = store, .world = world, .sent_tick = store->tick - 1};
    else
        amb_uplink_fail_no_memory(link);
    return feed;
}

static void clear_sets(amb_feed_t *feed) {
    amb_map_free(&feed->regions.keys);
    amb_map_free(&feed->ids.keys);
    amb_map_free(&feed->owners.keys);
    feed->regions.hash = feed->ids.hash = feed->owners.hash = 0;
}

void amb_feed_free(amb_feed_t *feed) {
    clear_sets(feed);
    amb_array_free(&feed->marks);
    amb_array_free(&feed->queue);
    amb_array_free(&feed->removals);
    amb_array_free(&feed->seats);
    amb_array_free(&feed->events);
    amb_array_free(&feed->moves);
    free(feed);
}

bool amb_feed_fit(amb_feed_t *feed) {
    size_t slots = feed->store->slots;
    if (slots == feed->marks.count)
        return true;
    if (!amb_array_reserve(&feed->marks, slots) || !amb_array_reserve(&feed->queue, slots)) {
        amb_uplink_fail_no_memory(feed->link);
        return false;
    }
    memset(feed->marks.items + feed->marks.count, 0, slots - feed->marks.count);
    feed->marks.count = slots;
    return true;
}

void amb_feed_queue(amb_feed_t *feed, amb_slot_t slot) {
    amb_slot_t root = amb_store_root(feed->store, slot);
    if (feed->marks.items[root] & AMB_FEED_QUEUED)
        return;
    feed->marks.items[root] |= AMB_FEED_QUEUED;
    feed->queue.items[feed->queue.count++] = root;
}

static bool has(const amb_key_set_t *set, uint64_t key) {
    return amb_map_get(&set->keys, key) != 0;
}

bool amb_feed_wants(const amb_feed_t *feed, amb_slot_t root) {
    const amb_store_t *store = feed->store;
    if (has(&feed->regions, store->movers.items[root].region))
        return true;
    for (amb_slot_t slot = root; slot && feed->subscribed; slot = amb_store_walk(store, root, slot)) {
        const amb_stored_entity_t *entity = amb_store_entity(store, slot);
        if (amb_is_far_seen(entity) || has(&feed->ids, entity->id) ||
            (entity->owner && has(&feed->owners, entity->owner)))
            return true;
    }
    return false;
}

static void queue_chain(amb_feed_t *feed, amb_index_t index, uint64_t key) {
    const amb_store_t *store = feed->store;
    for (amb_slot_t slot = amb_store_first(store, index, key); slot;
         slot = amb_store_next(store, index, slot))
        amb_feed_queue(feed, slot);
}

static void queue_region(amb_feed_t *feed, uint64_t region) {
    queue_chain(feed, AMB_BY_REGION, region);
}

static void queue_owned(amb_feed_t *feed, uint64_t owner) {
    queue_chain(feed, AMB_BY_OWNER, owner);
}

static void queue_id(amb_feed_t *feed, uint64_t id) {
    amb_slot_t slot = amb_store_find(feed->store, id);
    if (slot)
        amb_feed_queue(feed, slot);
}

static bool add_key(amb_feed_t *feed, amb_key_set_t *set, uint64_t key) {
    if (set->keys.count == AMB_MAX_SUBSCRIBED_KEYS)
        amb_uplink_fail(feed->link, AMBIT_ELIMIT, "its subscription to %s is over the limit of %d keys",
                        feed->world, AMB_MAX_SUBSCRIBED_KEYS);
    else if (!amb_map_put(&set->keys, key, 1))
        amb_uplink_fail_no_memory(feed->link);
    set->hash += amb_key_hash(key);
    return !feed->link->failed;
}

// Whether the set is now as the gateway describes it.
static bool change_set(amb_feed_t *feed, amb_key_set_t *set, const Amb__Link__KeyChanges *changes,
                       queue_key_fn queue_key) {
    if (!changes)
        return true;
    for (size_t i = 0; i < changes->n_remove; i++) {
        if (amb_map_remove(&set->keys, changes->remove[i]))
            set->hash -= amb_key_hash(changes->remove[i]);
        queue_key(feed, changes->remove[i]);
    }
    for (size_t i = 0; i < changes->n_add; i++) {
        if (!has(set, changes->add[i]) && !add_key(feed, set, changes->add[i]))
            return false;
        queue_key(feed, changes->add[i]);
    }
    return set->keys.count == changes->count && set->hash == changes->hash;
}

static bool change_sets(amb_feed_t *feed, const Amb__Link__Subscribe *message) {
    if (!change_set(feed, &feed->regions, message->regions, queue_region) ||
        !change_set(feed, &feed->ids, message->entities, queue_id) ||
        !change_set(feed, &feed->owners, message->owners, queue_owned))
        return false;
    feed->number = message->number;
    feed->answer_due = true;
    return true;
}

static void start_afresh(amb_feed_t *feed, const Amb__Link__Subscribe *message) {
    clear_sets(feed);
    feed->subscribed = true;
    feed->resyncing = false;
    for (amb_slot_t slot = 1; slot < feed->store->slots; slot++)
        if (amb_store_is_root(feed->store, slot))
            amb_feed_queue(feed, slot);
    if (!change_sets(feed, message))
        amb_uplink_fail(feed->link, AMBIT_EPROTOCOL, "its whole subscription to %s has a wrong count or hash",
                        feed->world);
}

static void ask_for_resync(amb_feed_t *feed, uint64_t number) {
    amb_report_t *report = feed->link->dialler->report;
    report->totals.resyncs_total++;
    amb_log(&report->log, AMBIT_LOG_WARNING,
            "gateway %s: subscription %" PRIu64 " to %s does not follow from %" PRIu64
            "; asking for a whole one",
            feed->link->address_text, number, feed->world, feed->number);
    Amb__Link__Resync resync = AMB__LINK__RESYNC__INIT;
    resync.world = (char *)feed->world;
    amb_uplink_send(feed->link, AMB__LINK__TO_GATEWAY__BODY_RESYNC, &resync);
    feed->resyncing = true;
    feed->answer_due = false;
}

void amb_feed_subscribe(amb_feed_t *feed, const Amb__Link__Subscribe *message) {
    if (!amb_feed_fit(feed))
        return;
    if (message->whole)
        start_afresh(feed, message);
    else if (!feed->resyncing &&
             !(feed->subscribed && message->number == feed->number + 1 && change_sets(feed, message)))
        ask_for_resync(feed, message->number);
}

static void queue_for_resending(amb_feed_t *feed, amb_slot_t slot) {
    if (!slot || !feed->store->movers.items[slot].id)
        return;
    amb_feed_queue(feed, slot);
    feed->marks.items[amb_store_root(feed->store, slot)] |= AMB_FEED_RESEND;
}

void amb_feed_resend(amb_feed_t *feed, const Amb__Link__Resend *message) {
    if (!amb_feed_fit(feed))
        return;
    for (size_t i = 0; i < message->n_ids; i++)
        queue_for_resending(feed, amb_store_find(feed->store, message->ids[i]));
    for (amb_slot_t slot = 1; message->all && slot < feed->store->slots; slot++)
        queue_for_resending(feed, slot);
}
