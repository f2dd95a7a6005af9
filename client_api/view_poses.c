// Poses on their way in, which is the hot path, and on their way out to the application.
#include "client_api/view.h"

#include "proto/pose_section.h"

// A tick this far before an entity's is taken to have wrapped, and so to be newer.
enum { PAST_TICKS = 1 << 20 };

static bool applies(const amb_motion_t *motion, const amb_pose_record_t *record, uint32_t tick) {
    return motion->in_use && motion->tick - tick >= PAST_TICKS &&
           (!record->guarded || record->guard == motion->guard);
}

static void apply(const amb_view_t *view, amb_motion_t *motion, const amb_pose_record_t *record) {
    if (record->layers) {
        amb_apply_layers(motion->coded.steps, record->word, record->layers, view->format.vertical_drop);
        motion->coded.rotation[0] = record->pose.rotation[0];
        return;
    }
    motion->coded = record->pose;
    if (view->format.codec == AMB_CODEC_SOURCE)
        for (int axis = 0; axis < 3; axis++)
            motion->coded.steps[axis] += view->handles.items[record->handle]->anchor[axis];
}

int amb_view_publish(amb_view_t *view, uint32_t handle, int64_t header_time_ns) {
    amb_motion_t *motion = &view->motions.items[handle];
    if (motion->behind && motion->time_ns >= view->handles.items[handle]->kept.time_ns)
        motion->behind = false;
    if (!motion->update_place && amb_events_want(view->events, AMBIT_CLIENT_UPDATE))
        motion->update_place = amb_events_push_update(view->events, handle);
    if (!view->scene || motion->behind)
        return 0;
    amb_sample_t sample = {motion->time_ns, amb_pose_decode(&view->format, &motion->coded), motion->resting};
    return amb_scene_move(view->scene, view->handles.items[handle]->track, &sample, header_time_ns)
               ? 0
               : AMBIT_ENOMEM;
}

// Nearly all of a busy view is runs of plain layered records, each of which one load holds. This takes the
// next record if it is such a one, and leaves all else to the general reader.
static inline bool next_plain_record(amb_pose_reader_t *reader, amb_pose_record_t *record) {
    amb_reader_t peek = reader->bits;
    uint64_t bits = amb_read_bits(&peek, AMB_MAX_BITS);
    unsigned layers = (unsigned)amb_low_bits(bits, AMB_TAG_BITS) - AMB_TAG_FIRST_LAYERED + 1;
    if (peek.failed || layers < 1 || layers > AMB_LAYERS || reader->format->codec != AMB_CODEC_CELL)
        return false;
    unsigned word_at = AMB_TAG_BITS + reader->rotation_width;
    unsigned width = word_at + amb_layers_width(layers, reader->format->vertical_drop);
    if (width > AMB_MAX_BITS)
        return false;
    reader->bits.bit += width;
    record->handle = reader->cursor++;
    record->resting = record->guarded = false;
    record->time_ns = reader->time_ns;
    record->layers = layers;
    record->word = amb_low_bits(bits, width) >> word_at;
    record->pose.rotation[0] = amb_low_bits(bits, word_at) >> AMB_TAG_BITS;
    return true;
}

int amb_view_take_poses(amb_view_t *view, amb_reader_t body, const amb_payload_header_t *header) {
    amb_pose_reader_t reader = amb_pose_reader(body, &view->format, header->time_ns);
    bool watched = view->scene || view->any_behind || amb_events_want(view->events, AMBIT_CLIENT_UPDATE);
    uint64_t applied = 0;
    int error = 0;
    for (amb_pose_record_t record;
         !error && (next_plain_record(&reader, &record) || amb_next_pose_record(&reader, &record));) {
        if (record.handle >= view->motions.count)
            continue;
        amb_motion_t *motion = &view->motions.items[record.handle];
        if (!applies(motion, &record, header->tick))
            continue;
        apply(view, motion, &record);
        motion->time_ns = record.time_ns;
        motion->tick = header->tick;
        motion->resting = record.resting;
        applied++;
        if (watched)
            error = amb_view_publish(view, record.handle, header->time_ns);
    }
    view->stats->updates += applied;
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
        motion->time_ns = view->handles.items[handle]->kept.time_ns;
        error = amb_view_publish(view, handle, motion->time_ns);
    }
    view->any_behind = false;
    return error;
}

const amb_motion_t *amb_view_shown(const amb_view_t *view, const amb_entity_t *entity) {
    if (entity->stale || view->motions.items[entity->handle].behind)
        return &entity->kept;
    return &view->motions.items[entity->handle];
}

ambit_pose_t amb_view_local_pose(const amb_view_t *view, const amb_entity_t *entity) {
    return amb_pose_decode(&view->format, &amb_view_shown(view, entity)->coded);
}

ambit_pose_t amb_view_absolute_pose(const amb_view_t *view, const amb_entity_t *entity) {
    ambit_pose_t pose = amb_view_local_pose(view, entity);
    for (const amb_entity_t *ancestor = entity->parent; ancestor; ancestor = ancestor->parent) {
        ambit_pose_t carrier = amb_view_local_pose(view, ancestor);
        pose = ambit_pose_compose(view->format.rotation, &carrier, &pose);
    }
    return pose;
}

ambit_client_event_t amb_view_describe(const amb_view_t *view, const amb_entity_t *entity,
                                       ambit_client_event_type_t type) {
    return (ambit_client_event_t){.type = type,
                                  .entity = entity->id,
                                  .parent = entity->parent ? entity->parent->id : 0,
                                  .kind = entity->kind,
                                  .flags = entity->flags,
                                  .time_ns = amb_view_shown(view, entity)->time_ns,
                                  .pose = amb_view_local_pose(view, entity)};
}

bool amb_view_next_event(amb_view_t *view, ambit_client_event_t *event) {
    const amb_queued_event_t *queued = amb_events_next(view->events, event);
    if (queued && !queued->described) {
        view->motions.items[queued->where].update_place = 0;
        *event = amb_view_describe(view, view->handles.items[queued->where], AMBIT_CLIENT_UPDATE);
    }
    return queued != NULL;
}
