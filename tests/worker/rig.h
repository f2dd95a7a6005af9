// One real worker, on a clock of the test's, with scripted gateways behind its io table.
#pragma once

#include "tests/worker/scripted_gateway.h"

enum { GATEWAYS = 2 };

#define MS ((int64_t)1000000)

typedef struct rig {
    ambit_worker_t *worker;
    gateway_t gateways[GATEWAYS]; // at 10.0.0.1 and 10.0.0.2
    int listed;                   // how many of them the name "fleet" leads to
    int64_t now_ns;
    uint64_t random;
    uint64_t peer_incarnation; // for list_peer
    int warnings;
} rig_t;

// One listed gateway with a planar grid of 64 m. `make_rig` leaves the worker to `start`.
rig_t *make_rig(void);
ambit_worker_options_t rig_options(const char *name);
int start(rig_t *rig, ambit_worker_options_t options);
// Linked, subscribed to the region at the origin, and with every event and transcript cleared.
rig_t *linked_rig(ambit_worker_options_t options);
void free_rig(rig_t *rig);

void run_for(rig_t *rig, int64_t ms);
void tick(rig_t *rig);

// The first gateway lists one other worker, whose area starts at x = 32. A NULL name lists nobody.
void list_peer(rig_t *rig, char *name);

void spawn(rig_t *rig, uint64_t id, double x);
void move(rig_t *rig, uint64_t id, double x);
ambit_worker_status_t status(const rig_t *rig);
// Takes the next event, which must be of this type.
ambit_worker_event_t expect(rig_t *rig, ambit_worker_event_type_t type);
void skip_events(rig_t *rig);

#define EXPECT_NO_EVENT(rig) ck_assert(!ambit_worker_next_event((rig)->worker, &(ambit_worker_event_t){0}))
