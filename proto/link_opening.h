// One end's part in the opening of a worker link: a key exchange with keys made for this link alone, and
// proofs of the worker secret that cover everything which the two ends have said in the clear.
#pragma once

#include "proto/keys.h"
#include "proto/link_records.h"

struct ProtobufCBinaryData; // not included, since the whole of the gateway's core sees this header

enum { AMB_LINK_SEED_BYTES = 32, AMB_LINK_KEY_BYTES = 32, AMB_LINK_PROOF_BYTES = 32 };

typedef enum amb_link_side { AMB_SIDE_WORKER, AMB_SIDE_GATEWAY } amb_link_side_t;

typedef struct amb_opening {
    amb_link_side_t side;
    uint32_t versions[2];                       // by side
    uint8_t public_keys[2][AMB_LINK_KEY_BYTES]; // by side
    uint8_t private_key[AMB_LINK_KEY_BYTES];
} amb_opening_t;

// The seed must be random, and is wiped.
void amb_opening_begin(amb_opening_t *opening, amb_link_side_t side, uint8_t seed[AMB_LINK_SEED_BYTES]);
// Points into `opening`.
struct ProtobufCBinaryData amb_opening_public_key(amb_opening_t *opening);
// Notes what the other end said. False for a key of the wrong size.
bool amb_opening_hear(amb_opening_t *opening, uint32_t version, struct ProtobufCBinaryData public_key);

// This end's proof of a secret.
void amb_opening_prove(const amb_opening_t *opening, const uint8_t *secret,
                       uint8_t proof[AMB_LINK_PROOF_BYTES]);
// The first of `secrets` that one of the other end's first AMB_MAX_KEYS proofs proves, or NULL.
const uint8_t *amb_opening_proven_secret(const amb_opening_t *opening, const amb_key_ring_t *secrets,
                                         const struct ProtobufCBinaryData *proofs, size_t count);

// Makes the keys of this end's input and output, and wipes the private key. False if the other end's public
// key is one of the weak few that would give a known result.
bool amb_opening_finish(amb_opening_t *opening, const uint8_t *secret, amb_record_key_t *input,
                        amb_record_key_t *output);
