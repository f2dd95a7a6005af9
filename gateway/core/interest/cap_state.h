// What cap.c remembers of one client from tick to tick. A zeroed one has no cap.
#pragma once

#include "base/array.h"

// Places in a cap: those of always relevant entities, and those that were won by rank.
typedef struct places {
    uint32_t always, won;
} places_t;

// One cap. Its band is the ranks from `keeps_below` to `refuses_above`, and both are infinite unless it
// binds.
typedef struct quota {
    uint32_t size;       // 0 if there is no such cap
    places_t taken;      // the sum of the charges
    float keeps_below;   // a family in view that is not due has a lower rank
    float refuses_above; // one that this cap keeps out, and that is not due, has a higher rank
    uint32_t spare;      // and needs more places than this
} quota_t;

// What a family in view adds to the quotas.
typedef struct charge {
    uint16_t always, won; // of its members
    uint8_t set;          // the rule set of its root if that has a cap, or 0
} charge_t;

typedef struct cap_state {
    uint32_t kinds_version;
    uint8_t rested_ticks;        // in a row in which no distance has changed, up to a few
    uint8_t wanted_quotas;       // one more than the highest cap that there is
    AMB_ARRAY(quota_t) quotas;   // by cap
    AMB_ARRAY(charge_t) charges; // by the root's slot. Zero for a child, and until a new root's first check
} cap_state_t;

static inline void cap_state_free(cap_state_t *caps) {
    amb_array_free(&caps->quotas);
    amb_array_free(&caps->charges);
    *caps = (cap_state_t){0};
}
