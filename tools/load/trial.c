#include "tools/load/trial.h"

#include "tools/cli/clock.h"
#include "tools/cli/messages.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

enum { JOIN_PATIENCE_S = 30, MAX_TICKS_BEHIND = 4, MIN_CLIENT_WAIT_S = 3, CONNECT_ROUND_TRIPS = 8 };

typedef struct trial {
    const trial_options_t *options;
    outcome_t *outcome;
    publisher_t publisher;
    const workload_t *workload;
    void *state;             // the workload's
    int64_t tick_ns, due_ns; // the next tick's time in the simulation, and on the worker's clock
    _Atomic phase_t phase;
    client_thread_t client_threads[MAX_LOAD_THREADS];
    pthread_t threads[MAX_LOAD_THREADS];
    uint32_t started;
} trial_t;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static int64_t tick_length_ns(const trial_t *trial) {
    return 1000000000 / trial->workload->tick_rate;
}

static int64_t period_ns(const trial_t *trial) {
    return (int64_t)((double)tick_length_ns(trial) / trial->options->speed);
}

static int publish(trial_t *trial) {
    ambit_worker_t *worker = trial->publisher.worker;
    if (trial->workload->publish(trial->state, trial->tick_ns) || ambit_worker_commit(worker, trial->tick_ns))
        return fail("cannot publish the entities: %s", ambit_worker_error_text(worker));
    trial->tick_ns += tick_length_ns(trial);
    trial->due_ns += period_ns(trial);
    return 0;
}

// No tick is ever skipped, so that the paths stay the same. On a machine that cannot keep up, the simulation
// runs slow, and the late ticks say so.
static int tick(trial_t *trial) {
    trial->workload->step(trial->state);
    int status;
    int64_t behind_ns;
    do { // ticks keep their pace after a signal, while the clients finish
        status = publisher_serve_until(&trial->publisher, trial->due_ns);
        behind_ns = ambit_worker_time_ns(trial->publisher.worker) - trial->due_ns;
    } while (!status && behind_ns < 0);
    if (behind_ns > MAX_TICKS_BEHIND * period_ns(trial))
        trial->due_ns += behind_ns;
    if (trial->phase == PHASE_MEASURING) {
        trial->outcome->ticks++;
        trial->outcome->late_ticks += behind_ns > period_ns(trial);
    }
    return status ? status : publish(trial);
}

static int start_client_threads(trial_t *trial) {
    const trial_options_t *options = trial->options;
    for (uint32_t first = 1; trial->started < options->threads; trial->started++) {
        client_thread_t *client_thread = &trial->client_threads[trial->started];
        uint32_t count = (options->scenario.clients + trial->started) / options->threads;
        *client_thread = (client_thread_t){.workload = trial->workload,
                                           .state = trial->state,
                                           .spectator = options->spectator,
                                           .phase = &trial->phase,
                                           .first = first,
                                           .count = count,
                                           .wait_s = fmax(options->publisher.wait_s, MIN_CLIENT_WAIT_S) +
                                                     CONNECT_ROUND_TRIPS * options->network.round_trip_s,
                                           .network = options->network,
                                           .audit = {.workload = trial->workload, .state = trial->state}};
        first += count;
        int error = pthread_create(&trial->threads[trial->started], NULL, client_thread_run, client_thread);
        if (error)
            return fail("cannot start a thread: %s", strerror(error));
    }
    return 0;
}

static uint32_t count_ended(const trial_t *trial) {
    uint32_t ended = 0;
    for (uint32_t i = 0; i < trial->started; i++)
        ended += trial->client_threads[i].ended;
    return ended;
}

static int await_views(trial_t *trial) {
    uint32_t wanted = trial->options->scenario.clients, before = 0;
    for (double progress_s = clock_seconds();;) {
        uint32_t joined = 0;
        for (uint32_t i = 0; i < trial->started; i++)
            joined += trial->client_threads[i].joined;
        if (joined == wanted)
            return 0;
        if (count_ended(trial))
            return EXIT_FAILURE;
        if (joined > before)
            progress_s = clock_seconds();
        before = joined;
        if (stop_requested() || clock_seconds() > progress_s + JOIN_PATIENCE_S)
            return fail("only %u of %u views became complete%s", joined, wanted,
                        stop_requested() ? " before the signal"
                                         : "; is the gateway full, or --worker-gateway another one's?");
        int status = tick(trial);
        if (status)
            return status;
    }
}

static int measure(trial_t *trial, double began_s) {
    double start_s = clock_seconds(), cpu_at_start_s = cpu_seconds();
    trial->outcome->join_s = start_s - began_s;
    trial->phase = PHASE_MEASURING;
    note("all %u views are complete after %.1f s; measuring", trial->options->scenario.clients,
         trial->outcome->join_s);
    int status = 0;
    while (!status && !stop_requested() && !count_ended(trial) &&
           clock_seconds() - start_s < trial->options->for_s - 0.5 / trial->workload->tick_rate)
        status = tick(trial);
    trial->outcome->cpu_s = cpu_seconds() - cpu_at_start_s;
    return status;
}

static int end_client_threads(trial_t *trial, int status) {
    trial->phase = PHASE_ENDING;
    while (!status && count_ended(trial) < trial->started)
        status = tick(trial);
    for (uint32_t i = 0; i < trial->started; i++) {
        pthread_join(trial->threads[i], NULL);
        outcome_add(trial->outcome, &trial->client_threads[i], 1.0 / trial->started);
        status = status ? status : trial->client_threads[i].status;
    }
    return status;
}

static void take_event(void *context, const ambit_worker_event_t *event) {
    trial_t *trial = context;
    trial->outcome->inputs += event->type == AMBIT_WORKER_INPUT && trial->phase == PHASE_MEASURING;
    trial->workload->take_event(trial->state, event);
}

static int run(trial_t *trial) {
    double began_s = clock_seconds();
    trial->publisher.on_event = take_event;
    trial->publisher.context = trial;
    int status = trial->workload->start(trial->state, &trial->publisher);
    trial->tick_ns = trial->due_ns = ambit_worker_time_ns(trial->publisher.worker);
    if (!status)
        status = publish(trial);
    if (!status)
        status = start_client_threads(trial);
    if (!status)
        status = await_views(trial);
    if (!status)
        status = measure(trial, began_s);
    return end_client_threads(trial, status);
}

int trial_run(const trial_options_t *options, outcome_t *outcome) {
    *outcome = (outcome_t){.scenario = options->scenario};
    const workload_t *workload = options->scenario.matches ? &shooter_workload : &walking_workload;
    workload_options_t workload_options = {options->scenario, options->seed, options->leave,
                                           options->spectator->claims.player};
    publisher_options_t publisher = options->publisher;
    trial_t trial = {.options = options,
                     .outcome = outcome,
                     .workload = workload,
                     .state = workload->open(&workload_options, &publisher.worker)};
    if (!trial.state)
        return fail("out of memory");
    int status = publisher_open(&trial.publisher, &publisher);
    if (!status)
        status = run(&trial);
    if (workload->sum_up_shots)
        outcome->shots = workload->sum_up_shots(trial.state);
    workload->close(trial.state, &trial.publisher);
    return status;
}
