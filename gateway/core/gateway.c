// The core's public face: each call goes to the module that it is for.
#include "gateway/core/sessions/resume.h"
#include "gateway/core/sessions/schema_check.h"
#include "gateway/core/sessions/seats.h"
#include "gateway/core/sessions/upstream.h"
#include "gateway/core/state.h"
#include "gateway/core/tick/prefetch.h"
#include "gateway/core/workers/clocks.h"
#include "gateway/core/workers/frames.h"
#include "gateway/core/workers/links.h"
#include "gateway/core/workers/roster_link.h"

#ifndef AMBIT_VALIDATE
#define AMBIT_VALIDATE 0
#endif

#define STALL_NS (300 * AMB_MS) // several times the longest that a gateway sleeps

gateway_options_t gateway_defaults(void) {
    return (gateway_options_t){
        .limits = {.clients = 16384,
                   .workers = 1024,
                   .instances = 4096,
                   .entities = 1 << 21,
                   .client_queue_bytes = 4 << 20,
                   .client_upload = 128 << 10,
                   .worker_queue_bytes = 64 << 20,
                   .worker_timeout_s = AMB_LINK_TIMEOUT_MS / 1000.0,
                   .resume_lifetime_s = 120,
                   .crowd = 100},
        .identity = {.pool = "default", .addresses = {1, {{{127, 0, 0, 1}, 7400, AMB_IPV4}}}},
        .validate = AMBIT_VALIDATE,
        .threads = 1};
}

static bool start_roster(workers_t *workers, const gateway_identity_t *identity) {
    member_t self = {.id = workers->gateway_id, .addresses = identity->addresses, .health = MEMBER_STARTING};
    memcpy(self.pool, identity->pool, sizeof self.pool);
    memcpy(self.urls, identity->urls, sizeof self.urls);
    memcpy(self.http, identity->http, sizeof self.http);
    return roster_init(&workers->roster, &self) && roster_link_announce(workers);
}

// False without memory.
static bool assemble(gateway_t *gateway, const gateway_options_t *options) {
    gateway->lateness = lateness_none();
    gateway->sessions = (sessions_t){.options = {.first_tick = options->first_tick, .log = options->log},
                                     .workers = &gateway->workers,
                                     .counters = &gateway->counters};
    workers_options_t workers = {.log = options->log,
                                 .prefetch_poses = prefetch_poses,
                                 .link_context = options->context,
                                 .player_context = &gateway->sessions,
                                 .wake = options->wake_worker,
                                 .on_player_message = seats_take_message,
                                 .on_new_schema = schema_check_take_new,
                                 .on_new_host = seats_meet_host};
    tick_options_t tick = {options->threads, options->context, options->run_threads, options->portable_kernel,
                           options->validate};
    bool has_memory =
        workers_init(&gateway->workers, &workers, &gateway->directory, &gateway->counters) &&
        start_roster(&gateway->workers, &options->identity) &&
        ticker_init(&gateway->ticker, tick, &gateway->sessions, &gateway->directory, &gateway->counters);
    for (size_t i = 0; has_memory && i < options->world_count; i++)
        has_memory = directory_add_world(&gateway->directory, &options->worlds[i]);
    gateway_set_limits(gateway, &options->limits);
    gateway_set_keys(gateway, &options->keys);
    return has_memory;
}

int gateway_open(const gateway_options_t *options, gateway_t **opened) {
    if (amb_crypto_start())
        return AMBIT_ESYSTEM;
    gateway_t *gateway = calloc(1, sizeof *gateway);
    if (!gateway || !assemble(gateway, options)) {
        gateway_close(gateway);
        return AMBIT_ENOMEM;
    }
    *opened = gateway;
    return 0;
}

void gateway_close(gateway_t *gateway) {
    if (!gateway)
        return;
    workers_silence(&gateway->workers);
    sessions_free(&gateway->sessions);
    workers_free(&gateway->workers);
    directory_free(&gateway->directory);
    ticker_free(&gateway->ticker);
    placing_free(&gateway->placing);
    free(gateway);
}

static int64_t set_time(gateway_t *gateway, int64_t now_ns) {
    return gateway->now_ns = gateway->workers.now_ns = amb_max_ns(gateway->now_ns, now_ns);
}

// Timers end whoever seems silent, so after a stall they wait for the signs of life that lie in the sockets.
static bool must_read_first(gateway_t *gateway, int64_t now_ns) {
    int64_t read_until_ns = gateway_read_until_ns(gateway, now_ns);
    if (!gateway->timers_await_ns && now_ns - read_until_ns > STALL_NS)
        gateway->timers_await_ns = now_ns;
    if (read_until_ns >= gateway->timers_await_ns || gateway->drain.dismissed)
        gateway->timers_await_ns = 0;
    return gateway->timers_await_ns != 0;
}

