#include "gateway/program/engine.h"

#include "gateway/core/report.h"
#include "gateway/http/readings.h"
#include "gateway/program/identity.h"
#include "proto/token.h"

#include <sodium.h>
#include <time.h>

enum { MAX_REMEMBERED_TOKENS = 1 << 20, NS_PER_MS = 1000000, MAX_SLEEP_MS = 250, TICK_TO_READING_RATIO = 4 };

typedef struct thread_work {
    udp_transport_t *udp;
    thread_job_fn job;
    void *argument;
} thread_work_t;

static void work_and_send(void *argument, unsigned thread) {
    const thread_work_t *work = argument;
    work->job(work->argument, thread);
    udp_transport_flush(work->udp, thread);
}

static void run_threads(void *context, thread_job_fn job, void *argument) {
    const engine_t *engine = context;
    // A client may be served by another thread than the one that holds its earlier datagrams.
    udp_transport_flush(engine->udp, 0);
    thread_pool_run(engine->threads, work_and_send, &(thread_work_t){engine->udp, job, argument});
}

static void wake_worker(void *context, void *link) {
    (void)context;
    worker_link_wake(link);
}

static loop_times_t loop_times(const engine_t *engine, int64_t now_ns) {
    return (loop_times_t){now_ns, (int64_t)uv_metrics_idle_time(engine->links.loop), engine->ticking_ns};
}

static void judge_load(engine_t *engine, int64_t now_ns) {
    if (!overload_observe(&engine->overload, loop_times(engine, now_ns)))
        return;
    gateway_set_overloaded(engine->gateway, engine->overload.overloaded);
    if (engine->overload.overloaded)
        amb_log(&engine->log, AMBIT_LOG_WARNING,
                "ticks keep overrunning, so newcomers are turned away; add gateways or gateway.threads");
    else
        amb_log(&engine->log, AMBIT_LOG_INFO, "ticks are on time again, and newcomers are admitted");
}

static void advance(engine_t *engine, int64_t now_ns) {
    const counters_t *counters = gateway_counters(engine->gateway);
    uint64_t ticks_before = counters->ticks;
    if (engine->links.changed) // a tick follows its commits
        udp_transport_expect_sends(engine->udp);
    engine->links.changed = false;
    engine->due_ns = gateway_advance(engine->gateway, now_ns, time(NULL));
    udp_transport_flush(engine->udp, 0);
    if (engine->websocket)
        websocket_flush(engine->websocket);
    int64_t took_ns = (int64_t)uv_hrtime() - now_ns;
    gateway_note_sent(engine->gateway, now_ns, now_ns + took_ns);
    engine->reading_until_ns = now_ns + took_ns + took_ns / TICK_TO_READING_RATIO;
    engine->ticking_ns += took_ns;
    if (counters->ticks != ticks_before)
        histogram_add(&engine->tick_s, TICK_FIRST_BOUND_S, (double)took_ns / 1e9);
}

static void on_alarm(uv_timer_t *alarm) {
    (void)alarm; // it only ends the wait
}

static void set_alarm(engine_t *engine) {
    uv_update_time(engine->links.loop);
    int64_t now_ns = engine->polled_ns = (int64_t)uv_hrtime();
    uint64_t sleep_ms = 0;
    if (!engine->links.changed && engine->due_ns > now_ns)
        sleep_ms = (uint64_t)(engine->due_ns - now_ns - 1) / NS_PER_MS + 1;
    uv_timer_start(&engine->alarm, on_alarm, sleep_ms < MAX_SLEEP_MS ? sleep_ms : MAX_SLEEP_MS, 0);
}

// A round of the loop reads a bounded amount, of a TLS connection as little as one record. With one round
// between long ticks, the gateway would fall ever further behind its clients.
static bool is_catching_up(engine_t *engine, int64_t now_ns) {
    uint64_t before = engine->bytes_received;
    engine->bytes_received = gateway_counters(engine->gateway)->client_bytes_received;
    return engine->bytes_received != before && now_ns < engine->reading_until_ns;
}

static void before_waiting(uv_prepare_t *prepare) {
    engine_t *engine = prepare->data;
    int64_t now_ns = (int64_t)uv_hrtime();
    huge_pages_tend(&engine->huge_pages);
    judge_load(engine, now_ns);
    gateway_note_read(engine->gateway, udp_transport_read_until_ns(engine->udp, engine->polled_ns));
    if (!is_catching_up(engine, now_ns) && (engine->links.changed || now_ns >= engine->due_ns))
        advance(engine, now_ns);
    worker_links_flush(&engine->links);
    set_alarm(engine);
}

static gateway_keys_t core_keys(const auth_settings_t *auth) {
    gateway_keys_t keys = {.secrets = auth->worker_secrets};
    memcpy(keys.token_key, auth->keys.keys[0], sizeof keys.token_key);

    return keys;
}

