// The two directions of a worker link. The frames of the opening travel in the clear. Once there is a key,
// the stream of frames is cut into records, and each is sealed under its number, so that a record opens only
// in its own place. Sealing and opening move the bytes from one buffer to the next; nothing else copies them.
#pragma once

#include "base/array.h"
#include "proto/limits.h"

struct ProtobufCMessage; // not included, since the whole of the gateway's core sees this header

enum {
    AMB_RECORD_KEY_BYTES = 32,
    AMB_RECORD_TAG_BYTES = 16,
    AMB_RECORD_OVERHEAD_BYTES = AMB_FRAME_HEADER_BYTES + AMB_RECORD_TAG_BYTES,
    AMB_MAX_RECORD_PLAIN_BYTES = 16 * 1024,
};

typedef struct amb_record_key {
    bool is_set;
    uint64_t next_number;
    uint8_t bytes[AMB_RECORD_KEY_BYTES];
} amb_record_key_t;

// A zeroed one is ready, and so is one that was freed.
typedef struct amb_link_output {
    amb_record_key_t key;
    amb_buffer_t frames; // the owner appends whole frames, which wait here until there is a key
    size_t sealed;       // an offset into `frames`
    amb_buffer_t wire;
    size_t written; // an offset into `wire`
} amb_link_output_t;

// Queues a frame of the opening, or a refusal in place of one. Errors are those of amb_append_frame.
int amb_output_add_opening(amb_link_output_t *output, const struct ProtobufCMessage *message);
// Returns how many bytes to write next, and seals more once the last have been written.
size_t amb_output_next(amb_link_output_t *output, const uint8_t **bytes);
void amb_output_wrote(amb_link_output_t *output, size_t size);
void amb_output_free(amb_link_output_t *output);

static inline size_t amb_output_unsent(const amb_link_output_t *output) {
    return output->frames.count - output->sealed + output->wire.count - output->written;
}

// A zeroed one is ready, and so is one that was freed.
typedef struct amb_link_input {
    amb_record_key_t key;
    amb_buffer_t wire;
    size_t taken;        // an offset into `wire`
    amb_buffer_t frames; // what the records held; the owner erases what it has read
} amb_link_input_t;

// Room for `size` more bytes from the network, or NULL without memory. Then say how many came.
uint8_t *amb_input_room(amb_link_input_t *input, size_t size);
void amb_input_received(amb_link_input_t *input, size_t size);
// Takes a frame of the opening, with the results of amb_peek_frame. *message lives until the next room is
// made.
int amb_input_take_opening(amb_link_input_t *input, const uint8_t **message, size_t *size);
// Opens the next record onto the end of `frames`. Returns 1, 0 if no record is whole yet, AMBIT_ENOMEM, or
// AMBIT_EPROTOCOL for bytes that the other end did not send in this place.
int amb_input_open_record(amb_link_input_t *input);
void amb_input_free(amb_link_input_t *input);

// What either end says of that AMBIT_EPROTOCOL, given key.next_number.
#define AMB_BAD_RECORD_FORMAT                                                                                \
    "record %llu is not authentic: something on the way has changed, dropped, repeated or reordered bytes"