int64_t gateway_advance(gateway_t *gateway, int64_t now_ns, int64_t unix_s) {
    now_ns = set_time(gateway, now_ns);
    gateway->sessions.tokens.unix_s = unix_s;
    clocks_set_calendar(&gateway->workers, unix_s);
    workers_release_finished(&gateway->workers);
    int64_t next_tick_ns = ticker_run(&gateway->ticker, now_ns);
    fleet_tend(gateway, now_ns);
    if (must_read_first(gateway, now_ns))
        return now_ns;
    return amb_min_ns(next_tick_ns, ticker_run_timers(&gateway->ticker, &gateway->drain, now_ns));
}

void gateway_note_sent(gateway_t *gateway, int64_t advanced_ns, int64_t now_ns) {
    gateway->membership.ticking_ns += now_ns - advanced_ns;
    lateness_note_tick(&gateway->lateness, (time_span_t){advanced_ns, now_ns});
}

void gateway_note_read(gateway_t *gateway, int64_t until_ns) {
    gateway->lateness.read_until_ns = until_ns;
}

void gateway_note_overflow(gateway_t *gateway, int64_t now_ns) {
    gateway->lateness.overflow_ns = now_ns;
}

int64_t gateway_read_until_ns(const gateway_t *gateway, int64_t now_ns) {
    return amb_min_ns(gateway->lateness.read_until_ns, now_ns);
}

void gateway_set_keys(gateway_t *gateway, const gateway_keys_t *keys) {
    gateway->workers.options.secrets = keys->secrets;
    resume_set_key(&gateway->sessions, keys->token_key);
}

void gateway_drain(gateway_t *gateway, double clients_per_s) {
    gateway->drain.draining = true;
    gateway->drain.clients_per_s = clients_per_s;
}

void gateway_dismiss(gateway_t *gateway) {
    gateway->drain.draining = gateway->drain.dismissed = true;
}

void gateway_set_overloaded(gateway_t *gateway, bool overloaded) {
    gateway->overloaded = overloaded;
}

bool gateway_admits(const gateway_t *gateway) {
    return !gateway->drain.draining && !gateway->overloaded &&
           gateway->sessions.clients.count < gateway->sessions.options.max_clients;
}

bool gateway_is_known(const gateway_t *gateway) {
    return gateway->membership.is_known;
}

counters_t *gateway_counters(gateway_t *gateway) {
    return &gateway->counters;
}

worker_t *gateway_worker_open(gateway_t *gateway, void *link, const char *peer, int64_t now_ns) {
    set_time(gateway, now_ns);
    return workers_open_link(&gateway->workers, link, peer);
}

uint8_t *gateway_worker_input(worker_t *worker, size_t size) {
    return amb_input_room(&worker->input, size);
}

void gateway_worker_received(gateway_t *gateway, worker_t *worker, size_t size, int64_t now_ns) {
    set_time(gateway, now_ns);
    frames_receive(worker, size);
}

size_t gateway_worker_output(worker_t *worker, const uint8_t **bytes) {
    return amb_output_next(&worker->output, bytes);
}

void gateway_worker_wrote(worker_t *worker, size_t size) {
    worker_wrote(worker, size);
}

bool gateway_worker_finished(const worker_t *worker) {
    return worker->finished;
}

void gateway_worker_close(gateway_t *gateway, worker_t *worker, int64_t now_ns) {
    set_time(gateway, now_ns);
    workers_close_link(&gateway->workers, worker);
}

client_t *gateway_client_open(gateway_t *gateway, const admission_t *admission, int64_t now_ns) {
    client_t *client = client_open(&gateway->sessions, admission, set_time(gateway, now_ns));
    if (client)
        client->channel.acks.lateness = &gateway->lateness;
    return client;
}

void gateway_client_prefetch(const client_t *client, bool again) {
    prefetch_receiver(client, again);
}

void gateway_client_receive(gateway_t *gateway, client_t *client, const uint8_t *payload, size_t size,
                            bool was_overtaken, int64_t time_ns) {
    ack_tracker_note_arrival(&client->channel.acks, time_ns, client->channel.transport->stamps_arrivals);
    upstream_take_payload(&gateway->sessions, client, payload, size, was_overtaken,
                          set_time(gateway, time_ns));
}

void gateway_client_set_blocked(client_t *client, bool blocked) {
    client->channel.blocked = blocked;
}

void gateway_client_close(gateway_t *gateway, client_t *client, bool quit, int64_t now_ns) {
    set_time(gateway, now_ns);
    client_free(&gateway->sessions, client, quit ? DEPARTURE_QUIT : DEPARTURE_LOST);
}
