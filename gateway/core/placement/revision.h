// Makes the next plan from the present one and a census, and changes as little as will do. A range whose load
// is far from the mean is evened out with the fewest neighbours that can take the difference, so that a
// gateway which comes or goes moves about as many players in a large pool as in a small one.
#pragma once

#include "gateway/core/placement/census.h"

// `present` may be empty, and may name gateways that are gone. A plan that `is_carried_out` keeps a range
// whose owner's true load is right, as in a crowd that mills about within the margins. False without memory.
bool revise_plan(const plan_t *present, const placement_members_t *members, const census_t *census,
                 bool is_carried_out, plan_t *next);
