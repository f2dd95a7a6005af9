// A ring of timed poses, oldest first, and the pose between them. Positions have the precision of the
// world's profile: the layout is chosen once for a world, so that a compact one stores and mixes only f32.
#pragma once

#include <ambit/types.h>

enum { AMB_MAX_SAMPLES = 512 }; // one more drops the oldest

typedef struct amb_sample_layout {
    size_t size;
    void (*store)(void *sample, const ambit_pose_t *pose);
    void (*mix)(ambit_rotation_t kind, const void *from, const void *to, double share, ambit_pose_t *pose);
} amb_sample_layout_t;

typedef struct amb_samples {
    uint8_t *bytes; // each sample starts with its time
    uint32_t first, count, capacity;
} amb_samples_t;

const amb_sample_layout_t *amb_sample_layout(ambit_profile_t profile);

int64_t amb_samples_time(const amb_samples_t *samples, const amb_sample_layout_t *layout, uint32_t index);
// Replaces those that are not older. False, with the ring still usable, without memory.
bool amb_samples_push(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      const ambit_pose_t *pose);
// Keeps what the times from `horizon_ns` on need, and two for a velocity.
void amb_samples_forget(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t horizon_ns);
// Holds the first sample before its time, and after the last goes on in a straight line.
void amb_samples_pose(const amb_samples_t *samples, const amb_sample_layout_t *layout, ambit_rotation_t kind,
                      int64_t time_ns, ambit_pose_t *pose);
void amb_samples_free(amb_samples_t *samples);
