#include "proto/netcode/tokens.h"

#include <assert.h>
#include <sodium.h>

enum {
    VERSION_BYTES = sizeof AMB_NETCODE_VERSION,
    PRIVATE_PLAIN_BYTES = AMB_PRIVATE_TOKEN_BYTES - AMB_NETCODE_TAG_BYTES,
    PRIVATE_ASSOCIATED_BYTES = VERSION_BYTES + 16,
    COUNTER_BYTES = 8,
    CHALLENGE_PLAIN_BYTES = AMB_CHALLENGE_BYTES - COUNTER_BYTES - AMB_NETCODE_TAG_BYTES,
};

static void write_version(amb_writer_t *writer) {
    amb_write_bytes(writer, AMB_NETCODE_VERSION, VERSION_BYTES);
}

static void expect_version(amb_reader_t *reader) {
    const uint8_t *version = amb_read_span(reader, VERSION_BYTES);
    reader->failed |= !version || memcmp(version, AMB_NETCODE_VERSION, VERSION_BYTES) != 0;
}

static void write_session(amb_writer_t *writer, const amb_session_terms_t *session) {
    amb_write_u32(writer, (uint32_t)session->timeout_s);
    amb_address_list_write(writer, &session->servers);
    amb_write_bytes(writer, session->client_to_server_key, AMB_NETCODE_KEY_BYTES);
    amb_write_bytes(writer, session->server_to_client_key, AMB_NETCODE_KEY_BYTES);
}

static void read_session(amb_reader_t *reader, amb_session_terms_t *session) {
    session->timeout_s = (int32_t)amb_read_u32(reader);
    amb_address_list_read(reader, &session->servers);
    amb_read_bytes(reader, session->client_to_server_key, AMB_NETCODE_KEY_BYTES);
    amb_read_bytes(reader, session->server_to_client_key, AMB_NETCODE_KEY_BYTES);
}

static void write_sealed_part(amb_writer_t *writer, const amb_request_t *request) {
    amb_write_u64(writer, request->expires_unix_s);
    amb_write_bytes(writer, request->nonce, sizeof request->nonce);
    amb_write_bytes(writer, request->sealed, sizeof request->sealed);
}

static void read_sealed_part(amb_reader_t *reader, amb_request_t *request) {
    request->expires_unix_s = amb_read_u64(reader);
    amb_read_bytes(reader, request->nonce, sizeof request->nonce);
    amb_read_bytes(reader, request->sealed, sizeof request->sealed);
}

static void associate(const amb_request_t *request, uint8_t associated[PRIVATE_ASSOCIATED_BYTES]) {
    amb_writer_t writer = amb_writer(associated, PRIVATE_ASSOCIATED_BYTES);
    write_version(&writer);
    amb_write_u64(&writer, request->protocol_id);
    amb_write_u64(&writer, request->expires_unix_s);
}

void amb_private_token_seal(const amb_private_token_t *token, const uint8_t key[AMB_NETCODE_KEY_BYTES],
                            amb_request_t *request) {
    uint8_t plain[PRIVATE_PLAIN_BYTES] = {0}, associated[PRIVATE_ASSOCIATED_BYTES];
    amb_writer_t writer = amb_writer(plain, sizeof plain);
    amb_write_u64(&writer, token->client_id);
    write_session(&writer, &token->session);
    amb_write_bytes(&writer, token->user_data, sizeof token->user_data);
    assert(!writer.failed);
    associate(request, associated);
    crypto_aead_xchacha20poly1305_ietf_encrypt(request->sealed, NULL, plain, sizeof plain, associated,
                                               sizeof associated, NULL, request->nonce, key);
    sodium_memzero(plain, sizeof plain);
}

bool amb_private_token_open(const amb_request_t *request, const uint8_t key[AMB_NETCODE_KEY_BYTES],
                            amb_private_token_t *token) {
    uint8_t plain[PRIVATE_PLAIN_BYTES], associated[PRIVATE_ASSOCIATED_BYTES];
    associate(request, associated);
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL, request->sealed, sizeof request->sealed,
                                                   associated, sizeof associated, request->nonce, key) != 0)
        return false;
    amb_reader_t reader = amb_reader(plain, sizeof plain);
    token->client_id = amb_read_u64(&reader);
    read_session(&reader, &token->session);
    amb_read_bytes(&reader, token->user_data, sizeof token->user_data);
    sodium_memzero(plain, sizeof plain);
    return !reader.failed;
}

