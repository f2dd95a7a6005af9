// Checks the invariants at the head of subscriber.h.
#include "worker_api/links/subscriber.h"

#include <assert.h>

static void validate_key_set(const amb_key_set_t *set) {
    uint64_t hash = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&set->keys, &cursor, &entry);)
        hash += amb_key_hash(entry.key);
    assert(hash == set->hash);
}

// `marks` grows on demand, so it may be shorter than the store.
static bool has_mark(const amb_subscriber_t *subscriber, amb_slot_t slot, amb_subscriber_mark_t mark) {
    return slot < subscriber->marks.count && subscriber->marks.items[slot] & mark;
}

static void validate_dirty_list(const amb_subscriber_t *subscriber) {
    size_t dirty = 0;
    for (amb_slot_t slot = 0; slot < subscriber->marks.count; slot++)
        dirty += has_mark(subscriber, slot, AMB_MARK_DIRTY);
    assert(dirty == subscriber->dirty.count);
    for (size_t i = 0; i < dirty; i++)
        assert(has_mark(subscriber, subscriber->dirty.items[i], AMB_MARK_DIRTY));
}

static void validate_known_entities(const amb_subscriber_t *subscriber) {
    const amb_store_t *store = subscriber->store;
    for (amb_slot_t slot = 1; slot < store->slots; slot++) {
        assert(store->hot.items[slot].id || !has_mark(subscriber, slot, AMB_MARK_KNOWN));
        if (!amb_store_is_root(store, slot) || has_mark(subscriber, slot, AMB_MARK_DIRTY))
            continue;
        bool wanted = amb_subscriber_wants(subscriber, slot);
        for (amb_slot_t member = slot; member; member = amb_store_walk(store, slot, member))
            assert(has_mark(subscriber, member, AMB_MARK_KNOWN) == wanted);
    }
}

void amb_subscriber_validate(const amb_subscriber_t *subscriber) {
    if (subscriber->link->failed)
        return;
    assert(amb_link_is_open(subscriber->link));
    assert(subscriber->marks.count <= subscriber->store->slots &&
           subscriber->sent_tick < subscriber->store->tick);
    for (size_t i = 0; i < subscriber->regions.layers.count; i++)
        validate_key_set(&subscriber->regions.layers.items[i].keys);
    validate_key_set(&subscriber->ids);
    validate_key_set(&subscriber->owners);
    validate_key_set(&subscriber->counts.tiles);
    validate_key_set(&subscriber->counts.groups);
    assert(subscriber->counts.sent_tiles.count == subscriber->counts.tiles.keys.count);
    validate_dirty_list(subscriber);
    if (!amb_store_has_changes(subscriber->store))
        validate_known_entities(subscriber);
}
