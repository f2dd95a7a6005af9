// The promises about what clients send. A message arrives once and in order, or its sender is told that it is
// lost, and only for a reason that the promise allows. An input arrives at most once and in order, and it
// does arrive unless a fault touches its own way to the worker.
#pragma once

#include "tests/sim/model/truth.h"

// An input, or a reliable message, that holds a number which is never used again.
void send_numbered(sim_client_t *client, uint64_t entity, bool reliable);
void sent_note_arrival(const sim_worker_t *worker, const ambit_worker_event_t *event);
// The worker's copy of the entity has lost to another worker's.
void sent_note_dropped_copy(const sim_worker_t *worker, uint64_t id);
// The entity has arrived at the worker in a handover.
void sent_note_adopted_copy(const sim_worker_t *worker, uint64_t id);
void sent_note_loss(const sim_client_t *client, const ambit_client_event_t *event);
// After each step.
void sent_check_inputs(void);

// NULL, or why the player's messages are not all accounted for yet.
const char *sent_undelivered(uint64_t player);
// Once all is at rest: each loss must have had its reason.
void sent_check_losses(void);
void sent_free(void);
