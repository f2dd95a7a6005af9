// The inputs of the last second, oldest first. A gateway that acknowledges one may still die with it, so each
// new connection carries them all again. A zeroed queue is empty.
//
// Invariants: first <= acked <= sent <= list.count. At most AMBIT_CLIENT_MAX_PENDING_INPUTS are from `first`
// on, and their numbers are consecutive, skipping 0.
#pragma once

#include "base/array.h"
#include "proto/messages/input.h"
#include "proto/payload.h"

typedef struct amb_input {
    uint32_t number;
    uint32_t size;
    uint64_t entity;
    int64_t shown_ns;          // the worker time that was being drawn
    int64_t sent_ns;           // the local time of the first send
    bool was_acked, is_repeat; // on any connection; an earlier connection has carried it
    uint8_t bytes[AMB_MAX_INPUT_BYTES];
} amb_input_t;

typedef struct amb_inputs {
    AMB_ARRAY(amb_input_t) list;
    size_t first;       // those before it have expired
    size_t acked, sent; // on the current connection
} amb_inputs_t;

static inline uint32_t amb_next_input_number(uint32_t number) {
    return number == UINT32_MAX ? 1 : number + 1;
}

static inline bool amb_inputs_await_ack(const amb_inputs_t *inputs) {
    return inputs && inputs->acked < inputs->list.count;
}

// These three return how many inputs they dropped that no gateway had acknowledged. Adding drops the oldest
// if the queue is full, and may return AMBIT_ENOMEM instead.
int amb_inputs_add(amb_inputs_t *inputs, const amb_input_t *input);
size_t amb_inputs_expire(amb_inputs_t *inputs, int64_t now_ns);
size_t amb_inputs_clear(amb_inputs_t *inputs);
// For a new connection.
void amb_inputs_restart(amb_inputs_t *inputs);
// Notes an ack up to `number`. Returns when that input was sent, or AMB_NEVER if that measures no round trip.
int64_t amb_inputs_confirm(amb_inputs_t *inputs, uint32_t number);
// Adds an INPUT section for each unacknowledged input. If not all fit, it leaves out the oldest that have
// been sent, or else the newest. Returns whether all have now been sent.
bool amb_inputs_write(amb_inputs_t *inputs, amb_writer_t *payload);
void amb_inputs_validate(const amb_inputs_t *inputs);
