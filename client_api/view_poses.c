// Poses on their way in, which is the hot path. Records are applied to the dense array of motions, and then
// passed on in batches, so that the cache misses of many entities overlap.
#include "client_api/view.h"

#include "proto/pose_section.h"

enum {
    PAST_TICKS = 1 << 20, // a tick this far before an entity's is taken to have wrapped, and so to be newer
    BATCH = 32,
    LOOK_AHEAD = 12, // in handles
};

typedef struct batch {
    uint32_t handles[BATCH];
    size_t count;
} batch_t;

static inline bool is_open_to(const amb_motion_t *motion, uint32_t tick) {
    return motion->in_use && motion->tick - tick >= PAST_TICKS;
}

static inline void stamp(amb_motion_t *motion, uint32_t tick, int64_t time_ns, bool resting) {
    motion->tick = tick;
    motion->time_ns = time_ns;
    motion->resting = resting;
}

// Nearly all of a busy view is runs of skips and of layered records that one load holds. This takes those
// until the batch is full, and stops before anything else.
static void take_plain_records(amb_view_t *view, amb_pose_reader_t *reader, uint32_t tick, batch_t *batch) {
    const unsigned drop = view->format.vertical_drop, rotation_width = reader->rotation_width;
    const size_t known = view->motions.count;
    amb_reader_t bits = reader->bits;
    uint32_t handle = reader->cursor;
    amb_pose_run_t run = reader->run;
    size_t count = batch->count;
    for (; count < BATCH && handle < known && amb_reader_left(&bits) >= sizeof(uint64_t); handle++) {
        amb_reader_t peek = bits;
        uint64_t word = amb_read_bits(&peek, AMB_MAX_BITS);
        unsigned tag =
                     run.handles ? amb_run_tag(&run, bits.bytes) : (unsigned)amb_low_bits(word, AMB_TAG_BITS),
                 tag_width = run.handles ? 0 : AMB_TAG_BITS, layers = tag - AMB_TAG_FIRST_LAYERED + 1;
        unsigned width = tag_width + rotation_width + amb_layers_width(layers, drop);
        amb_motion_t *motion = &view->motions.items[handle];
        bool skips = tag == AMB_TAG_SKIP;
        if (!skips && (layers - 1 >= AMB_LAYERS || width > AMB_MAX_BITS || !is_open_to(motion, tick)))
            break;
        if (run.handles)
            amb_run_advance(&run);
        bits.bit += skips ? tag_width : width;
        if (skips)
            continue;
        if (known - handle > LOOK_AHEAD)
            amb_prefetch(AMB_L2, motion + LOOK_AHEAD);
        word >>= tag_width;
        motion->coded.rotation[0] = amb_low_bits(word, rotation_width);
        stamp(motion, tick, reader->time_ns, false);
        amb_apply_layers(motion->coded.steps, word >> rotation_width, layers, drop);
        batch->handles[count++] = handle;
    }
    batch->count = count;
    reader->bits.bit = bits.bit;
    reader->cursor = handle;
    reader->run = run;
}

static void take_record(amb_view_t *view, const amb_pose_record_t *record, uint32_t tick, batch_t *batch) {
    amb_motion_t *motion = record->handle < view->motions.count ? &view->motions.items[record->handle] : NULL;
    if (!motion || !is_open_to(motion, tick) || (record->guarded && record->guard != motion->guard))
        return;
    if (record->layers) {
        amb_apply_layers(motion->coded.steps, record->word, record->layers, view->format.vertical_drop);
        motion->coded.rotation[0] = record->pose.rotation[0];
    } else {
        motion->coded = record->pose;
        for (int axis = 0; view->format.codec == AMB_CODEC_SOURCE && axis < 3; axis++)
            motion->coded.steps[axis] += view->anchors.items[record->handle].steps[axis];
    }
    stamp(motion, tick, record->time_ns, record->resting);
    batch->handles[batch->count++] = record->handle;
}

// False at the end of the section.
static bool fill_batch(amb_view_t *view, amb_pose_reader_t *reader, uint32_t tick, batch_t *batch) {
    for (amb_pose_record_t record;; take_record(view, &record, tick, batch)) {
        if (view->format.codec == AMB_CODEC_CELL)
            take_plain_records(view, reader, tick, batch);
        if (batch->count == BATCH)
            return true;
        if (!amb_next_pose_record(reader, &record))
            return false;
    }
}

int amb_view_publish(amb_view_t *view, uint32_t handle, int64_t header_time_ns) {
    amb_motion_t *motion = &view->motions.items[handle];
    if (motion->behind && motion->time_ns >= amb_view_kept(view, view->handles.items[handle])->time_ns)
        motion->behind = false;
    if (!motion->update_place && amb_events_want(view->events, AMBIT_CLIENT_UPDATE))
        motion->update_place = amb_events_push_update(view->events, handle);
    if (!view->scene || motion->behind)
        return 0;
    amb_sample_t sample = {motion->time_ns, amb_pose_decode(&view->format, &motion->coded), motion->resting};
    return amb_track_move(view->tracks.items[handle], &view->scene->rules, &sample, header_time_ns)
               ? 0
               : AMBIT_ENOMEM;
}

static int publish_batch(amb_view_t *view, const batch_t *batch, int64_t header_time_ns) {
    for (size_t i = 0; view->scene && i < batch->count; i++)
        amb_prefetch_span(AMB_L2, view->tracks.items[batch->handles[i]], offsetof(amb_track_t, kind));
    for (size_t i = 0; view->scene && i < batch->count; i++)
        amb_samples_prefetch(&view->tracks.items[batch->handles[i]]->leg.samples, &view->scene->rules.layout);
    int error = 0;
    for (size_t i = 0; !error && i < batch->count; i++)
        error = amb_view_publish(view, batch->handles[i], header_time_ns);
    return error;
}

int amb_view_take_poses(amb_view_t *view, amb_reader_t body, const amb_payload_header_t *header) {
    amb_pose_reader_t reader = amb_pose_reader(body, &view->format, header->time_ns);
    bool watched = view->scene || view->any_behind || amb_events_want(view->events, AMBIT_CLIENT_UPDATE);
    int error = 0;
    batch_t batch;
    for (bool more = true; more && !error;) {
        batch.count = 0;
        more = fill_batch(view, &reader, header->tick, &batch);
        view->stats->updates_total += batch.count;
        error = watched ? publish_batch(view, &batch, header->time_ns) : 0;
    }
    return reader.bits.failed ? AMBIT_EPROTOCOL : error;
}

int amb_view_stop_waiting(amb_view_t *view) {
    int error = 0;
    for (uint32_t handle = 0; !error && handle < view->motions.count; handle++) {
        amb_motion_t *motion = &view->motions.items[handle];
        if (!motion->in_use || !motion->behind)
            continue;
        motion->behind = false;
        // It is the present state, whatever its stamp, and what is shown of time must not go backwards.
        motion->time_ns = amb_view_kept(view, view->handles.items[handle])->time_ns;
        error = amb_view_publish(view, handle, motion->time_ns);
    }
    view->any_behind = error != 0;
    return error;
}
