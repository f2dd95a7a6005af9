#include "gateway/program/server.h"

#include "gateway/core/report.h"
#include "gateway/http/http_server.h"
#include "gateway/program/engine.h"
#include "gateway/program/log_output.h"
#include "gateway/program/open_files.h"
#include "gateway/settings/reload.h"

#include <stdio.h>

enum {
    PROGRESS_INTERVAL_MS = 10,
    FAREWELL_MS = 500, // for clients and workers to hear that the gateway is going
    SIGNAL_COUNT = 3,
};

static const int SIGNALS[SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};

typedef enum phase { SERVING, DRAINING, LEAVING } phase_t;

typedef struct server {
    const settings_sources_t *sources;
    settings_t *settings;
    tls_identity_t identity;
    log_output_t output;
    amb_log_t log;

    uv_loop_t loop;
    uv_signal_t signals[SIGNAL_COUNT];
    uv_timer_t progress;
    phase_t phase;
    uint64_t phase_deadline_ms;

    ports_t ports;
    engine_t engine;
    site_t site;
    http_server_t *http;
} server_t;

static bool has_tls(const settings_t *settings) {
    return *settings->websocket.cert_file;
}

static bool has_websocket(const settings_t *settings) {
    return has_tls(settings) || settings->websocket.behind_proxy || settings->dev;
}

static settings_t *load(const settings_sources_t *sources, tls_identity_t *identity,
                        char error[SETTINGS_ERROR_BYTES]) {
    settings_t *settings = settings_load(sources, error);
    if (!settings || !has_tls(settings) ||
        tls_identity_load(identity, settings->websocket.cert_file, settings->websocket.key_file, error,
                          SETTINGS_ERROR_BYTES))
        return settings;
    settings_free(settings);
    return NULL;
}

static void apply_log_settings(server_t *server, const settings_t *settings) {
    server->output.level = settings->log_level;
    server->output.format = settings->log_format;
    for (size_t at = 0; at < settings->warning_count; at++)
        amb_log(&server->log, AMBIT_LOG_WARNING, "%s", settings->warnings[at]);
}

static bool configure(server_t *server, const settings_sources_t *sources) {
    char error[SETTINGS_ERROR_BYTES];
    server->sources = sources;
    server->log = log_output_sink(&server->output);
    server->settings = load(sources, &server->identity, error);
    if (server->settings)
        apply_log_settings(server, server->settings);
    else
        (void)fprintf(stderr, "ambit-gateway: %s\n", error);
    return server->settings;
}

static void release_settings(server_t *server) {
    tls_identity_free(&server->identity);
    settings_free(server->settings);
}

static bool set_world(void *gateway, const world_settings_t *world) {
    return gateway_set_world(gateway, world);
}

static void reload(server_t *server) {
    char error[SETTINGS_ERROR_BYTES];
    settings_t *fresh = load(server->sources, &server->identity, error);
    if (!fresh) {
        amb_log(&server->log, AMBIT_LOG_ERROR, "nothing was reloaded: %s", error);
        return;
    }
    apply_log_settings(server, fresh);
    settings_t *settings = server->settings;
    reload_outcome_t outcome =
        settings_reload(settings, fresh, &(reload_hooks_t){server->log, set_world, server->engine.gateway});
    engine_reload(&server->engine, settings,
                  open_files_reserve(&settings->limits, has_websocket(settings), &server->log));
    amb_log(&server->log, AMBIT_LOG_INFO,
            "reloaded %u keys, %u worker secrets%s and the settings: %zu changed, %zu left for a restart",
            fresh->auth.keys.count, fresh->auth.worker_secrets.count,
            has_tls(fresh) && has_tls(settings) ? ", the certificate" : "", outcome.taken, outcome.left);
    settings_free(fresh);
}

static void on_progress(uv_timer_t *timer);

static void enter_phase(server_t *server, phase_t phase, uint64_t within_ms) {
    server->phase = phase;
    server->phase_deadline_ms = uv_now(&server->loop) + within_ms;
    engine_hurry(&server->engine);
    uv_timer_start(&server->progress, on_progress, PROGRESS_INTERVAL_MS, PROGRESS_INTERVAL_MS);
}

static void leave(server_t *server) {
    amb_log(&server->log, AMBIT_LOG_INFO, "shutting down, with %zu clients left",
            gateway_report(server->engine.gateway).clients);
    listener_close(&server->ports.workers);
    listener_close(&server->ports.websocket);
    gateway_dismiss(server->engine.gateway);
    enter_phase(server, LEAVING, FAREWELL_MS);
}

static void drain(server_t *server) {
    const settings_t *settings = server->settings;
    amb_log(&server->log, AMBIT_LOG_INFO, "draining %zu clients at %g a second, for at most %g s",
            gateway_report(server->engine.gateway).clients, settings->drain_rate, settings->drain_timeout_s);
    gateway_drain(server->engine.gateway, settings->drain_rate);
    enter_phase(server, DRAINING, (uint64_t)(settings->drain_timeout_s * 1000));
}

static void on_progress(uv_timer_t *timer) {
    server_t *server = timer->data;
    bool overdue = uv_now(&server->loop) >= server->phase_deadline_ms;
    if (server->phase == DRAINING && (overdue || gateway_report(server->engine.gateway).clients == 0))
        leave(server);
    else if (server->phase == LEAVING && (overdue || engine_is_deserted(&server->engine)))
        uv_stop(&server->loop);
}

