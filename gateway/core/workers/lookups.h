// Asks the workers which gateway a player is on. Only a seat's holder knows that.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_LOOKUPS = 64 }; // at once; a further one waits

typedef struct lookup {
    uint64_t player, gateway;
    int64_t asked_ns, answered_ns; // the latter is 0 while it waits
    uint32_t awaited;              // workers that have yet to answer
} lookup_t;

struct workers;

// False while the answer is awaited, for half a second at most: call it again. *gateway is 0 if none is
// known.
bool lookups_find(struct workers *workers, uint64_t player, uint64_t *gateway);
void lookups_take_answer(struct workers *workers, uint64_t player, uint64_t gateway);
