// A server's side of RFC 6455's frames. wslay reads and writes them, and this holds a client to the rules on
// masks, fragments and control frames. No I/O, and a message is never held whole.
#pragma once

#include <stdbool.h>
#include <wslay/wslay.h>

enum { FRAME_MAX_CONTROL_BYTES = 125 };

// What was read: a piece of a message, a whole control frame, or a breach of the rules.
typedef struct frame_piece {
    uint8_t opcode; // that of its message, for a piece of a continuation frame
    const uint8_t *bytes;
    size_t size;
    bool is_last;        // of its message
    uint16_t status;     // of a Close frame, if it has one; or with which to close after a problem
    const char *problem; // static text, or NULL. Read nothing after a problem
} frame_piece_t;

// Takes every byte.
typedef void (*frames_write_fn)(void *context, const uint8_t *bytes, size_t size);

// A zeroed one is closed. An open one must stay in place.
typedef struct frames {
    wslay_frame_context_ptr codec;
    frames_write_fn write;
    void *context;

    const uint8_t *input;
    size_t input_size;
    uint64_t frame_bytes_read;
    uint8_t message_opcode; // of the unfinished message, or 0
    uint8_t control[FRAME_MAX_CONTROL_BYTES];
} frames_t;

bool frames_open(frames_t *frames, frames_write_fn write, void *context);
void frames_close(frames_t *frames);

// Borrows the bytes until frames_next returns false.
void frames_feed(frames_t *frames, const uint8_t *bytes, size_t size);
// The piece lives until the next call.
bool frames_next(frames_t *frames, frame_piece_t *piece);

// Writes one whole message or control frame.
void frames_write(frames_t *frames, uint8_t opcode, const uint8_t *bytes, size_t size);
// A status of 0 makes an empty frame. A long reason is cut.
void frames_write_close(frames_t *frames, uint16_t status, const char *reason);
