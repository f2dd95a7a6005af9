// Whether a level hides one place from another. The answer errs only one way: what is called hidden is
// hidden, and a test that would take too long calls it visible.
#pragma once

#include "gateway/core/occlusion/level.h"

// The slot of an occluder that blocks every sight line between the places, alone or with others; or
// NO_OCCLUDER. `hint` is any number, best the last answer for these two.
uint32_t occlusion_find(const level_t *level, const place_t *eye, const place_t *body, uint32_t hint);
