// The gateway's core, as the transports see it. It has no socket and no clock: bytes and monotonic time go
// in, and bytes come out. Every call is made from one thread; only the clients' turns spread over more.
#pragma once

#include "base/log.h"
#include "gateway/core/counters.h"
#include "gateway/core/sessions/admission.h"
#include "gateway/core/workers/member.h"
#include "gateway/core/world/settings.h"
#include "proto/keys.h"

typedef struct gateway gateway_t;
typedef struct client client_t;
typedef struct worker worker_t;

enum { GATEWAY_MAX_THREADS = 64 };

typedef enum placement_mode { PLACEMENT_AREA, PLACEMENT_OFF } placement_mode_t;

typedef struct gateway_limits {
    uint32_t clients, workers, instances, entities;
    uint32_t client_queue_bytes; // reliable events that wait for one client
    uint32_t client_upload;      // bytes a second from one client
    uint32_t worker_queue_bytes; // frames that wait for one worker
    double worker_timeout_s;
    double resume_lifetime_s;
    placement_mode_t placement;
    uint32_t crowd; // players who stay together however uneven that makes the load
} gateway_limits_t;

typedef struct gateway_keys {
    uint8_t token_key[AMBIT_KEY_BYTES]; // seals the tokens that the gateway makes
    amb_key_ring_t secrets;             // a worker may prove any one of them
} gateway_keys_t;

// The part of the gateway's entry in the roster that never changes. See member_t.
typedef struct gateway_identity {
    char pool[AMB_NAME_BYTES];
    amb_address_list_t addresses;
    char urls[MEMBER_URLS_BYTES], http[MEMBER_HTTP_BYTES];
} gateway_identity_t;

typedef struct gateway_options {
    const world_settings_t *worlds; // copied
    size_t world_count;
    gateway_limits_t limits;
    gateway_keys_t keys;
    gateway_identity_t identity;
    amb_log_t log;
    bool portable_kernel; // do not use AVX2
    bool validate;        // run every module's validator after each tick
    uint32_t first_tick;  // where tick and sequence counters start; tests start them just below the wrap

    void *context;
    // A link has output, or has finished. Do not call back into the core from here.
    void (*wake_worker)(void *context, void *link);
    // Calls job(argument, thread) for each thread below `threads`, at once, and returns when all have ended.
    // Thread 0 is the calling thread. May be NULL with one thread; small ticks use thread 0 without it.
    void (*run_threads)(void *context, void (*job)(void *argument, unsigned thread), void *argument);
    unsigned threads;
} gateway_options_t;

gateway_options_t gateway_defaults(void);
int gateway_open(const gateway_options_t *options, gateway_t **gateway);
// Frees everything, the clients and workers that remain too, and calls no callback.
void gateway_close(gateway_t *gateway);

// Does what is due: subscriptions, ticks, timeouts. Call it after a worker's bytes and at the time that it
// returns, and then flush what the transports were given. Clients' payloads do not call for it.
int64_t gateway_advance(gateway_t *gateway, int64_t now_ns, int64_t unix_s);

// The core never takes the gateway's own lateness for a client's, and these three calls tell it of that
// lateness. A caller that is never late need not make them.
// The last payload of the gateway_advance at `advanced_ns` has left at `now_ns`.
void gateway_note_sent(gateway_t *gateway, int64_t advanced_ns, int64_t now_ns);
// Every socket has been read for what arrived before `until_ns`.
void gateway_note_read(gateway_t *gateway, int64_t until_ns);
// The clients' socket was full, and has dropped datagrams. Say so before passing on any that came later.
void gateway_note_overflow(gateway_t *gateway, int64_t now_ns);
// What gateway_note_read was last told, or `now_ns` if that is earlier. A peer's silence counts up to here.
int64_t gateway_read_until_ns(const gateway_t *gateway, int64_t now_ns);

// Clients, workers and instances beyond the new limits stay.
void gateway_set_limits(gateway_t *gateway, const gateway_limits_t *limits);
// Adds a world, or retunes the one of that name under its players. Only the settings that reload may differ.
// False without memory.
bool gateway_set_world(gateway_t *gateway, const world_settings_t *settings);
// Connected clients get resume tokens under the new key. Open links stay.
void gateway_set_keys(gateway_t *gateway, const gateway_keys_t *keys);
// From now on, asks `clients_per_s` to resume elsewhere, and closes those that stay.
void gateway_drain(gateway_t *gateway, double clients_per_s);
// Tells every client and worker that the gateway is going away, in the next gateway_advance.
void gateway_dismiss(gateway_t *gateway);
// Set by the program, which can measure time. An overloaded gateway admits nobody.
void gateway_set_overloaded(gateway_t *gateway, bool overloaded);
// False when full, overloaded or draining.
bool gateway_admits(const gateway_t *gateway);
// Whether it has ever had as many workers as any other member of its pool, while all of those knew it.
bool gateway_is_known(const gateway_t *gateway);

// Transports add their own counts, from the main thread.
counters_t *gateway_counters(gateway_t *gateway);

// `link` is the transport's own, and `peer` is for logs. NULL without memory.
worker_t *gateway_worker_open(gateway_t *gateway, void *link, const char *peer, int64_t now_ns);
// Room for the link's next bytes, so that they need no copy; NULL without memory. Then say how many came.
uint8_t *gateway_worker_input(worker_t *worker, size_t size);
void gateway_worker_received(gateway_t *gateway, worker_t *worker, size_t size, int64_t now_ns);
// The next of what waits to be written. The bytes live until the next call into the core.
size_t gateway_worker_output(worker_t *worker, const uint8_t **bytes);
void gateway_worker_wrote(worker_t *worker, size_t size);
// True once the core has ended the link: write what output the socket takes, then close it.
bool gateway_worker_finished(const worker_t *worker);
// The transport calls it once for every link, however that ended. Frees the worker.
void gateway_worker_close(gateway_t *gateway, worker_t *worker, int64_t now_ns);

// NULL without memory or past the limit. A client that cannot be served is told why, and then closed.
client_t *gateway_client_open(gateway_t *gateway, const admission_t *admission, int64_t now_ns);
// Prefetches the memory that receiving will touch: first the client's own, and `again` what that points to.
void gateway_client_prefetch(const client_t *client, bool again);
// `time_ns` is when the payload arrived if the transport stamps arrivals, and otherwise the present.
// `was_overtaken`: something that the client sent later has arrived before it.
void gateway_client_receive(gateway_t *gateway, client_t *client, const uint8_t *payload, size_t size,
                            bool was_overtaken, int64_t time_ns);
// While its transport is backed up a client is sent nothing; afterwards it gets the latest state.
void gateway_client_set_blocked(client_t *client, bool blocked);
// The connection ended: on purpose if `quit`, or else the player may resume. Frees the client, and does not
// call the transport's close.
void gateway_client_close(gateway_t *gateway, client_t *client, bool quit, int64_t now_ns);
