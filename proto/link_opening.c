#include "proto/link_opening.h"

#include "base/bytes.h"
#include "proto/worker_link.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

static_assert(AMB_LINK_SEED_BYTES == crypto_kx_SEEDBYTES, "the exchange is crypto_kx");
static_assert(AMB_LINK_KEY_BYTES == crypto_kx_PUBLICKEYBYTES, "the exchange is crypto_kx");
static_assert(AMB_LINK_KEY_BYTES == crypto_kx_SECRETKEYBYTES, "the exchange is crypto_kx");
static_assert(AMB_LINK_PROOF_BYTES == crypto_auth_hmacsha256_BYTES &&
                  AMB_RECORD_KEY_BYTES == crypto_auth_hmacsha256_BYTES,
              "proofs and keys are HMACs");

static amb_link_side_t other_side(const amb_opening_t *opening) {
    return opening->side == AMB_SIDE_WORKER ? AMB_SIDE_GATEWAY : AMB_SIDE_WORKER;
}

void amb_opening_begin(amb_opening_t *opening, amb_link_side_t side, uint8_t seed[AMB_LINK_SEED_BYTES]) {
    *opening = (amb_opening_t){.side = side};
    opening->versions[side] = AMB_LINK_VERSION;
    crypto_kx_seed_keypair(opening->public_keys[side], opening->private_key, seed);
    sodium_memzero(seed, AMB_LINK_SEED_BYTES);
}

ProtobufCBinaryData amb_opening_public_key(amb_opening_t *opening) {
    return (ProtobufCBinaryData){AMB_LINK_KEY_BYTES, opening->public_keys[opening->side]};
}

bool amb_opening_hear(amb_opening_t *opening, uint32_t version, ProtobufCBinaryData public_key) {
    if (public_key.len != AMB_LINK_KEY_BYTES)
        return false;
    opening->versions[other_side(opening)] = version;
    memcpy(opening->public_keys[other_side(opening)], public_key.data, AMB_LINK_KEY_BYTES);
    return true;
}

static void hmac(const uint8_t *secret, const char *label, const uint8_t *bytes, size_t size,
                 uint8_t result[crypto_auth_hmacsha256_BYTES]) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret, AMBIT_KEY_BYTES);
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)label, strlen(label));
    crypto_auth_hmacsha256_update(&state, bytes, size);
    crypto_auth_hmacsha256_final(&state, result);
    sodium_memzero(&state, sizeof state);
}

static void prove_as(amb_link_side_t side, const amb_opening_t *opening, const uint8_t *secret,
                     uint8_t proof[AMB_LINK_PROOF_BYTES]) {
    uint8_t transcript[sizeof opening->versions + sizeof opening->public_keys];
    amb_writer_t writer = amb_writer(transcript, sizeof transcript);
    amb_write_u32(&writer, opening->versions[AMB_SIDE_GATEWAY]);
    amb_write_bytes(&writer, opening->public_keys[AMB_SIDE_GATEWAY], AMB_LINK_KEY_BYTES);
    amb_write_u32(&writer, opening->versions[AMB_SIDE_WORKER]);
    amb_write_bytes(&writer, opening->public_keys[AMB_SIDE_WORKER], AMB_LINK_KEY_BYTES);
    hmac(secret, side == AMB_SIDE_WORKER ? "ambit worker" : "ambit gateway", transcript, sizeof transcript,
         proof);
}

void amb_opening_prove(const amb_opening_t *opening, const uint8_t *secret,
                       uint8_t proof[AMB_LINK_PROOF_BYTES]) {
    prove_as(opening->side, opening, secret, proof);
}

const uint8_t *amb_opening_proven_secret(const amb_opening_t *opening, const amb_key_ring_t *secrets,
                                         const ProtobufCBinaryData *proofs, size_t count) {
    for (size_t s = 0; s < secrets->count; s++) {
        uint8_t expected[AMB_LINK_PROOF_BYTES];
        prove_as(other_side(opening), opening, secrets->keys[s], expected);
        for (size_t p = 0; p < count && p < AMB_MAX_KEYS; p++)
            if (proofs[p].len == sizeof expected && !sodium_memcmp(proofs[p].data, expected, sizeof expected))
                return secrets->keys[s];
    }
    return NULL;
}

// With the secret mixed in, a private key that could be guessed still opens nothing.
static void derive(const uint8_t *secret, uint8_t session_key[crypto_kx_SESSIONKEYBYTES],
                   amb_record_key_t *key) {
    *key = (amb_record_key_t){.is_set = true};
    hmac(secret, "ambit key", session_key, crypto_kx_SESSIONKEYBYTES, key->bytes);
    sodium_memzero(session_key, crypto_kx_SESSIONKEYBYTES);
}

bool amb_opening_finish(amb_opening_t *opening, const uint8_t *secret, amb_record_key_t *input,
                        amb_record_key_t *output) {
    uint8_t receiving[crypto_kx_SESSIONKEYBYTES], sending[crypto_kx_SESSIONKEYBYTES];
    const uint8_t *ours = opening->public_keys[opening->side],
                  *theirs = opening->public_keys[other_side(opening)];
    int refused = opening->side == AMB_SIDE_WORKER
                      ? crypto_kx_client_session_keys(receiving, sending, ours, opening->private_key, theirs)
                      : crypto_kx_server_session_keys(receiving, sending, ours, opening->private_key, theirs);
    sodium_memzero(opening->private_key, sizeof opening->private_key);
    if (refused)
        return false;
    derive(secret, receiving, input);
    derive(secret, sending, output);
    return true;
}