static void on_signal(uv_signal_t *handle, int number) {
    server_t *server = handle->data;
    if (number == SIGHUP)
        reload(server);
    else if (number == SIGTERM && server->phase == SERVING)
        drain(server);
    else if (server->phase != LEAVING)
        leave(server);
}

static void watch_signals(server_t *server) {
    (void)signal(SIGPIPE, SIG_IGN);
    uv_timer_init(&server->loop, &server->progress);
    server->progress.data = server;
    for (size_t at = 0; at < SIGNAL_COUNT; at++) {
        uv_signal_init(&server->loop, &server->signals[at]);
        server->signals[at].data = server;
        uv_signal_start(&server->signals[at], on_signal, SIGNALS[at]);
    }
}

// Closing a handle restores the default action, and a late signal must not spoil a clean exit.
static void stop_watching_signals(server_t *server) {
    sigset_t late;
    sigemptyset(&late);
    for (size_t at = 0; at < SIGNAL_COUNT; at++)
        sigaddset(&late, SIGNALS[at]);
    pthread_sigmask(SIG_BLOCK, &late, NULL);
    for (size_t at = 0; at < SIGNAL_COUNT; at++)
        uv_close((uv_handle_t *)&server->signals[at], NULL);
    uv_close((uv_handle_t *)&server->progress, NULL);
}

static void log_setup(const server_t *server) {
    const settings_t *settings = server->settings;
    char text[AMBIT_GRID_TEXT_BYTES];
    amb_log(&server->log, AMBIT_LOG_INFO, "ambit-gateway " AMBIT_VERSION ": %u thread%s, %s kernel%s",
            settings->threads, settings->threads == 1 ? "" : "s",
            gateway_report(server->engine.gateway).kernel, settings->dev ? ", --dev (loopback only)" : "");
    for (size_t at = 0; at < settings->worlds.count; at++)
        amb_log(&server->log, at < 16 ? AMBIT_LOG_INFO : AMBIT_LOG_DEBUG, "world %s: %s, %s codec",
                settings->worlds.items[at].name,
                ambit_grid_format(&settings->worlds.items[at].grid, text, sizeof text),
                amb_codec_name(settings->worlds.items[at].codec));
    for (uint32_t at = 0; at < server->ports.public_addresses.count; at++)
        amb_log(&server->log, AMBIT_LOG_INFO, "tokens may name %s",
                amb_address_format(&server->ports.public_addresses.items[at], text));
    if (!has_websocket(settings))
        amb_log(
            &server->log, AMBIT_LOG_INFO,
            "WebSocket is off: set websocket.cert_file and websocket.key_file, or websocket.behind_proxy");
    else if (!settings->dev && !*settings->websocket.origins)
        amb_log(&server->log, AMBIT_LOG_WARNING, "no web page may connect until websocket.origins names it");
    ports_log_ready(&server->ports, server->log);
}

static bool start_http(server_t *server) {
    server->site = (site_t){.settings = server->settings,
                            .gateway = server->engine.gateway,
                            .udp = server->engine.udp,
                            .websocket = server->engine.websocket,
                            .tick_s = &server->engine.tick_s,
                            .drops = server->engine.drops,
                            .public_addresses = &server->ports.public_addresses,
                            .websocket_port = server->ports.websocket.address.port,
                            .started_ns = (int64_t)uv_hrtime()};
    server->http = http_server_start(&server->loop, &server->site, server->log);
    return server->http &&
           engine_listen(&server->engine, &server->ports.http, http_server_accept, server->http);
}

static bool start(server_t *server) {
    const settings_t *settings = server->settings;
    size_t websocket_files = open_files_reserve(&settings->limits, has_websocket(settings), &server->log);
    watch_signals(server);
    return ports_bind(&server->ports, &settings->listen, has_websocket(settings), server->log) &&
           engine_start(&server->engine, &server->loop, settings, &server->ports, server->log) &&
           (!has_websocket(settings) ||
            engine_start_websocket(&server->engine, settings, &server->ports.websocket,
                                   has_tls(settings) ? &server->identity : NULL, websocket_files)) &&
           start_http(server);
}

static void stop(server_t *server) {
    stop_watching_signals(server);
    if (server->http)
        http_server_stop(server->http);
    engine_stop(&server->engine);
    ports_close(&server->ports);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    if (server->http)
        http_server_free(server->http);
    engine_finish(&server->engine);
    uv_loop_close(&server->loop);
}

int server_run(const settings_sources_t *sources) {
    server_t server = {0};
    if (!configure(&server, sources))
        return 1;
    int error = uv_loop_init(&server.loop);
    if (error)
        amb_log(&server.log, AMBIT_LOG_ERROR, "cannot start the event loop: %s", uv_strerror(error));
    bool started = !error && start(&server);
    if (started) {
        log_setup(&server);
        uv_run(&server.loop, UV_RUN_DEFAULT);
    }
    if (!error)
        stop(&server);
    release_settings(&server);
    return started ? 0 : 1;
}

int server_check(const settings_sources_t *sources) {
    server_t server = {0};
    if (!configure(&server, sources))
        return 1;
    printf("The settings are valid.\n");
    for (size_t at = 0; at < server.settings->worlds.count; at++) {
        const world_settings_t *world = &server.settings->worlds.items[at];
        char grid[AMBIT_GRID_TEXT_BYTES];
        printf("world %s: %s, %s codec, resolution %g, radius %g, %g ticks a second\n", world->name,
               ambit_grid_format(&world->grid, grid, sizeof grid), amb_codec_name(world->codec),
               world->resolution_m, world->radius_m, world->tick_rate);
    }
    release_settings(&server);
    return 0;
}