static int open_core(engine_t *engine, const settings_t *settings, const ports_t *ports) {
    gateway_options_t options = gateway_defaults();
    options.worlds = settings->worlds.items;
    options.world_count = settings->worlds.count;
    options.limits = settings->limits;
    options.keys = core_keys(&settings->auth);
    options.identity = identity_of(settings, ports);
    options.log = engine->log;
    options.portable_kernel = settings->portable_kernel;
    options.context = engine;
    options.wake_worker = wake_worker;
    options.run_threads = run_threads;
    options.threads = settings->threads;
    amb_token_gate_options_t gate = {.protocol_id = AMB_PROTOCOL_ID,
                                     .keys = settings->auth.keys,
                                     .public_addresses = ports->public_addresses,
                                     .max_tokens = MAX_REMEMBERED_TOKENS};
    int error = amb_token_gate_create(&gate, &engine->gate);
    return error ? error : gateway_open(&options, &engine->gateway);
}

static int start_udp(engine_t *engine, const settings_t *settings, const ports_t *ports) {
    udp_transport_options_t options = {.loop = engine->links.loop,
                                       .socket = &ports->clients,
                                       .gateway = engine->gateway,
                                       .gate = engine->gate,
                                       .max_clients = settings->limits.clients,
                                       .threads = settings->threads,
                                       .drops = engine->drops,
                                       .portable = settings->portable_kernel,
                                       .log = engine->log};
    return udp_transport_start(&options, &engine->udp);
}

bool engine_listen(engine_t *engine, listener_t *listener, accept_fn accept, void *context) {
    return listener_start(listener, engine->links.loop, accept, context,
                          &gateway_counters(engine->gateway)->refusals[REFUSED_open_files]);
}

bool engine_start_websocket(engine_t *engine, const settings_t *settings, listener_t *listener,
                            const tls_identity_t *identity, size_t max_connections) {
    websocket_options_t options = {.loop = engine->links.loop,
                                   .gateway = engine->gateway,
                                   .gate = engine->gate,
                                   .identity = identity,
                                   .origins = settings->websocket.origins,
                                   .allows_loopback_origins = settings->dev,
                                   .max_connections = max_connections,
                                   .drops = engine->drops,
                                   .log = engine->log};
    engine->websocket = websocket_start(&options);
    return engine->websocket && engine_listen(engine, listener, websocket_accept, engine->websocket);
}

static void start_driving(engine_t *engine, uv_loop_t *loop, double overload_after_s) {
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    engine->overload = overload_watch(overload_after_s, loop_times(engine, (int64_t)uv_hrtime()));
    engine->polled_ns = (int64_t)uv_hrtime();
    uv_timer_init(loop, &engine->alarm);
    uv_prepare_init(loop, &engine->before_waiting);
    engine->before_waiting.data = engine;
    uv_prepare_start(&engine->before_waiting, before_waiting);
    engine->driving = true;
}

bool engine_start(engine_t *engine, uv_loop_t *loop, const settings_t *settings, ports_t *ports,
                  amb_log_t log) {
    engine->log = log;
    engine->huge_pages = huge_pages_start();
    engine->links.loop = loop;
    engine->threads = thread_pool_start(settings->threads);
    if (!engine->threads) {
        amb_log(&log, AMBIT_LOG_ERROR, "cannot start %u threads; lower gateway.threads", settings->threads);
        return false;
    }
    int error = open_core(engine, settings, ports);
    engine->links.gateway = engine->gateway;
    if (!error)
        error = start_udp(engine, settings, ports);
    if (!error && !engine_listen(engine, &ports->workers, worker_links_accept, &engine->links))
        error = AMBIT_ESYSTEM;
    if (error) {
        amb_log(&log, AMBIT_LOG_ERROR, "cannot start: %s", ambit_strerror(error));
        return false;
    }
    start_driving(engine, loop, settings->overload_after_s);
    return true;
}

static void set_keys(engine_t *engine, const auth_settings_t *auth) {
    gateway_keys_t keys = core_keys(auth);
    gateway_set_keys(engine->gateway, &keys);
    amb_token_gate_set_keys(engine->gate, &auth->keys);
    sodium_memzero(&keys, sizeof keys);
}

void engine_reload(engine_t *engine, const settings_t *settings, size_t max_websocket_connections) {
    set_keys(engine, &settings->auth);
    gateway_set_limits(engine->gateway, &settings->limits);
    udp_transport_set_max_clients(engine->udp, settings->limits.clients);
    if (engine->websocket)
        websocket_set_max_connections(engine->websocket, max_websocket_connections);
    overload_set_patience(&engine->overload, settings->overload_after_s);
    gateway_set_overloaded(engine->gateway, engine->overload.overloaded);
    engine_hurry(engine);
}

void engine_hurry(engine_t *engine) {
    engine->due_ns = 0;
}

bool engine_is_deserted(const engine_t *engine) {
    return gateway_report(engine->gateway).clients == 0 && LIST_EMPTY(&engine->links.all) &&
           (!engine->websocket || websocket_connections(engine->websocket) == 0);
}

void engine_stop(engine_t *engine) {
    if (engine->driving) {
        uv_close((uv_handle_t *)&engine->before_waiting, NULL);
        uv_close((uv_handle_t *)&engine->alarm, NULL);
    }
    if (engine->websocket)
        websocket_stop(engine->websocket);
    worker_links_close_all(&engine->links);
    if (engine->udp)
        udp_transport_stop(engine->udp);
    if (engine->gateway)
        gateway_close(engine->gateway);
    thread_pool_stop(engine->threads);
}

void engine_finish(engine_t *engine) {
    if (engine->websocket)
        websocket_free(engine->websocket);
    amb_token_gate_destroy(engine->gate);
}
