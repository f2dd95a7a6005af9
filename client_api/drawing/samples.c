#include "client_api/drawing/samples.h"

#include "grid/angle.h"
#include "grid/vec3.h"

#include <ambit/pose.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// An entity at rest needs one sample. A moving one on a steady network needs this many.
enum { MOVER_CAPACITY = 6 };

// A sample is its time, its position and its rotation, without padding.
enum {
    POSITION_AT = sizeof(int64_t),
    LARGE_ROTATION_AT = POSITION_AT + sizeof(ambit_vec3_t),
    COMPACT_ROTATION_AT = POSITION_AT + sizeof(ambit_vec3f_t),
};

// Most worlds have a yaw, and a copy of constant size needs no call to memcpy.
static void copy_rotation(const amb_sample_layout_t *layout, void *to, const void *from) {
    if (layout->rotation == AMBIT_ROTATION_YAW)
        memcpy(to, from, sizeof(float));
    else
        memcpy(to, from, layout->rotation_floats * sizeof(float));
}

static inline void mix_rotations(const amb_sample_layout_t *layout, const uint8_t *from, const uint8_t *to,
                                 float fraction, float mixed[4]) {
    float a[4] = {0}, b[4] = {0};
    copy_rotation(layout, a, from);
    copy_rotation(layout, b, to);
    if (layout->rotation != AMBIT_ROTATION_YAW) {
        ambit_rotation_mix(layout->rotation, a, b, fraction, mixed);
        return;
    }
    mixed[0] = amb_mix_angle(a[0], b[0], fraction);
    mixed[1] = mixed[2] = mixed[3] = 0;
}

static void store_large(const amb_sample_layout_t *layout, uint8_t *sample, const ambit_pose_t *pose) {
    memcpy(sample + POSITION_AT, &pose->position, sizeof pose->position);
    copy_rotation(layout, sample + LARGE_ROTATION_AT, pose->rotation);
}

static void store_compact(const amb_sample_layout_t *layout, uint8_t *sample, const ambit_pose_t *pose) {
    ambit_vec3f_t position = amb_vec3_narrow(pose->position);
    memcpy(sample + POSITION_AT, &position, sizeof position);
    copy_rotation(layout, sample + COMPACT_ROTATION_AT, pose->rotation);
}

static void mix_large(const amb_sample_layout_t *layout, const uint8_t *from, const uint8_t *to,
                      double fraction, ambit_pose_t *pose) {
    ambit_vec3_t a, b;
    memcpy(&a, from + POSITION_AT, sizeof a);
    memcpy(&b, to + POSITION_AT, sizeof b);
    pose->position = amb_vec3_mix(a, b, fraction);
    mix_rotations(layout, from + LARGE_ROTATION_AT, to + LARGE_ROTATION_AT, (float)fraction, pose->rotation);
}

