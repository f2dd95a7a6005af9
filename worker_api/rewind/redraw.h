// Draws one entity again as a client drew it, from this worker's own history. The client names times, and
// never a position.
#pragma once

#include "proto/messages/targets.h"
#include "worker_api/rewind/pose_history.h"

// What a client was shown. Times are on the history's clock.
typedef struct amb_sight {
    const amb_pose_history_t *history;
    ambit_rotation_t rotation;
    int64_t shown_ns;
    ambit_vec3_t center; // with a radius, only entities that were drawn in this sphere are wanted
    double radius_m;
    amb_drawn_targets_t targets;
} amb_sight_t;

// False if the entity did not exist then, was outside the sphere, or this worker does not know how it was
// drawn. Leaves `held` false, and makes `time_ns` relative to the sight's time.
bool amb_redraw(const amb_sight_t *sight, const amb_trace_t *trace, ambit_rewound_t *rewound);
