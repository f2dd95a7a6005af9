#include "proto/messages/session.h"

#include "proto/payload.h"
#include "proto/token.h"

#include <ambit/error.h>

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
    amb_write_u8(writer, world->has_ended);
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
    world.has_ended = amb_read_u8(reader);
    reader->failed |= !amb_pose_format_is_valid(&world.format) ||
                      !(world.tick_rate >= 0.001 && world.tick_rate <= 1000 && world.jump_distance_m >= 0);
    return world;
}

void amb_write_seat(amb_writer_t *writer, const amb_seat_info_t *seat) {
    amb_write_varint(writer, seat->avatar);
    amb_write_f64(writer, seat->max_radius_m);
    amb_write_u8(writer, seat->free_focus);
    amb_write_u32(writer, seat->tag);
}

amb_seat_info_t amb_read_seat(amb_reader_t *reader) {
    amb_seat_info_t seat = {.avatar = amb_read_varint(reader)};
    seat.max_radius_m = amb_read_f64(reader);
    seat.free_focus = amb_read_u8(reader);
    seat.tag = amb_read_u32(reader);
    return seat;
}

void amb_write_notice(amb_writer_t *writer, int error, const char *text) {
    amb_write_u8(writer, (uint8_t)-error);
    amb_write_text(writer, text);
}

amb_notice_t amb_read_notice(amb_reader_t *reader) {
    amb_notice_t notice = {.error = -amb_read_u8(reader)};
    amb_read_text(reader, notice.text, sizeof notice.text);
    return notice;
}

bool amb_write_close_section(amb_writer_t *payload, int error, const char *text) {
    size_t length = strlen(text);
    if (!amb_begin_section(payload, AMB_SECTION_CLOSE, 1 + amb_varint_size(length) + length))
        return false;
    amb_write_notice(payload, error, text);
    return true;
}

amb_notice_t amb_read_close(amb_reader_t *reader) {
    amb_notice_t notice = amb_read_notice(reader);
    if (!notice.error)
        notice.error = AMBIT_ESHUTDOWN;
    return notice;
}

void amb_write_resume_token(amb_writer_t *writer, const uint8_t token[AMBIT_TOKEN_BYTES]) {
    size_t size = AMBIT_TOKEN_BYTES;
    while (size && !token[size - 1])
        size--;
    amb_write_bytes(writer, token, size);
}

void amb_read_resume_token(amb_reader_t *reader, uint8_t token[AMBIT_TOKEN_BYTES]) {
    memset(token, 0, AMBIT_TOKEN_BYTES);
    if (amb_reader_left(reader) > AMBIT_TOKEN_BYTES) {
        reader->failed = true;
        return;
    }
    amb_read_bytes(reader, token, amb_reader_left(reader));
    amb_connect_token_t parsed;
    reader->failed |= amb_token_read(token, &parsed) != 0;
}

void amb_write_url(amb_writer_t *writer, const char *url, size_t length) {
    amb_write_varint(writer, length);
    amb_write_bytes(writer, url, length);
}

void amb_write_move_on(amb_writer_t *writer, amb_move_cause_t cause) {
    if (cause != AMB_MOVE_DRAIN)
        amb_write_u8(writer, (uint8_t)cause);
}

amb_move_cause_t amb_read_move_on(amb_reader_t *reader) {
    uint8_t cause = amb_reader_left(reader) ? amb_read_u8(reader) : AMB_MOVE_DRAIN;
    return cause < AMB_MOVE_PLACEMENT ? (amb_move_cause_t)cause : AMB_MOVE_PLACEMENT;
}
