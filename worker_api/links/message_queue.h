// A queue of packed protobuf messages in one buffer, each behind a header that says where it is to go.
// Events and seats wait in one for a commit, past events for a replay, and forwarded messages for a
// handover's answer.
#pragma once

#include "proto/commit_writer.h"

#include <string.h>

typedef struct amb_queued {
    amb_commit_section_t section;
    uint32_t size; // of the packed message
    bool reliable;
    uint64_t player; // the event's target, or 0
    uint64_t entity; // the entity whose viewers are the event's target, or 0

    uint32_t slot; // of that entity

    // An event gets these in its commit.
    uint32_t plain_size; // without its time and lineage, which come last
    uint64_t number, birth;
    int64_t stamp_ns;
    bool is_late; // it goes out in a later commit than its own
} amb_queued_t;

// `more_fields` is NULL, or a packed message of the same type, which protobuf merges into the first.
static inline bool amb_queue_push_with(amb_buffer_t *queue, amb_queued_t item,
                                       const ProtobufCMessage *message, const amb_buffer_t *more_fields) {
    size_t more = more_fields ? more_fields->count : 0;
    item.size = (uint32_t)(protobuf_c_message_get_packed_size(message) + more);
    if (!amb_array_reserve(queue, queue->count + sizeof item + item.size))
        return false;
    memcpy(queue->items + queue->count, &item, sizeof item);
    queue->count += sizeof item + protobuf_c_message_pack(message, queue->items + queue->count + sizeof item);
    return !more || amb_buffer_append(queue, more_fields->items, more);
}

static inline bool amb_queue_push(amb_buffer_t *queue, amb_queued_t item, const ProtobufCMessage *message) {
    return amb_queue_push_with(queue, item, message, NULL);
}

// Start with *cursor = 0. Returns the packed message, or NULL at the end.
static inline const uint8_t *amb_queue_next(const amb_buffer_t *queue, size_t *cursor, amb_queued_t *item) {
    if (*cursor == queue->count)
        return NULL;
    memcpy(item, queue->items + *cursor, sizeof *item);
    *cursor += sizeof *item + item->size;
    return queue->items + *cursor - item->size;
}

// Queues the first item->size bytes of `packed`.
static inline bool amb_queue_copy(amb_buffer_t *queue, const amb_queued_t *item, const uint8_t *packed) {
    return amb_array_reserve(queue, queue->count + sizeof *item + item->size) &&
           amb_buffer_append(queue, item, sizeof *item) && amb_buffer_append(queue, packed, item->size);
}

// Protobuf merges messages that follow each other, so this adds fields to a packed one of the same type.
static inline bool amb_append_packed(amb_buffer_t *buffer, const ProtobufCMessage *message) {
    if (!amb_array_reserve(buffer, buffer->count + protobuf_c_message_get_packed_size(message) + 1))
        return false;
    buffer->count += protobuf_c_message_pack(message, buffer->items + buffer->count);
    return true;
}