static void mix_compact(const amb_sample_layout_t *layout, const uint8_t *from, const uint8_t *to,
                        double fraction, ambit_pose_t *pose) {
    ambit_vec3f_t a, b;
    memcpy(&a, from + POSITION_AT, sizeof a);
    memcpy(&b, to + POSITION_AT, sizeof b);
    float t = (float)fraction;
    pose->position = (ambit_vec3_t){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
    mix_rotations(layout, from + COMPACT_ROTATION_AT, to + COMPACT_ROTATION_AT, t, pose->rotation);
}

amb_sample_layout_t amb_sample_layout(ambit_profile_t profile, ambit_rotation_t rotation) {
    size_t floats = ambit_rotation_floats(rotation), rotation_size = floats * sizeof(float);
    if (profile == AMBIT_PROFILE_COMPACT)
        return (amb_sample_layout_t){rotation, COMPACT_ROTATION_AT + rotation_size, floats, store_compact,
                                     mix_compact};
    return (amb_sample_layout_t){rotation, LARGE_ROTATION_AT + rotation_size, floats, store_large, mix_large};
}

static unsigned slot_of(const amb_samples_t *samples, unsigned index) {
    unsigned slot = samples->first + index;
    return slot < samples->capacity ? slot : slot - samples->capacity;
}

static uint8_t *sample_at(const amb_samples_t *samples, const amb_sample_layout_t *layout, unsigned index) {
    return samples->bytes + slot_of(samples, index) * layout->size;
}

int64_t amb_samples_time(const amb_samples_t *samples, const amb_sample_layout_t *layout, unsigned index) {
    int64_t time_ns;
    memcpy(&time_ns, sample_at(samples, layout, index), sizeof time_ns);
    return time_ns;
}

static void drop_oldest(amb_samples_t *samples) {
    samples->first = (uint16_t)slot_of(samples, 1);
    samples->count--;
}

static bool grow(amb_samples_t *samples, const amb_sample_layout_t *layout) {
    unsigned count = samples->count, capacity = count < 1 ? 1 : count == 1 ? MOVER_CAPACITY : count * 3 / 2;
    uint8_t *bytes = malloc(capacity * layout->size);
    if (!bytes)
        return false;
    for (unsigned i = 0; i < count; i++)
        memcpy(bytes + i * layout->size, sample_at(samples, layout, i), layout->size);
    free(samples->bytes);
    *samples = (amb_samples_t){.bytes = bytes, .count = samples->count, .capacity = (uint16_t)capacity};
    return true;
}

uint8_t *amb_samples_add(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                         int64_t horizon_ns) {
    while (samples->count > 2 && amb_samples_time(samples, layout, 1) <= horizon_ns)
        drop_oldest(samples);
    while (samples->count && amb_samples_time(samples, layout, samples->count - 1u) >= time_ns)
        samples->count--;
    if (samples->count == AMB_MAX_SAMPLES)
        drop_oldest(samples);
    if (samples->count == samples->capacity && !grow(samples, layout))
        return NULL;
    uint8_t *sample = sample_at(samples, layout, samples->count++);
    memcpy(sample, &time_ns, sizeof time_ns);
    return sample + POSITION_AT;
}

bool amb_samples_push(amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      const ambit_pose_t *pose, int64_t horizon_ns) {
    uint8_t *data = amb_samples_add(samples, layout, time_ns, horizon_ns);
    if (data)
        layout->store(layout, data - POSITION_AT, pose);
    return data != NULL;
}

const uint8_t *amb_samples_data(const amb_samples_t *samples, const amb_sample_layout_t *layout,
                                unsigned index) {
    return sample_at(samples, layout, index) + POSITION_AT;
}

unsigned amb_samples_find(const amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns) {
    unsigned index = samples->count - 1u;
    while (index && amb_samples_time(samples, layout, index) > time_ns)
        index--;
    return index;
}

void amb_samples_pose(const amb_samples_t *samples, const amb_sample_layout_t *layout, int64_t time_ns,
                      ambit_pose_t *pose) {
    unsigned index = amb_samples_find(samples, layout, time_ns);
    int64_t from_ns = amb_samples_time(samples, layout, index);
    if (time_ns <= from_ns || samples->count == 1) {
        const uint8_t *held = sample_at(samples, layout, index);
        layout->mix(layout, held, held, 0, pose);
        return;
    }
    if (index + 1 == samples->count)
        from_ns = amb_samples_time(samples, layout, --index);
    double fraction =
        (double)(time_ns - from_ns) / (double)(amb_samples_time(samples, layout, index + 1) - from_ns);
    layout->mix(layout, sample_at(samples, layout, index), sample_at(samples, layout, index + 1), fraction,
                pose);
}

void amb_samples_free(amb_samples_t *samples) {
    free(samples->bytes);
    *samples = (amb_samples_t){0};
}

void amb_samples_validate(const amb_samples_t *samples, const amb_sample_layout_t *layout) {
    assert(samples->count <= samples->capacity && samples->count <= AMB_MAX_SAMPLES);
    assert(samples->first < samples->capacity || !samples->capacity);
    for (unsigned i = 1; i < samples->count; i++)
        assert(amb_samples_time(samples, layout, i - 1) < amb_samples_time(samples, layout, i));
}
