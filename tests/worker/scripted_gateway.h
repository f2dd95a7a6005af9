// A gateway that a test plays by hand. It keeps the entities that it was sent, and a transcript of what it
// heard in the words of the protocol: "entity 7, row 8, destroyed 9".
#pragma once

#include "proto/link_opening.h"
#include "proto/worker_link.h"
#include "tests/support/suite.h"

#include <ambit/worker.h>

enum { MAX_ID = 256, MAX_KEPT_EVENTS = 16, TRANSCRIPT_BYTES = 4096, SENDER = 500 };

typedef struct replica {
    bool present, follows_events;
    uint64_t epoch, birth, parent;
    ambit_vec3_t position;
    uint8_t field; // the first byte of field 0
} replica_t;

typedef struct heard_event {
    uint32_t kind;
    uint64_t number, birth;
    int64_t time_ns, age_ns;
    bool destroyed, replayed;
    size_t lineage_count;
    replica_t root, entity; // the two ends of its lineage
} heard_event_t;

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
    uint64_t incarnation, answered, seat_number, seat_version, seat_rank, seat_events_after;
    uint64_t moved_last_message;
    size_t rows, frames, commits, events;
    amb_buffer_t letter;                        // the latest relay's body
    heard_event_t kept_events[MAX_KEPT_EVENTS]; // the first since `events` was 0
    Amb__Link__Progress progress;               // the latest
    char transcript[TRANSCRIPT_BYTES];
    char receipts[TRANSCRIPT_BYTES]; // "taken 1, later 2 at b"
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
// From SENDER. With seat 0 it is a login, and assigned.
Amb__Link__Join join_message(uint64_t player, uint64_t session, uint64_t seat);
void join(gateway_t *gateway, uint64_t player, uint64_t session, uint64_t seat);

// From SENDER: sent for the first time, sent again, and sent behind another.
Amb__Link__Order fresh(uint64_t number);
Amb__Link__Order again(uint64_t number);
Amb__Link__Order behind(uint64_t previous, uint64_t number);
Amb__Link__Input input_message(uint64_t player, uint64_t entity, Amb__Link__Order *order);
void send_input(gateway_t *gateway, uint64_t player, uint64_t entity, Amb__Link__Order order);
void input(gateway_t *gateway, uint64_t player, uint64_t entity, uint32_t number);
// Its data is the low byte of its number.
void send_message(gateway_t *gateway, uint64_t player, uint64_t entity, Amb__Link__Order order);

// Checks the receipts since the last check.
#define ANSWERED(gateway, text)                                                                              \
    do {                                                                                                     \
        ck_assert_str_eq((gateway)->receipts, text);                                                         \
        (gateway)->receipts[0] = 0;                                                                          \
    } while (0)

// Checks the transcript since the last check.
#define HEARD(gateway, text)                                                                                 \
    do {                                                                                                     \
        ck_assert_str_eq((gateway)->transcript, text);                                                       \
        (gateway)->transcript[0] = 0;                                                                        \
    } while (0)
