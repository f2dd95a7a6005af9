// A game's event. The EVENT message (reliable) and the EVENT section (unreliable) have the same body.
// CURSORS, from a gateway, and HEARD, from a client, are runs of cursors. MISSED has no body.
#pragma once

#include "base/bytes.h"

enum {
    AMB_MAX_EVENT_HEAD_BYTES = 3 * AMB_MAX_VARINT_BYTES + 8,
    AMB_MAX_CURSOR_BYTES = 8 + AMB_MAX_VARINT_BYTES
};

typedef struct amb_event_message {
    uint64_t entity; // or 0
    uint64_t kind;
    int64_t time_ns;
    const uint8_t *data;
    size_t size;     // up to AMB_MAX_MESSAGE_BYTES
    uint64_t number; // among the events of the source that CURSORS named last, or 0 for none
} amb_event_message_t;

// The head and the data together.
size_t amb_event_body_size(const amb_event_message_t *event);
void amb_write_event_head(amb_writer_t *writer, const amb_event_message_t *event);
bool amb_write_event_section(amb_writer_t *payload, const amb_event_message_t *event);
amb_event_message_t amb_read_event(amb_reader_t *reader);

// A client has had its share of one source's events up to a number. A source is one worker in one world.
typedef struct amb_cursor {
    uint64_t source, number;
} amb_cursor_t;

void amb_write_cursor(amb_writer_t *writer, amb_cursor_t cursor);
amb_cursor_t amb_read_cursor(amb_reader_t *reader);
