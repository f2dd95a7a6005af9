// The recent values of one entity's sampled fields, at the times of its poses.
//
// Invariant: there is at least one sample, and each is a block in the layout of `latest`.
#pragma once

#include "client_api/drawing/samples.h"
#include "proto/sampled.h"

typedef struct amb_sampled_track {
    amb_samples_t samples;
    amb_sampled_t latest;
} amb_sampled_track_t;

// Adds a sample to `*track`, which is NULL while the entity has no sampled fields, as is `values`. The values
// before stayed as they were until `held_ns`, if that is after their time. False without memory.
bool amb_sampled_track_add(amb_sampled_track_t **track, const amb_sampled_t *values, int64_t held_ns,
                           int64_t time_ns, int64_t horizon_ns);
// The fields of these indices, by bit, are new although their sizes may be the same. Like any new field, each
// has always had its value in `values`. These four take NULL.
void amb_sampled_track_renew(amb_sampled_track_t *track, uint32_t indices, const amb_sampled_t *values);
// Keeps only the latest values, as of an earlier time.
void amb_sampled_track_bring_back(amb_sampled_track_t *track, int64_t time_ns);
// Values are not extrapolated. False if there is no such field.
bool amb_sampled_track_blend(const amb_sampled_track_t *track, uint32_t index, int64_t time_ns,
                             ambit_blend_t *blend);
void amb_sampled_track_free(amb_sampled_track_t *track);
