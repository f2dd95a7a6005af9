// Puts an instance's new rules by kind into effect. The layers of its regions change their meaning, so its
// roots are filed afresh, and its foci collect their regions again before the workers hear of any of it.
#pragma once

#include "gateway/core/sessions/population.h"

// Between ticks. Update every client's foci next, and then publish the subscription. False, with nothing
// changed, without memory.
bool rule_change_apply(population_t *population);
