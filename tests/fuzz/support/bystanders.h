// A small simulated fleet for a fuzzed peer to disturb: the gateway G, the worker W with a family and a
// field, and the client C with an avatar. Another world has a worker and a client that must not notice.
#pragma once

#include "tests/fuzz/support/fuzz.h"
#include "tests/sim/story.h"

void begin_scene(void);
// Checks that the other world is still served, and frees everything.
void end_scene(void);

// Each record is a frame for one end of W's link, whose other end is paused. Its action says how much time
// passes after it, and whether it goes as it is, without a length.
void feed_frames(const uint8_t *data, size_t size, bool to_gateway);
// What really passes that way while W and C do some of what they can.
bool record_frames(unsigned number, amb_buffer_t *seed, bool to_gateway);
// For LLVMFuzzerCustomMutator.
size_t mutate_frames(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     const ProtobufCMessageDescriptor *type);
