// The random things that go wrong with hosts and links. Each lasts for a while and then heals.
#pragma once

#include <stdbool.h>

// Between clients and gateways only; no promise depends on their absence.
void disturb_a_client(void);
// Crashes, restarts, drains, partitions, stalls, clock jumps and full gateways, and perhaps failed
// allocations.
void disturb_a_server(bool fail_allocations);
void heal_what_is_due(void);
void heal_everything(void);
