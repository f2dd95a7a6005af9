#include "worker_api/links/subscribers.h"

#include <assert.h>

void amb_subscribers_free(amb_subscribers_t *subscribers) {
    for (size_t i = 0; i < subscribers->list.count; i++)
        amb_subscriber_free(subscribers->list.items[i]);
    amb_array_free(&subscribers->list);
    amb_array_free(&subscribers->events);
    amb_history_free(&subscribers->history, subscribers->world);
}

amb_subscriber_t *amb_subscribers_find(const amb_subscribers_t *subscribers, uint64_t gateway) {
    for (size_t i = 0; i < subscribers->list.count; i++) {
        amb_subscriber_t *subscriber = subscribers->list.items[i];
        if (subscriber->link->gateway == gateway && !subscriber->link->failed)
            return subscriber;
    }
    return NULL;
}

amb_subscriber_t *amb_subscribers_open(amb_subscribers_t *subscribers, amb_link_t *link) {
    for (size_t i = 0; i < subscribers->list.count; i++)
        if (subscribers->list.items[i]->link == link)
            return subscribers->list.items[i];
    if (!amb_array_reserve(&subscribers->list, subscribers->list.count + 1)) {
        amb_link_fail_no_memory(link);
        return NULL;
    }
    amb_subscriber_t *subscriber =
        amb_subscriber_new(link, &subscribers->history, &subscribers->census, subscribers->world);
    if (!subscriber)
        return NULL;
    subscriber->occluders = subscribers->occluders;
    subscribers->list.items[subscribers->list.count++] = subscriber;
    return subscriber;
}

void amb_subscribers_close(amb_subscribers_t *subscribers, const amb_link_t *link) {
    for (size_t i = 0; i < subscribers->list.count; i++) {
        if (subscribers->list.items[i]->link == link) {
            amb_subscriber_free(subscribers->list.items[i]);
            amb_array_erase(&subscribers->list, i, 1);
            return;
        }
    }
}

void amb_subscribers_close_idle(amb_subscribers_t *subscribers) {
    for (size_t i = subscribers->list.count; i-- > 0;) {
        const amb_subscriber_t *subscriber = subscribers->list.items[i];
        if (!subscriber->subscribed && !subscriber->resyncing && !subscriber->seats.count)
            amb_subscribers_close(subscribers, subscriber->link);
    }
}

size_t amb_subscribers_add_event(amb_subscribers_t *subscribers, amb_queued_t header,
                                 const Amb__Link__Event *event) {
    size_t before = subscribers->events.count;
    return amb_queue_push(&subscribers->events, header, &event->base) ? subscribers->events.count - before
                                                                      : 0;
}

// Any gateway that subscribes to the player as an owner may have a client that is still listening there.
void amb_subscribers_share_event(amb_subscribers_t *subscribers, amb_queued_t event, const uint8_t *packed,
                                 const uint64_t *gateway) {
    packed = amb_history_add(&subscribers->history, &event, packed);
    for (size_t i = 0; i < subscribers->list.count; i++) {
        amb_subscriber_t *subscriber = subscribers->list.items[i];
        if (!packed && event.reliable) // over the next link, its clients learn that they have missed one
            amb_link_fail_no_memory(subscriber->link);
        else if (packed && (!gateway || subscriber->link->gateway == *gateway ||
                            amb_map_get(&subscriber->owners.keys, event.player)))
            amb_subscriber_add_event(subscriber, event, packed);
    }
}

void amb_subscribers_publish(amb_subscribers_t *subscribers, amb_pose_batch_t *batch) {
    subscribers->events.count = 0;
    amb_history_note_removals(&subscribers->history);
    amb_census_update(&subscribers->census, subscribers->store, subscribers->history.shared->stamp_ns);
    for (size_t i = 0; i < subscribers->list.count; i++)
        amb_subscriber_publish(subscribers->list.items[i], batch);
}

void amb_subscribers_send_moves(amb_subscribers_t *subscribers) {
    for (size_t i = 0; i < subscribers->list.count; i++)
        amb_subscriber_send_moves(subscribers->list.items[i]);
}

void amb_subscribers_validate(const amb_subscribers_t *subscribers) {
    amb_history_validate(&subscribers->history);
    amb_census_validate(&subscribers->census, subscribers->store);
    for (size_t i = 0; i < subscribers->list.count; i++) {
        assert(subscribers->list.items[i]->store == subscribers->store);
        amb_subscriber_validate(subscribers->list.items[i]);
    }
}
