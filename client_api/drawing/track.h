// One entity's recent past, as legs: runs of samples under one parent with no teleport among them.
// A leg is never empty, and keeps its parent's track alive.
#pragma once

#include "client_api/drawing/samples.h"

typedef struct amb_track amb_track_t;

typedef struct amb_sample {
    int64_t time_ns;
    ambit_pose_t pose;
    bool resting;
} amb_sample_t;

// What all the tracks of a world have in common.
typedef struct amb_track_rules {
    amb_sample_layout_t layout;
    int64_t period_ns, max_extrapolation_ns;
    int64_t horizon_ns; // nothing before it will be drawn
} amb_track_rules_t;

typedef struct amb_leg {
    amb_samples_t samples;
    amb_track_t *parent;
    struct amb_leg *before;
    int64_t first_ns, last_ns;
    bool resting;    // at its last sample
    bool teleported; // to its first
} amb_leg_t;

struct amb_track {
    amb_leg_t leg;           // the latest
    uint64_t recent_periods; // what each of the last eight samples asked for, a byte each
    uint32_t holders;        // legs and successors that point to it
    bool teleport_due;       // the next sample starts a leg
    uint8_t wanted_periods;  // the delay that its rate asks for, beyond the clock's
    uint8_t waits;           // between samples, so far

    // The scene's.
    uint8_t kind;
    uint64_t id;
    int64_t lag_ns, previous_lag_ns; // behind the clock
    int64_t shown_ns;
    uint8_t family_periods;     // the most that a descendant asks for
    bool held;                  // in its last frame, for want of a sample
    bool gone, finished;        // from the view; and from frames too
    uint64_t last_frame;        // 0 until it is drawn
    amb_track_t *predecessor;   // had the same id, and is still being drawn
    int64_t end_ns, gone_at_ns; // on the workers' clock; on the local one
};

// All three return false without memory.
bool amb_track_start(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent,
                     const amb_sample_t *sample);
bool amb_track_turn(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent, bool teleported,
                    const amb_sample_t *sample);
// `newest_ns` is the newest time that the sample's payload knew of.
bool amb_track_move(amb_track_t *track, const amb_track_rules_t *rules, const amb_sample_t *sample,
                    int64_t newest_ns);
// Drops the legs that lie before the horizon.
void amb_track_forget(amb_track_t *track, const amb_track_rules_t *rules);
// Frees its legs and lets go of their parents.
void amb_track_clear(amb_track_t *track);

// The absolute pose at a time. Returns that time, or the nearest one that the samples reach.
int64_t amb_track_pose(const amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns,
                       ambit_pose_t *pose);
