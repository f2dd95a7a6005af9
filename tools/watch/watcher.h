// Runs a client, and shows its view in one of three ways until it is time to stop.
#pragma once

#include "tools/session/spectator.h"
#include "tools/watch/chart.h"

typedef struct watch_options {
    ambit_focus_t focus;
    const spectator_t *spectator; // makes tokens; NULL if the user gave one
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_profile_t profile;
    bool json, details, once;
    double for_s;   // or INFINITY
    double draw_hz; // or 0
    double wait_s;
    plane_t plane;
    const char *caption;
} watch_options_t;

// Returns the exit status.
int watcher_run(const watch_options_t *options);
