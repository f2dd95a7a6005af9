// Each player's inputs, once and in order, whichever gateway or worker they come through.
// Just after a handover, an input that came directly can overtake those that the giver is still passing on,
// so for a moment one that leaves a gap waits for the gap to fill.
#pragma once

#include "worker_api/world.h"

typedef struct amb_input_sink {
    void (*deliver)(void *context, amb_world_t *world, const Amb__Link__Input *input);
    void *context;
} amb_input_sink_t;

// Delivers the input now, later or, if it is not new, never. False when out of memory.
bool amb_input_order_receive(amb_world_t *world, const Amb__Link__Input *input, int64_t now_ns,
                             const amb_input_sink_t *sink);
// Delivers those that have waited long enough.
void amb_input_order_release(amb_world_t *world, int64_t now_ns, const amb_input_sink_t *sink);

// The number of the last one delivered, or 0.
uint32_t amb_input_order_last(const amb_world_t *world, uint64_t player);
// The game did not take this one after all, nor any after it.
void amb_input_order_rewind(amb_world_t *world, uint64_t player, uint32_t number);
// Another worker has delivered them up to `last`, and may pass on some more. False when out of memory.
bool amb_input_order_take_over(amb_world_t *world, uint64_t player, uint32_t last, int64_t now_ns);
// A new login numbers its inputs afresh.
void amb_input_order_forget(amb_world_t *world, uint64_t player);
// Forgets the players that have long been silent: all of them for INT64_MAX.
void amb_input_order_expire(amb_world_t *world, int64_t now_ns);
