// Everything that the worker library asks of the operating system, as a table of functions. A test supplies
// its own table to run a whole fleet in one thread, with no socket and no clock. Only `wait` may block.
#pragma once

#include "base/address.h"

#include <ambit/worker.h>

typedef struct amb_io_watch {
    int connection;
    bool read, write;
} amb_io_watch_t;

typedef struct amb_worker_io {
    void *context;
    int64_t (*monotonic_ns)(void *context);
    int64_t (*unix_ns)(void *context);
    // For nonces, the incarnation, seat numbers and the jitter of retries.
    void (*random)(void *context, void *bytes, size_t size);

    // Resolves a host that is not numeric. Returns how many addresses it wrote, an error, or 0 while the
    // lookup is under way. The call after an answer starts a new lookup.
    int (*look_up)(void *context, const char *host, uint16_t port, amb_address_t *addresses, size_t capacity);

    // Returns a descriptor (0 or more) without waiting for the connection to complete, or an error.
    int (*connect)(void *context, const amb_address_t *address);
    // These return how many bytes they moved, 0 if they would block, or an error once the connection has
    // ended.
    ptrdiff_t (*read)(void *context, int connection, void *bytes, size_t capacity);
    ptrdiff_t (*write)(void *context, int connection, const void *bytes, size_t size);
    void (*close)(void *context, int connection);

    // The rest may be NULL. Without `wait`, ambit_worker_wait and ambit_worker_flush poll once.
    void (*wait)(void *context, const amb_io_watch_t *watches, size_t count, uint32_t timeout_ms);
    // The system's words for the latest error.
    const char *(*explain)(void *context);
    // Called by ambit_worker_close, and by an open that fails.
    void (*release)(void *context);
} amb_worker_io_t;

// Sockets, the system's clocks, and a thread for each name being looked up. AMBIT_ENOMEM or AMBIT_ESYSTEM.
int amb_system_io_open(amb_worker_io_t *io);

static inline const char *amb_io_explain(const amb_worker_io_t *io, int error) {
    return io->explain ? io->explain(io->context) : ambit_strerror(error);
}
