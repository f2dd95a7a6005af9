// The way to one client, from instance to instance: its transport, its two reliable streams, its byte budget
// and the payloads in flight.
#pragma once

#include "gateway/core/replication/ack_tracker.h"
#include "gateway/core/replication/transport.h"
#include "proto/stream.h"

typedef struct channel {
    const transport_t *transport;
    void *connection;
    bool blocked; // the transport is backed up
    int failure;  // 0, or an error for which the main thread is to close the client

    uint8_t world_serial;
    uint32_t tick; // counts the client's turns
    int64_t sent_ns;
    bool input_ack_due;
    uint32_t last_input;

    ack_tracker_t acks;
    budget_t budget;
    amb_stream_receiver_t in;
    amb_stream_sender_t out;
    size_t unpaced_bytes; // an upper bound on the undelivered bytes that came from channel_write_unpaced
    size_t max_queue_bytes;
    uint64_t owed_end; // in the stream, of the last message from channel_write_owed
} channel_t;

void channel_init(channel_t *channel, const transport_t *transport, void *connection, size_t max_queue_bytes,
                  uint32_t first_tick);
void channel_free(channel_t *channel);

// A writer over `size` bytes that last to the end of the caller's block.
#define CHANNEL_BODY(size) amb_writer((uint8_t[size]){0}, size)

// Queues a message whose body is `head` and then `tail`, or sets `failure`.
void channel_write(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head, const void *tail,
                   size_t tail_size);
// For a message that cannot wait until the client has caught up. Too many such bytes fail the client as slow.
void channel_write_unpaced(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head,
                           const void *tail, size_t tail_size);
// Counts bytes that have just been queued as if channel_write_unpaced had queued them.
void channel_count_unpaced(channel_t *channel, size_t bytes);
// As channel_write_unpaced, for a message that the client must have before it is sent away.
void channel_write_owed(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head,
                        const void *tail, size_t tail_size);
// Tells the client that something it asked for was refused, unless the client is far behind.
void channel_notify(channel_t *channel, int error, const char *text);

// Notes an input for acknowledging. False if it is no newer than one that was taken, or must wait for an
// earlier one.
bool channel_take_input(channel_t *channel, uint32_t number, bool has_earlier);

// Bytes of the stream that have not been sent once.
static inline size_t channel_backlog(const channel_t *channel) {
    return (size_t)(channel->out.written - channel->out.sent);
}

// Writes the header and the acks that are due.
amb_writer_t channel_begin_payload(channel_t *channel, uint8_t bytes[AMB_PAYLOAD_BYTES], int64_t time_ns);
void channel_send_payload(channel_t *channel, unsigned thread, amb_writer_t *payload, bool last,
                          sent_payload_t sent, const handle_run_t *runs);
// For a client that is in no instance: sends a share of the stream, up to what it is owed.
void channel_send_owed(channel_t *channel, int64_t now_ns);
// For a client that is in no instance: sends the acks that are due, and why it is closed if `error` is not 0.
void channel_send_alone(channel_t *channel, int error, const char *text, int64_t now_ns);
