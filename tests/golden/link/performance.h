// Plays the story on a fresh fleet: with both sides live, or with one side's frames from a recording.
// Every check of a live side is made.
#pragma once

#include "tests/golden/link/recording.h"

typedef enum live_side { LIVE_GATEWAY, LIVE_WORKERS } live_side_t;

void perform_live(recording_t *recording);
void perform_against(const recording_t *recording, live_side_t side);

// The gateway's side of a link that opens in this beat, once it has heard the worker.
amb_opening_t gateway_opening(size_t beat);
