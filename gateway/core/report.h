// What the core holds at this moment, for /stats and /metrics. Names live until the next call into the
// core.
#pragma once

#include "gateway/core/gateway.h"
#include "gateway/core/workers/destinations.h"

typedef struct gateway_report {
    size_t clients, workers, entities, regions, instances;
    size_t clients_waiting;                  // for a worker to seat them
    size_t worlds;                           // that are set up
    size_t pool_members, pool_members_ready; // this gateway included, and lost ones not
    bool draining, overloaded;
    const char *kernel;
} gateway_report_t;

// A world with all its instances, so that their names never become labels.
typedef struct world_report {
    const world_settings_t *settings;
    size_t instances, clients, entities, regions;
    uint64_t updates_sent, ticks;
} world_report_t;

typedef struct worker_report {
    const char *name, *peer;
    size_t entities, queued_bytes;
    uint64_t commits, bytes_received, bytes_sent;
    int64_t last_commit_ns; // monotonic; 0 before the first
    double clock_skew_s, clock_offset_s;
    uint64_t clock_steps;
} worker_report_t;

gateway_report_t gateway_report(const gateway_t *gateway);
// `name` is a world's, or an instance's such as "dungeon/42".
bool gateway_has_world(const gateway_t *gateway, const char *name);
// False when `index` is past the last.
bool gateway_report_world(const gateway_t *gateway, size_t index, world_report_t *report);
bool gateway_report_worker(const gateway_t *gateway, size_t index, worker_report_t *report);
// The members of the pool, this gateway included. NULL when `index` is past the last.
const member_t *gateway_report_member(const gateway_t *gateway, size_t index);
const member_t *gateway_report_self(const gateway_t *gateway);
// The gateways that a login's token should name, in a random order.
void gateway_report_destinations(const gateway_t *gateway, destinations_t *destinations);
