// How the roster travels. The gateway announces its entry to every worker, but asks only a few, its
// informants, for the entries of the others: two among each set of workers that reach the same gateways.
#pragma once

#include "gateway/core/workers/worker.h"

// Sends roster.self, as a new version, to every worker. Without memory it sends nothing, and returns false.
bool roster_link_announce(workers_t *workers);
// Brings the informants and the lost members into line with the links. Cheap unless something has changed.
void roster_link_tend(workers_t *workers);
// False if a worker of the instance is known to have no link to that gateway.
bool roster_link_hosts_reach(const workers_t *workers, const instance_t *instance, uint64_t gateway);

// For the other files of this folder.
struct Amb__Link__Roster;
void roster_link_greet(worker_t *worker);
void roster_link_take(worker_t *worker, const struct Amb__Link__Roster *message);
