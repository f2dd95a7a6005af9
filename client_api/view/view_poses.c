// The POSES section, which is the hot path. Records are applied to the dense array of poses, and then
// published in batches, so that the cache misses of many entities overlap.
#include "client_api/view/view.h"

#include "base/compiler.h"
#include "proto/pose_section.h"

enum {
    BATCH = 32,
    PREFETCH_DISTANCE = 12, // in handles
};

typedef struct batch {
    uint32_t handles[BATCH], leads_us[BATCH];
    size_t count;
} batch_t;

static inline bool accepts_tick(const amb_pose_state_t *state, uint32_t tick) {
    return state->in_use && state->tick - tick >= AMB_PAST_TICKS;
}

static inline void set_time(amb_pose_state_t *state, uint32_t tick, int64_t time_ns, bool resting) {
    state->tick = tick;
    state->time_ns = time_ns;
    state->resting = resting;
}

// The bytes of a record that the reader has come to. A mask may reach beyond the entity's block.
static inline void take_sampled(const amb_view_t *view, uint32_t handle, amb_reader_t *bits, uint64_t mask) {
    uint8_t unused[AMBIT_MAX_SAMPLED_BYTES];
    amb_sampled_t *sampled = view->sampled.items[handle];
    if (view->poses.count - handle > PREFETCH_DISTANCE &&
        view->poses.items[handle + PREFETCH_DISTANCE].in_use)
        amb_prefetch(AMB_L2, view->sampled.items[handle + PREFETCH_DISTANCE]);
    amb_read_masked(bits, mask, sampled ? sampled->bytes : unused);
}

// The fast path, for nearly all of a busy view: skips, and layered records that fit in one 56-bit read. It
// stops when the batch is full, or before any other item, which amb_next_pose_record then reads.
static void take_plain_records(amb_view_t *view, amb_pose_reader_t *reader, uint32_t tick, batch_t *batch) {
    const unsigned drop = view->format.vertical_drop, rotation_width = reader->rotation_width;
    const size_t known = view->poses.count;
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
        amb_pose_state_t *state = &view->poses.items[handle];
        bool skips = tag == AMB_TAG_SKIP;
        if (!skips && (layers - 1 >= AMB_LAYERS || width > AMB_MAX_BITS || !accepts_tick(state, tick)))
            break;
        if (run.handles)
            amb_run_advance(&run);
        bits.bit += skips ? tag_width : width;
        if (skips)
            continue;
        if (known - handle > PREFETCH_DISTANCE)
            amb_prefetch(AMB_L2, state + PREFETCH_DISTANCE);
        word >>= tag_width;
        state->coded.rotation[0] = amb_low_bits(word, rotation_width);
        state->coded.rotation[1] = 0;
        set_time(state, tick, reader->time_ns, false);
        amb_apply_layers(state->coded.steps, word >> rotation_width, layers, drop);
        if (reader->mask)
            take_sampled(view, handle, &bits, reader->mask);
        batch->leads_us[count] = 0;
        batch->handles[count++] = handle;
    }
    batch->count = count;
    reader->bits = bits;
    reader->cursor = handle;
    reader->run = run;
}

// Gateways date a rest from when they first saw it. After a resume the time that is shown may so be the later
// one, and it stays, unless the clock has stepped back.
static int64_t time_to_show(const amb_pose_state_t *state, const amb_pose_record_t *record,
                            int64_t payload_ns) {
    bool stays =
        record->resting && !state->behind && record->time_ns < state->time_ns && state->time_ns <= payload_ns;
    return stays ? state->time_ns : record->time_ns;
}

