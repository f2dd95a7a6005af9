// CURSORS messages. A numbered event moves the client's cursor by itself. These move it past the events that
// were not for the client, so that a replay after a resume has little to go over.
#include "gateway/core/replication/steps.h"

#define CHECKPOINT_NS AMB_SECOND

void checkpoints_write(snapshot_t *snapshot, amb_cursor_t cursor) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_CURSOR_BYTES);
    amb_write_cursor(&body, cursor);
    channel_write_unpaced(snapshot->channel, AMB_MESSAGE_CURSORS, &body, NULL, 0);
    snapshot->replica->source = cursor.source;
}

// A replay goes by where the foci are by then, so what came before a jump must not be gone over again.
void checkpoints_queue(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    const instance_t *instance = snapshot->instance;
    const cursors_t *cursors = &snapshot->viewer->cursors;
    if (replica->held_events.count || snapshot->stalled || cursors->phase != CURSORS_KNOWN ||
        (snapshot->now_ns < replica->tell_cursors_ns && !snapshot->delta->focus_jumped))
        return;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const event_stream_t *stream = &instance->hosts.items[i]->events;
        if (stream->changed_version <= replica->told_version)
            continue;
        const cursor_t *cursor = cursors_find(cursors, stream->source);
        if (!cursor || cursor->state == CURSOR_REPLAYING || cursor->state == CURSOR_CAUGHT_UP)
            checkpoints_write(snapshot, (amb_cursor_t){stream->source, stream->through});
    }
    replica->told_version = instance->events.version;
    replica->tell_cursors_ns = snapshot->now_ns + CHECKPOINT_NS;
}
