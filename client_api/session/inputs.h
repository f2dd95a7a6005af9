// The inputs of the last seconds, oldest first. Those of the last second are delivered: a gateway that
// acknowledges one may still die with it, so each new connection carries them all again. Older ones are kept
// for replay. A zeroed queue is empty.
//
// A *pass* sends the inputs from some place to the newest, in one payload or several. Each input is in four
// passes. If its ack is then overdue, passes start at the oldest unacknowledged input until the ack comes.
//
// Invariants: kept <= first <= acked <= sent <= list.count. At most AMBIT_CLIENT_MAX_PENDING_INPUTS are from
// `first` on. Numbers are consecutive, skipping 0.
#pragma once

#include "base/array.h"
#include "proto/messages/input.h"
#include "proto/payload.h"

#include <ambit/client.h>

typedef struct amb_kept_input {
    uint32_t number;
    uint16_t size, targets_size;
    size_t offset;             // in `bytes`, of the data, which the targets follow
    uint64_t entity;           // as the game named it
    uint64_t avatar;           // at the time
    int64_t shown_ns;          // the worker time that was being drawn
    int64_t sent_ns;           // the local time of the first send
    uint8_t passes;            // on this connection
    bool was_acked, is_repeat; // on any connection; an earlier connection has carried it
    bool is_applied;           // by the latest CONTROL of its entity that the game has taken
} amb_kept_input_t;

typedef struct amb_inputs {
    AMB_ARRAY(amb_kept_input_t) list;
    amb_buffer_t bytes;
    size_t kept, first;                        // those before them are forgotten, and have expired
    size_t acked, sent;                        // on the current connection
    size_t pass_left;                          // how many of the newest the running pass has yet to send
    int64_t period_ns;                         // of the world's ticks; the owner sets it
    int64_t ack_delay_ns;                      // how long an ack takes when nothing is lost; 0 at first
    int64_t counted_ns;                        // when the latest pass that counted began
    int64_t repeat_ns, repair_ns;              // no pass of either sort is due before
    AMB_ARRAY(ambit_client_input_t) unapplied; // the latest answer to the game
} amb_inputs_t;

static inline bool amb_inputs_await_ack(const amb_inputs_t *inputs) {
    return inputs && inputs->acked < inputs->list.count;
}

// inputs.c

void amb_inputs_free(amb_inputs_t *inputs);
// These three return how many inputs expired that no gateway had acknowledged. Adding expires the oldest if
// too many are pending, and may return AMBIT_ENOMEM instead.
int amb_inputs_add(amb_inputs_t *inputs, const amb_input_t *input, uint64_t avatar, int64_t now_ns);
size_t amb_inputs_expire(amb_inputs_t *inputs, int64_t now_ns);
size_t amb_inputs_clear(amb_inputs_t *inputs);
// For a new connection.
void amb_inputs_restart(amb_inputs_t *inputs);
// Notes an ack up to `number`. Returns when that input was sent, or AMB_NEVER if that measures no round trip.
int64_t amb_inputs_confirm(amb_inputs_t *inputs, uint32_t number, int64_t now_ns);

// The game has taken a CONTROL event. `avatar` is the player's present one.
void amb_inputs_note_applied(amb_inputs_t *inputs, uint64_t entity, uint64_t avatar, uint32_t number);
// Fills `unapplied`. False without memory.
bool amb_inputs_list_unapplied(amb_inputs_t *inputs, uint64_t entity, uint64_t avatar);
void amb_inputs_validate(const amb_inputs_t *inputs);

// input_passes.c

// When inputs are next to be sent, or AMB_NEVER. `inputs` may be NULL.
int64_t amb_inputs_due_ns(const amb_inputs_t *inputs);
// Adds an INPUT section with as much of a pass as fits, if one is due.
void amb_inputs_write(amb_inputs_t *inputs, amb_writer_t *payload, int64_t now_ns);
