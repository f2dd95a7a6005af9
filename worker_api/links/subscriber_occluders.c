// Keeps a gateway's copy of a world's occluders up to date. As with entities, only ids wait for a slow one.
#include "worker_api/links/subscriber.h"

#include "base/bytes.h"
#include "worker_api/links/bequest.h"

static const amb_occluders_t BEQUEATHED = {0};

void amb_subscriber_note_occluder(amb_subscriber_t *subscriber, uint64_t id, amb_occluder_change_t change) {
    if (subscriber->subscribed && amb_map_get(&subscriber->stale_occluders, id) < (uint64_t)change &&
        !amb_map_put(&subscriber->stale_occluders, id, change))
        amb_link_fail_no_memory(subscriber->link);
}

static void send_occluder(amb_subscriber_t *subscriber, uint64_t id, bool with_geometry) {
    bool is_open = false;
    const amb_stored_occluder_t *stored = amb_occluders_find(subscriber->occluders, id, &is_open);
    Amb__Link__Occluder message = AMB__LINK__OCCLUDER__INIT;
    message.id = id;
    message.removed = !stored;
    message.open = is_open || subscriber->occluders == &BEQUEATHED;
    size_t head = protobuf_c_message_get_packed_size(&message.base),
           tail = stored && with_geometry ? 1 + amb_varint_size(stored->size) + stored->size : 0;
    uint8_t *bytes = amb_commit_add_space(&subscriber->link->commit, AMB_CHANGES_OCCLUDERS, head + tail);
    if (!bytes)
        return;
    protobuf_c_message_pack(&message.base, bytes);
    if (!tail)
        return;
    amb_writer_t out = amb_writer(bytes + head, tail);
    amb_write_u8(&out, AMB_OCCLUDER_GEOMETRY << 3 | AMB_WIRE_DELIMITED);
    amb_write_varint(&out, stored->size);
    amb_write_bytes(&out, stored->geometry, stored->size);
}

static void send_set(amb_subscriber_t *subscriber, const amb_occluders_t *set) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&set->by_id, &cursor, &entry);)
        if (amb_occluders_find(subscriber->occluders, entry.key, NULL) == amb_map_pointer(entry.value))
            send_occluder(subscriber, entry.key, true);
}

void amb_subscriber_send_occluders(amb_subscriber_t *subscriber) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&subscriber->stale_occluders, &cursor, &entry);)
        if (!subscriber->lacks_occluders || !amb_occluders_find(subscriber->occluders, entry.key, NULL))
            send_occluder(subscriber, entry.key, entry.value == AMB_OCCLUDER_REPLACED);
    amb_map_free(&subscriber->stale_occluders);
    if (!subscriber->lacks_occluders)
        return;
    subscriber->lacks_occluders = false;
    send_set(subscriber, subscriber->occluders);
    if (subscriber->occluders->pattern)
        send_set(subscriber, subscriber->occluders->pattern);
}

static void note_set(amb_subscriber_t *subscriber, const amb_occluders_t *set) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; set && amb_map_next(&set->by_id, &cursor, &entry);)
        amb_subscriber_note_occluder(subscriber, entry.key, AMB_OCCLUDER_REPLACED);
}

static void switch_set(amb_subscribers_t *subscribers, const amb_occluders_t *set) {
    if (subscribers->occluders == set)
        return;
    const amb_occluders_t *own = set == &BEQUEATHED ? subscribers->occluders : set;
    subscribers->occluders = set;
    for (size_t i = 0; i < subscribers->list.count; i++) {
        amb_subscriber_t *subscriber = subscribers->list.items[i];
        subscriber->occluders = set;
        note_set(subscriber, own);
        note_set(subscriber, own->pattern);
    }
}

void amb_subscribers_bequeath_occluders(amb_subscribers_t *subscribers) {
    switch_set(subscribers, &BEQUEATHED);
}

void amb_subscribers_give_occluders(amb_subscribers_t *subscribers, const amb_occluders_t *own) {
    switch_set(subscribers, own);
}
