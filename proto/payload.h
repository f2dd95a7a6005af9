// The framing of a payload between a gateway and a client: its header, its sections, and the ACK section.
// docs/client-protocol.md is the specification.
#pragma once

#include "base/bytes.h"
#include "base/durations.h"
#include "proto/limits.h"
#include "proto/versions.h"

enum {
    AMB_DELAYED_ACK_MS =
        250,             // how long a client may delay its ack of a payload with AMB_PAYLOAD_ACK_MAY_WAIT
    AMB_ACK_WINDOW = 32, // how many payloads before the newest an ack covers
    AMB_PAST_TICKS = 1 << 20, // a tick this far before another counts as newer: the counter has wrapped
};

// The flags of a header.
enum { AMB_PAYLOAD_LAST_OF_TICK = 1, AMB_PAYLOAD_ACK_MAY_WAIT = 2 };

typedef enum amb_section {
    AMB_SECTION_ACK = 1,
    AMB_SECTION_STREAM_ACK = 2,
    AMB_SECTION_SEGMENT = 3,
    AMB_SECTION_INPUT = 4,
    AMB_SECTION_INPUT_ACK = 5,
    AMB_SECTION_EVENT = 6,
    AMB_SECTION_CONTROL = 7,
    AMB_SECTION_CLOSE = 8,
    AMB_SECTION_POSES = 9,
} amb_section_t;

// The types of the messages in the two reliable streams.
typedef enum amb_client_message {
    AMB_MESSAGE_HELLO = 1,
    AMB_MESSAGE_FOCI = 2,
    AMB_MESSAGE_MESSAGE = 3,
    AMB_MESSAGE_RENEW = 4,
    AMB_MESSAGE_HEARD = 5,
} amb_client_message_t;

typedef enum amb_gateway_message {
    AMB_MESSAGE_WORLD = 1,
    AMB_MESSAGE_SEAT = 2,
    AMB_MESSAGE_ENTITIES = 3,
    AMB_MESSAGE_LEAVES = 4,
    AMB_MESSAGE_FIELD = 5,
    AMB_MESSAGE_EVENT = 6,
    AMB_MESSAGE_VIEW = 7,
    AMB_MESSAGE_NOTICE = 8,
    AMB_MESSAGE_RESUME_TOKEN = 9,
    AMB_MESSAGE_MOVE_ON = 10,
    AMB_MESSAGE_RECEIPT = 11,
    AMB_MESSAGE_CURSORS = 12,
    AMB_MESSAGE_MISSED = 13,
    AMB_MESSAGE_SCHEMA = 14,
    AMB_MESSAGE_COUNTS = 15,
    AMB_MESSAGE_URLS = 20,
} amb_gateway_message_t;

typedef struct amb_payload_header {
    uint8_t flags;
    uint16_t sequence;
    uint32_t tick;
    uint8_t world_serial;
    int64_t time_ns;
} amb_payload_header_t;

void amb_write_payload_header(amb_writer_t *payload, const amb_payload_header_t *header);
amb_payload_header_t amb_read_payload_header(amb_reader_t *payload);

// With the section's type and length.
static inline size_t amb_section_size(size_t body_size) {
    return 1 + amb_varint_size(body_size) + body_size;
}

// Writes a section's type and length if a body of `size` fits after them; the caller writes the body.
bool amb_begin_section(amb_writer_t *payload, amb_section_t type, size_t size);
// False at the end of the payload, or with payload->failed when a section overruns it.
bool amb_next_section(amb_reader_t *payload, uint8_t *type, amb_reader_t *body);

typedef struct amb_ack {
    uint16_t newest;  // the newest sequence number that has arrived
    uint32_t mask;    // bit n: newest - 1 - n has arrived
    uint8_t delay_ms; // since the newest arrived
} amb_ack_t;

// Adds a sequence number to a receiver's ack, which starts as {.newest = the first sequence received}.
void amb_ack_note(amb_ack_t *ack, uint16_t sequence);
bool amb_ack_covers(const amb_ack_t *ack, uint16_t sequence);
bool amb_write_ack_section(amb_writer_t *payload, const amb_ack_t *ack);
amb_ack_t amb_read_ack(amb_reader_t *body);

void amb_write_text(amb_writer_t *writer, const char *text);
// Cuts the text to fit `capacity`, with its terminator.
void amb_read_text(amb_reader_t *reader, char *text, size_t capacity);
