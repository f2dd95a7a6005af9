#include "proto/messages/view.h"

_Static_assert(AMB_MAX_HANDLES <= 1 << 7 * AMB_MAX_HANDLE_BYTES, "a handle's varint fits");
_Static_assert(AMB_MAX_FIELD_BYTES + 1 < 1 << 7 * 3, "a field's size or offset takes three bytes at most");

void amb_write_entities_head(amb_writer_t *writer, uint32_t tick) {
    amb_write_u32(writer, tick);
}

uint32_t amb_read_entities_head(amb_reader_t *reader) {
    return amb_read_u32(reader);
}

void amb_write_entity_record(amb_writer_t *writer, const amb_pose_format_t *format,
                             const amb_entity_record_t *record, int64_t previous_time_ns) {
    amb_write_varint(writer, record->handle);
    amb_write_varint(writer, record->id);
    amb_write_u16(writer, record->birth);
    amb_write_varint(writer, record->kind);
    amb_write_u8(writer, record->flags);
    amb_write_u8(writer, record->teleports);
    bool is_refined = amb_refinement_width(format) && record->pose.rotation[1];
    amb_write_u8(writer, (uint8_t)(record->traits | (record->sampled.present ? AMB_TRAIT_SAMPLED : 0) |
                                   (is_refined ? AMB_TRAIT_REFINED : 0) |
                                   (record->interval_us ? AMB_TRAIT_SLOW : 0)));
    if (record->traits & AMB_TRAIT_CHILD)
        amb_write_varint(writer, record->parent_handle);
    amb_write_svarint(writer, (int64_t)((uint64_t)record->time_ns - (uint64_t)previous_time_ns));
    if (is_refined)
        amb_write_bits(writer, record->pose.rotation[1], amb_refinement_width(format));
    amb_write_whole_pose(writer, format, &record->pose);
    amb_write_align(writer);
    for (int axis = 0; format->codec == AMB_CODEC_SOURCE && axis < 3; axis++)
        amb_write_svarint(writer, record->anchor[axis]);

    if (record->interval_us)
        amb_write_varint(writer, record->interval_us);
    if (record->sampled.present)
        amb_write_sampled(writer, &record->sampled);
    amb_write_u8(writer, record->field_count);
}

static uint32_t read_handle(amb_reader_t *reader) {
    uint64_t handle = amb_read_varint(reader);
    reader->failed |= handle >= AMB_MAX_HANDLES;
    return reader->failed ? 0 : (uint32_t)handle;
}

static void read_optional_members(amb_reader_t *reader, amb_entity_record_t *record) {
    uint64_t interval_us = record->traits & AMB_TRAIT_SLOW ? amb_read_varint(reader) : 0;
    reader->failed |= interval_us > UINT32_MAX;
    record->interval_us = (uint32_t)interval_us;
    if (record->traits & AMB_TRAIT_SAMPLED)
        amb_read_sampled(reader, &record->sampled);
    record->traits &= (uint8_t) ~(AMB_TRAIT_SAMPLED | AMB_TRAIT_REFINED | AMB_TRAIT_SLOW);
}

amb_entity_record_t amb_read_entity_record(amb_reader_t *reader, const amb_pose_format_t *format,
                                           int64_t previous_time_ns) {
    amb_entity_record_t record = {.handle = read_handle(reader)};
    record.id = amb_read_varint(reader);
    record.birth = amb_read_u16(reader);
    uint64_t kind = amb_read_varint(reader);
    record.kind = (uint16_t)kind;
    record.flags = amb_read_u8(reader);
    record.teleports = amb_read_u8(reader);
    record.traits = amb_read_u8(reader);
    if (record.traits & AMB_TRAIT_CHILD)
        record.parent_handle = read_handle(reader);
    record.time_ns = (int64_t)((uint64_t)previous_time_ns + (uint64_t)amb_read_svarint(reader));
    uint64_t refinement =
        amb_read_bits(reader, record.traits & AMB_TRAIT_REFINED ? amb_refinement_width(format) : 0);
    record.pose = amb_read_whole_pose(reader, format);
    record.pose.rotation[1] |= refinement;
    amb_read_align(reader);
    for (int axis = 0; format->codec == AMB_CODEC_SOURCE && axis < 3; axis++)
        record.anchor[axis] = amb_read_steps(reader);
    read_optional_members(reader, &record);
    record.field_count = amb_read_u8(reader);
    reader->failed |= !record.id || kind > AMBIT_MAX_KIND || record.field_count > AMB_MAX_FIELDS;
    return record;
}

