#include "gateway/core/workers/occluder_reader.h"

#include "base/reason.h"
#include "gateway/core/world/occluder_bequest.h"
#include "proto/occluder_message.h"

// Whether the instance has hosts that are not retiring, and each of them has given occluders of its own.
static bool heirs_have_built(const instance_t *instance) {
    bool has_heir = false;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        host_t *host = instance->hosts.items[i];
        if (hosting_of(host)->worker->is_retiring)
            continue;
        if (!occluders_were_given(&host->occluders))
            return false;
        has_heir = true;
    }
    return has_heir;
}

static int apply(host_t *host, const Amb__Link__Occluder *message, char *reason, size_t capacity) {
    occluders_t *occluders = &host->instance->occluders;
    if (message->removed && message->open && !heirs_have_built(host->instance)) {
        occluders_bequeath(occluders, &host->occluders, message->id,
                           hosting_of(host)->worker->workers->now_ns);
        return 0;
    }
    if (message->removed) {
        occluders_take_back(occluders, &host->occluders, message->id);
        return 0;
    }
    if (!message->id ||
        (!message->geometry && !occluders_open(occluders, &host->occluders, message->id, message->open)))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "a new occluder needs a geometry, and an id that is not 0");
    if (!message->geometry)
        return 0;
    ambit_occluder_t occluder;
    int error = amb_occluder_from_message(message->geometry, &occluder, reason, capacity);
    if (error)
        return error;
    occluder.open = message->open;
    error = occluders_give(occluders, &host->occluders, message->id, &occluder);
    return error ? amb_explain(error, reason, capacity,
                               "a gateway takes at most %d occluders and %d MiB of them from one worker",
                               MAX_GIVEN_FACTOR * AMBIT_MAX_OCCLUDERS,
                               MAX_GIVEN_FACTOR * (AMBIT_MAX_OCCLUDER_BYTES >> 20))
                 : 0;
}

void occluder_reader_apply(hosting_t *hosting, commit_t *commit, const Amb__Link__Occluder *message) {
    char reason[AMB_TEXT_BYTES / 2];
    int error = commit->out_of_memory ? 0 : apply(&hosting->host, message, reason, sizeof reason);
    commit->out_of_memory |= error == AMBIT_ENOMEM;
    if (error && error != AMBIT_ENOMEM)
        worker_refuse(hosting->worker, error == AMBIT_ELIMIT ? REFUSED_entity_limit : REFUSED_entity_value,
                      error, "occluder %llu of \"%s\": %s", (unsigned long long)message->id,
                      hosting->host.instance->name, reason);
}
