#include "proto/messages/event.h"

#include "proto/limits.h"
#include "proto/payload.h"

size_t amb_event_body_size(const amb_event_message_t *event) {
    return amb_varint_size(event->entity) + amb_varint_size(event->kind) + sizeof event->time_ns +
           amb_varint_size(event->number) + event->size;
}

void amb_write_event_head(amb_writer_t *writer, const amb_event_message_t *event) {
    amb_write_varint(writer, event->entity);
    amb_write_varint(writer, event->kind);
    amb_write_u64(writer, (uint64_t)event->time_ns);
    amb_write_varint(writer, event->number);
}

bool amb_write_event_section(amb_writer_t *payload, const amb_event_message_t *event) {
    if (!amb_begin_section(payload, AMB_SECTION_EVENT, amb_event_body_size(event)))
        return false;
    amb_write_event_head(payload, event);
    amb_write_bytes(payload, event->data, event->size);
    return true;
}

amb_event_message_t amb_read_event(amb_reader_t *reader) {
    amb_event_message_t event = {.entity = amb_read_varint(reader)};
    event.kind = amb_read_varint(reader);
    event.time_ns = (int64_t)amb_read_u64(reader);
    event.number = amb_read_varint(reader);
    event.size = amb_reader_left(reader);
    event.data = amb_read_span(reader, event.size);
    reader->failed |= event.size > AMB_MAX_MESSAGE_BYTES;
    return event;
}

void amb_write_cursor(amb_writer_t *writer, amb_cursor_t cursor) {
    amb_write_u64(writer, cursor.source);
    amb_write_varint(writer, cursor.number);
}

amb_cursor_t amb_read_cursor(amb_reader_t *reader) {
    amb_cursor_t cursor = {.source = amb_read_u64(reader)};
    cursor.number = amb_read_varint(reader);
    return cursor;
}