static void take_record(amb_view_t *view, const amb_pose_record_t *record, const amb_payload_header_t *header,
                        batch_t *batch) {
    const uint32_t tick = header->tick;
    amb_pose_state_t *state = record->handle < view->poses.count ? &view->poses.items[record->handle] : NULL;
    if (!state || !accepts_tick(state, tick) || (record->guarded && record->guard != state->guard))
        return;
    if (record->layers) {
        amb_apply_layers(state->coded.steps, record->word, record->layers, view->format.vertical_drop);
        memcpy(state->coded.rotation, record->pose.rotation, sizeof state->coded.rotation);
    } else {
        state->coded = record->pose;
        for (int axis = 0; view->format.codec == AMB_CODEC_SOURCE && axis < 3; axis++)
            state->coded.steps[axis] += view->anchors.items[record->handle].steps[axis];
    }
    set_time(state, tick, time_to_show(state, record, header->time_ns), record->resting);
    amb_sampled_t *sampled = view->sampled.items[record->handle];
    for (uint64_t left = sampled ? record->mask : 0; left; left &= left - 1)
        sampled->bytes[amb_lowest_bit(left)] = record->sampled[amb_lowest_bit(left)];
    batch->leads_us[batch->count] = record->lead_us;
    batch->handles[batch->count++] = record->handle;
}

// False at the end of the section.
static bool fill_batch(amb_view_t *view, amb_pose_reader_t *reader, const amb_payload_header_t *header,
                       batch_t *batch) {
    for (amb_pose_record_t record;; take_record(view, &record, header, batch)) {
        if (view->format.codec == AMB_CODEC_CELL)
            take_plain_records(view, reader, header->tick, batch);
        if (batch->count == BATCH)
            return true;
        if (!amb_next_pose_record(reader, &record))
            return false;
    }
}

int amb_view_publish(amb_view_t *view, uint32_t handle, uint32_t lead_us, int64_t header_time_ns) {
    amb_pose_state_t *state = &view->poses.items[handle];
    if (state->behind && state->time_ns >= amb_view_saved(view, view->handles.items[handle])->time_ns)
        state->behind = false;
    if (!state->queued_update && amb_events_want(view->events, AMBIT_CLIENT_UPDATE))
        state->queued_update = amb_events_push_update(view->events, handle);
    if (!view->scene || state->behind)
        return 0;
    amb_sample_t sample = {state->time_ns, amb_pose_decode(&view->format, &state->coded), state->resting,
                           lead_us, view->sampled.items[handle]};
    return amb_track_add_sample(view->tracks.items[handle], &view->scene->rules, &sample, header_time_ns)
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
        error = amb_view_publish(view, batch->handles[i], batch->leads_us[i], header_time_ns);
    return error;
}

int amb_view_take_poses(amb_view_t *view, amb_reader_t body, const amb_payload_header_t *header) {
    amb_pose_reader_t reader = amb_pose_reader(body, &view->format, header->time_ns);
    bool must_publish = view->scene || view->any_behind || amb_events_want(view->events, AMBIT_CLIENT_UPDATE);
    int error = 0;
    batch_t batch;
    for (bool more = true; more && !error;) {
        batch.count = 0;
        more = fill_batch(view, &reader, header, &batch);
        view->stats->updates_total += batch.count;
        error = must_publish ? publish_batch(view, &batch, header->time_ns) : 0;
    }
    return reader.bits.failed ? AMBIT_EPROTOCOL : error;
}

int amb_view_stop_waiting(amb_view_t *view, bool timed_out) {
    int error = 0;
    view->any_behind = false;
    for (uint32_t handle = 0; !error && handle < view->poses.count; handle++) {
        amb_pose_state_t *state = &view->poses.items[handle];
        if (!state->in_use || !state->behind)
            continue;
        int64_t shown_ns = amb_view_saved(view, view->handles.items[handle])->time_ns;
        bool has_stepped_back = view->scene && amb_scene_is_future(view->scene, shown_ns);
        state->behind = !timed_out && !has_stepped_back;
        view->any_behind |= state->behind;
        if (state->behind)
            continue;
        // The gateway's pose counts as the present one, but the time that the application sees must not go
        // back unless the clock has.
        if (!has_stepped_back)
            state->time_ns = shown_ns;
        error = amb_view_publish(view, handle, 0, state->time_ns);
    }
    view->any_behind |= error != 0;
    return error;
}
