#include "proto/netcode/replay_window.h"

#include <string.h>

static unsigned word_of(uint64_t sequence) {
    return (unsigned)(sequence % AMB_REPLAY_WINDOW / 64);
}

static uint64_t bit_of(uint64_t sequence) {
    return (uint64_t)1 << sequence % 64;
}

bool amb_replay_window_refuses(const amb_replay_window_t *window, uint64_t sequence) {
    if (sequence > window->highest)
        return false;
    return window->highest - sequence >= AMB_REPLAY_WINDOW ||
           (window->seen[word_of(sequence)] & bit_of(sequence)) != 0;
}

void amb_replay_window_record(amb_replay_window_t *window, uint64_t sequence) {
    if (sequence > window->highest) {
        if (sequence - window->highest >= AMB_REPLAY_WINDOW)
            memset(window->seen, 0, sizeof window->seen);
        else
            for (uint64_t skipped = window->highest + 1; skipped < sequence; skipped++)
                window->seen[word_of(skipped)] &= ~bit_of(skipped);
        window->highest = sequence;
    }
    window->seen[word_of(sequence)] |= bit_of(sequence);
}
