// The promises about state that hold at every step: whatever a client is told was true, was its to know, and
// is no older than what it knew. The other checks of a client's events start here too.
#pragma once

#include "tests/sim/model/truth.h"

// From now on, checks each of its events against the truth's history.
void audit_client(sim_client_t *client);
