// What the gateway knows of the target of an input or a message, which is an entity or, with id 0, the seat:
// whether the client may send to it, and which worker has it. The client must be in an instance.
#pragma once

#include "gateway/core/sessions/client.h"

typedef enum admittance { ADMITTED, REFUSED, UNDECIDED } admittance_t;

admittance_t target_admit(const client_t *client, uint64_t id, bool is_input, const queued_t *item,
                          int64_t now_ns);
// The tag of what has this id now, or 0.
uint32_t target_tag(const client_t *client, uint64_t id, uint32_t world_serial);

// The worker that the queue is to be sent to, or NULL while none is linked.
worker_t *target_route(const workers_t *workers, const client_t *client, send_queue_t *queue);
// The queue's target is from now on the one in the client's present world.
void target_forget_route(const client_t *client, send_queue_t *queue);
// For a target that its worker knows nothing of any more: whether no other worker has claimed it.
bool target_is_destroyed(const client_t *client, const send_queue_t *queue);
