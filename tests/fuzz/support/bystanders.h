// A small simulated fleet for a fuzzed peer to disturb: the gateway G, the worker W with a family and a
// field, and the client C with an avatar. Another world has a worker and a client that must not notice.
#pragma once

#include "tests/fuzz/support/fuzz.h"
#include "tests/sim/story.h"

void begin_scene(void);
// Checks that the other world is still served, and frees everything.
void end_scene(void);

// Asks G for its map and for an explanation, with parameters that & separates. Both answers must be JSON.
void inspect(const char *query);
