// What a stranger may send to the HTTP port or the WebSocket port: a request, and then frames. The first byte
// is the size of the pieces in which the rest arrives. What is read does not depend on that size, and stays
// within the limits.
#include "tests/fuzz/support/fuzz.h"

#include "gateway/http/request_head.h"
#include "gateway/transport/websocket/frames.h"

static void note(amb_buffer_t *transcript, const void *bytes, size_t size) {
    EXPECT(!size || amb_buffer_append(transcript, bytes, size));
}

static void note_request(amb_buffer_t *transcript, const request_reader_t *reader) {
    EXPECT(reader->has_head && reader->body.count <= REQUEST_MAX_BODY_BYTES &&
           reader->target.count + reader->headers.count <= REQUEST_MAX_HEAD_BYTES);
    request_t request;
    memset(&request, 0, sizeof request);
    response_t refusal = {0};
    EXPECT(request_head_read(reader, &request, &refusal) || refusal.status == 400 || refusal.status == 414);
    amb_array_free(&refusal.body);
    note(transcript, &request, sizeof request);
    note(transcript, reader->body.items, reader->body.count);
}

// False after a problem.
static bool note_frames(amb_buffer_t *transcript, frames_t *frames, const uint8_t *bytes, size_t size) {
    frames_feed(frames, bytes, size);
    for (frame_piece_t piece; frames_next(frames, &piece);) {
        if (piece.problem) {
            note(transcript, piece.problem, strlen(piece.problem));
            return false;
        }
        EXPECT(!wslay_is_ctrl_frame(piece.opcode) ||
               (piece.is_last && piece.size <= FRAME_MAX_CONTROL_BYTES));
        note(transcript, piece.bytes, piece.size);
        note(transcript, &piece.opcode, piece.is_last);
    }
    return true;
}

// Empty unless there is a good request.
static amb_buffer_t read_in_pieces(const uint8_t *bytes, size_t size, size_t piece_bytes) {
    amb_buffer_t transcript = {0};
    request_reader_t reader;
    request_reader_init(&reader);
    size_t at = 0;
    while (at < size && !reader.is_done) {
        size_t given = size - at < piece_bytes ? size - at : piece_bytes;
        size_t taken = request_reader_feed(&reader, bytes + at, given);
        EXPECT(taken == given || (taken < given && reader.is_done));
        at += taken;
    }
    EXPECT(!reader.problem == !reader.problem_status);
    bool is_good = reader.is_done && !reader.problem;
    if (is_good)
        note_request(&transcript, &reader);
    frames_t frames;
    EXPECT(frames_open(&frames, NULL, NULL));
    for (; is_good && at < size; at += piece_bytes)
        is_good =
            note_frames(&transcript, &frames, bytes + at, size - at < piece_bytes ? size - at : piece_bytes);
    frames_close(&frames);
    request_reader_free(&reader);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    amb_buffer_t whole = read_in_pieces(data + 1, size - 1, size);
    amb_buffer_t cut = read_in_pieces(data + 1, size - 1, *data + 1u);
    EXPECT(whole.count == cut.count && (!cut.count || !memcmp(whole.items, cut.items, cut.count)));
    amb_array_free(&whole);
    amb_array_free(&cut);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char *const REQUESTS[] = {
        "GET /v1/explain?player=7&entity=%34+2 HTTP/1.1\r\nHost: a\r\nOrigin:\r\nForwarded: b \r\n\r\n",
        "GET http://[::1]:80/stats HTTP/1.0\r\nSec-Fetch-Site: none\r\nSec-Fetch-Site: none\r\n\r\n",
        "CONNECT a:1 HTTP/1.1\r\n\r\n",
        "POST /v1/tokens HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2\r\n\r\n{}",
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;a=b\r\n{\r\n1\r\n}\r\n0\r\nHost: a\r\n\r\n",
        ("GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
         "\x02\x82maskAB\x89\x83maskPIN\x80\x81maskC\x88\x84mask\x6e\x89ok"),
    };
    enum { COUNT = sizeof REQUESTS / sizeof *REQUESTS, PIECE_SIZES = 8 };
    if (number >= COUNT * PIECE_SIZES)
        return false;
    const char *request = REQUESTS[number % COUNT];
    EXPECT(amb_array_push(seed, (uint8_t)(number / COUNT)) &&
           amb_buffer_append(seed, request, strlen(request)));
    return true;
}
