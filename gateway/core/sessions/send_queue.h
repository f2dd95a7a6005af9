// A client's inputs or messages for one target, from when the gateway gets them until a worker has taken
// them. They are sent in order to one worker at a time, and from the oldest again whenever that worker
// changes.
//
// Invariant: first <= next <= items.count, and both offsets are at the start of an item.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "proto/limits.h"

#include <string.h>

// Followed by the game's bytes.
typedef struct queued {
    uint64_t number;
    int64_t arrived_ns, shown_ns;
    uint32_t size;
    uint32_t tag;          // of what it was first sent to, or 0
    uint16_t targets_size; // the last of the bytes are a shot's targets
    uint8_t world_serial;
    bool for_avatar;
    bool is_admitted;     // the client is allowed to send it to this target
    bool is_repeat;       // some worker has been sent it, and has not answered
    bool is_of_lost_seat; // an input for the avatar, from before the seat was made anew
    bool is_paid;         // it has been sent once
} queued_t;

typedef struct send_queue {
    uint64_t entity; // 0 for the seat
    bool of_inputs;
    amb_buffer_t items;
    size_t first, next; // those between have gone over `link`, which has yet to answer for the first
    uint64_t last_sent; // the number before `next`
    uint64_t link;      // the serial of a worker's link

    uint8_t world_serial;
    char world[AMB_NAME_BYTES];
    uint64_t holder_serial; // of the host that the gateway last took for the holder
    char holder[AMB_NAME_BYTES],
        taker[AMB_NAME_BYTES]; // that host's worker, and the one that it has pointed to

    bool sends_one;                        // the first was sent back, so the rest wait for it
    int64_t retry_ns, pointed_ns;          // when it may next be sent, and next follow a pointer at once
    int64_t progress_ns, waiting_since_ns; // when an item was last settled, and last taken by a worker
    uint64_t told_end;                     // nothing is sent until the client has the stream up to here
} send_queue_t;

typedef struct send_queues {
    amb_map_t messages, inputs;       // by entity, xor the salt
    uint64_t salt;                    // random, since the client chooses the entities
    size_t message_bytes;             // as the client counts them
    uint64_t last_message;            // its number
    uint64_t newest_link_at_new_seat; // its serial
} send_queues_t;

send_queue_t *send_queues_find(const send_queues_t *queues, uint64_t entity, bool of_inputs);
// Adds the item, and a queue for it if there is none. NULL without memory.
send_queue_t *send_queues_push(send_queues_t *queues, uint64_t entity, bool of_inputs, queued_t item,
                               const uint8_t *bytes);
// Takes the first item out.
void send_queues_pop(send_queues_t *queues, send_queue_t *queue);
void send_queues_remove(send_queues_t *queues, send_queue_t *queue);
void send_queues_free(send_queues_t *queues);

static inline size_t send_queue_item_bytes(const queued_t *item) {
    return sizeof *item + (item->size + 7) / 8 * 8;
}

// NULL at the end.
static inline queued_t *send_queue_at(const send_queue_t *queue, size_t offset) {
    return offset < queue->items.count ? (queued_t *)(queue->items.items + offset) : NULL;
}

// The link will not answer, or its answers are to be ignored: all that went over it is to be sent again.
void send_queue_abandon_link(send_queue_t *queue);

void send_queues_validate(const send_queues_t *queues);
