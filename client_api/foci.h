// The foci that the application wants, and their jump number. Only the latest are ever queued for sending.
#pragma once

#include "proto/messages.h"
#include "proto/stream.h"

typedef struct amb_focus_set {
    size_t count;
    ambit_focus_t items[AMB_MAX_FOCI];
} amb_focus_set_t;

typedef struct amb_foci {
    amb_focus_set_t wanted, sent;
    uint64_t jump;    // 0 until the application has set foci
    uint64_t version; // rises with each change
} amb_foci_t;

// Returns whether that is a jump. A move counts as one when it goes further than `jump_distance_m`.
bool amb_foci_set(amb_foci_t *foci, const amb_focus_set_t *wanted, double jump_distance_m);
// Queues a FOCI message. False without memory.
bool amb_foci_write(amb_foci_t *foci, amb_stream_sender_t *stream);
