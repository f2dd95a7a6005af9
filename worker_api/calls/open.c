// Opening, closing and asking about a worker.
#include "base/struct_size.h"
#include "worker_api/calls/testing.h"
#include "worker_api/calls/worker.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

#define QUOTE(text) #text
#define LOOPBACK_AT(port) "127.0.0.1:" QUOTE(port)

enum {
    MIN_QUEUED_BYTES = 2 * AMB_MAX_MESSAGE_BYTES,
    LONGEST_SETTING_S = 86400,
    LONGEST_REWIND_S = 5,
    MAX_HISTORY_BYTES = 32 * 1024 * 1024
};

void ambit_worker_options_init(ambit_worker_options_t *options, uint32_t size) {
    static const ambit_worker_options_t defaults = {.gateways = LOOPBACK_AT(AMB_DEFAULT_WORKER_PORT),
                                                    .world = "default",
                                                    .hand_over_by_area = true,
                                                    .hysteresis_m = 4,
                                                    .seat_grace_s = 30,
                                                    .lookup_period_s = 1,
                                                    .max_queued_bytes = 32 * 1024 * 1024,
                                                    .event_history_s = 60,
                                                    .max_chord_s = 0.4,
                                                    .event_history_bytes = MAX_HISTORY_BYTES};
    amb_init_struct(options, size, &defaults, sizeof defaults);
}

void ambit_worker_world_init(ambit_worker_world_t *world, uint32_t size) {
    static const ambit_worker_world_t defaults = {.name = "default"};
    amb_init_struct(world, size, &defaults, sizeof defaults);
}

static int check_seconds(amb_report_t *report, const char *name, double value, double least) {
    if (value >= least && value <= LONGEST_SETTING_S)
        return 0;
    return amb_report_error(report, AMBIT_EINVAL, "%s is %g; it must be from %g to %d", name, value, least,
                            LONGEST_SETTING_S);
}

static int check_options(amb_report_t *report, const ambit_worker_options_t *options) {
    if (options->name && !amb_is_name(options->name))
        return amb_report_error(report, AMBIT_EINVAL,
                                "name \"%.80s\" is not 1 to 63 letters, digits and _-./", options->name);
    if ((unsigned)options->float_policy > AMBIT_FLOATS_ERROR)
        return amb_report_error(report, AMBIT_EINVAL, "float_policy %d does not exist",
                                (int)options->float_policy);
    if (!(options->hysteresis_m >= 0))
        return amb_report_error(report, AMBIT_EINVAL, "hysteresis_m is %g; it must be 0 or more",
                                options->hysteresis_m);
    if (options->max_queued_bytes < MIN_QUEUED_BYTES || options->max_queued_bytes > AMB_MAX_COMMIT_BYTES / 2)
        return amb_report_error(report, AMBIT_EINVAL, "max_queued_bytes is %zu; it must be from %d to %d",
                                options->max_queued_bytes, MIN_QUEUED_BYTES, AMB_MAX_COMMIT_BYTES / 2);
    if (options->event_history_bytes > MAX_HISTORY_BYTES)
        return amb_report_error(report, AMBIT_EINVAL, "event_history_bytes is %zu; it must be at most %d",
                                options->event_history_bytes, MAX_HISTORY_BYTES);
    if (!(options->max_rewind_s >= 0 && options->max_rewind_s <= LONGEST_REWIND_S &&
          options->max_chord_s >= 0 && options->max_chord_s <= LONGEST_REWIND_S))
        return amb_report_error(report, AMBIT_EINVAL,
                                "max_rewind_s is %g and max_chord_s is %g; each must be from 0 to %d",
                                options->max_rewind_s, options->max_chord_s, LONGEST_REWIND_S);
    int error = check_seconds(report, "seat_grace_s", options->seat_grace_s, 0);
    if (!error)
        error = check_seconds(report, "event_history_s", options->event_history_s, 0);
    return error ? error : check_seconds(report, "lookup_period_s", options->lookup_period_s, 0.01);
}

// Returns the incarnation.
static uint64_t choose_identity(ambit_worker_t *worker, const char *name) {
    uint64_t incarnation;
    worker->io.random(worker->io.context, &incarnation, sizeof incarnation);
    if (name)
        snprintf(worker->name, sizeof worker->name, "%s", name);
    else
        snprintf(worker->name, sizeof worker->name, "worker-%012" PRIx64, incarnation >> 16);
    return incarnation;
}

