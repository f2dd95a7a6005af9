// The promises that hold once the world rests. Each function returns NULL, or says what is not so.
#pragma once

#include "tests/sim/model/truth.h"

// Every entity has one worker, every player one seat, every view is what the rules say, and every roster has
// exactly the gateways that run.
const char *disagreement(void);
// The player's view lacks nothing that the rules call for.
const char *missing_from_view(uint64_t player);
// The families that entered in the latest poll are whole.
const char *split_family(uint64_t player);
