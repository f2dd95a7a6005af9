// The foci that the application wants, and their jump number. Only the latest set is ever sent.
//
// Invariants: every focus is valid. The jump number is 0 until the application sets foci, and never falls.
#pragma once

#include "proto/messages.h"

typedef struct amb_foci {
    amb_foci_message_t wanted;
    amb_foci_message_t sent; // the latest that a connection has queued
    uint64_t version;        // rises with each change
} amb_foci_t;

// Takes the foci of `wanted`, and returns whether the change is a jump: a focus was added, dropped,
// resized or narrowed, or has moved further than `jump_distance_m`. Turning a cone is no jump.
bool amb_foci_set(amb_foci_t *foci, const amb_foci_message_t *wanted, double jump_distance_m);
void amb_foci_validate(const amb_foci_t *foci);
