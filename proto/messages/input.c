#include "proto/messages/input.h"

#include "proto/payload.h"

// The flags of an input. With neither WHOLE nor CHANGES, it has the data of the one before.
enum { HAS_EARLIER = 1, HAS_ENTITY = 2, HAS_WHOLE = 4, HAS_CHANGES = 8, HAS_TARGETS = 16, ALL_FLAGS = 31 };

enum { MAX_SECTION_HEADER_BYTES = 3 };

void amb_begin_inputs(amb_input_writer_t *section, amb_writer_t *payload, bool has_earlier) {
    size_t room = amb_writer_left(payload) < AMB_PAYLOAD_BYTES ? amb_writer_left(payload) : AMB_PAYLOAD_BYTES;
    section->payload = payload;
    section->body =
        amb_writer(section->bytes, room > MAX_SECTION_HEADER_BYTES ? room - MAX_SECTION_HEADER_BYTES : 0);
    section->previous = (amb_input_t){0};
    section->has_earlier = has_earlier;
}

static uint8_t data_flags(const amb_input_t *input, const amb_input_t *previous) {
    if (input->size != previous->size)
        return HAS_WHOLE;
    size_t changed = 0;
    for (size_t i = 0; i < input->size; i++)
        changed += input->data[i] != previous->data[i];
    return !changed ? 0 : (input->size + 7) / 8 + changed <= input->size ? HAS_CHANGES : HAS_WHOLE;
}

static void write_changes(amb_writer_t *body, const amb_input_t *input, const uint8_t *previous) {
    for (size_t i = 0; i < input->size; i++)
        amb_write_bits(body, input->data[i] != previous[i], 1);
    amb_write_align(body);
    for (size_t i = 0; i < input->size; i++)
        if (input->data[i] != previous[i])
            amb_write_u8(body, input->data[i]);
}

static void write_sized(amb_writer_t *body, const uint8_t *bytes, size_t size) {
    amb_write_varint(body, size);
    amb_write_bytes(body, bytes, size);
}

bool amb_write_input(amb_input_writer_t *section, const amb_input_t *input) {
    const amb_input_t *previous = &section->previous;
    amb_writer_t body = section->body;
    uint8_t flags = (uint8_t)(data_flags(input, previous) | (input->targets_size ? HAS_TARGETS : 0) |
                              (input->entity != previous->entity ? HAS_ENTITY : 0));
    if (!previous->number) {
        amb_write_u32(&body, input->number);
        flags |= section->has_earlier ? HAS_EARLIER : 0;
    }
    amb_write_u8(&body, flags);
    amb_write_svarint(&body, (int64_t)((uint64_t)input->shown_ns - (uint64_t)previous->shown_ns));
    if (flags & HAS_ENTITY)
        amb_write_varint(&body, input->entity);
    if (flags & HAS_WHOLE)
        write_sized(&body, input->data, input->size);
    if (flags & HAS_CHANGES)
        write_changes(&body, input, previous->data);
    if (flags & HAS_TARGETS)
        write_sized(&body, input->targets, input->targets_size);
    if (body.failed)
        return false;
    section->body = body;
    section->previous = *input;
    return true;
}

void amb_end_inputs(amb_input_writer_t *section) {
    size_t size = amb_writer_size(&section->body);
    if (size && amb_begin_section(section->payload, AMB_SECTION_INPUT, size))
        amb_write_bytes(section->payload, section->bytes, size);
}

static void read_whole(amb_input_reader_t *section, amb_reader_t *body) {
    section->input.size = (size_t)amb_read_varint(body);
    body->failed |= section->input.size > sizeof section->data;
    if (!body->failed)
        amb_read_bytes(body, section->data, section->input.size);
}

static void read_changes(amb_input_reader_t *section, amb_reader_t *body) {
    const uint8_t *mask = amb_read_span(body, (section->input.size + 7) / 8);
    for (size_t i = 0; mask && i < section->input.size; i++)
        if (mask[i / 8] >> i % 8 & 1)
            section->data[i] = amb_read_u8(body);
}

bool amb_read_input(amb_input_reader_t *section, amb_reader_t *body) {
    amb_input_t *input = &section->input;
    bool is_first = !input->number;
    if (body->failed || (!is_first && !amb_reader_left(body)))
        return false;
    input->number = is_first ? amb_read_u32(body) : amb_next_input_number(input->number);
    uint8_t flags = amb_read_u8(body);
    body->failed |= !input->number || flags > ALL_FLAGS || (flags & HAS_WHOLE && flags & HAS_CHANGES);
    section->has_earlier = !is_first || flags & HAS_EARLIER;
    input->shown_ns = (int64_t)((uint64_t)input->shown_ns + (uint64_t)amb_read_svarint(body));
    if (flags & HAS_ENTITY)
        input->entity = amb_read_varint(body);
    if (flags & HAS_WHOLE)
        read_whole(section, body);
    else if (flags & HAS_CHANGES)
        read_changes(section, body);
    input->data = section->data;
    input->targets_size = flags & HAS_TARGETS ? (size_t)amb_read_varint(body) : 0;
    input->targets = amb_read_span(body, input->targets_size);
    return !body->failed;
}

bool amb_write_input_ack_section(amb_writer_t *payload, uint32_t number) {
    if (!amb_begin_section(payload, AMB_SECTION_INPUT_ACK, sizeof number))
        return false;
    amb_write_u32(payload, number);
    return true;
}

uint32_t amb_read_input_ack(amb_reader_t *reader) {
    return amb_read_u32(reader);
}

bool amb_write_control_section(amb_writer_t *payload, const amb_pose_format_t *format,
                               const amb_control_t *control) {
    size_t size = amb_varint_size(control->entity) + sizeof control->last_input + sizeof control->time_ns +
                  amb_exact_pose_size(format);
    if (!amb_begin_section(payload, AMB_SECTION_CONTROL, size))
        return false;
    amb_write_varint(payload, control->entity);
    amb_write_u32(payload, control->last_input);
    amb_write_u64(payload, (uint64_t)control->time_ns);
    amb_write_exact_pose(payload, format, &control->pose);
    return true;
}

amb_control_t amb_read_control(amb_reader_t *reader, const amb_pose_format_t *format) {
    amb_control_t control = {.entity = amb_read_varint(reader)};
    control.last_input = amb_read_u32(reader);
    control.time_ns = (int64_t)amb_read_u64(reader);
    control.pose = amb_read_exact_pose(reader, format);
    return control;
}
