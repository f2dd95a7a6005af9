#include "proto/messages.h"

#include "grid/vec3.h"
#include "proto/payload.h"
#include "proto/pose_section.h"

#include <math.h>

static void write_vec3(amb_writer_t *writer, ambit_vec3_t value) {
    amb_write_f64(writer, value.x);
    amb_write_f64(writer, value.y);
    amb_write_f64(writer, value.z);
}

static ambit_vec3_t read_vec3(amb_reader_t *reader) {
    ambit_vec3_t value;
    value.x = amb_read_f64(reader);
    value.y = amb_read_f64(reader);
    value.z = amb_read_f64(reader);
    return value;
}

static int check_radius(double radius_m) {
    return !isfinite(radius_m) ? AMBIT_ENOTFINITE : radius_m < 0 ? AMBIT_EINVAL : 0;
}

static int check_box(const ambit_box_t *box) {
    if (!amb_vec3_is_finite(box->min) || !amb_vec3_is_finite(box->max))
        return AMBIT_ENOTFINITE;
    return amb_box_is_ordered(box) ? 0 : AMBIT_EINVAL;
}

int amb_focus_check(const ambit_focus_t *focus) {
    switch (focus->kind) {
    case AMBIT_FOCUS_DISC:
        return amb_vec3_is_finite(focus->center) ? check_radius(focus->radius_m) : AMBIT_ENOTFINITE;
    case AMBIT_FOCUS_FOLLOW:
        return check_radius(focus->radius_m);
    case AMBIT_FOCUS_BOX:
        return check_box(&focus->box);
    default:
        return AMBIT_EINVAL;
    }
}

void amb_write_focus(amb_writer_t *writer, const ambit_focus_t *focus) {
    amb_write_u8(writer, (uint8_t)focus->kind);
    if (focus->kind == AMBIT_FOCUS_BOX) {
        write_vec3(writer, focus->box.min);
        write_vec3(writer, focus->box.max);
        return;
    }
    if (focus->kind == AMBIT_FOCUS_DISC)
        write_vec3(writer, focus->center);
    else
        amb_write_varint(writer, focus->entity);
    amb_write_f64(writer, focus->radius_m);
}

ambit_focus_t amb_read_focus(amb_reader_t *reader) {
    ambit_focus_t focus = {.kind = (ambit_focus_kind_t)amb_read_u8(reader)};
    switch (focus.kind) {
    case AMBIT_FOCUS_DISC:
        focus.center = read_vec3(reader);
        focus.radius_m = amb_read_f64(reader);
        break;
    case AMBIT_FOCUS_FOLLOW:
        focus.entity = amb_read_varint(reader);
        focus.radius_m = amb_read_f64(reader);
        break;
    case AMBIT_FOCUS_BOX:
        focus.box.min = read_vec3(reader);
        focus.box.max = read_vec3(reader);
        break;
    default:
        reader->failed = true;
    }
    return focus;
}

void amb_write_world(amb_writer_t *writer, const amb_world_message_t *world) {
    amb_write_u8(writer, world->serial);
    amb_write_text(writer, world->name);
    amb_write_varint(writer, world->player);
    amb_write_u8(writer, (uint8_t)world->format.profile);
    amb_write_text(writer, amb_codec_name(world->format.codec));
    amb_write_f64(writer, world->format.resolution_m);
    amb_write_u8(writer, (uint8_t)world->format.rotation);
    amb_write_u8(writer, world->format.rotation_bits);
    amb_write_u8(writer, world->format.vertical_drop);
    amb_write_f64(writer, world->tick_rate);
    amb_write_f64(writer, world->jump_distance_m);
}

amb_world_message_t amb_read_world(amb_reader_t *reader) {
    amb_world_message_t world = {.serial = amb_read_u8(reader)};
    char codec[AMB_NAME_BYTES];
    amb_read_text(reader, world.name, sizeof world.name);
    world.player = amb_read_varint(reader);
    world.format.profile = (ambit_profile_t)amb_read_u8(reader);
    amb_read_text(reader, codec, sizeof codec);
    world.format.codec = amb_codec_named(codec);
    world.format.resolution_m = amb_read_f64(reader);
    world.format.rotation = (ambit_rotation_t)amb_read_u8(reader);
    world.format.rotation_bits = amb_read_u8(reader);
    world.format.vertical_drop = amb_read_u8(reader);
    world.tick_rate = amb_read_f64(reader);
    world.jump_distance_m = amb_read_f64(reader);
    reader->failed |= !amb_pose_format_is_valid(&world.format) ||
                      !(world.tick_rate >= 0.001 && world.tick_rate <= 1000 && world.jump_distance_m >= 0);
    return world;
}

void amb_write_entity_record(amb_writer_t *writer, const amb_pose_format_t *format,
                             const amb_entity_record_t *record, int64_t previous_time_ns) {
    amb_write_varint(writer, record->handle);
    amb_write_varint(writer, record->id);
    amb_write_u16(writer, record->birth);
    amb_write_u8(writer, record->kind);
    amb_write_u8(writer, record->flags);
    amb_write_u8(writer, record->teleports);
    amb_write_u8(writer, record->traits);
    if (record->traits & AMB_TRAIT_CHILD)
        amb_write_varint(writer, record->parent_handle);
    amb_write_svarint(writer, (int64_t)((uint64_t)record->time_ns - (uint64_t)previous_time_ns));
    amb_write_whole_pose(writer, format, &record->pose);
    amb_write_align(writer);
    for (int axis = 0; format->codec == AMB_CODEC_SOURCE && axis < 3; axis++)
        amb_write_svarint(writer, record->anchor[axis]);
    amb_write_u8(writer, record->field_count);
}

static uint32_t read_handle(amb_reader_t *reader) {
    uint64_t handle = amb_read_varint(reader);
    reader->failed |= handle >= AMB_MAX_HANDLES;
    return reader->failed ? 0 : (uint32_t)handle;
}

amb_entity_record_t amb_read_entity_record(amb_reader_t *reader, const amb_pose_format_t *format,
                                           int64_t previous_time_ns) {
    amb_entity_record_t record = {.handle = read_handle(reader)};
    record.id = amb_read_varint(reader);
    record.birth = amb_read_u16(reader);
    record.kind = amb_read_u8(reader);
    record.flags = amb_read_u8(reader);
    record.teleports = amb_read_u8(reader);
    record.traits = amb_read_u8(reader);
    if (record.traits & AMB_TRAIT_CHILD)
        record.parent_handle = read_handle(reader);
    record.time_ns = (int64_t)((uint64_t)previous_time_ns + (uint64_t)amb_read_svarint(reader));
    record.pose = amb_read_whole_pose(reader, format);
    amb_read_align(reader);
    for (int axis = 0; format->codec == AMB_CODEC_SOURCE && axis < 3; axis++)
        record.anchor[axis] = amb_read_steps(reader);
    record.field_count = amb_read_u8(reader);
    reader->failed |= !record.id || record.field_count > AMB_MAX_FIELDS;
    return record;
}
