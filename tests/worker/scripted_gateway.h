// A gateway that a test plays by hand. It keeps the entities that it was sent, and a transcript of what it
// heard in the words of the protocol: "entity 7, row 8, destroyed 9".
#pragma once

#include "proto/link_opening.h"
#include "proto/worker_link.h"
#include "tests/support/suite.h"

#include <ambit/worker.h>

enum { MAX_ID = 256 };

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
    amb_opening_t opening;
    amb_link_input_t from_worker;
    amb_link_output_t to_worker;
    uint64_t number;
    amb_map_t sets[3];

    replica_t entities[MAX_ID];
    uint64_t answered, seat_number, seat_version;
    size_t rows, frames, commits, events;
    amb_buffer_t letter; // the latest relay's body
    char transcript[4096];
} gateway_t;

typedef enum key_set { REGIONS, IDS, OWNERS } key_set_t;

void accept_worker(gateway_t *gateway);
void hear_worker(gateway_t *gateway, const void *bytes, size_t size);
void cut(gateway_t *gateway);

void send_to_worker(gateway_t *gateway, Amb__Link__ToWorker__BodyCase field, void *body);
#define SEND(gateway, name, body) send_to_worker(gateway, AMB__LINK__TO_WORKER__BODY_##name, body)
void subscribe_whole(gateway_t *gateway);
void subscribe(gateway_t *gateway, key_set_t set, uint64_t key, bool add);
uint64_t region_at(const gateway_t *gateway, double x);
void join(gateway_t *gateway, uint64_t player, uint64_t session, uint64_t seat);
void input(gateway_t *gateway, uint64_t player, uint64_t entity, uint32_t number);

// Checks the transcript since the last check.
#define HEARD(gateway, text)                                                                                 \
    do {                                                                                                     \
        ck_assert_str_eq((gateway)->transcript, text);                                                       \
        (gateway)->transcript[0] = 0;                                                                        \
    } while (0)