static void init_loop(ambit_worker_t *worker, const ambit_worker_options_t *options) {
    worker->max_queued_bytes = options->max_queued_bytes;
    worker->seat_grace_ns = amb_to_ns(options->seat_grace_s);
    worker->game_decides_joins = options->game_decides_joins;
    worker->game_marks_inputs = options->game_marks_inputs;
    worker->opened_monotonic_ns = worker->io.monotonic_ns(worker->io.context);
    worker->opened_unix_ns = worker->io.unix_ns(worker->io.context);
    worker->now_ns = 1;
    worker->publisher.epochs = amb_epoch_clock_start(worker->opened_unix_ns, worker->now_ns);
}

static void init_modules(ambit_worker_t *worker, const ambit_worker_options_t *options,
                         uint64_t incarnation) {
    amb_report_t *report = &worker->report;
    worker->gateways = (amb_gateways_t){
        .shared = {.io = worker->io,
                   .name = worker->name,
                   .incarnation = incarnation,
                   .max_queued_bytes = options->max_queued_bytes,
                   .now_ns = worker->now_ns,
                   .report = report},
        .lookup_period_ns = amb_to_ns(options->lookup_period_s),
    };
    worker->token_requests = (amb_token_requests_t){.report = report};
    worker->sessions = (amb_sessions_t){.io = &worker->io};
    worker->worlds =
        (amb_worlds_t){.histories = {.keep_ns = amb_to_ns(options->event_history_s),
                                     .max_bytes = options->event_history_bytes},
                       .rewind_bounds = {amb_to_ns(options->max_rewind_s), amb_to_ns(options->max_chord_s)},
                       .gateways = &worker->gateways,
                       .report = report};
    worker->float_policy = (amb_float_policy_t){.setting = options->float_policy, .report = report};
    worker->handover = (amb_handover_t){
        .own_name = worker->name,
        .worlds = &worker->worlds,
        .sessions = &worker->sessions,
        .gateways = &worker->gateways,
        .report = report,
        .requests = {.by_area = options->hand_over_by_area,
                     .hysteresis_m = options->hysteresis_m,
                     .report = report},
        .pending = {.gateways = &worker->gateways, .report = report},
        .rewinds = {&worker->gateways, report, options->hysteresis_m, .serial = incarnation},
    };
}

static int start(ambit_worker_t *worker, const ambit_worker_options_t *options) {
    int error = check_options(&worker->report, options);
    if (error)
        return error;
    if (amb_crypto_start())
        return amb_report_error(&worker->report, AMBIT_ESYSTEM, "libsodium cannot start");
    init_loop(worker, options);
    init_modules(worker, options, choose_identity(worker, options->name));
    error = ambit_worker_set_secret(worker,
                                    options->secret ? options->secret : getenv("AMBIT_AUTH_WORKER_SECRET"));
    if (!error)
        error = amb_gateways_add_names(&worker->gateways, options->gateways);
    ambit_worker_world_t world = {sizeof world,      options->world, options->grid,  options->profile,
                                  options->rotation, options->area,  options->schema};
    return error ? error : amb_worlds_declare(&worker->worlds, &world);
}

int amb_worker_open_with(const ambit_worker_options_t *given, const amb_worker_io_t *io,
                         ambit_worker_t **worker) {
    int error = worker ? amb_check_size(AMB_STRUCT(ambit_worker_options_t, given), NULL, 0) : AMBIT_EINVAL;
    ambit_worker_t *made = error ? NULL : calloc(1, sizeof *made);
    if (worker)
        *worker = NULL;
    if (!made) {
        if (io->release)
            io->release(io->context);
        return error ? error : AMBIT_ENOMEM;
    }
    made->io = *io;
    made->report.log = (amb_log_t){given->log, given->log_context};
    error = start(made, given);
    if (error) {
        amb_log(&made->report.log, AMBIT_LOG_ERROR, "%s", made->report.error_text);
        ambit_worker_close(made);
        return error;
    }
    *worker = made;
    return 0;
}

