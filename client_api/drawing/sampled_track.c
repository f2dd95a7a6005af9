#include "client_api/drawing/sampled_track.h"

#include "base/compiler.h"

#include <stdlib.h>

static amb_sample_layout_t layout_of(const amb_sampled_t *values) {
    return (amb_sample_layout_t){.size = sizeof(int64_t) + values->size};
}

static bool push(amb_samples_t *samples, const amb_sampled_t *values, int64_t time_ns, int64_t horizon_ns) {
    amb_sample_layout_t layout = layout_of(values);
    uint8_t *block = amb_samples_add(samples, &layout, time_ns, horizon_ns);
    if (block)
        memcpy(block, values->bytes, values->size);
    return block != NULL;
}

// One of the track's samples in the layout of `values`, which also give the fields that are new.
static amb_sampled_t converted(const amb_sampled_track_t *track, unsigned at, const amb_sampled_t *values) {
    amb_sample_layout_t layout = layout_of(&track->latest);
    amb_sampled_t sample = *values;
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++)
        if (values->sizes[index] && values->sizes[index] == track->latest.sizes[index])
            amb_sampled_put(&sample, index,
                            amb_samples_data(&track->samples, &layout, at) +
                                amb_sampled_offset(&track->latest, index),
                            values->sizes[index]);
    return sample;
}

static bool change_layout(amb_sampled_track_t *track, const amb_sampled_t *values) {
    amb_sample_layout_t layout = layout_of(&track->latest);
    amb_sampled_track_t next = {0};
    for (unsigned at = 0; at < track->samples.count; at++) {
        next.latest = converted(track, at, values);
        if (!push(&next.samples, &next.latest, amb_samples_time(&track->samples, &layout, at), INT64_MIN)) {
            amb_samples_free(&next.samples);
            return false;
        }
    }
    amb_samples_free(&track->samples);
    *track = next;
    return true;
}

static amb_sampled_track_t *start(const amb_sampled_t *values, int64_t time_ns) {
    amb_sampled_track_t *track = calloc(1, sizeof *track);
    if (!track || !push(&track->samples, values, time_ns, INT64_MIN)) {
        free(track);
        return NULL;
    }
    track->latest = *values;
    return track;
}

bool amb_sampled_track_add(amb_sampled_track_t **track, const amb_sampled_t *values, int64_t held_ns,
                           int64_t time_ns, int64_t horizon_ns) {
    amb_sampled_track_t *old = *track;
    if (!values || !old) {
        amb_sampled_track_free(old);
        *track = values ? start(values, time_ns) : NULL;
        return *track || !values;
    }
    if (!amb_sampled_same_layout(&old->latest, values) && !change_layout(old, values))
        return false;
    amb_sample_layout_t layout = layout_of(values);
    if (held_ns > amb_samples_time(&old->samples, &layout, old->samples.count - 1u) &&
        !push(&old->samples, &old->latest, held_ns, horizon_ns))
        return false;
    memcpy(old->latest.bytes, values->bytes, values->size);
    return push(&old->samples, values, time_ns, horizon_ns);
}

void amb_sampled_track_renew(amb_sampled_track_t *track, uint32_t indices, const amb_sampled_t *values) {
    for (uint32_t left = track ? indices : 0; left; left &= left - 1) {
        uint32_t index = amb_lowest_bit(left);
        size_t size, offset = amb_sampled_offset(&track->latest, index);
        const uint8_t *value = amb_sampled_get(values, index, &size);
        if (!value || size != track->latest.sizes[index]) // the next sample changes the layout
            continue;
        amb_sample_layout_t layout = layout_of(&track->latest);
        memcpy(track->latest.bytes + offset, value, size);
        for (unsigned at = 0; at < track->samples.count; at++)
            memcpy((uint8_t *)amb_samples_data(&track->samples, &layout, at) + offset, value, size);
    }
}

// The ring has held a sample, so it needs no memory for this one.
void amb_sampled_track_bring_back(amb_sampled_track_t *track, int64_t time_ns) {
    if (!track)
        return;
    track->samples.count = 0;
    push(&track->samples, &track->latest, time_ns, INT64_MIN);
}

bool amb_sampled_track_blend(const amb_sampled_track_t *track, uint32_t index, int64_t time_ns,
                             ambit_blend_t *blend) {
    if (!track || index >= AMB_MAX_FIELDS || !track->latest.sizes[index])
        return false;
    const amb_samples_t *samples = &track->samples;
    amb_sample_layout_t layout = layout_of(&track->latest);
    unsigned from = amb_samples_find(samples, &layout, time_ns);
    int64_t from_ns = amb_samples_time(samples, &layout, from);
    unsigned to = from + (from + 1 < samples->count && time_ns > from_ns);
    size_t offset = amb_sampled_offset(&track->latest, index);
    *blend = (ambit_blend_t){amb_samples_data(samples, &layout, from) + offset,
                             amb_samples_data(samples, &layout, to) + offset, track->latest.sizes[index], 0};
    if (to != from)
        blend->fraction =
            (float)((double)(time_ns - from_ns) / (double)(amb_samples_time(samples, &layout, to) - from_ns));
    return true;
}

void amb_sampled_track_free(amb_sampled_track_t *track) {
    if (track)
        amb_samples_free(&track->samples);
    free(track);
}