void amb_write_record_field(amb_writer_t *writer, const amb_record_field_t *field) {
    amb_write_u8(writer, (uint8_t)field->index);
    amb_write_varint(writer, field->size);
    amb_write_bytes(writer, field->data, field->size);
}

amb_record_field_t amb_read_record_field(amb_reader_t *reader) {
    amb_record_field_t field = {.index = amb_read_u8(reader)};
    uint64_t size = amb_read_varint(reader);
    reader->failed |= field.index >= AMB_MAX_FIELDS || size > AMB_MAX_FIELD_BYTES;
    field.data = amb_read_span(reader, size);
    field.size = field.data ? (size_t)size : 0;
    return field;
}

void amb_write_leaves_head(amb_writer_t *writer, int64_t time_ns) {
    amb_write_u64(writer, (uint64_t)time_ns);
}

int64_t amb_read_leaves_head(amb_reader_t *reader) {
    return (int64_t)amb_read_u64(reader);
}

void amb_write_leave(amb_writer_t *writer, amb_leave_t leave) {
    amb_write_varint(writer, leave.handle);
    amb_write_u8(writer, (uint8_t)leave.cause);
}

amb_leave_t amb_read_leave(amb_reader_t *reader) {
    amb_leave_t leave = {.handle = read_handle(reader)};
    leave.cause = (ambit_leave_cause_t)amb_read_u8(reader);
    reader->failed |= (leave.cause < AMBIT_LEAVE_DESTROYED || leave.cause > AMBIT_LEAVE_HIDDEN) &&
                      leave.cause != AMBIT_LEAVE_OCCLUDED;
    return leave;
}

void amb_write_field_part_head(amb_writer_t *writer, const amb_field_part_t *part) {
    amb_write_varint(writer, part->handle);
    amb_write_u8(writer, (uint8_t)(part->index | (part->is_patch ? AMB_FIELD_IS_PATCH : 0)));
    amb_write_varint(writer, part->removed ? 0 : part->whole_size + 1);
    amb_write_varint(writer, part->offset);
}

amb_field_part_t amb_read_field_part(amb_reader_t *reader) {
    amb_field_part_t part = {.handle = read_handle(reader)};
    uint8_t index = amb_read_u8(reader);
    part.index = index % AMB_FIELD_IS_PATCH;
    part.is_patch = index >= AMB_FIELD_IS_PATCH;
    uint64_t size_plus_one = amb_read_varint(reader);
    uint64_t offset = amb_read_varint(reader);
    part.removed = size_plus_one == 0;
    reader->failed |= part.index >= AMB_MAX_FIELDS || (part.removed && part.is_patch);
    if (part.removed)
        return part;
    uint64_t whole_size = size_plus_one - 1;
    part.size = amb_reader_left(reader);
    part.data = amb_read_span(reader, part.size);
    reader->failed |=
        whole_size > AMB_MAX_FIELD_BYTES || offset > whole_size || part.size > whole_size - offset;
    part.whole_size = (size_t)whole_size;
    part.offset = (size_t)offset;
    return part;
}

void amb_write_view(amb_writer_t *writer, const amb_view_message_t *view) {
    amb_write_u8(writer, view->complete);
    amb_write_varint(writer, view->jump_number);
}

amb_view_message_t amb_read_view(amb_reader_t *reader) {
    amb_view_message_t view = {.complete = amb_read_u8(reader)};
    view.jump_number = amb_read_varint(reader);
    return view;
}
