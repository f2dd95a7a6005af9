// A client's inputs that have arrived before the ones that they must follow. Without them, a repair in
// several payloads would get no further than the first payload that is overtaken. A zeroed one is empty.
//
// Invariant: an input is in the slot of its number, modulo the number of slots.
#pragma once

#include "proto/messages/input.h"

typedef struct early_inputs {
    amb_input_t **slots; // NULL while none is kept. Each input is followed by its bytes
    uint32_t newest;
} early_inputs_t;

// `taken` is the number of the last input taken. False if the input is kept already, is not among those that
// a client can have pending after `taken`, or finds no memory.
bool early_inputs_keep(early_inputs_t *early, const amb_input_t *input, uint32_t taken);
// The input after `taken`, or NULL. It lives until the next call. Frees all once the newest has been taken.
const amb_input_t *early_inputs_next(early_inputs_t *early, uint32_t taken);
void early_inputs_free(early_inputs_t *early);
