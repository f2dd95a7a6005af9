#include "gateway/core/workers/send.h"

#include <stdio.h>

// Of two links with one name, the one that has declared holds it, and the other waits to be checked.
worker_t *workers_find(const workers_t *workers, const char *name) {
    worker_t *found = NULL;
    for (size_t i = 0; i < workers->links.count && !(found && found->declared); i++) {
        worker_t *worker = workers->links.items[i];
        if (worker->proven && !worker->finished && !strcmp(worker->name, name))
            found = worker;
    }
    return found;
}

static void wake(const worker_t *worker) {
    const workers_options_t *options = &worker->workers->options;
    if (options->wake)
        options->wake(options->link_context, worker->link);
}

static int queue(worker_t *worker, const Amb__Link__ToWorker *message) {
    int error = worker->output.key.is_set ? amb_append_frame(&worker->output.frames, &message->base)
                                          : amb_output_add_opening(&worker->output, &message->base);
    if (error)
        return error;
    worker->spoke_ns = worker->workers->now_ns;
    wake(worker);
    return 0;
}

bool worker_send(worker_t *worker, const Amb__Link__ToWorker *message) {
    if (worker->finished)
        return false;
    size_t limit = worker->workers->options.max_queue_bytes;
    int error = worker_queued_bytes(worker) > limit ? AMBIT_ESLOW : queue(worker, message);
    if (error == AMBIT_ESLOW)
        worker_refuse(worker, REFUSED_worker_slow, error,
                      "it is not reading: more than limits.worker_queue (%zu bytes) waits for it", limit);
    else if (error == AMBIT_ENOMEM)
        worker_refuse_for_memory(worker);
    return !error;
}

void worker_wrote(worker_t *worker, size_t size) {
    amb_output_wrote(&worker->output, size);
    worker->bytes_sent += size;
    worker->workers->counters->worker_bytes_sent += size;
}

void worker_leave_roster(const worker_t *worker) {
    if (worker->informant.is_asked)
        worker->workers->informants_are_stale = worker->workers->lists_have_changed = true;
}

void worker_finish(worker_t *worker) {
    worker_leave_roster(worker);
    worker->finished = worker->workers->any_finished = true;
    wake(worker);
}

bool worker_may_log(const worker_t *worker) {
    workers_t *workers = worker->workers;
    return worker->proven || amb_is_due(&workers->next_unproven_log_ns, AMB_SECOND, workers->now_ns);
}

void worker_refuse(worker_t *worker, refusal_t reason, int error, const char *format, ...) {
    if (worker->finished)
        return;
    char text[AMB_MAX_LOG_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (reason != NOT_A_REFUSAL) {
        worker->workers->counters->refusals[reason]++;
        if (worker_may_log(worker))
            amb_log(&worker->workers->options.log, AMBIT_LOG_ERROR, "refused worker %s at %s: %s",
                    worker->name, worker->peer, text);
    }
    Amb__Link__Refusal refusal = AMB__LINK__REFUSAL__INIT;
    refusal.error = error;
    refusal.text = text;
    queue(worker, TO_WORKER(REFUSAL, refusal, &refusal));
    worker_finish(worker);
}

void worker_refuse_for_memory(worker_t *worker) {
    worker_refuse(worker, REFUSED_memory, AMBIT_ENOMEM, "the gateway is out of memory");
}
