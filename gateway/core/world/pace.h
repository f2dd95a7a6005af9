// How far a world's entities can have moved in a tick, which tells a client how long it need not look at one.
// A few that are much faster than the rest do not count: they have strayed, and are looked at on every tick.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PACE_UNITS_PER_RADIUS = 8192,
    PACE_MIN_LIMIT = 32,
    PACE_MAX_LIMIT = 4096,
    PACE_MAX_UNITS = 2 * PACE_MAX_LIMIT
};

typedef struct pace {
    double units_per_m;
    uint32_t limit; // in units a tick, beyond which an entity strays

    // Of this tick.
    uint32_t drift;       // no entity in the regions has travelled further, unless it has strayed
    size_t brisk, outran; // poses beyond half the limit, and entities beyond the limit
    bool has_strays;      // in the regions
} pace_t;

pace_t pace_start(double radius_m);

// Rounded up, and at most PACE_MAX_UNITS.
static inline uint32_t pace_units(const pace_t *pace, double distance_m) {
    double units = distance_m * pace->units_per_m;
    return units < PACE_MAX_UNITS ? (uint32_t)units + ((uint32_t)units < units) : PACE_MAX_UNITS;
}

// Fits the limit to the `moved` entities of the tick that ends.
void pace_end_tick(pace_t *pace, size_t moved);
