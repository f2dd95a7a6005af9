// A TCP connection between a worker and a gateway: two pipes that deliver in order, late or in pieces.
#pragma once

#include "gateway/core/gateway.h"
#include "tests/sim/fleet/wiretap.h"

// The network between one worker and one gateway. It outlasts their connections.
typedef struct wiring {
    double delay_s, jitter_s;
    size_t buffer_bytes; // in flight each way; 1 MiB
    bool choppy;         // reads and writes move a random part of what they could
    bool stalled;        // nothing passes, not even a connection's start or end

    // If set, each sees every message, may change it, and returns false to lose it. The ends
    // notice nothing, because what passes is sealed anew.
    bool (*edit_to_gateway)(Amb__Link__ToGateway *message);
    bool (*edit_to_worker)(Amb__Link__ToWorker *message);
} wiring_t;

typedef struct burst {
    size_t size;
    int64_t due_ns;
} burst_t;

typedef struct pipe {
    amb_buffer_t bytes;
    AMB_ARRAY(burst_t) bursts;
    wiretap_t tap;
    bool is_edited; // from then on, only `resealed` adds to `bytes`
    amb_link_output_t resealed;
    bool closed; // by the writer
} pipe_t;

typedef struct link {
    int descriptor; // the worker's
    struct sim_worker *worker;
    struct sim_gateway *gateway;
    wiring_t *wiring;
    worker_t *accepted; // the core's end, while it is open
    pipe_t to_gateway, to_worker;
    bool reset;
} link_t;

link_t *link_dial(struct sim_worker *worker, struct sim_gateway *gateway);
// Frees the links that both ends have closed.
void links_collect(void);

// Both return how many bytes moved, or AMBIT_ENOTCONNECTED once the connection has ended.
ptrdiff_t link_write(link_t *link, pipe_t *pipe, const void *bytes, size_t size);
ptrdiff_t link_read(link_t *link, pipe_t *pipe, void *bytes, size_t capacity);

// Adds frames, or any other plain bytes, as if the pipe's writer had. They are sealed once there are keys.
void link_write_plain(link_t *link, pipe_t *pipe, const void *bytes, size_t size);
// Adds a frame of the opening, or any other bytes that are not to be sealed.
void link_write_unsealed(link_t *link, pipe_t *pipe, const void *bytes, size_t size);
// A link learns its keys from the gateway's core. A test that plays the gateway gives them here.
void link_set_keys(link_t *link, const amb_record_key_t *to_gateway, const amb_record_key_t *to_worker);

// Resets the connection, if there is one, and loses what was in flight. NULL stands for every gateway.
void cut_link(struct sim_worker *worker, struct sim_gateway *gateway);
// Sends a message as if the worker's library had. The link must be open and not choppy.
void inject(struct sim_worker *worker, struct sim_gateway *gateway, const Amb__Link__ToGateway *message);
