#include "gateway/core/workers/lookups.h"

#include "gateway/core/workers/send.h"

#define LONGEST_WAIT_NS (500 * AMB_MS)
#define ANSWER_KEPT_NS (100 * AMB_MS) // for all who wait for it

static bool is_over(const lookup_t *lookup, int64_t now_ns) {
    return !lookup->player || (lookup->answered_ns ? now_ns - lookup->answered_ns > ANSWER_KEPT_NS
                                                   : now_ns - lookup->asked_ns > 4 * LONGEST_WAIT_NS);
}

static lookup_t *find(workers_t *workers, uint64_t player) {
    for (lookup_t *lookup = workers->lookups; lookup < workers->lookups + MAX_LOOKUPS; lookup++)
        if (lookup->player == player && !is_over(lookup, workers->now_ns))
            return lookup;
    return NULL;
}

// NULL if there is no room.
static lookup_t *ask(workers_t *workers, uint64_t player) {
    lookup_t *lookup = workers->lookups;
    while (!is_over(lookup, workers->now_ns))
        if (++lookup == workers->lookups + MAX_LOOKUPS)
            return NULL;
    *lookup = (lookup_t){.player = player, .asked_ns = workers->now_ns};
    Amb__Link__Locate locate = AMB__LINK__LOCATE__INIT;
    locate.player = player;
    for (size_t i = 0; i < workers->links.count; i++) {
        worker_t *worker = workers->links.items[i];
        if (worker_is_linked(worker) && worker->informant.is_able)
            lookup->awaited += WORKER_SEND(worker, LOCATE, locate, &locate);
    }
    return lookup;
}

bool lookups_find(workers_t *workers, uint64_t player, uint64_t *gateway) {
    lookup_t *lookup = find(workers, player);
    if (!lookup && !(lookup = ask(workers, player)))
        return false;
    if (!lookup->answered_ns &&
        (lookup->gateway || !lookup->awaited || workers->now_ns - lookup->asked_ns >= LONGEST_WAIT_NS))
        lookup->answered_ns = workers->now_ns;
    *gateway = lookup->gateway;
    return lookup->answered_ns != 0;
}

// A worker that names this gateway has yet to hear that the player has left it.
void lookups_take_answer(workers_t *workers, uint64_t player, uint64_t gateway) {
    lookup_t *lookup = find(workers, player);
    if (!lookup)
        return;
    lookup->awaited -= lookup->awaited > 0;
    if (gateway && gateway != workers->gateway_id)
        lookup->gateway = gateway;
}
