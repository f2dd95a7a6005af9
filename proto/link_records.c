#include "proto/link_records.h"

#include "base/bytes.h"
#include "proto/worker_link.h"

#include <assert.h>
#include <sodium.h>

// Bytes of records that are sealed ahead of the socket: few enough to stay in the cache.
enum { BATCH_BYTES = 16 * (AMB_MAX_RECORD_PLAIN_BYTES + AMB_RECORD_OVERHEAD_BYTES) };

static_assert(AMB_RECORD_KEY_BYTES == crypto_aead_chacha20poly1305_ietf_KEYBYTES &&
                  AMB_RECORD_TAG_BYTES == crypto_aead_chacha20poly1305_ietf_ABYTES,
              "records use ChaCha20-Poly1305 of RFC 8439");

typedef struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce_t;

static nonce_t next_nonce(const amb_record_key_t *key) {
    nonce_t nonce;
    amb_writer_t writer = amb_writer(nonce.bytes, sizeof nonce.bytes);
    amb_write_u32(&writer, 0);
    amb_write_u64(&writer, key->next_number);
    return nonce;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

int amb_output_add_opening(amb_link_output_t *output, const ProtobufCMessage *message) {
    assert(!output->key.is_set);
    return amb_append_frame(&output->wire, message);
}

static void seal_record(amb_link_output_t *output, size_t size) {
    uint8_t *record = output->wire.items + output->wire.count;
    amb_writer_t header = amb_writer(record, AMB_FRAME_HEADER_BYTES);
    amb_write_u32(&header, (uint32_t)(size + AMB_RECORD_TAG_BYTES));
    nonce_t nonce = next_nonce(&output->key);
    crypto_aead_chacha20poly1305_ietf_encrypt(record + AMB_FRAME_HEADER_BYTES, NULL,
                                              output->frames.items + output->sealed, size, NULL, 0, NULL,
                                              nonce.bytes, output->key.bytes);
    output->key.next_number++;
    output->sealed += size;
    output->wire.count += size + AMB_RECORD_OVERHEAD_BYTES;
}

// Short of memory, the records are only smaller: the buffer that held the opening has room for one.
static void seal_batch(amb_link_output_t *output) {
    amb_buffer_t *frames = &output->frames, *wire = &output->wire;
    size_t waiting = frames->count - output->sealed;
    size_t room =
        least(BATCH_BYTES, waiting + (waiting / AMB_MAX_RECORD_PLAIN_BYTES + 1) * AMB_RECORD_OVERHEAD_BYTES);
    if (!amb_array_reserve(wire, room))
        room = wire->capacity;
    while (output->sealed < frames->count && room - wire->count > AMB_RECORD_OVERHEAD_BYTES)
        seal_record(output, least(least(frames->count - output->sealed, AMB_MAX_RECORD_PLAIN_BYTES),
                                  room - wire->count - AMB_RECORD_OVERHEAD_BYTES));
    if (output->sealed >= frames->count - output->sealed) {
        amb_array_erase(frames, 0, output->sealed);
        output->sealed = 0;
    }
}

size_t amb_output_next(amb_link_output_t *output, const uint8_t **bytes) {
    if (!output->wire.count && output->key.is_set && output->frames.count)
        seal_batch(output);
    *bytes = output->wire.items ? output->wire.items + output->written : NULL;
    return output->wire.count - output->written;
}

void amb_output_wrote(amb_link_output_t *output, size_t size) {
    output->written += size;
    if (output->written == output->wire.count)
        output->written = output->wire.count = 0;
}

void amb_output_free(amb_link_output_t *output) {
    amb_array_free(&output->frames);
    amb_array_free(&output->wire);
    sodium_memzero(output, sizeof *output);
}

uint8_t *amb_input_room(amb_link_input_t *input, size_t size) {
    amb_array_erase(&input->wire, 0, input->taken);
    input->taken = 0;
    bool has_room = amb_array_reserve(&input->wire, input->wire.count + size + 1);
    return has_room ? input->wire.items + input->wire.count : NULL;
}

void amb_input_received(amb_link_input_t *input, size_t size) {
    input->wire.count += size;
}

// A record starts with its length, as a frame does.
static int peek(const amb_link_input_t *input, size_t max_size, const uint8_t **body, size_t *size) {
    *size = 0;
    if (input->wire.count - input->taken < AMB_FRAME_HEADER_BYTES)
        return 0;
    const uint8_t *start = input->wire.items + input->taken;
    *body = start + AMB_FRAME_HEADER_BYTES;
    return amb_peek_frame(start, input->wire.count - input->taken, max_size, size);
}

int amb_input_take_opening(amb_link_input_t *input, const uint8_t **message, size_t *size) {
    int whole = peek(input, AMB_MAX_OPENING_FRAME_BYTES, message, size);
    if (whole > 0)
        input->taken += AMB_FRAME_HEADER_BYTES + *size;
    return whole;
}

int amb_input_open_record(amb_link_input_t *input) {
    assert(input->key.is_set);
    const uint8_t *sealed;
    size_t size;
    int whole = peek(input, AMB_MAX_RECORD_PLAIN_BYTES + AMB_RECORD_TAG_BYTES, &sealed, &size);
    if (!whole)
        return 0;
    if (whole < 0 || size <= AMB_RECORD_TAG_BYTES)
        return AMBIT_EPROTOCOL;
    amb_buffer_t *frames = &input->frames;
    if (!amb_array_reserve(frames, frames->count + size - AMB_RECORD_TAG_BYTES))
        return AMBIT_ENOMEM;
    nonce_t nonce = next_nonce(&input->key);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(frames->items + frames->count, NULL, NULL, sealed, size,
                                                  NULL, 0, nonce.bytes, input->key.bytes))
        return AMBIT_EPROTOCOL;
    input->key.next_number++;
    input->taken += AMB_FRAME_HEADER_BYTES + size;
    frames->count += size - AMB_RECORD_TAG_BYTES;
    return 1;
}

void amb_input_free(amb_link_input_t *input) {
    amb_array_free(&input->wire);
    amb_array_free(&input->frames);
    sodium_memzero(input, sizeof *input);
}
