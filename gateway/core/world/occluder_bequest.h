// How a retired host leaves an occluder to its heirs. See occluders.h for orphans.
#pragma once

#include "gateway/core/world/occluders.h"

// Takes an occluder back, but leaves it standing as an orphan if no other host gives it.
void occluders_bequeath(occluders_t *occluders, given_occluders_t *given, uint64_t id, int64_t now_ns);

// Whether the host has ever given an occluder, even if it has taken them all back: a map never shrinks.
static inline bool occluders_were_given(const given_occluders_t *given) {
    return given->by_id.capacity > 0;
}
