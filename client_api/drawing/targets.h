// What a shot says of the latest frame: the samples that each of its targets was drawn from.
#pragma once

#include "client_api/drawing/scene.h"
#include "proto/messages/targets.h"

// Call it when the track is drawn for `time_ns`. It notes only what later samples would hide from a shot.
static inline void amb_track_note_drawing(amb_track_t *track, const amb_track_rules_t *rules,
                                          int64_t time_ns) {
    const amb_leg_t *leg = &track->leg;
    track->asked_ns = time_ns;
    track->known_ns = track->carried_from_ns = leg->last_ns;
    if (time_ns >= leg->last_ns && amb_leg_extrapolates(leg))
        track->carried_from_ns = amb_samples_time(&leg->samples, &rules->layout, leg->samples.count - 2u);
}

// Writes the entities among `ids` that the latest frame drew, and their ancestors. False if they do not fit.
bool amb_scene_name_targets(const amb_scene_t *scene, const uint64_t *ids, size_t count, amb_writer_t *list);
// Likewise for the moving entities that are nearest to the camera: `count`, or as many as fit.
void amb_scene_pick_targets(const amb_scene_t *scene, size_t count, amb_writer_t *list);
