#include "gateway/transport/websocket/frames.h"

#include <openssl/asn1.h>
#include <string.h>

enum { STATUS_BYTES = 2 };

static ssize_t give_input(uint8_t *bytes, size_t capacity, int flags, void *context) {
    (void)flags;
    frames_t *frames = context;
    size_t size = frames->input_size < capacity ? frames->input_size : capacity;
    if (!size)
        return -1;
    memcpy(bytes, frames->input, size);
    frames->input += size;
    frames->input_size -= size;
    return (ssize_t)size;
}

static ssize_t take_output(const uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    const frames_t *frames = context;
    frames->write(frames->context, bytes, size);
    return (ssize_t)size;
}

bool frames_open(frames_t *frames, frames_write_fn write, void *context) {
    static const struct wslay_frame_callbacks CALLBACKS = {.send_callback = take_output,
                                                           .recv_callback = give_input};
    *frames = (frames_t){.write = write, .context = context};
    return wslay_frame_context_init(&frames->codec, &CALLBACKS, frames) == 0;
}

void frames_close(frames_t *frames) {
    wslay_frame_context_free(frames->codec);
    frames->codec = NULL;
}

void frames_feed(frames_t *frames, const uint8_t *bytes, size_t size) {
    frames->input = bytes;
    frames->input_size = size;
}

static frame_piece_t breach(const char *problem) {
    return (frame_piece_t){.status = WSLAY_CODE_PROTOCOL_ERROR, .problem = problem};
}

static const char *problem_of_header(const frames_t *frames, const struct wslay_frame_iocb *frame) {
    if (!frame->mask)
        return "a client must mask its frames";
    if (frame->rsv)
        return "a frame has a reserved bit set";
    switch (frame->opcode) {
    case WSLAY_CONTINUATION_FRAME:
        return frames->message_opcode ? NULL : "a continuation frame continues no message";
    case WSLAY_TEXT_FRAME:
    case WSLAY_BINARY_FRAME:
        return frames->message_opcode ? "a message began inside another" : NULL;
    case WSLAY_CONNECTION_CLOSE:
    case WSLAY_PING:
    case WSLAY_PONG:
        return NULL;
    default:
        return "a frame has a reserved opcode";
    }
}

// Section 7.4, with the statuses up to 1014 that were registered later.
static bool may_be_sent(unsigned status) {
    return (status >= 1000 && status <= 1003) || (status >= 1007 && status <= 1014) ||
           (status >= 3000 && status <= 4999);
}

static bool is_utf8(const uint8_t *bytes, size_t size) {
    return ASN1_mbstring_copy(NULL, bytes, (int)size, MBSTRING_UTF8, B_ASN1_UTF8STRING) > 0;
}

static frame_piece_t control_piece(uint8_t opcode, const uint8_t *bytes, size_t size) {
    frame_piece_t piece = {.opcode = opcode, .bytes = bytes, .size = size, .is_last = true};
    if (opcode != WSLAY_CONNECTION_CLOSE || !size)
        return piece;
    piece.status = size < STATUS_BYTES ? 0 : (uint16_t)(bytes[0] << 8 | bytes[1]);
    if (!may_be_sent(piece.status))
        return breach("a Close frame has no valid status");
    if (!is_utf8(bytes + STATUS_BYTES, size - STATUS_BYTES))
        return (frame_piece_t){.status = WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA,
                               .problem = "a Close frame's reason is not UTF-8"};
    return piece;
}

// False for a part of a control frame.
static bool make_piece(frames_t *frames, const struct wslay_frame_iocb *frame, frame_piece_t *piece) {
    uint64_t at = frames->frame_bytes_read;
    const char *problem = at ? NULL : problem_of_header(frames, frame);
    if (problem) {
        *piece = breach(problem);
        return true;
    }
    bool ends_frame = at + frame->data_length == frame->payload_length;
    frames->frame_bytes_read = ends_frame ? 0 : at + frame->data_length;
    if (wslay_is_ctrl_frame(frame->opcode)) { // wslay has refused any that is too long
        memcpy(frames->control + at, frame->data, frame->data_length);
        if (ends_frame)
            *piece = control_piece(frame->opcode, frames->control, frame->payload_length);
        return ends_frame;
    }
    *piece = (frame_piece_t){.opcode = frame->opcode ? frame->opcode : frames->message_opcode,
                             .bytes = frame->data,
                             .size = frame->data_length,
                             .is_last = ends_frame && frame->fin};
    frames->message_opcode = piece->is_last ? 0 : piece->opcode;
    return true;
}

bool frames_next(frames_t *frames, frame_piece_t *piece) {
    struct wslay_frame_iocb frame;
    ssize_t result;
    while ((result = wslay_frame_recv(frames->codec, &frame)) >= 0)
        if (make_piece(frames, &frame, piece))
            return true;
    if (result == WSLAY_ERR_WANT_READ)
        return false;
    *piece = breach("a frame's length is malformed, or a control frame is long or in fragments");
    return true;
}

void frames_write(frames_t *frames, uint8_t opcode, const uint8_t *bytes, size_t size) {
    struct wslay_frame_iocb frame = {
        .fin = 1, .opcode = opcode, .payload_length = size, .data = bytes, .data_length = size};
    wslay_frame_send(frames->codec, &frame);
}

void frames_write_close(frames_t *frames, uint16_t status, const char *reason) {
    uint8_t body[FRAME_MAX_CONTROL_BYTES] = {(uint8_t)(status >> 8), (uint8_t)status};
    size_t length = strnlen(reason, sizeof body - STATUS_BYTES);
    memcpy(body + STATUS_BYTES, reason, length);
    frames_write(frames, WSLAY_CONNECTION_CLOSE, body, status ? STATUS_BYTES + length : 0);
}
