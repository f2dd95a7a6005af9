// Tells the hosts of an instance what the gateway wants of it. Each host is sent every version of the
// subscription under a number of its own, and its commits say which number they answer.
#pragma once

#include "gateway/core/workers/worker.h"

// A host as its link knows it.
typedef struct hosting {
    host_t host; // first, so that hosting_of can cast
    worker_t *worker;
    bool named_exactly; // the worker declared this instance, not a pattern
    bool has_area;
    ambit_box_t area;
    bool is_committing;
    uint64_t
        schema_hash; // of one of the instance's, or 0. Each Declare may bring another copy of that schema

    uint64_t first_number, last_number, answered_number;
    uint32_t counts[SUBSCRIPTION_SETS]; // of the sets as last sent, which the worker checks its own against
    uint64_t hashes[SUBSCRIPTION_SETS];
} hosting_t;

static inline hosting_t *hosting_of(const host_t *host) {
    return (hosting_t *)host;
}

// Sends every host the changes as a new version. With `always`, there is a new version even without changes,
// so that the hosts' answers show which commits they made after this call. False without memory: try again
// later.
bool subscription_publish(workers_t *workers, instance_t *instance, bool always);
void subscription_send_whole(hosting_t *hosting);
// Says that nothing is wanted of `name`, and gives the world's terms.
void subscription_send_closed(worker_t *worker, const char *name, const world_settings_t *world);
// `number` has been sent to this host.
void subscription_take_answer(hosting_t *hosting, uint64_t number);
// Asks again for entities that were refused at a limit, as far as there is room for them. Every call asks
// until an entity has come, so call it about once a second.
void subscription_ask_for_refused(const workers_t *workers);
