// A worker's retirement: it hands over all that it holds at a bounded pace, and stays until nobody can need
// it.
//
// Invariant: the declared stage is SERVING exactly without a retirement, and RETIRED once the game is told.
#pragma once

#include "worker_api/handover/handover.h"
#include "worker_api/handover/heirs.h"

typedef struct amb_retirement {
    ambit_retirement_t phase;
    char successor[AMB_NAME_BYTES]; // or empty
    int64_t unready_ns;             // when it first met an heir that some gateway lacks, or 0
    int64_t busy_ns;                // when it last held anything
    int64_t disown_at_ns;
    amb_heirs_t heirs; // scratch space
} amb_retirement_t;

void amb_retirement_free(amb_retirement_t *retirement);
// Call it just after a tick's commit. It requests the next families, hands over lone seats and moves the
// phase on. Returns whether the declared stage has changed.
bool amb_retirement_advance(amb_retirement_t *retirement, amb_handover_t *handover, int64_t seat_grace_ns,
                            int64_t now_ns);
// Whether a reliable event would outlast the worker, or keep it from ever retiring.
bool amb_retirement_is_silent(const amb_retirement_t *retirement, const amb_handover_t *handover);
void amb_retirement_validate(const amb_retirement_t *retirement, const amb_worlds_t *worlds);
