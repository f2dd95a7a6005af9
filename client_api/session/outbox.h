// The game's messages, from when the library accepts them until a worker has them or they are given up. They
// outlast connections: each new one carries all that are unconfirmed, oldest first. A zeroed outbox is empty.
//
// Invariants: numbers rise. `bytes` and `unconfirmed` count the messages that are not settled.
#pragma once

#include "client_api/view/replica.h"
#include "proto/stream.h"

typedef struct amb_outgoing {
    uint64_t number, entity;
    uint8_t *data;
    uint32_t size;
    uint32_t tag;  // of its target when it was first sent: see proto/tags.h. 0 until then
    uint32_t stay; // in which it was accepted
    int64_t sent_ns;
    bool is_settled;
} amb_outgoing_t;

typedef struct amb_outbox {
    AMB_ARRAY(amb_outgoing_t) messages;
    size_t next; // the first that the current connection has not been given
    size_t bytes, unconfirmed;
    uint64_t last_number;
    int last_error; // why a message was last given up
} amb_outbox_t;

void amb_outbox_free(amb_outbox_t *outbox);

// AMBIT_ESLOW or AMBIT_ENOMEM.
int amb_outbox_add(amb_outbox_t *outbox, const amb_replica_t *replica, uint64_t entity, const void *data,
                   size_t size);
// Writes what the current connection has not been given. Its gateway must have sent SEAT. AMBIT_ENOMEM.
int amb_outbox_send(amb_outbox_t *outbox, amb_replica_t *replica, amb_stream_sender_t *stream,
                    int64_t now_ns);
// Takes the body of a RECEIPT. AMBIT_EPROTOCOL.
int amb_outbox_take_receipt(amb_outbox_t *outbox, amb_replica_t *replica, amb_reader_t *body);
// For a new connection. After a new login, the messages that were sent to the old seat's world are given up.
void amb_outbox_restart(amb_outbox_t *outbox, amb_replica_t *replica, bool is_login);
// Gives up all that are unconfirmed.
void amb_outbox_abandon(amb_outbox_t *outbox, amb_replica_t *replica, int error);

void amb_outbox_validate(const amb_outbox_t *outbox);