void amb_connect_token_write(const amb_connect_token_t *token, uint8_t bytes[AMB_CONNECT_TOKEN_BYTES]) {
    memset(bytes, 0, AMB_CONNECT_TOKEN_BYTES);
    amb_writer_t writer = amb_writer(bytes, AMB_CONNECT_TOKEN_BYTES);
    write_version(&writer);
    amb_write_u64(&writer, token->request.protocol_id);
    amb_write_u64(&writer, token->created_unix_s);
    write_sealed_part(&writer, &token->request);
    write_session(&writer, &token->session);
    assert(!writer.failed);
}

bool amb_connect_token_read(const uint8_t bytes[AMB_CONNECT_TOKEN_BYTES], amb_connect_token_t *token) {
    amb_reader_t reader = amb_reader(bytes, AMB_CONNECT_TOKEN_BYTES);
    expect_version(&reader);
    token->request.protocol_id = amb_read_u64(&reader);
    token->created_unix_s = amb_read_u64(&reader);
    read_sealed_part(&reader, &token->request);
    read_session(&reader, &token->session);
    return !reader.failed && token->created_unix_s <= token->request.expires_unix_s;
}

void amb_request_write(const amb_request_t *request, uint8_t bytes[AMB_REQUEST_BYTES]) {
    amb_writer_t writer = amb_writer(bytes, AMB_REQUEST_BYTES);
    amb_write_u8(&writer, 0);
    write_version(&writer);
    amb_write_u64(&writer, request->protocol_id);
    write_sealed_part(&writer, request);
}

bool amb_request_read(const uint8_t bytes[AMB_REQUEST_BYTES], amb_request_t *request) {
    amb_reader_t reader = amb_reader(bytes, AMB_REQUEST_BYTES);
    uint8_t prefix = amb_read_u8(&reader);
    expect_version(&reader);
    request->protocol_id = amb_read_u64(&reader);
    read_sealed_part(&reader, request);
    return prefix == 0 && !reader.failed;
}

void amb_challenge_seal(const amb_challenge_token_t *token, uint64_t counter,
                        const uint8_t key[AMB_NETCODE_KEY_BYTES], uint8_t bytes[AMB_CHALLENGE_BYTES]) {
    uint8_t plain[CHALLENGE_PLAIN_BYTES] = {0}, nonce[crypto_aead_chacha20poly1305_IETF_NPUBBYTES] = {0};
    amb_writer_t writer = amb_writer(plain, sizeof plain);
    amb_write_u64(&writer, token->client_id);
    amb_write_bytes(&writer, token->user_data, sizeof token->user_data);
    writer = amb_writer(bytes, COUNTER_BYTES);
    amb_write_u64(&writer, counter);
    memcpy(nonce + sizeof nonce - COUNTER_BYTES, bytes, COUNTER_BYTES);
    crypto_aead_chacha20poly1305_ietf_encrypt(bytes + COUNTER_BYTES, NULL, plain, sizeof plain, NULL, 0, NULL,
                                              nonce, key);
}

bool amb_challenge_open(const uint8_t bytes[AMB_CHALLENGE_BYTES], const uint8_t key[AMB_NETCODE_KEY_BYTES],
                        amb_challenge_token_t *token) {
    uint8_t plain[CHALLENGE_PLAIN_BYTES], nonce[crypto_aead_chacha20poly1305_IETF_NPUBBYTES] = {0};
    memcpy(nonce + sizeof nonce - COUNTER_BYTES, bytes, COUNTER_BYTES);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, bytes + COUNTER_BYTES,
                                                  AMB_CHALLENGE_BYTES - COUNTER_BYTES, NULL, 0, nonce,
                                                  key) != 0)
        return false;
    amb_reader_t reader = amb_reader(plain, sizeof plain);
    token->client_id = amb_read_u64(&reader);
    amb_read_bytes(&reader, token->user_data, sizeof token->user_data);
    return true;
}
