// The writer and the reader of the figures for placement in a gateway's entry.
#pragma once

#include "gateway/core/placement/figures.h"
#include "proto/worker_link.h"

enum { SPOT_BYTES = 12, SAMPLE_BYTES = SPOT_BYTES + 1, RANGE_BYTES = SPOT_BYTES + 8 };

typedef struct listed_placement {
    Amb__Link__Placement message;
    uint8_t samples[PLACEMENT_SAMPLES * SAMPLE_BYTES], ranges[PLAN_MAX_RANGES * RANGE_BYTES];
} listed_placement_t;

// NULL for a gateway that takes no part.
Amb__Link__Placement *placement_to_message(const placement_figures_t *figures, listed_placement_t *listed);
// `figures` is zero, and stays so if `message` is NULL. False if the message is malformed.
bool placement_from_message(const Amb__Link__Placement *message, placement_figures_t *figures);
