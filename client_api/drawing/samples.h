// A ring of timed poses, oldest first, and the interpolation between them. A sample holds only what its world
// uses: a position in the profile's precision, and the floats of the kind of rotation.
//
// Invariants: times rise strictly, and there are at most AMB_MAX_SAMPLES.
#pragma once

#include "base/prefetch.h"

#include <ambit/types.h>

enum { AMB_MAX_SAMPLES = 512 }; // one more drops the oldest

// Chosen once for a world, so that a compact one stores and mixes only f32.
typedef struct amb_sample_layout {
    ambit_rotation_t rotation;
    size_t size, rotation_floats;
    void (*store)(const struct amb_sample_layout *layout, uint8_t *sample, const ambit_pose_t *pose);
    void (*mix)(const struct amb_sample_layout *layout, const uint8_t *from, const uint8_t *to,
                double fraction, ambit_pose_t *pose);
} amb_sample_layout_t;

typedef struct amb_samples {
    uint8_t *bytes;
    uint16_t first, count, capacity;
} amb_samples_t;

amb_sample_layout_t amb_sample_layout(ambit_profile_t profile, ambit_rotation_t rotation);

int64_t amb_samples_time(const amb_samples_t *samples, const amb_sample_layout_t *layout, unsigned index);
// Adds a sample, replacing any of the same or a later time. Drops the samples that no time from `horizon_ns`
// on needs, but keeps two for a velocity. Without memory it returns false, and the ring stays usable.
bool amb_samples_push(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      const ambit_pose_t *pose, int64_t horizon_ns);
// As amb_samples_push, for a ring of something else than poses, whose layout needs only its size. Returns
// where to put that, or NULL.
uint8_t *amb_samples_add(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                         int64_t horizon_ns);
const uint8_t *amb_samples_data(const amb_samples_t *samples, const amb_sample_layout_t *layout,
                                unsigned index);
// The last sample that is not after this time, or else the first.
unsigned amb_samples_find(const amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns);
// Before the first sample, the pose is that sample. After the last, it is extrapolated in a straight line.
void amb_samples_pose(const amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      ambit_pose_t *pose);
void amb_samples_free(amb_samples_t *samples);
void amb_samples_validate(const amb_samples_t *samples, const amb_sample_layout_t *layout);

// Prefetches the whole ring, unless a long delay has made the ring large.
static inline void amb_samples_prefetch(const amb_samples_t *samples, const amb_sample_layout_t *layout) {
    if (samples->capacity <= 16)
        amb_prefetch_span(AMB_L1, samples->bytes, samples->capacity * layout->size);
}
