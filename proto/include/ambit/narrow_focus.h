// A focus that is narrowed to a cone, to some kinds, or to a lower rate. Clients and workers both set them.
// docs/interest.md is the guide.
#ifndef AMBIT_NARROW_FOCUS_H
#define AMBIT_NARROW_FOCUS_H

#include <ambit/kind_rules.h>

AMBIT_BEGIN

enum { AMBIT_MAX_KIND_RUNS = 16 };

// Apart from `focus`, a member that is 0 narrows nothing.
typedef struct ambit_narrow_focus {
    ambit_focus_t focus;

    // Up to pi. It makes a cone of a DISC or a FOLLOW, with its tip at the centre and the radius as its
    // length.
    double half_angle_rad;
    ambit_vec3_t direction; // of the cone, of any length. With FOLLOW, zero means where the entity aims

    // The focus sees only families whose root has one of these kinds. They may come in any order, but must
    // make at most AMBIT_MAX_KIND_RUNS runs of consecutive numbers.
    const uint16_t *kinds;
    uint32_t kind_count;

    // What only this focus sees is sent every so many ticks, up to AMBIT_MAX_TIER_INTERVAL.
    uint32_t interval;
} ambit_narrow_focus_t;

AMBIT_END

#endif