int ambit_worker_open(const ambit_worker_options_t *options, ambit_worker_t **worker) {
    amb_worker_io_t io;
    if (worker)
        *worker = NULL;
    int error = amb_system_io_open(&io);
    return error ? error : amb_worker_open_with(options, &io, worker);
}

void ambit_worker_close(ambit_worker_t *worker) {
    if (!worker)
        return;
    amb_worker_io_t io = worker->io;
    amb_pose_batch_free(&worker->publisher.batch);
    amb_retirement_free(&worker->retirement);
    amb_handover_free(&worker->handover);
    amb_worlds_free(&worker->worlds);
    amb_sessions_free(&worker->sessions);
    amb_token_requests_free(&worker->token_requests);
    amb_gateways_free(&worker->gateways);
    amb_inbox_free(&worker->report.inbox);
    amb_array_free(&worker->watches);
    amb_array_free(&worker->encoded);
    free(worker);
    if (io.release)
        io.release(io.context);
}

int ambit_worker_declare(ambit_worker_t *worker, const ambit_worker_world_t *given) {
    char reason[AMB_MAX_LOG_BYTES];
    int error = amb_check_size(AMB_STRUCT(ambit_worker_world_t, given), reason, sizeof reason);
    if (error)
        return amb_report_error(&worker->report, error, "%s", reason);
    error = amb_worlds_declare(&worker->worlds, given);
    if (error)
        return error;
    amb_requests_rescan(&worker->handover.requests);
    worker->declarations_dirty = true;
    return 0;
}

int ambit_worker_set_secret(ambit_worker_t *worker, const char *secret) {
    amb_key_ring_t ring;
    int error = secret ? amb_key_ring_parse(secret, &ring) : AMBIT_EKEY;
    if (!error)
        amb_gateways_set_secrets(&worker->gateways, &ring);
    sodium_memzero(&ring, sizeof ring);
    if (error)
        return amb_report_error(
            &worker->report, error,
            "the worker secret (options.secret or AMBIT_AUTH_WORKER_SECRET) is %s: it takes 1 to %d keys "
            "of 64 hex digits; make one with `ambit keygen`",
            secret ? "malformed" : "missing", AMB_MAX_KEYS);
    return 0;
}

int ambit_worker_request_token(ambit_worker_t *worker, const char *world) {
    return amb_token_requests_send(&worker->token_requests, &worker->gateways,
                                   world ? world : worker->worlds.declarations.items[0]->name);
}

int ambit_worker_get_status(const ambit_worker_t *worker, ambit_worker_status_t *status) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_worker_status_t, status), &worker->report.log);
    if (error)
        return error;
    ambit_worker_status_t now = worker->report.totals;
    amb_gateways_status(&worker->gateways, &now);
    now.retirement = worker->retirement.phase;
    now.entities = worker->worlds.by_entity.count;
    now.handovers_pending =
        amb_pending_count_offered(&worker->handover.pending) + (uint32_t)worker->handover.requests.list.count;
    for (size_t i = 0; i < worker->worlds.list.count; i++)
        now.players += (uint32_t)worker->worlds.list.items[i]->seats.by_player.count;
    now.size = sizeof now;
    *status = now;
    return 0;
}

int ambit_worker_get_terms(const ambit_worker_t *worker, const char *world, ambit_worker_terms_t *terms) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_worker_terms_t, terms), &worker->report.log);
    if (error)
        return error;
    const amb_declaration_t *declaration =
        world ? amb_worlds_declaration(&worker->worlds, world) : worker->worlds.declarations.items[0];
    if (!declaration)
        return AMBIT_ENOTFOUND;
    if (!declaration->agreed)
        return AMBIT_ENOTCONNECTED;
    ambit_worker_terms_t agreed = {.size = sizeof agreed,
                                   .grid = declaration->terms.grid,
                                   .profile = declaration->terms.profile,
                                   .rotation = declaration->terms.rotation,
                                   .tick_rate = declaration->tick_rate};
    *terms = agreed;
    return 0;
}

const char *ambit_worker_name(const ambit_worker_t *worker) {
    return worker->name;
}

const char *ambit_worker_error_text(const ambit_worker_t *worker) {
    return worker->report.error_text;
}
