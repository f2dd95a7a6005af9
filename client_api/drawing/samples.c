#include "client_api/drawing/samples.h"

#include "grid/vec3.h"

#include <ambit/pose.h>

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

typedef struct large_sample {
    int64_t time_ns;
    ambit_pose_t pose;
} large_sample_t;

typedef struct compact_sample {
    int64_t time_ns;
    ambit_posef_t pose;
} compact_sample_t;

static void store_large(void *sample, const ambit_pose_t *pose) {
    ((large_sample_t *)sample)->pose = *pose;
}

static void store_compact(void *sample, const ambit_pose_t *pose) {
    ambit_posef_t *stored = &((compact_sample_t *)sample)->pose;
    stored->position = amb_vec3_narrow(pose->position);
    memcpy(stored->rotation, pose->rotation, sizeof stored->rotation);
}

static void mix_large(ambit_rotation_t kind, const void *from, const void *to, double share,
                      ambit_pose_t *pose) {
    const ambit_pose_t *a = &((const large_sample_t *)from)->pose, *b = &((const large_sample_t *)to)->pose;
    pose->position =
        amb_vec3_add(a->position, amb_vec3_scale(amb_vec3_subtract(b->position, a->position), share));
    ambit_rotation_mix(kind, a->rotation, b->rotation, (float)share, pose->rotation);
}

static void mix_compact(ambit_rotation_t kind, const void *from, const void *to, double share,
                        ambit_pose_t *pose) {
    const ambit_posef_t *a = &((const compact_sample_t *)from)->pose,
                        *b = &((const compact_sample_t *)to)->pose;
    float t = (float)share;
    pose->position = (ambit_vec3_t){a->position.x + (b->position.x - a->position.x) * t,
                                    a->position.y + (b->position.y - a->position.y) * t,
                                    a->position.z + (b->position.z - a->position.z) * t};
    ambit_rotation_mix(kind, a->rotation, b->rotation, t, pose->rotation);
}

const amb_sample_layout_t *amb_sample_layout(ambit_profile_t profile) {
    static const amb_sample_layout_t large = {sizeof(large_sample_t), store_large, mix_large};
    static const amb_sample_layout_t compact = {sizeof(compact_sample_t), store_compact, mix_compact};
    return profile == AMBIT_PROFILE_COMPACT ? &compact : &large;
}

static void *sample_at(const amb_samples_t *samples, const amb_sample_layout_t *layout, uint32_t index) {
    return samples->bytes + ((samples->first + index) & (samples->capacity - 1)) * layout->size;
}

int64_t amb_samples_time(const amb_samples_t *samples, const amb_sample_layout_t *layout, uint32_t index) {
    return *(const int64_t *)sample_at(samples, layout, index);
}

static void drop_oldest(amb_samples_t *samples) {
    samples->first++;
    samples->count--;
}

static bool grow(amb_samples_t *samples, const amb_sample_layout_t *layout) {
    uint32_t capacity = samples->capacity ? samples->capacity * 2 : FIRST_CAPACITY;
    uint8_t *bytes = malloc(capacity * layout->size);
    if (!bytes)
        return false;
    for (uint32_t i = 0; i < samples->count; i++)
        memcpy(bytes + i * layout->size, sample_at(samples, layout, i), layout->size);
    free(samples->bytes);
    *samples = (amb_samples_t){.bytes = bytes, .count = samples->count, .capacity = capacity};
    return true;
}

bool amb_samples_push(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      const ambit_pose_t *pose) {
    while (samples->count && amb_samples_time(samples, layout, samples->count - 1) >= time_ns)
        samples->count--;
    if (samples->count == AMB_MAX_SAMPLES)
        drop_oldest(samples);
    if (samples->count == samples->capacity && !grow(samples, layout))
        return false;
    void *sample = sample_at(samples, layout, samples->count++);
    *(int64_t *)sample = time_ns;
    layout->store(sample, pose);
    return true;
}

void amb_samples_forget(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t horizon_ns) {
    while (samples->count > 2 && amb_samples_time(samples, layout, 1) <= horizon_ns)
        drop_oldest(samples);
}

void amb_samples_pose(const amb_samples_t *samples, const amb_sample_layout_t *layout, ambit_rotation_t kind,
                      int64_t time_ns, ambit_pose_t *pose) {
    uint32_t index = samples->count - 1;
    while (index && amb_samples_time(samples, layout, index) > time_ns)
        index--;
    const void *from = sample_at(samples, layout, index);
    int64_t from_ns = amb_samples_time(samples, layout, index);
    if (time_ns <= from_ns || samples->count == 1) {
        layout->mix(kind, from, from, 0, pose);
        return;
    }
    if (index + 1 == samples->count)
        from_ns = amb_samples_time(samples, layout, --index);
    double share =
        (double)(time_ns - from_ns) / (double)(amb_samples_time(samples, layout, index + 1) - from_ns);
    layout->mix(kind, sample_at(samples, layout, index), sample_at(samples, layout, index + 1), share, pose);
}

void amb_samples_free(amb_samples_t *samples) {
    free(samples->bytes);
    *samples = (amb_samples_t){0};
}
