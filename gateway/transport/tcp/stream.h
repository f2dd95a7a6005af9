// The bytes of one accepted TCP connection, with or without TLS. It keeps what the socket does not take, and
// reads a bounded amount in each turn of the loop.
#pragma once

#include "base/array.h"

#include <uv.h>

struct ssl_st;
struct ssl_ctx_st;

typedef struct stream stream_t;

// All are called from the loop, never from inside a call on the stream.
typedef struct stream_events {
    void (*on_bytes)(stream_t *stream, const uint8_t *bytes, size_t size);
    void (*on_drained)(stream_t *stream); // the socket has taken what a flush left unsent
    void (*on_closed)(stream_t *stream);  // the last event, after which the stream may be freed
} stream_events_t;

typedef enum stream_phase {
    STREAM_OPEN,
    STREAM_FINISHING, // writes what is unsent
    STREAM_LINGERING, // has written everything, and waits for the peer to close
    STREAM_CLOSED,
} stream_phase_t;

struct stream {
    uv_poll_t poll;
    int descriptor, polled_events;
    struct ssl_st *tls;
    const stream_events_t *events;
    stream_phase_t phase;
    bool owes_answer; // the owner sets it, so that the end of input does not close an open stream
    bool input_ended, output_failed, tls_read_wants_to_write;
    amb_buffer_t output;
    size_t output_sent;
};

// `tls` is NULL for plain TCP. On success the stream owns the descriptor, and stays in place until on_closed.
bool stream_open(stream_t *stream, uv_loop_t *loop, int descriptor, struct ssl_ctx_st *tls,
                 const stream_events_t *events);

// Queues bytes, unless the stream is no longer open. Without memory it aborts the stream and returns false.
bool stream_write(stream_t *stream, const void *bytes, size_t size);
// Gives the socket as much as it takes. The rest follows by itself.
void stream_flush(stream_t *stream);

static inline size_t stream_unsent_bytes(const stream_t *stream) {
    return stream->output.count - stream->output_sent;
}

// Sends what is queued and then the end of the stream. Input is discarded until the peer closes, because
// closing a socket with unread input resets the connection, and the peer would lose the last bytes.
void stream_finish(stream_t *stream);
// Closes the socket at once. Safe from anywhere, and more than once.
void stream_abort(stream_t *stream);
