#include "gateway/core/sessions/send_queue.h"

#include <assert.h>

send_queue_t *send_queues_find(const send_queues_t *queues, uint64_t entity, bool of_inputs) {
    return amb_map_get_pointer(of_inputs ? &queues->inputs : &queues->messages, entity ^ queues->salt);
}

static size_t counted_bytes(const send_queue_t *queue, const queued_t *item) {
    return queue->of_inputs ? 0 : item->size + AMB_MESSAGE_OVERHEAD_BYTES;
}

static send_queue_t *open_queue(send_queues_t *queues, uint64_t entity, bool of_inputs) {
    send_queue_t *queue = send_queues_find(queues, entity, of_inputs);
    if (queue)
        return queue;
    queue = malloc(sizeof *queue);
    if (!queue ||
        !amb_map_put_pointer(of_inputs ? &queues->inputs : &queues->messages, entity ^ queues->salt, queue)) {
        free(queue);
        return NULL;
    }
    *queue = (send_queue_t){.entity = entity, .of_inputs = of_inputs};
    return queue;
}

send_queue_t *send_queues_push(send_queues_t *queues, uint64_t entity, bool of_inputs, queued_t item,
                               const uint8_t *bytes) {
    send_queue_t *queue = open_queue(queues, entity, of_inputs);
    if (!queue || !amb_array_reserve(&queue->items, queue->items.count + send_queue_item_bytes(&item)))
        return NULL;
    if (queue->first == queue->items.count)
        queue->progress_ns = item.arrived_ns;
    uint8_t *at = memcpy(queue->items.items + queue->items.count, &item, sizeof item);
    if (item.size)
        memcpy(at + sizeof item, bytes, item.size);
    queue->items.count += send_queue_item_bytes(&item);
    queues->message_bytes += counted_bytes(queue, &item);
    return queue;
}

void send_queues_pop(send_queues_t *queues, send_queue_t *queue) {
    const queued_t *item = send_queue_at(queue, queue->first);
    queues->message_bytes -= counted_bytes(queue, item);
    queue->first += send_queue_item_bytes(item);
    queue->next = queue->next > queue->first ? queue->next : queue->first;
    if (queue->first < queue->items.count - queue->first)
        return;
    amb_array_erase(&queue->items, 0, queue->first);
    queue->next -= queue->first;
    queue->first = 0;
}

static void free_queue(send_queue_t *queue) {
    amb_array_free(&queue->items);
    free(queue);
}

void send_queues_remove(send_queues_t *queues, send_queue_t *queue) {
    amb_map_remove(queue->of_inputs ? &queues->inputs : &queues->messages, queue->entity ^ queues->salt);
    free_queue(queue);
}

static void free_all(amb_map_t *map) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(map, &cursor, &entry);)
        free_queue(amb_map_pointer(entry.value));
    amb_map_free(map);
}

void send_queues_free(send_queues_t *queues) {
    free_all(&queues->messages);
    free_all(&queues->inputs);
    queues->message_bytes = 0;
}

void send_queue_abandon_link(send_queue_t *queue) {
    for (size_t at = queue->first; at < queue->next; at += send_queue_item_bytes(send_queue_at(queue, at)))
        send_queue_at(queue, at)->is_repeat = true;
    queue->next = queue->first;
    queue->link = 0;
}

void send_queues_validate(const send_queues_t *queues) {
    size_t bytes = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&queues->messages, &cursor, &entry);) {
        const send_queue_t *queue = amb_map_pointer(entry.value);
        bool meets_next = queue->next == queue->items.count;
        const queued_t *item;
        for (size_t at = queue->first; (item = send_queue_at(queue, at)); at += send_queue_item_bytes(item)) {
            assert(item->number <= queues->last_message && (item->is_admitted || at >= queue->next));
            meets_next |= at == queue->next;
            bytes += counted_bytes(queue, item);
        }
        assert(meets_next);
    }
    assert(bytes == queues->message_bytes);
}
