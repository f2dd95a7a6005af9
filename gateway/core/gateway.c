#include "gateway/core/links/resume.h"
#include "gateway/core/links/seats.h"
#include "gateway/core/links/upstream.h"
#include "gateway/core/links/worker_greeting.h"
#include "gateway/core/state.h"
#include "grid/base/durations.h"

#include <sodium.h>
#include <stdio.h>

#define TENDED_EVERY_NS (50 * AMB_MS)
#define GREETING_NS (10 * AMB_SECOND)
#define CLOSING_NS AMB_SECOND
#define MOVING_ON_NS (2 * AMB_SECOND)

enum { SPARE_LINKS = 256, LAST_WORDS = 3 }; // links yet to prove the secret; copies of a final CLOSE

gateway_options_t gateway_defaults(void) {
    return (gateway_options_t){.limits = {.clients = 16384,
                                          .workers = 1024,
                                          .instances = 4096,
                                          .entities = 1 << 21,
                                          .client_queue_bytes = 4 << 20,
                                          .client_upload = 128 << 10,
                                          .worker_queue_bytes = 64 << 20,
                                          .worker_timeout_s = AMB_LINK_TIMEOUT_MS / 1000.0,
                                          .resume_lifetime_s = 120},
                               .lanes = 1};
}

int gateway_open(const gateway_options_t *options, gateway_t **opened) {
    if (sodium_init() < 0)
        return AMBIT_ESYSTEM;
    gateway_t *gateway = calloc(1, sizeof *gateway);
    if (!gateway)
        return AMBIT_ENOMEM;
    gateway->options = *options;
    gateway->options.worlds = NULL;
    gateway->worker_context =
        (worker_context_t){.options = &gateway->options, .counters = &gateway->counters};
    gateway->clients = (clients_t){
        .directory = &gateway->directory, .options = &gateway->options, .counters = &gateway->counters};
    gateway->frames.clients = &gateway->clients;
    while (!gateway->frames.gateway_id)
        randombytes_buf(&gateway->frames.gateway_id, sizeof gateway->frames.gateway_id);
    if (!ticker_init(&gateway->ticker, &gateway->clients) ||
        !amb_array_reserve(&gateway->directory.worlds, options->world_count)) {
        gateway_close(gateway);
        return AMBIT_ENOMEM;
    }
    for (size_t i = 0; i < options->world_count; i++)
        append(&gateway->directory.worlds, (world_t){.settings = options->worlds[i]});
    *opened = gateway;
    return 0;
}

static void free_worker(worker_t *worker) {
    amb_array_free(&worker->declarations);
    amb_array_free(&worker->input);
    amb_array_free(&worker->output);
    free(worker);
}

void gateway_close(gateway_t *gateway) {
    if (!gateway)
        return;
    for (size_t i = 0; i < gateway->directory.workers.count; i++)
        gateway->directory.workers.items[i]->finished = true;
    while (gateway->clients.roll.count)
        gateway_client_close(gateway, gateway->clients.roll.items[0], false, gateway->clients.now_ns);
    for (size_t i = 0; i < gateway->directory.workers.count; i++)
        free_worker(gateway->directory.workers.items[i]);
    amb_array_free(&gateway->clients.roll);
    amb_map_free(&gateway->clients.by_session);
    directory_free(&gateway->directory);
    frames_free(&gateway->frames);
    ticker_free(&gateway->ticker);
    free(gateway);
}

static void set_time(gateway_t *gateway, int64_t now_ns) {
    gateway->clients.now_ns = gateway->worker_context.now_ns = amb_max_ns(gateway->clients.now_ns, now_ns);
}

static void drain_client(gateway_t *gateway, client_t *client) {
    clients_t *clients = &gateway->clients;
    if (client->phase == CLIENT_PLAYING && !client->asked_to_move_ns && gateway->drain_credit >= 1) {
        gateway->drain_credit--;
        client->asked_to_move_ns = clients->now_ns;
        resume_move_on(clients, client);
    } else if (client->phase != CLIENT_PLAYING ||
               (client->asked_to_move_ns && clients->now_ns - client->asked_to_move_ns >= MOVING_ON_NS)) {
        client_close(clients, client, REFUSAL_KINDS, AMBIT_ESHUTDOWN, "the gateway is draining");
    }
}

