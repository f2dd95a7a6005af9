// Packs one client's tick into payloads: controls, the reliable stream, unreliable events, then poses.
#include "gateway/core/replication/steps.h"

#include "proto/messages/input.h"

#define PROBE_NS (250 * AMB_MS)

enum {
    MAX_CONTROLS = 16,
    MIN_POSES_BYTES = 80, // holds any one record without sampled bytes
    MIN_SEGMENT_BYTES = 128,
};

// What is still to be sent in this tick.
typedef struct outgoing {
    size_t controls; // in snapshot->ranking
    size_t stream_bytes, event_bytes;
    size_t next_event, next_pose;
    int64_t retry_ns;
    bool ack_may_wait;
} outgoing_t;

// Lists the handles of the owned entities whose exact pose or applied input is newer than the client has
// acknowledged. Input numbers rise, so ranking by them keeps those that the client steered last.
static size_t list_controls(snapshot_t *snapshot) {
    const entities_t *entities = snapshot->entities;
    const amb_u32s_t *owned = &snapshot->delta->owned;
    amb_ranking_t *due = &snapshot->ranking;
    uint32_t *acked = &snapshot->channel->acks.controls_tick;
    due->count = 0;
    for (size_t i = 0; i < owned->count; i++) {
        uint32_t index = snapshot->viewer->view.entity[owned->items[i]],
                 input = body_at(entities, index)->input;
        if (input && entities->tick - entity_at(entities, index)->exact_tick < entities->tick - *acked)
            amb_array_append(due, (amb_ranked_t){(float)(int32_t)(snapshot->channel->last_input - input),
                                                 snapshot->replica->handle_of.items[owned->items[i]]});
    }
    if (!due->count)
        *acked = entities->tick;
    amb_ranking_select(due->items, due->count, MAX_CONTROLS);
    return due->count < MAX_CONTROLS ? due->count : MAX_CONTROLS;
}

// Returns whether the client is sure to take them all: it drops a control of an entity that it lacks.
static bool write_controls(snapshot_t *snapshot, amb_writer_t *payload, size_t count) {
    const handles_t *handles = &snapshot->replica->handles;
    bool sure = count > 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t handle = snapshot->ranking.items[i].index;
        sure &= handle != NO_HANDLE && !(handles->state[handle] & HANDLE_UNCONFIRMED);
        if (handle == NO_HANDLE)
            continue;
        uint32_t index = handles->entity[handle];
        const body_t *body = body_at(snapshot->entities, index);
        int64_t time_ns =
            body->authority ? body->authority->time_ns : snapshot->poses->records.items[index].time_ns;
        amb_write_control_section(
            payload, &snapshot->poses->format,
            &(amb_control_t){entity_at(snapshot->entities, index)->id, body->input, time_ns, body->pose});
    }
    return sure;
}

static bool stream_is_due(const snapshot_t *snapshot, const outgoing_t *outgoing) {
    return outgoing->stream_bytes &&
           amb_stream_is_due(&snapshot->channel->out, snapshot->now_ns, outgoing->retry_ns);
}

static void write_stream(snapshot_t *snapshot, amb_writer_t *payload, outgoing_t *outgoing) {
    if (!stream_is_due(snapshot, outgoing))
        return;
    size_t before = amb_writer_size(payload);
    size_t new_bytes =
        outgoing->stream_bytes > MIN_SEGMENT_BYTES ? outgoing->stream_bytes : MIN_SEGMENT_BYTES;
    amb_stream_fill(&snapshot->channel->out, payload, snapshot->now_ns, outgoing->retry_ns, new_bytes);
    size_t used = amb_writer_size(payload) - before;
    outgoing->stream_bytes -= used < outgoing->stream_bytes ? used : outgoing->stream_bytes;
}

static void write_events(snapshot_t *snapshot, amb_writer_t *payload, outgoing_t *outgoing) {

    for (; outgoing->next_event < snapshot->events.count; outgoing->next_event++) {
        if (!outgoing->event_bytes) {
            snapshot->counters.events_dropped++;
            continue;
        }
        amb_event_message_t message =
            events_message(snapshot, snapshot->events.items[outgoing->next_event].index);
        if (!amb_write_event_section(payload, &message))
            return;
        size_t size = amb_event_body_size(&message);
        outgoing->event_bytes -= size < outgoing->event_bytes ? size : outgoing->event_bytes;
        snapshot->counters.events_sent++;
    }
}

static bool has_more(const snapshot_t *snapshot, const outgoing_t *outgoing) {
    return outgoing->controls || outgoing->next_pose < snapshot->due.count ||
           outgoing->next_event < snapshot->events.count || stream_is_due(snapshot, outgoing);
}

// Returns whether the tick needs another.
static bool send_payload(snapshot_t *snapshot, outgoing_t *outgoing) {
    uint8_t bytes[AMB_PAYLOAD_BYTES + RUN_SPARE_BYTES];
    handle_run_t runs[MAX_RUNS_IN_PAYLOAD + 1];
    sent_payload_t sent = {.sent_ns = snapshot->now_ns,
                           .tick = snapshot->entities->tick,
                           .ack_may_wait = outgoing->ack_may_wait};
    amb_writer_t payload = channel_begin_payload(snapshot->channel, bytes, snapshot->instance->time_ns);
    sent.has_controls = write_controls(snapshot, &payload, outgoing->controls);
    outgoing->controls = 0;
    write_stream(snapshot, &payload, outgoing);
    write_events(snapshot, &payload, outgoing);
    sent.has_poses =
        outgoing->next_pose < snapshot->due.count && amb_writer_left(&payload) >= MIN_POSES_BYTES;
    if (sent.has_poses)
        sent.runs = (uint16_t)pack_poses(snapshot, &payload, &outgoing->next_pose, runs);
    bool more = has_more(snapshot, outgoing);
    channel_send_payload(snapshot->channel, snapshot->thread, &payload, !more, sent, runs + 1);
    snapshot->counters.client_packets_sent++;
    return more && !snapshot->channel->failure;
}

// A silent client gets one payload now and then, to find out whether it is back.
static void probe(snapshot_t *snapshot, outgoing_t *outgoing) {
    if (snapshot->channel->blocked || snapshot->now_ns - snapshot->channel->sent_ns < PROBE_NS)
        return;
    outgoing->stream_bytes = 1;
    send_payload(snapshot, outgoing);
}

void payloads_send(snapshot_t *snapshot) {
    channel_t *channel = snapshot->channel;
    outgoing_t outgoing = {.retry_ns = channel->transport->lossless
                                           ? AMB_NEVER_RETRY
                                           : ack_tracker_retry_ns(&channel->acks, snapshot->now_ns)};
    if (snapshot->stalled) {
        probe(snapshot, &outgoing);
        return;
    }
    outgoing.ack_may_wait = delayed_ack_allow(snapshot);
    outgoing.controls = list_controls(snapshot);
    // The avatar's poses may use up a small budget, and the stream must still move.
    outgoing.stream_bytes =
        snapshot->stream_share ? snapshot->stream_share : snapshot->due.count || outgoing.controls;
    outgoing.event_bytes = snapshot->allowance / 2;
    if (has_more(snapshot, &outgoing) || channel->in.ack_due || channel->input_ack_due)
        while (send_payload(snapshot, &outgoing))
            continue;
}
