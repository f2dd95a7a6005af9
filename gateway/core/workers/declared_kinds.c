#include "gateway/core/workers/declared_kinds.h"

#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/send.h"

#include <stdio.h>

// Rules that have not changed keep their address, so that their hosts need not compare them again.
static void keep_unchanged(const worker_t *worker, declaration_t *declaration) {
    bool exact;
    const declaration_t *old = declarations_find(&worker->declarations, declaration->world, &exact);
    if (old && !shared_kinds_differ(old->kinds, declaration->kinds, NULL, 0))
        shared_kinds_replace(&declaration->kinds, old->kinds);
}

static void read_kinds(worker_t *worker, const Amb__Link__Declaration *declared, declaration_t *declaration) {
    char reason[AMB_TEXT_BYTES];
    shared_kinds_replace(&declaration->kinds, calloc(1, sizeof(shared_kinds_t)));
    int error = declaration->kinds
                    ? amb_kind_table_from_messages(&declaration->kinds->table, declared->kind_rules,
                                                   declared->n_kind_rules, reason, sizeof reason)
                    : AMBIT_ENOMEM;
    if (error == AMBIT_ENOMEM)
        worker_refuse_for_memory(worker);
    else if (error)
        worker_refuse(worker, REFUSED_worker_protocol, error, "its rules by kind for \"%s\": %s",
                      declaration->world, reason);
    else if (!declaration->kinds->table.sets.count)
        shared_kinds_replace(&declaration->kinds, NULL);
    else
        keep_unchanged(worker, declaration);
}

void declared_kinds_take(worker_t *worker, const Amb__Link__Declare *declare, declarations_t *fresh) {
    for (size_t i = 0; i < fresh->count && !worker->finished; i++)
        if (declare->worlds[i]->n_kind_rules)
            read_kinds(worker, declare->worlds[i], &fresh->items[i]);
}

static const char *name_holder(const instance_t *instance) {
    for (size_t i = 0; i < instance->hosts.count; i++)
        if (!shared_kinds_differ(instance->hosts.items[i]->kinds, instance->kinds, NULL, 0))
            return instance->hosts.items[i]->name;
    return "";
}

static void report_difference(const hosting_t *hosting, const char *difference) {
    worker_t *worker = hosting->worker;
    workers_t *workers = worker->workers;
    instance_t *instance = hosting->host.instance;
    char text[AMB_TEXT_BYTES];
    snprintf(text, sizeof text,
             "its rules by kind differ from those of the worker %s, which stay in force for as long as any "
             "worker states them: %s",
             name_holder(instance), difference);
    if (amb_is_due(&worker->next_rejection_log_ns, AMB_SECOND, workers->now_ns))
        amb_log(&workers->options.log, AMBIT_LOG_WARNING, "worker %s in \"%s\": %s", worker->name,
                instance->name, text);
    Amb__Link__Rejection message = AMB__LINK__REJECTION__INIT;
    message.world = instance->name;
    message.error = AMBIT_ERULES;
    message.text = text;
    WORKER_SEND(worker, REJECTION, rejection, &message);
}

static void state(host_t *host, shared_kinds_t *kinds) {
    if (host->kinds == kinds)
        return;
    shared_kinds_replace(&host->kinds, kinds);
    host->instance->kinds_are_unsettled = true;
}

void declared_kinds_review_retiring(instance_t *instance) {
    bool heir_has_rules = false, exact;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        host_t *host = instance->hosts.items[i];
        heir_has_rules |= host->kinds && !hosting_of(host)->worker->is_retiring;
    }
    for (size_t i = 0; i < instance->hosts.count; i++) {
        host_t *host = instance->hosts.items[i];
        const worker_t *worker = hosting_of(host)->worker;
        if (!worker->is_retiring)
            continue;
        const declaration_t *declaration = declarations_find(&worker->declarations, instance->name, &exact);
        state(host, declaration && !heir_has_rules ? declaration->kinds : NULL);
    }
}

void declared_kinds_give(hosting_t *hosting, shared_kinds_t *kinds) {
    instance_t *instance = hosting->host.instance;
    if (hosting->host.kinds == kinds && !hosting->worker->is_retiring)
        return;
    state(&hosting->host, kinds);
    declared_kinds_review_retiring(instance);
    instance_settle_kinds(instance, hosting->worker->workers->now_ns);
    char difference[AMB_TEXT_BYTES / 4];
    if (kinds && !hosting->worker->is_retiring &&
        shared_kinds_differ(kinds, instance->kinds, difference, sizeof difference))
        report_difference(hosting, difference);
}
