#include "proto/commit_writer.h"

#include "base/bytes.h"

enum {
    SPLIT_AT_BYTES = 4 * 1024 * 1024, // with the largest item, still well within a frame
    MAX_FRAMING_BYTES = 256, // the end of one frame, and the starts of a frame, a Changes and an item

    // A length is not known until its message ends, so it gets a varint of fixed width.
    LENGTH_BYTES = 5,

};

static bool make_room(amb_commit_writer_t *writer, size_t item_size) {
    size_t wanted = writer->output->count + item_size + MAX_FRAMING_BYTES;
    if (!writer->error && wanted - writer->start > AMB_MAX_COMMIT_BYTES)
        writer->error = AMBIT_ELIMIT;
    if (!writer->error && !amb_array_reserve(writer->output, wanted))
        writer->error = AMBIT_ENOMEM;
    return !writer->error;
}

static amb_writer_t tail(const amb_commit_writer_t *writer) {
    amb_buffer_t *output = writer->output;
    return amb_writer(output->items + output->count, output->capacity - output->count);
}

static void write_tag(amb_writer_t *out, unsigned field, unsigned wire_type) {
    amb_write_varint(out, field << 3 | wire_type);
}

static void write_open_field(amb_writer_t *out, unsigned field) {
    write_tag(out, field, AMB_WIRE_DELIMITED);
    amb_write_bits(out, 0, 8 * LENGTH_BYTES);
}

// The field's tag, of one byte, is at `at`, and its message runs to the end of the output.
static void close_field(amb_buffer_t *output, size_t at) {
    size_t length = output->count - at - 1 - LENGTH_BYTES;
    for (size_t i = 0; i < LENGTH_BYTES; i++, length >>= 7)
        output->items[at + 1 + i] = (uint8_t)((length & 0x7f) | (i + 1 < LENGTH_BYTES ? 0x80 : 0));
}

static void open_frame(amb_commit_writer_t *writer) {
    amb_writer_t out = tail(writer);
    amb_write_u32(&out, 0);
    write_open_field(&out, AMB__LINK__TO_GATEWAY__BODY_COMMIT);
    write_tag(&out, AMB_COMMIT_TIME, AMB_WIRE_FIXED64);
    amb_write_u64(&out, (uint64_t)writer->time_ns);
    if (writer->stamp_ns) {
        write_tag(&out, AMB_COMMIT_STAMP, AMB_WIRE_VARINT);
        amb_write_varint(&out, (uint64_t)writer->stamp_ns);
    }
    writer->frame_at = writer->output->count;
    writer->output->count += amb_writer_size(&out);
    writer->in_frame = true;
}

static void close_changes(amb_commit_writer_t *writer) {
    if (writer->in_changes)
        close_field(writer->output, writer->changes_at);
    writer->in_changes = false;
}

static void close_frame(amb_commit_writer_t *writer, bool more) {
    close_changes(writer);
    amb_buffer_t *output = writer->output;
    if (more) {
        amb_writer_t out = tail(writer);
        write_tag(&out, AMB_COMMIT_MORE, AMB_WIRE_VARINT);
        amb_write_varint(&out, 1);
        output->count += amb_writer_size(&out);
    }
    close_field(output, writer->frame_at + AMB_FRAME_HEADER_BYTES);
    amb_writer_t header = amb_writer(output->items + writer->frame_at, AMB_FRAME_HEADER_BYTES);
    amb_write_u32(&header, (uint32_t)(output->count - writer->frame_at - AMB_FRAME_HEADER_BYTES));
    writer->in_frame = false;
}

static void open_changes(amb_commit_writer_t *writer) {
    amb_writer_t out = tail(writer);
    write_open_field(&out, AMB_COMMIT_CHANGES);
    write_tag(&out, AMB_CHANGES_WORLD, AMB_WIRE_DELIMITED);
    amb_write_varint(&out, strlen(writer->world));
    amb_write_bytes(&out, writer->world, strlen(writer->world));
    write_tag(&out, AMB_CHANGES_ANSWERS, AMB_WIRE_VARINT);
    amb_write_varint(&out, writer->answers);
    writer->changes_at = writer->output->count;
    writer->output->count += amb_writer_size(&out);
    writer->in_changes = true;
}

static void enter_section(amb_commit_writer_t *writer, amb_commit_section_t section) {
    if (section == AMB_CHANGES_PATCHES)
        section = AMB_CHANGES_ENTITIES;
    if (writer->in_frame && writer->output->count - writer->frame_at > SPLIT_AT_BYTES)
        close_frame(writer, true);
    // A Changes has one Poses and one Progress, and any number of the rest.
    bool is_single = section == AMB_CHANGES_POSES || section == AMB_CHANGES_PROGRESS;
    if (section < writer->section || (is_single && writer->section == section))
        close_changes(writer);
    if (!writer->in_frame)
        open_frame(writer);
    if (!writer->in_changes)
        open_changes(writer);
    writer->section = section;
}

uint8_t *amb_commit_add_space(amb_commit_writer_t *writer, amb_commit_section_t section, size_t size) {
    if (!make_room(writer, size))
        return NULL;
    enter_section(writer, section);
    amb_writer_t out = tail(writer);
    write_tag(&out, section, AMB_WIRE_DELIMITED);
    amb_write_varint(&out, size);
    writer->output->count += amb_writer_size(&out) + size;
    return writer->output->items + writer->output->count - size;
}

void amb_commit_begin(amb_commit_writer_t *writer, amb_buffer_t *output, int64_t time_ns) {
    *writer = (amb_commit_writer_t){.output = output, .time_ns = time_ns, .start = output->count};
}

void amb_commit_world(amb_commit_writer_t *writer, const char *world, uint64_t answers, bool even_if_empty) {
    close_changes(writer);
    writer->world = world;
    writer->answers = answers;
    if (even_if_empty && make_room(writer, 0))
        enter_section(writer, AMB_CHANGES_ENTITIES);
}

void amb_commit_add(amb_commit_writer_t *writer, amb_commit_section_t section, const ProtobufCMessage *item) {
    uint8_t *bytes = amb_commit_add_space(writer, section, protobuf_c_message_get_packed_size(item));
    if (bytes)
        protobuf_c_message_pack(item, bytes);
}

void amb_commit_add_packed(amb_commit_writer_t *writer, amb_commit_section_t section, const uint8_t *item,
                           size_t size) {
    uint8_t *bytes = amb_commit_add_space(writer, section, size);
    if (bytes)
        memcpy(bytes, item, size);
}

bool amb_commit_add_fields(amb_commit_writer_t *writer, amb_commit_section_t section,
                           amb_packed_field_t *fields, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += 1 + amb_varint_size(fields[i].size) + fields[i].size;
    uint8_t *at = amb_commit_add_space(writer, section, size);
    for (size_t i = 0; at && i < count; i++) {
        amb_writer_t head = amb_writer(at, 1 + amb_varint_size(fields[i].size));
        write_tag(&head, fields[i].number, AMB_WIRE_DELIMITED);
        amb_write_varint(&head, fields[i].size);
        fields[i].bytes = at + head.capacity;
        at = fields[i].bytes + fields[i].size;
    }
    return at != NULL;
}

int amb_commit_end(amb_commit_writer_t *writer, bool even_if_empty) {
    if (even_if_empty && !writer->in_frame && make_room(writer, 0))
        open_frame(writer);
    if (writer->error)
        writer->output->count = writer->start;
    else if (writer->in_frame)
        close_frame(writer, false);
    writer->output = NULL;
    return writer->error;
}
