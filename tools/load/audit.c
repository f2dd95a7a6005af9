#include "tools/load/audit.h"

#include "tools/cli/messages.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_ERRORS_TOLD = 5 };

static void convict(audit_t *audit, uint32_t client, const fault_t *fault) {
    static const char *const words[][2] = {
        [FAULT_MISPLACED] = {"has", "m from where the worker had it"},
        [FAULT_WRONG_VALUE] = {"has a wrong kind or field of", "m away"},
        [FAULT_LEAKED] = {"sees more than it may of", "m away"},
        [FAULT_FIELDS] = {"has missing or old fields of", "m away"},
        [FAULT_MISSING] = {"lacks", "m away"},
        [FAULT_SURPLUS] = {"still has", "m away"},
        [FAULT_STALE] = {"has", "s out of date"},
    };
    if (audit->errors++ >= MAX_ERRORS_TOLD)
        return;
    if (fault->kind == FAULT_NO_PROJECTILES)
        note("view error: client %u has none of %.0f projectiles", client, fault->amount);
    else if (fault->kind == FAULT_COUNTS)
        note("view error: client %u has counts that were not true in the last %g s", client, fault->amount);
    else if (isnan(fault->amount))
        note("view error: client %u has entity %" PRIu64 " in a state that this worker never sent", client,
             fault->id);
    else
        note("view error: client %u %s entity %" PRIu64 ", %.3f %s", client, words[fault->kind][0], fault->id,
             fault->amount, words[fault->kind][1]);
}

// Both lists are by id.
static void convict_repeated(audit_t *audit, uint32_t client, const faults_t *earlier) {
    size_t at = 0;
    for (size_t i = 0; i < audit->faults.count; i++) {
        const fault_t *fault = &audit->faults.items[i];
        while (at < earlier->count && earlier->items[at].id < fault->id)
            at++;
        if (delay_may_explain(fault) && at < earlier->count && earlier->items[at].id == fault->id &&
            earlier->items[at].kind == fault->kind && earlier->items[at].seen_ns == fault->seen_ns)
            convict(audit, client, fault);
    }
}

void audit_view(audit_t *audit, const ambit_client_t *client, uint32_t number, int64_t time_ns,
                recheck_t *recheck) {
    if (recheck->snapshots_left > 1) {
        recheck->snapshots_left--;
        return;
    }
    if (!audit->workload->judge(audit->state, number, client, time_ns, &audit->faults))
        return;
    size_t convicted = 0;
    for (size_t i = 0; i < audit->faults.count; i++) {
        if (!delay_may_explain(&audit->faults.items[i])) {
            convict(audit, number, &audit->faults.items[i]);
            convicted++;
        }
    }
    if (recheck->snapshots_left) {
        convict_repeated(audit, number, &recheck->faults);
        amb_array_free(&recheck->faults);
        recheck->snapshots_left = 0;
        audit->open_rechecks--;
        return;
    }
    audit->checks++;
    audit->lagging += audit->faults.count > convicted;
    if (audit->faults.count > convicted) {
        *recheck = (recheck_t){.faults = audit->faults, .snapshots_left = audit->workload->tick_rate};
        audit->faults = (faults_t){0};
        audit->open_rechecks++;
    }
}

void audit_free(audit_t *audit) {
    amb_array_free(&audit->faults);
}
