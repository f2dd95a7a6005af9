// Which of the latest 256 sequence numbers have arrived. Anything older counts as seen. A zeroed one is new.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { AMB_REPLAY_WINDOW = 256 };

typedef struct amb_replay_window {
    uint64_t highest;
    uint64_t seen[AMB_REPLAY_WINDOW / 64]; // by sequence number modulo the window
} amb_replay_window_t;

bool amb_replay_window_refuses(const amb_replay_window_t *window, uint64_t sequence);
// Only for a number that the window does not refuse, in a packet whose tag has verified.
void amb_replay_window_record(amb_replay_window_t *window, uint64_t sequence);
