#include "gateway/core/replication/channel.h"

#include "proto/messages/input.h"
#include "proto/messages/session.h"

enum {
    NOTICE_BACKLOG_BYTES = 256 * 1024,
    SEALING_BYTES = 25, // what a transport adds, which the budget must pay for too
    MAX_PADDING = 112,
    MAX_OWED_PAYLOADS = 16, // at a time
};

void channel_init(channel_t *channel, const transport_t *transport, void *connection, size_t max_queue_bytes,
                  uint32_t first_tick) {
    *channel = (channel_t){.transport = transport,
                           .connection = connection,
                           .tick = first_tick,
                           .acks.next_sequence = (uint16_t)first_tick,
                           .max_queue_bytes = max_queue_bytes};
}

void channel_write(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head, const void *tail,
                   size_t tail_size) {
    if (!channel->failure &&
        !amb_stream_write(&channel->out, (uint8_t)type, head->bytes, amb_writer_size(head), tail, tail_size))
        channel->failure = AMBIT_ENOMEM;
}

// A large family that is entering may fill the stream by itself, so only what is behind it counts.
void channel_count_unpaced(channel_t *channel, size_t bytes) {
    size_t waiting = (size_t)(channel->out.written - channel->out.delivered);
    channel->unpaced_bytes =
        channel->unpaced_bytes + bytes < waiting ? channel->unpaced_bytes + bytes : waiting;
    if (channel->unpaced_bytes > channel->max_queue_bytes && !channel->failure)
        channel->failure = AMBIT_ESLOW;
}

void channel_write_unpaced(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head,
                           const void *tail, size_t tail_size) {
    channel_write(channel, type, head, tail, tail_size);
    channel_count_unpaced(channel, amb_writer_size(head) + tail_size);
}

void channel_write_owed(channel_t *channel, amb_gateway_message_t type, const amb_writer_t *head,
                        const void *tail, size_t tail_size) {
    channel_write_unpaced(channel, type, head, tail, tail_size);
    channel->owed_end = channel->out.written;
}

void channel_notify(channel_t *channel, int error, const char *text) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_NOTICE_BYTES);
    amb_write_notice(&body, error, text);
    if (channel_backlog(channel) < NOTICE_BACKLOG_BYTES)
        channel_write(channel, AMB_MESSAGE_NOTICE, &body, NULL, 0);
}

bool channel_take_input(channel_t *channel, uint32_t number, bool has_earlier) {
    uint32_t last = channel->last_input;
    bool is_next =
        has_earlier ? last && number == amb_next_input_number(last) : !last || amb_is_newer(number, last);
    if (is_next)
        channel->last_input = number;
    channel->input_ack_due = channel->last_input != 0;
    return is_next;
}

amb_writer_t channel_begin_payload(channel_t *channel, uint8_t bytes[AMB_PAYLOAD_BYTES], int64_t time_ns) {
    amb_writer_t payload = amb_writer(bytes, AMB_PAYLOAD_BYTES);
    amb_write_payload_header(&payload, &(amb_payload_header_t){.sequence = channel->acks.next_sequence,
                                                               .tick = channel->tick,
                                                               .world_serial = channel->world_serial,
                                                               .time_ns = time_ns});
    amb_stream_write_ack(&channel->in, &payload);
    if (channel->input_ack_due)
        amb_write_input_ack_section(&payload, channel->last_input);
    channel->input_ack_due = false;
    return payload;
}

void channel_send_payload(channel_t *channel, unsigned thread, amb_writer_t *payload, bool last,
                          sent_payload_t sent, const handle_run_t *runs) {
    size_t size = amb_writer_size(payload);
    payload->bytes[0] =
        (last ? AMB_PAYLOAD_LAST_OF_TICK : 0) | (sent.ack_may_wait ? AMB_PAYLOAD_ACK_MAY_WAIT : 0);
    // The kernel sends a run of datagrams in one go only if they are of one size. Zeros read as the end of
    // the poses.
    size_t padding = AMB_PAYLOAD_BYTES - size;
    if (!last && !channel->transport->lossless && padding && padding <= MAX_PADDING &&
        (sent.has_poses || padding > 1)) {
        memset(payload->bytes + size, 0, padding);
        if (!sent.has_poses)
            payload->bytes[size] = AMB_SECTION_POSES;
        size = AMB_PAYLOAD_BYTES;
    }
    if (!ack_tracker_record(&channel->acks, sent, runs)) {
        channel->failure = AMBIT_ENOMEM;
        return;
    }
    budget_spend(&channel->budget, size + SEALING_BYTES);
    channel->sent_ns = sent.sent_ns;
    channel->transport->send(channel->connection, thread, payload->bytes, size);
}

// No ACK is taken from such a client, so the round trip is what it was.
void channel_send_owed(channel_t *channel, int64_t now_ns) {
    int64_t retry_ns =
        channel->transport->lossless ? AMB_NEVER_RETRY : channel->acks.round_trip_ns * 3 / 2 + 100 * AMB_MS;
    for (int i = 0;
         i < MAX_OWED_PAYLOADS && !channel->blocked && amb_stream_is_due(&channel->out, now_ns, retry_ns);
         i++) {
        uint8_t bytes[AMB_PAYLOAD_BYTES];
        amb_writer_t payload = channel_begin_payload(channel, bytes, 0);
        amb_stream_fill(&channel->out, &payload, now_ns, retry_ns, AMB_PAYLOAD_BYTES);
        channel_send_payload(channel, 0, &payload, true, (sent_payload_t){.sent_ns = now_ns}, NULL);
    }
}

void channel_send_alone(channel_t *channel, int error, const char *text, int64_t now_ns) {
    if (channel->blocked || (!error && !channel->in.ack_due))
        return;
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t payload = channel_begin_payload(channel, bytes, 0);
    if (error)
        amb_write_close_section(&payload, error, text);
    channel_send_payload(channel, 0, &payload, true, (sent_payload_t){.sent_ns = now_ns}, NULL);
}

void channel_free(channel_t *channel) {
    ack_tracker_free(&channel->acks);
    amb_stream_receiver_free(&channel->in);
    amb_stream_sender_free(&channel->out);
}
