#include "gateway/edge/seal_queue.h"

#include <assert.h>
#include <sodium.h>

void seal_queue_add(seal_queue_t *queue, const amb_sealing_t *sealing) {
    assert(sealing->associated_size == AMB_NETCODE_ASSOCIATED_BYTES &&
           sealing->size <= AMB_NETCODE_MAX_PAYLOAD_BYTES);
    queued_seal_t *seal = &queue->items[queue->count++];
    memcpy(seal->key, sealing->key, sizeof seal->key);
    memcpy(seal->nonce, sealing->nonce, sizeof seal->nonce);
    memcpy(seal->associated, sealing->associated, sizeof seal->associated);
    seal->size = (uint16_t)sealing->size;
    seal->text = sealing->sealed;
    memcpy(seal->text, sealing->plain, sealing->size);
    if (queue->count == MAX_QUEUED_SEALS)
        seal_queue_run(queue);
}

void seal_queue_run(seal_queue_t *queue) {
    for (const queued_seal_t *seal = queue->items; seal < queue->items + queue->count; seal++)
        amb_cipher_seal(queue->cipher, &(amb_sealing_t){.key = seal->key,
                                                        .nonce = seal->nonce,
                                                        .associated = seal->associated,
                                                        .associated_size = sizeof seal->associated,
                                                        .plain = seal->text,
                                                        .size = seal->size,
                                                        .sealed = seal->text});
    sodium_memzero(queue->items, queue->count * sizeof *queue->items);
    queue->count = 0;
}
