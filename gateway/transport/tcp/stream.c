#include "gateway/transport/tcp/stream.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

enum {
    READ_BYTES =
        SSL3_RT_MAX_PLAIN_LENGTH, // a whole record, so that OpenSSL keeps none that a poll would miss
    TLS_RECORDS_PER_TURN = 64,
};

// What a read or a write gives in place of a count of bytes.
enum { WOULD_BLOCK = -1, ENDED = -2 };

static ssize_t socket_result(ssize_t result) {
    if (result > 0)
        return result;
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? WOULD_BLOCK : ENDED;
}

// A finished stream only discards its input, which needs no decrypting.
static bool reads_records(const stream_t *stream) {
    return stream->tls && stream->phase == STREAM_OPEN;
}

static ssize_t read_some(stream_t *stream, uint8_t bytes[READ_BYTES]) {
    stream->tls_read_wants_to_write = false;
    if (!reads_records(stream))
        return socket_result(recv(stream->descriptor, bytes, READ_BYTES, 0));
    ERR_clear_error();
    int size = SSL_read(stream->tls, bytes, READ_BYTES);
    if (size > 0)
        return size;
    int error = SSL_get_error(stream->tls, size);
    stream->tls_read_wants_to_write = error == SSL_ERROR_WANT_WRITE;
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE ? WOULD_BLOCK : ENDED;
}

static ssize_t write_some(stream_t *stream) {
    const uint8_t *bytes = stream->output.items + stream->output_sent;
    if (!stream->tls)
        return socket_result(send(stream->descriptor, bytes, stream_unsent_bytes(stream), MSG_NOSIGNAL));
    size_t written;
    ERR_clear_error();
    if (SSL_write_ex(stream->tls, bytes, stream_unsent_bytes(stream), &written))
        return (ssize_t)written;
    return SSL_get_error(stream->tls, 0) == SSL_ERROR_WANT_WRITE ? WOULD_BLOCK : ENDED;
}

static void on_ready(uv_poll_t *poll, int status, int events);

// Each change costs two system calls, so a stream whose socket takes everything makes none.
static void update_poll(stream_t *stream) {
    int events = (stream->input_ended ? 0 : UV_READABLE) |
                 (stream_unsent_bytes(stream) || stream->tls_read_wants_to_write ? UV_WRITABLE : 0);
    if (stream->phase == STREAM_CLOSED || events == stream->polled_events)
        return;
    stream->polled_events = events;
    uv_poll_start(&stream->poll, events, on_ready);
}

static void drop_output(stream_t *stream) {
    amb_array_free(&stream->output);
    stream->output_sent = 0;
}

static void end_output(stream_t *stream) {
    if (stream->tls && !stream->output_failed)
        SSL_shutdown(stream->tls);
    shutdown(stream->descriptor, SHUT_WR);
    stream->phase = STREAM_LINGERING;
}

// The peer's last words may still wait in the socket, so the stream closes only when reading comes to its
// end.
static void fail_output(stream_t *stream) {
    stream->output_failed = true;
    drop_output(stream);
    shutdown(stream->descriptor, SHUT_RDWR);
}

void stream_flush(stream_t *stream) {
    for (ssize_t written; stream_unsent_bytes(stream) && (written = write_some(stream)) != WOULD_BLOCK;) {
        if (written == ENDED)
            fail_output(stream);
        else
            stream->output_sent += (size_t)written;
    }
    if (!stream_unsent_bytes(stream)) {
        drop_output(stream);
        if (stream->phase == STREAM_FINISHING)
            end_output(stream);
    }
    if (stream->input_ended && stream->phase != STREAM_FINISHING && !stream->owes_answer)
        stream_abort(stream);
    update_poll(stream);
}

bool stream_write(stream_t *stream, const void *bytes, size_t size) {
    if (stream->phase != STREAM_OPEN || stream->output_failed || !size)
        return true;
    if (stream->output_sent) // or a peer that never quite catches up would make the buffer grow for ever
        amb_array_erase(&stream->output, 0, stream->output_sent);
    stream->output_sent = 0;
    if (amb_buffer_append(&stream->output, bytes, size))
        return true;
    stream_abort(stream);
    return false;
}

static void read_input(stream_t *stream) {
    uint8_t bytes[READ_BYTES];
    size_t total = 0;
    for (int records = 0; records < TLS_RECORDS_PER_TURN && total < READ_BYTES; records++) {
        ssize_t size = read_some(stream, bytes);
        stream->input_ended = size == ENDED;
        if (size < 0 || stream->phase != STREAM_OPEN)
            return;
        total += (size_t)size;
        stream->events->on_bytes(stream, bytes, (size_t)size);
        if (!reads_records(stream))
            return;
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    stream_t *stream = poll->data;
    bool was_backed_up = stream_unsent_bytes(stream);
    if (status < 0 || events & UV_READABLE || stream->tls_read_wants_to_write)
        read_input(stream);
    if (status < 0)
        stream_abort(stream);
    stream_flush(stream);
    if (was_backed_up && !stream_unsent_bytes(stream) && stream->phase == STREAM_OPEN)
        stream->events->on_drained(stream);
}

static SSL *accept_tls(SSL_CTX *context, int descriptor) {
    SSL *tls = SSL_new(context);
    if (!tls || !SSL_set_fd(tls, descriptor)) {
        SSL_free(tls);
        return NULL;
    }
    SSL_set_accept_state(tls);
    SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                          SSL_MODE_RELEASE_BUFFERS);
    SSL_clear_mode(tls, SSL_MODE_AUTO_RETRY); // or endless key updates would keep a read from returning
    return tls;
}

bool stream_open(stream_t *stream, uv_loop_t *loop, int descriptor, SSL_CTX *tls,
                 const stream_events_t *events) {
    *stream = (stream_t){.descriptor = descriptor, .events = events};
    if (tls && !(stream->tls = accept_tls(tls, descriptor)))
        return false;
    if (uv_poll_init_socket(loop, &stream->poll, descriptor)) {
        SSL_free(stream->tls);
        return false;
    }
    stream->poll.data = stream;
    update_poll(stream);
    return true;
}

void stream_finish(stream_t *stream) {
    if (stream->phase == STREAM_OPEN)
        stream->phase = STREAM_FINISHING;
    stream_flush(stream);
}

static void on_poll_closed(uv_handle_t *poll) {
    stream_t *stream = poll->data;
    SSL_free(stream->tls);
    stream->events->on_closed(stream);
}

void stream_abort(stream_t *stream) {
    if (stream->phase == STREAM_CLOSED)
        return;
    stream->phase = STREAM_CLOSED;
    drop_output(stream);
    uv_close((uv_handle_t *)&stream->poll, on_poll_closed);
    close(stream->descriptor);
}
