// One entity's recent past, as a list of legs. A leg is a run of samples under one parent, without a
// teleport.
//
// Invariants: a leg is never empty, and its first_ns and last_ns are the times of its first and last samples.
// Each leg holds a reference to its parent's track.
#pragma once

#include "client_api/drawing/sampled_track.h"

typedef struct amb_track amb_track_t;

typedef struct amb_sample {
    int64_t time_ns;
    ambit_pose_t pose;
    bool resting;
    uint32_t lead_us; // how long before its time the entity left rest, if it was at rest; 0 is one tick
    const amb_sampled_t *sampled; // or NULL
} amb_sample_t;

// What all the tracks of a world have in common.
typedef struct amb_track_rules {
    amb_sample_layout_t layout;
    int64_t period_ns, max_extrapolation_ns;
    int64_t horizon_ns; // nothing before it will be drawn
    uint32_t now_ms;    // the local time of this poll; it wraps
} amb_track_rules_t;

typedef struct amb_leg {
    amb_samples_t samples;
    amb_track_t *parent;
    struct amb_leg *before; // the previous leg, or NULL
    int64_t first_ns, last_ns;
    bool resting;      // the entity is at rest at the last sample
    bool teleported;   // the entity teleported to the first sample
    bool has_speed;    // the last two samples are both the gateway's, and neither is the client's own copy
    uint16_t late_ms;  // how far the last sample was behind its payload's time
    uint32_t added_ms; // the rules' now_ms when the last sample came
    uint32_t lead_us;  // of the sample that began the leg
} amb_leg_t;

// An entity that is updated less often than every tick is drawn further in the past. That extra delay is its
// lag.
struct amb_track {
    amb_leg_t leg;                // the latest
    amb_sampled_track_t *sampled; // or NULL
    uint64_t
        recent_periods; // the lag, in tick periods, that each of the last eight samples needed; a byte each
    uint32_t reference_count; // from the legs of children, and from tracks that name this one as predecessor
    amb_samples_t rests;      // at the time of each recent copy that ended a rest: the time of its original
    int64_t held_ns;          // the latest sample whose time is the client's own guess
    bool teleport_due;        // the next sample starts a leg
    bool is_slow;             // its record expected more than a tick between samples
    uint8_t wanted_periods;   // the lag that the entity's update rate needs
    uint8_t wait_count;       // how many waits between samples have been measured, up to 255

    // The scene owns the rest.
    uint16_t kind;
    uint64_t id;
    int64_t lag_ns, previous_lag_ns;
    int64_t shown_ns; // the time at which the track was last drawn
    int64_t asked_ns; // the time that the frame then asked for
    int64_t known_ns; // the time of its last sample then
    int64_t
        carried_from_ns;    // if asked_ns was not before that: the sample that gave its velocity, or the last
    uint8_t family_periods; // the largest wanted_periods among its descendants
    bool carries;           // it had a descendant in the last frame
    bool starved;           // in its last frame, the samples did not reach the time to draw
    bool gone;              // the entity has left the view
    bool finished;          // the track is in no further frame
    uint64_t last_frame;    // 0 until it is drawn
    amb_track_t
        *predecessor;   // the track of a destroyed entity with the same id, which is drawn to its end first
    int64_t end_ns;     // when the entity left, on the workers' clock
    int64_t gone_at_ns; // likewise, on the local clock
};

// These three return false without memory.
bool amb_track_start(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent,
                     const amb_sample_t *sample);
bool amb_track_add_leg(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent,
                       bool teleported, const amb_sample_t *sample);
// `newest_ns` is the time in the header of the sample's payload.
bool amb_track_add_sample(amb_track_t *track, const amb_track_rules_t *rules, const amb_sample_t *sample,
                          int64_t newest_ns);
// The time between samples that the gateway expects. It counts until a wait has been measured.
void amb_track_expect(amb_track_t *track, const amb_track_rules_t *rules, uint32_t interval_us);
// Another kind's sampled fields may be of other types, so their history starts afresh with the next sample.
void amb_track_set_kind(amb_track_t *track, uint16_t kind);
// Drops the legs that lie before the horizon.
void amb_track_drop_old_legs(amb_track_t *track, const amb_track_rules_t *rules);
// Keeps only the latest pose, as of an earlier time.
void amb_track_bring_back(amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns);
// Frees the legs, and releases their references to parents.
void amb_track_clear(amb_track_t *track);

// The time of a copy is a guess. If the first moves after a rest were lost, the speed from it is far too
// high.
static inline bool amb_leg_extrapolates(const amb_leg_t *leg) {
    return leg->has_speed && !leg->resting;
}

// The time of the sample that the one at this time is a copy of, or else its own.
int64_t amb_track_original_ns(const amb_track_t *track, int64_t time_ns);
// When the entity set out for this leg from the one before.
int64_t amb_leg_left_ns(const amb_leg_t *next, const amb_track_rules_t *rules);
// The absolute pose at a time. Returns that time, or the nearest one that the samples reach.
int64_t amb_track_pose(const amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns,
                       ambit_pose_t *pose);

void amb_track_validate(const amb_track_t *track, const amb_track_rules_t *rules);