static void tell_closing_client(gateway_t *gateway, client_t *client) {
    clients_t *clients = &gateway->clients;
    const char *text = client->close_text ? client->close_text : ambit_strerror(client->close_error);
    for (int i = 0; i < (gateway->dismissed ? LAST_WORDS : 1); i++)
        channel_send_alone(&client->channel, client->close_error, text, clients->now_ns);
    if (!gateway->dismissed && clients->now_ns - client->closed_ns < CLOSING_NS)
        return;
    const transport_t *transport = client->channel.transport;
    void *connection = client->channel.connection;
    clients_remove(clients, client);
    transport->close(connection);
}

static void tend_client(gateway_t *gateway, client_t *client) {
    clients_t *clients = &gateway->clients;
    if (gateway->dismissed)
        client_close(clients, client, REFUSAL_KINDS, AMBIT_ESHUTDOWN, "the gateway is shutting down");
    else if (gateway->draining)
        drain_client(gateway, client);
    if (client->phase == CLIENT_GREETING && clients->now_ns - client->opened_ns > GREETING_NS)
        client_close(clients, client, REFUSED_client_protocol, AMBIT_ETIMEOUT,
                     "the client sent no HELLO in 10 s");
    seats_tend(clients, client);
    if (client->phase == CLIENT_PLAYING)
        resume_tend(clients, client);
    else if (client->phase == CLIENT_CLOSING)
        tell_closing_client(gateway, client);
    else
        channel_send_alone(&client->channel, 0, "", clients->now_ns);
}

// Everything that is on a timer and is not a tick.
static void tend(gateway_t *gateway) {
    directory_t *directory = &gateway->directory;
    double elapsed_s =
        amb_to_seconds(amb_min_ns(gateway->clients.now_ns - gateway->tended_ns, 2 * TENDED_EVERY_NS));
    gateway->drain_credit = fmod(gateway->drain_credit, 1) + gateway->drain_rate * elapsed_s;
    gateway->tended_ns = gateway->clients.now_ns;
    for (size_t i = gateway->clients.roll.count; i-- > 0;)
        tend_client(gateway, gateway->clients.roll.items[i]);
    for (size_t i = 0; i < directory->workers.count; i++) {
        if (gateway->dismissed)
            worker_refuse(directory->workers.items[i], REFUSAL_KINDS, AMBIT_ESHUTDOWN,
                          "the gateway is shutting down");
        worker_keep_alive(directory->workers.items[i]);
    }
    directory_close_unused(directory, gateway->clients.now_ns);
    if (directory->peers_changed)
        directory_send_peers(directory);
}

static void release_finished_workers(gateway_t *gateway) {
    directory_t *directory = &gateway->directory;
    if (!gateway->worker_context.any_finished)
        return;
    gateway->worker_context.any_finished = false;
    for (size_t i = 0; i < directory->workers.count; i++)
        if (directory->workers.items[i]->finished && directory->workers.items[i]->declared)
            directory_match_worker(directory, directory->workers.items[i], gateway->clients.now_ns);
}

int64_t gateway_advance(gateway_t *gateway, int64_t now_ns, int64_t unix_s) {
    set_time(gateway, now_ns);
    gateway->clients.unix_s = unix_s;
    release_finished_workers(gateway);
    int64_t next_tick_ns = ticker_run(&gateway->ticker);
    if (gateway->dismissed || now_ns - gateway->tended_ns >= TENDED_EVERY_NS)
        tend(gateway);
    return amb_min_ns(next_tick_ns, gateway->tended_ns + TENDED_EVERY_NS);
}

void gateway_set_keys(gateway_t *gateway, const gateway_keys_t *keys) {
    bool same_key = !sodium_memcmp(keys->token_key, gateway->options.keys.token_key, GATEWAY_KEY_BYTES);
    gateway->options.keys = *keys;
    for (size_t i = 0; !same_key && i < gateway->clients.roll.count; i++)
        gateway->clients.roll.items[i]->wants_resume_token = true;
}

