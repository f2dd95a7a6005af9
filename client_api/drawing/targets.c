#include "client_api/drawing/targets.h"

#include "base/durations.h"
#include "grid/vec3.h"

// The sample that ends a rest is the client's own copy. After a loss, the entity may in truth have moved by
// then. A child that has just entered may be drawn at its root's time, before its own first sample.
static amb_chord_t chord_between(const amb_track_t *track, int64_t from_ns, int64_t to_ns) {
    int64_t original_ns = amb_track_original_ns(track, to_ns);
    if (original_ns != to_ns)
        from_ns = to_ns = original_ns;
    return (amb_chord_t){amb_max_ns(track->shown_ns, from_ns), from_ns, to_ns,
                         from_ns - amb_track_original_ns(track, from_ns)};
}

static amb_chord_t chord_on_leg(const amb_track_t *track, const amb_leg_t *leg,
                                const amb_sample_layout_t *layout) {
    const amb_samples_t *samples = &leg->samples;
    if (track->asked_ns <= leg->first_ns || samples->count == 1)
        return chord_between(track, leg->first_ns, leg->first_ns);
    if (track->asked_ns >= leg->last_ns)
        return chord_between(
            track,
            amb_leg_extrapolates(leg) ? amb_samples_time(samples, layout, samples->count - 2u) : leg->last_ns,
            leg->last_ns);
    unsigned from = amb_samples_find(samples, layout, track->asked_ns);
    return chord_between(track, amb_samples_time(samples, layout, from),
                         amb_samples_time(samples, layout, from + 1));
}

// How the track was last drawn. This follows amb_track_pose.
static amb_chord_t chord_of(const amb_track_t *track, const amb_track_rules_t *rules) {
    int64_t time_ns = track->asked_ns;
    if (time_ns >= track->known_ns)
        return chord_between(track, track->carried_from_ns, track->known_ns);
    const amb_leg_t *leg = &track->leg, *next = NULL;
    for (; leg->before && time_ns < leg->first_ns; leg = leg->before)
        next = leg;
    if (next && !next->teleported && time_ns > amb_leg_left_ns(next, rules))
        return chord_between(track, amb_leg_left_ns(next, rules), next->first_ns);
    return chord_on_leg(track, leg, &rules->layout);
}

static bool was_drawn(const amb_scene_t *scene, const amb_track_t *track) {
    return track->last_frame && track->last_frame == scene->frames;
}

// False if the track and its ancestors do not all fit.
static bool add_family(const amb_scene_t *scene, const amb_track_t *track, amb_drawn_targets_t *targets) {
    for (; track && was_drawn(scene, track) && !amb_targets_find(targets, track->id);
         track = track->leg.parent) {
        if (targets->count == AMBIT_MAX_TARGETS)
            return false;
        targets->items[targets->count++] = (amb_drawn_target_t){track->id, chord_of(track, &scene->rules)};
    }
    return true;
}

bool amb_scene_name_targets(const amb_scene_t *scene, const uint64_t *ids, size_t count, amb_writer_t *list) {
    amb_drawn_targets_t targets = {0};
    for (size_t i = 0; i < scene->tracks.count; i++)
        for (size_t j = 0; j < count; j++)
            if (scene->tracks.items[i]->id == ids[j] && !add_family(scene, scene->tracks.items[i], &targets))
                return false;
    amb_write_targets(list, &targets, scene->frame_time_ns);
    return !list->failed;
}

// An entity that has only just entered or stopped is held at a sample, but may be moving in truth.
static bool is_moving(const amb_track_t *track) {
    for (; track; track = track->leg.parent)
        if (track->carried_from_ns != track->known_ns || !track->leg.resting ||
            track->shown_ns <= track->leg.last_ns)
            return true;
    return false;
}

typedef struct candidate {
    double distance_m;
    const amb_track_t *track;
} candidate_t;

// Returns how many there are, nearest first. `nearest` has room for one more than `most`.
static size_t find_nearest(const amb_scene_t *scene, candidate_t *nearest, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < scene->tracks.count; i++) {
        const amb_track_t *track = scene->tracks.items[i];
        if (!was_drawn(scene, track) || track->id == scene->frame_camera.entity || !is_moving(track))
            continue;
        ambit_pose_t pose;
        amb_track_pose(track, &scene->rules, track->shown_ns, &pose);
        double distance_m = amb_vec3_distance(pose.position, scene->frame_camera.position);
        size_t at = count;
        for (; at && distance_m < nearest[at - 1].distance_m; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = (candidate_t){distance_m, track};
        count += count < most;
    }
    return count;
}

void amb_scene_pick_targets(const amb_scene_t *scene, size_t count, amb_writer_t *list) {
    candidate_t nearest[AMBIT_MAX_TARGETS + 1];
    const amb_writer_t empty = *list;
    for (count = find_nearest(scene, nearest, count);; count--) {
        amb_drawn_targets_t targets = {0};
        bool fits = true;
        for (size_t i = 0; fits && i < count; i++)
            fits = add_family(scene, nearest[i].track, &targets);
        *list = empty;
        amb_write_targets(list, &targets, scene->frame_time_ns);
        if (!count || (fits && !list->failed))
            return;
    }
}
