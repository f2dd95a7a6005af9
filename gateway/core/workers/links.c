#include "gateway/core/workers/links.h"

#include "gateway/core/workers/absentees.h"
#include "gateway/core/workers/declared_schemas.h"
#include "gateway/core/workers/handshake.h"
#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/peers.h"
#include "gateway/core/workers/subscription.h"

#include <sodium.h>
#include <stdio.h>

bool workers_init(workers_t *workers, const workers_options_t *options, directory_t *directory,
                  counters_t *counters) {
    *workers = (workers_t){.options = *options, .directory = directory, .counters = counters};
    while (!workers->gateway_id)
        randombytes_buf(&workers->gateway_id, sizeof workers->gateway_id);
    workers->arena = calloc(1, sizeof *workers->arena);
    workers->entry_arena = calloc(1, sizeof *workers->entry_arena);
    return workers->arena && workers->entry_arena;
}

void workers_silence(workers_t *workers) {
    for (size_t i = 0; i < workers->links.count; i++)
        workers->links.items[i]->finished = true;
}

static void free_worker(worker_t *worker) {
    declarations_free(&worker->declarations);
    amb_map_free(&worker->hostings);
    amb_map_free(&worker->informant.listed);
    amb_input_free(&worker->input);
    amb_output_free(&worker->output);
    free(worker);
}

static void free_arena(amb_arena_t *arena) {
    if (arena)
        amb_arena_free(arena);
    free(arena);
}

void workers_free(workers_t *workers) {
    for (size_t i = 0; i < workers->links.count; i++)
        free_worker(workers->links.items[i]);
    for (int set = 0; set < SUBSCRIPTION_SETS; set++)
        key_delta_free(&workers->deltas[set]);
    amb_array_free(&workers->links);
    amb_array_free(&workers->departed);
    absentees_free(workers);
    amb_array_free(&workers->committing);
    amb_array_free(&workers->informants);
    amb_array_free(&workers->announcement);
    roster_free(&workers->roster);
    free_arena(workers->arena);
    free_arena(workers->entry_arena);
}

// To turn the newcomer away instead would let idle connections shut every worker out.
static void refuse_oldest_unproven(const workers_t *workers) {
    worker_t *oldest = NULL;
    for (size_t i = 0; i < workers->links.count; i++) {
        worker_t *worker = workers->links.items[i];
        if (!worker->proven && !worker->finished && (!oldest || worker->heard_ns < oldest->heard_ns))
            oldest = worker;
    }
    if (oldest)
        worker_refuse(oldest, REFUSED_worker_limit, AMBIT_EFULL,
                      "it has not proved the secret, and there are %d links beyond limits.workers",
                      AMB_SPARE_LINKS);
}

worker_t *workers_open_link(workers_t *workers, void *link, const char *peer) {
    if (workers->links.count >= (size_t)workers->options.max_workers + AMB_SPARE_LINKS)
        refuse_oldest_unproven(workers);
    worker_t *worker = malloc(sizeof *worker);
    if (!worker || !amb_array_push(&workers->links, worker)) {
        workers->counters->refusals[REFUSED_memory]++;
        free(worker);
        return NULL;
    }
    *worker = (worker_t){.workers = workers, .link = link, .name = "(unnamed)", .heard_ns = workers->now_ns};
    snprintf(worker->peer, sizeof worker->peer, "%s", peer);
    handshake_challenge(worker);
    return worker;
}

void workers_close_link(workers_t *workers, worker_t *worker) {
    if (worker_is_linked(worker))
        amb_log(&workers->options.log, AMBIT_LOG_INFO, "worker %s at %s closed its link", worker->name,
                worker->peer);
    workers->counters->workers_lost += worker->declared && !worker->has_retired;
    worker_leave_roster(worker);
    hosting_release_worker(worker);
    for (size_t i = 0; i < workers->links.count; i++)
        if (workers->links.items[i] == worker)
            amb_array_swap_remove(&workers->links, i);
    free_worker(worker);
}

void workers_release_finished(workers_t *workers) {
    for (size_t i = 0; workers->any_finished && i < workers->links.count; i++)
        if (workers->links.items[i]->finished)
            hosting_release_worker(workers->links.items[i]);
    workers->any_finished = false;
}

static void keep_alive(worker_t *worker, double timeout_s, int64_t now_ns) {
    Amb__Link__Ping ping = AMB__LINK__PING__INIT;
    if (now_ns - worker->heard_ns > amb_to_ns(timeout_s))
        worker_refuse(worker, REFUSED_worker_timeout, AMBIT_ETIMEOUT, "%s in gateway.worker_timeout (%g s)",
                      worker->proven ? "no whole record came from it" : "it did not prove the secret",
                      timeout_s);
    else if (worker->proven && now_ns - worker->spoke_ns >= AMB_LINK_PING_MS * AMB_MS)
        WORKER_SEND(worker, PING, ping, &ping);
}

void workers_tend(workers_t *workers) {
    for (size_t i = 0; i < workers->links.count; i++)
        keep_alive(workers->links.items[i], workers->options.timeout_s, workers->now_ns);
    peers_send(workers);
    absentees_expire(workers);
    workers->entities = directory_count_entities(workers->directory);
    if (amb_is_due(&workers->next_resend_ns, AMB_SECOND, workers->now_ns))
        subscription_ask_for_refused(workers);
}

void workers_dismiss(workers_t *workers) {
    for (size_t i = 0; i < workers->links.count; i++)
        worker_refuse(workers->links.items[i], NOT_A_REFUSAL, AMBIT_ESHUTDOWN,
                      "the gateway is shutting down");
}
