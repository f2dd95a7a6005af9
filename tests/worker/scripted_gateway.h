// Gateways that a test plays by hand, behind the worker's io table. Each keeps the entities that it was sent,
// and a transcript of what it heard in the words of the protocol: "entity 7, row 8, destroyed 9".
#pragma once

#include "proto/worker_link.h"
#include "tests/support/suite.h"
#include "worker_api/io.h"

enum { GATEWAYS = 2, MAX_ID = 256 };

#define MS ((int64_t)1000000)

typedef struct replica {
    bool present;
    uint64_t epoch, birth, parent;
    ambit_vec3_t position;
    uint8_t field; // the first byte of field 0
} replica_t;

typedef struct gateway {
    // The test sets these.
    ambit_grid_t grid;
    ambit_profile_t profile;
    const char *secret;
    uint64_t identity;
    bool down, stalled, silent;

    bool connected;
    int dials;
    amb_buffer_t to_worker, from_worker;
    uint64_t number;
    amb_map_t sets[3];

    replica_t entities[MAX_ID];
    uint64_t answered, seat_number, seat_version;
    size_t rows, frames, commits, events;
    amb_buffer_t letter; // the latest relay's body
    char transcript[4096];
} gateway_t;

typedef struct rig {
    ambit_worker_t *worker;
    gateway_t gateways[GATEWAYS]; // at 10.0.0.1 and 10.0.0.2
    int listed;                   // how many of them the name "fleet" leads to
    int64_t now_ns;
    uint64_t random;
    int warnings;
} rig_t;

typedef enum key_set { REGIONS, IDS, OWNERS } key_set_t;

// One listed gateway with a planar grid of 64 m. `make_rig` leaves the worker to `start`.
rig_t *make_rig(void);
ambit_worker_options_t rig_options(const char *name);
int start(rig_t *rig, ambit_worker_options_t options);
// Linked, subscribed to the region at the origin, and with every event and transcript cleared.
rig_t *linked_rig(ambit_worker_options_t options);
void free_rig(rig_t *rig);

void run_for(rig_t *rig, int64_t ms);
void tick(rig_t *rig);
void cut(gateway_t *gateway);

void send_to_worker(gateway_t *gateway, Amb__Link__ToWorker__BodyCase field, void *body);
#define SEND(gateway, name, body) send_to_worker(gateway, AMB__LINK__TO_WORKER__BODY_##name, body)
void subscribe_whole(gateway_t *gateway);
void subscribe(gateway_t *gateway, key_set_t set, uint64_t key, bool add);
uint64_t region_at(const gateway_t *gateway, double x);
void join(gateway_t *gateway, uint64_t player, uint64_t session, uint64_t seat);
void input(gateway_t *gateway, uint64_t player, uint64_t entity, uint32_t number);

void spawn(rig_t *rig, uint64_t id, double x);
void move(rig_t *rig, uint64_t id, double x);
ambit_worker_status_t status(const rig_t *rig);
// Takes the next event, which must be of this type.
ambit_worker_event_t expect(rig_t *rig, ambit_worker_event_type_t type);
void skip_events(rig_t *rig);

#define EXPECT_NO_EVENT(rig) ck_assert(!ambit_worker_next_event((rig)->worker, &(ambit_worker_event_t){0}))
// Checks the transcript since the last check.
#define HEARD(gateway, text)                                                                                 \
    do {                                                                                                     \
        ck_assert_str_eq((gateway)->transcript, text);                                                       \
        (gateway)->transcript[0] = 0;                                                                        \
    } while (0)
