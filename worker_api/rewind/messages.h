// Moments and rewound entities, as workers send them to each other.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/rewind/pose_history.h"

// Each of these points into itself, so it must not be copied.
typedef struct amb_look_message {
    Amb__Handover__Look message;
    Amb__Link__Vec3 position;
    float rotation[4];
    uint8_t sampled[AMB_MAX_SAMPLED_LIST_BYTES];
} amb_look_message_t;

typedef struct amb_moment_message {
    Amb__Handover__Moment message;
    amb_look_message_t look;
} amb_moment_message_t;

typedef struct amb_rewound_message {
    Amb__Handover__Rewound message;
    amb_look_message_t look;
} amb_rewound_message_t;

// Ages count from the history's latest commit.
void amb_moment_to_message(const amb_pose_history_t *history, const amb_trace_t *trace, uint32_t index,
                           amb_moment_message_t *out);
// Adds the moments of an offer whose family has been adopted under `root`. It skips malformed ones.
void amb_moments_from_offer(amb_pose_history_t *history, const amb_store_t *store, amb_slot_t root,
                            const Amb__Handover__Offer *offer);

// The message points into `rewound`.
void amb_rewound_to_message(const ambit_rewound_t *rewound, amb_rewound_message_t *out);
// False if it is malformed.
bool amb_rewound_from_message(const Amb__Handover__Rewound *message, ambit_rewound_t *rewound);
