// The rules of distance: the radius, the margins and linger. They give MARK_IN_RANGE to the roots that they
// want.
#pragma once

#include "gateway/core/interest/decision.h"

typedef enum range_zone {
    ZONE_IN_RANGE,    // a root enters
    ZONE_EXIT_MARGIN, // a root that is in view stays
    ZONE_LINGER,      // a root that is in view stays for world.linger
    ZONE_BEYOND,      // a root leaves at once
} range_zone_t;

// `excess_m` is that of foci_excess.
static inline range_zone_t range_zone(const world_settings_t *world, double excess_m) {
    return excess_m <= 0                        ? ZONE_IN_RANGE
           : excess_m <= world->exit_margin_m   ? ZONE_EXIT_MARGIN
           : excess_m <= world_margins_m(world) ? ZONE_LINGER
                                                : ZONE_BEYOND;
}

// Adds to the due outsiders what lies near a focus: all of it if a search is due, or else only the outliers.
void range_search(decision_t *decision);
// Checks the due slots and outsiders, what lies in a cone, and the entities with a range of their own.
void range_check(decision_t *decision);
// After that, in a tick for which no search was due: searches after all, and checks what it finds.
void range_search_late(decision_t *decision);
