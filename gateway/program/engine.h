// Drives the core on the loop. Each time the loop is about to wait, it advances the core if that is due, and
// sends whatever the core has made, so one turn's reading leads to at most one tick.
#pragma once

#include "gateway/program/huge_pages.h"
#include "gateway/program/overload.h"
#include "gateway/program/ports.h"
#include "gateway/program/thread_pool.h"
#include "gateway/transport/udp/udp.h"
#include "gateway/transport/websocket/websocket.h"
#include "gateway/transport/workers/worker_links.h"

// Zero it. It must stay in place until engine_finish.
typedef struct engine {
    gateway_t *gateway;
    amb_token_gate_t *gate;
    worker_links_t links;
    udp_transport_t *udp;
    websocket_t *websocket; // NULL when off
    thread_pool_t *threads;
    amb_log_t log;

    bool driving;
    huge_pages_t huge_pages;
    uv_prepare_t before_waiting;
    uv_timer_t alarm;
    int64_t due_ns, ticking_ns;
    int64_t polled_ns;        // when the loop last began to wait for its sockets
    int64_t reading_until_ns; // clients' backlogs may put the next advance off until then
    uint64_t bytes_received;  // from clients, at polled_ns
    overload_t overload;
    histogram_t tick_s;
    uint64_t drops[AMB_DROP_COUNT];
} engine_t;

// Serves native clients and workers. Call engine_stop whether or not it succeeds.
bool engine_start(engine_t *engine, uv_loop_t *loop, const settings_t *settings, ports_t *ports,
                  amb_log_t log);
// `identity` is NULL for plain TCP.
bool engine_start_websocket(engine_t *engine, const settings_t *settings, listener_t *listener,
                            const tls_identity_t *identity, size_t max_connections);
// Starts a listener whose failures the core counts.
bool engine_listen(engine_t *engine, listener_t *listener, accept_fn accept, void *context);
// Takes the settings that reload, but for the worlds.
void engine_reload(engine_t *engine, const settings_t *settings, size_t max_websocket_connections);
// Asks for an advance in this turn of the loop.
void engine_hurry(engine_t *engine);
// No worker or client is connected any more.
bool engine_is_deserted(const engine_t *engine);
// Closes every connection and the core. Run the loop dry, and then call engine_finish.
void engine_stop(engine_t *engine);
void engine_finish(engine_t *engine);
