// Where an entity's eye or its body can get to in a short while, by the rules of its kind.
#pragma once

#include "gateway/core/occlusion/shaft.h"
#include "gateway/core/world/entities.h"

// An entity's velocity, from the positions that it is found at. It counts where it is above the top speed of
// the kind, as after a knock-back. A zeroed one knows nothing.
typedef struct tracking {
    bool has_begun;
    point_t position, velocity;
    int64_t moved_ns;
} tracking_t;

void tracking_update(tracking_t *tracking, ambit_vec3_t absolute, int64_t period_ns, int64_t now_ns);

// A place as it is now, and how fast each of its sides can move out.
typedef struct mover {
    place_t place;
    bounds_t speeds;
} mover_t;

mover_t mover_of_eye(const entities_t *entities, uint32_t index, const tracking_t *tracking);
mover_t mover_of_body(const entities_t *entities, uint32_t index, const tracking_t *tracking);
// The eye of an avatar that is gone, so that its kind is not known: the highest that any kind has.
mover_t mover_of_unknown_eye(const entities_t *entities, point_t position);

static inline place_t mover_after(const mover_t *mover, double duration_s) {
    place_t place = mover->place;
    for (int axis = 0; axis < 3; axis++) {
        place.reach.min[axis] += mover->speeds.min[axis] * duration_s;
        place.reach.max[axis] += mover->speeds.max[axis] * duration_s;
    }
    return place;
}
