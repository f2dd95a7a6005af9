// Puts off sealing, so that a batch's payloads are sealed in one go. Between two clients' turns, the cipher
// and fan-out would push each other's code out of the processor's caches.
#pragma once

#include "proto/netcode/packet.h"

enum { MAX_QUEUED_SEALS = 256 };

// It has its own key, since the connection may close meanwhile.
typedef struct queued_seal {
    uint8_t key[AMB_NETCODE_KEY_BYTES];
    uint8_t nonce[AMB_NETCODE_PACKET_NONCE_BYTES];
    uint8_t associated[AMB_NETCODE_ASSOCIATED_BYTES];
    uint16_t size;
    uint8_t *text;
} queued_seal_t;

typedef struct seal_queue {
    amb_cipher_t cipher;
    size_t count;
    queued_seal_t items[MAX_QUEUED_SEALS];
} seal_queue_t;

// `sealing->sealed` holds the plain text until the queue is run. A full queue runs itself.
void seal_queue_add(seal_queue_t *queue, const amb_sealing_t *sealing);
// Seals what waits, and wipes the keys.
void seal_queue_run(seal_queue_t *queue);
