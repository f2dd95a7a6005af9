// The client's side of one player: it draws, sends its controls, shoots, and reads its view for the referee.
#pragma once

#include "tools/load/shooter/match_referee.h"
#include "tools/load/shooter/shot_log.h"

typedef struct gunner {
    uint32_t number; // of its client, which is also the id of its avatar
    uint32_t matches;
    pilot_t pilot;
    uint64_t ticks;
} gunner_t;

// Draws one frame, and sends the input of each of these ticks. Shots go into `log` unless that is NULL.
// Returns 0 or an Ambit error.
int gunner_play(gunner_t *gunner, ambit_client_t *client, uint32_t ticks, shot_log_t *log);
// False when out of memory. Free the view's entities either way.
bool gunner_read_view(const gunner_t *gunner, const ambit_client_t *client, int64_t snapshot_ns,
                      match_view_t *view);
