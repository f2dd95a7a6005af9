// Entity records, which make an entity enter or redefine it, gathered into ENTITIES messages.
#include "gateway/core/replication/steps.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/pace.h"
#include "proto/messages/view.h"
#include "proto/tags.h"

static void add_sampled(const snapshot_t *snapshot, uint32_t index, amb_sampled_t *sampled) {
    const entity_t *entity = entity_at(snapshot->entities, index);
    uint32_t readable = rules_readable_sampled(snapshot->policy, entity);
    for (uint32_t i = 0, offset = 0; readable && i < entity->sampled->count; i++) {
        const sampled_field_t *field = &entity->sampled->items[i];
        if (readable >> field->index & 1)
            amb_sampled_put(sampled, field->index,
                            sampled_row(&snapshot->poses->sampled, index)->bytes + offset, field->size);
        offset += field->size;
    }
}

static amb_entity_record_t describe(const snapshot_t *snapshot, uint32_t index, bool entering) {
    const entity_t *entity = entity_at(snapshot->entities, index);
    const pose_record_t *motion = &snapshot->poses->records.items[index];
    amb_entity_record_t record = {
        .id = entity->id,
        .birth = amb_short_birth(entity->birth),
        .kind = entity->kind,
        .flags = entity->flags,
        .teleports = entity->teleports,
        .traits = (uint8_t)((pose_is_sent_resting(motion) ? AMB_TRAIT_RESTING : 0) |
                            (entity->parent ? AMB_TRAIT_CHILD : 0) |
                            (rules_owns(snapshot->policy, entity) ? AMB_TRAIT_OWNED : 0)),
        .time_ns = motion->time_ns,
        .pose = pose_coded(snapshot->poses, index),
    };
    if (snapshot->poses->format.codec == AMB_CODEC_SOURCE)
        memcpy(record.anchor, snapshot->poses->wholes.items[index].anchor, sizeof record.anchor);
    int64_t interval_ns = pace_interval_ns(body_at(snapshot->entities, index));
    if (motion->has_lead && !entering)
        record.interval_us = snapshot->poses->extras.items[index].lead_us;
    else if (pace_is_slow(interval_ns, snapshot->instance->period_ns))
        record.interval_us = (uint32_t)amb_min_ns(interval_ns / 1000, UINT32_MAX);
    add_sampled(snapshot, index, &record.sampled);
    return record;
}

// False without memory.
static bool write_record(snapshot_t *snapshot, const amb_entity_record_t *record, const entity_t *entity,
                         uint32_t fields) {
    amb_buffer_t *message = &snapshot->records;
    size_t room = AMB_MAX_ENTITY_RECORD_BYTES;
    for (uint32_t left = fields; left; left &= left - 1)
        room += AMB_MAX_RECORD_FIELD_HEAD_BYTES + entity_field(entity, (uint32_t)__builtin_ctz(left))->size;
    if (!amb_array_reserve(message, message->count + room))
        return false;
    amb_writer_t writer = amb_writer(message->items + message->count, room);
    amb_write_entity_record(&writer, &snapshot->poses->format, record,
                            message->count ? snapshot->record_time_ns : 0);
    for (; fields; fields &= fields - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(fields);
        const field_t *field = entity_field(entity, index);
        amb_write_record_field(&writer, &(amb_record_field_t){index, field->bytes, field->size});
    }
    snapshot->record_time_ns = record->time_ns;
    message->count += amb_writer_size(&writer);
    return true;
}

void entity_records_add(snapshot_t *snapshot, uint32_t handle, uint32_t parent, bool entering) {
    handles_t *handles = &snapshot->replica->handles;
    const entity_t *entity = entity_at(snapshot->entities, handles->entity[handle]);
    uint32_t fields = entering || handles->state[handle] & HANDLE_RETYPED
                          ? rules_readable_fields(snapshot->policy, entity)
                          : 0;
    fields &= entering ? UINT32_MAX : ~handles->details[handle].held_fields;
    amb_entity_record_t record = describe(snapshot, handles->entity[handle], entering);
    record.handle = handle;
    record.parent_handle = parent;
    record.field_count = (uint8_t)__builtin_popcount(fields);
    if (!write_record(snapshot, &record, entity, fields))
        snapshot->channel->failure = AMBIT_ENOMEM;

    // From here on the client counts from this record, and poses are guarded until the record has arrived.
    handles->details[handle].record_tick = snapshot->channel->tick;
    handles->details[handle].parent = parent;
    handles->details[handle].held_fields |= fields;
    handles->details[handle].held_sampled = record.sampled.present;
    handles->details[handle].rest_tick = record.traits & AMB_TRAIT_RESTING
                                             ? snapshot->entities->tick
                                             : rest_tick_to_come(snapshot->entities->tick);
    handles->acked_tick[handle] = handles->sent_tick[handle] = snapshot->entities->tick;
    handles->interval[handle] = 0;
    handles->state[handle] &= (uint8_t) ~(HANDLE_STALE_RECORD | HANDLE_RETYPED | HANDLE_CHILD);
    handles->state[handle] |= HANDLE_UNCONFIRMED | (parent == NO_HANDLE ? 0 : HANDLE_CHILD);
    amb_array_append(&snapshot->recorded, handle);
    snapshot->counters.updates_sent++;
}

void entity_records_flush(snapshot_t *snapshot) {
    if (!snapshot->recorded.count)
        return;
    amb_writer_t head = CHANNEL_BODY(AMB_ENTITIES_HEAD_BYTES);
    amb_write_entities_head(&head, snapshot->channel->tick);
    channel_write(snapshot->channel, AMB_MESSAGE_ENTITIES, &head, snapshot->records.items,
                  snapshot->records.count);
    for (size_t i = 0; i < snapshot->recorded.count; i++)
        snapshot->replica->handles.details[snapshot->recorded.items[i]].message_end =
            snapshot->channel->out.written;
    snapshot->records.count = snapshot->recorded.count = 0;
}
