// The last few pairs of a worker's time and the tick that its commit fell in. Entities that moved together
// share one, so that a byte says as much as both numbers. A zeroed list is empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOMENTS = 128 };

typedef struct moment {
    int64_t time_ns;
    uint32_t tick;
    bool resting; // never in the list
} moment_t;

typedef struct moments {
    moment_t items[MOMENTS]; // a ring, from 1 on
    uint8_t newest;
} moments_t;

// The number of the newest moment if that is it, or else of a new one in place of an earlier tick's.
// 0 if this tick has used them all.
uint8_t moments_note(moments_t *moments, int64_t time_ns, uint32_t tick);