void gateway_drain(gateway_t *gateway, double clients_per_s) {
    gateway->draining = true;
    gateway->drain_rate = clients_per_s;
}

void gateway_dismiss(gateway_t *gateway) {
    gateway->draining = gateway->dismissed = true;
}

void gateway_set_overloaded(gateway_t *gateway, bool overloaded) {
    gateway->overloaded = overloaded;
}

bool gateway_admits(const gateway_t *gateway) {
    return !gateway->draining && !gateway->overloaded &&
           gateway->clients.roll.count < gateway->options.limits.clients;
}

counters_t *gateway_counters(gateway_t *gateway) {
    return &gateway->counters;
}

worker_t *gateway_worker_open(gateway_t *gateway, void *link, const char *peer, int64_t now_ns) {
    set_time(gateway, now_ns);
    directory_t *directory = &gateway->directory;
    if (directory->workers.count >= (size_t)gateway->options.limits.workers + SPARE_LINKS) {
        gateway->counters.refusals[REFUSED_worker_limit]++;
        return NULL;
    }
    worker_t *worker = malloc(sizeof *worker);
    if (!worker || !amb_array_push(&directory->workers, worker)) {
        gateway->counters.refusals[REFUSED_memory]++;
        free(worker);
        return NULL;
    }
    *worker = (worker_t){.context = &gateway->worker_context, .link = link, .heard_ns = now_ns};
    snprintf(worker->peer, sizeof worker->peer, "%s", peer);
    greeting_challenge(worker);
    return worker;
}

void gateway_worker_received(gateway_t *gateway, worker_t *worker, size_t size, int64_t now_ns) {
    set_time(gateway, now_ns);
    worker->bytes_received += size;
    gateway->counters.worker_bytes_received += size;
    if (worker->finished || !size)
        return;
    worker->input.count += size;
    frames_read(&gateway->frames, worker);
    // Dribbling bytes must not keep open a link that has yet to prove the secret.
    if (worker->welcomed)
        worker->heard_ns = now_ns;
}

void gateway_worker_close(gateway_t *gateway, worker_t *worker, int64_t now_ns) {
    set_time(gateway, now_ns);
    directory_t *directory = &gateway->directory;
    if (worker->declared && !worker->finished)
        amb_log(&gateway->options.log, AMBIT_LOG_INFO, "worker %s at %s closed its link", worker->name,
                worker->peer);
    worker->finished = true;
    if (worker->declared) {
        gateway->counters.workers_lost++;
        directory_match_worker(directory, worker, now_ns);
    }
    for (size_t i = 0; i < directory->workers.count; i++)
        if (directory->workers.items[i] == worker)
            amb_array_swap_remove(&directory->workers, i);
    free_worker(worker);
}

client_t *gateway_client_open(gateway_t *gateway, const admission_t *admission, int64_t now_ns) {
    set_time(gateway, now_ns);
    bool full = gateway->clients.roll.count >= gateway->options.limits.clients;
    client_t *client = full ? NULL : clients_add(&gateway->clients, admission);
    if (!client) {
        gateway->counters.refusals[full ? REFUSED_client_limit : REFUSED_memory]++;
        return NULL;
    }
    gateway->counters.clients_joined++;
    gateway->counters.clients_resumed += admission->seat != 0;
    return client;
}

void gateway_client_receive(gateway_t *gateway, client_t *client, const uint8_t *payload, size_t size,
                            int64_t now_ns) {
    set_time(gateway, now_ns);
    upstream_take_payload(&gateway->clients, client, payload, size);
}

void gateway_client_set_blocked(client_t *client, bool blocked) {
    client->channel.blocked = blocked;
}

void gateway_client_close(gateway_t *gateway, client_t *client, bool quit, int64_t now_ns) {
    set_time(gateway, now_ns);
    seats_depart(&gateway->clients, client,
                 quit ? AMB__LINK__DEPARTURE__DEPARTURE_QUIT : AMB__LINK__DEPARTURE__DEPARTURE_LOST);
    clients_remove(&gateway->clients, client);
}
