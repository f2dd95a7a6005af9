// The promises that hold at every step: whatever a client is told was true, was its to know, and is no older
// than what it knew; and whatever it sends arrives at most once, in order.
#pragma once

#include "tests/sim/model/truth.h"

// From now on, checks each of its events against the truth's history.
void audit_client(sim_client_t *client);
// An input, or a reliable message, that holds a number which is never used again.
void send_numbered(sim_client_t *client, uint64_t entity, bool reliable);
void audit_numbered(const sim_worker_t *worker, const ambit_worker_event_t *event);

// Order is promised to a process, and a new one may be offered again what its predecessor never answered.
void audit_restarted(const sim_worker_t *worker);

// At a rest: NULL, or a reliable event or message that should have arrived since the rest before.
const char *undelivered(uint64_t player, size_t world);
void audit_mark_rest(void);
void audit_free(void);
