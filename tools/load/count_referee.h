// Judges one client's counts of the whole ground by brute force.
#pragma once

#include "tools/load/scenario.h"

#include <ambit/client.h>

// The second focus of a client that gets counts.
ambit_focus_t counted_focus(const scenario_t *scenario);
// Whether these are the counts of what the viewer may see, with the entities at `positions`, by id - 1. Cells
// that lie above one another are judged together.
bool counts_match(const scenario_t *scenario, uint64_t viewer, const ambit_vec3f_t *positions,
                  const ambit_count_t *counts, size_t count);
