// Adding, removing and freeing the scene's tracks. frame.c draws them.
#include "client_api/drawing/scene.h"

#include "base/durations.h"

#include <assert.h>

static const int64_t CLEANUP_INTERVAL_NS = 250 * AMB_MS;
static const int64_t FRAME_LIFE_NS = 250 * AMB_MS;
static const int64_t FUTURE_NS = 250 * AMB_MS;

void amb_scene_init(amb_scene_t *scene, const ambit_client_options_t *options) {
    *scene = (amb_scene_t){
        .clock = {.min_delay_ns = amb_to_ns(options->min_delay_s),
                  .max_delay_ns = amb_to_ns(options->max_delay_s)},
        .rules = {.max_extrapolation_ns = amb_to_ns(options->max_extrapolation_s)},
        .origin = {.mode = options->origin_mode,
                   .cell_m = options->origin_cell_m,
                   .hysteresis_m = options->origin_hysteresis_m},
    };
}

static void free_tracks(amb_scene_t *scene) {
    for (size_t i = 0; i < scene->tracks.count; i++)
        amb_track_clear(scene->tracks.items[i]);
    for (size_t i = 0; i < scene->tracks.count; i++)
        free(scene->tracks.items[i]);
    amb_array_free(&scene->tracks);
    amb_map_free(&scene->destroyed);
}

void amb_scene_restart(amb_scene_t *scene, ambit_profile_t profile, ambit_rotation_t rotation,
                       int64_t period_ns) {
    free_tracks(scene);
    scene->clock = (amb_clock_t){.period_ns = period_ns,
                                 .min_delay_ns = scene->clock.min_delay_ns,
                                 .max_delay_ns = scene->clock.max_delay_ns,
                                 .max_extrapolation_ns = scene->rules.max_extrapolation_ns};
    scene->rules.layout = amb_sample_layout(profile, rotation);
    scene->rules.period_ns = period_ns;
    scene->rules.horizon_ns = INT64_MIN;
    scene->longest_lag_ns = 0;
}

void amb_scene_free(amb_scene_t *scene) {
    free_tracks(scene);
    amb_array_free(&scene->arrays.ids);
    amb_array_free(&scene->arrays.kinds);
    amb_array_free(&scene->arrays.wide_kinds);
    amb_array_free(&scene->arrays.absolute);
    amb_array_free(&scene->arrays.render);
    amb_array_free(&scene->arrays.times_ns);
}

amb_track_t *amb_scene_add(amb_scene_t *scene, uint64_t id, amb_track_t *parent, const amb_sample_t *sample) {
    amb_track_t *track = calloc(1, sizeof *track);
    if (!track || !amb_array_reserve(&scene->tracks, scene->tracks.count + 1) ||
        !amb_track_start(track, &scene->rules, parent, sample)) {
        free(track);
        return NULL;
    }
    scene->tracks.items[scene->tracks.count++] = track;
    track->id = id;
    track->predecessor = amb_map_get_pointer(&scene->destroyed, id);
    if (track->predecessor)
        track->predecessor->reference_count++;
    return track;
}

void amb_scene_remove(amb_scene_t *scene, amb_track_t *track, bool destroyed, int64_t time_ns) {
    track->gone = true;
    track->gone_at_ns = scene->clock.advanced_ns;
    track->end_ns = amb_max_ns(amb_tame_time(time_ns), track->leg.last_ns);
    track->finished = !destroyed || !amb_map_put_pointer(&scene->destroyed, track->id, track);
    // No later sample will come to correct an extrapolation.
    track->leg.resting |= destroyed;
}

static void release_predecessor(amb_track_t *track) {
    if (track->predecessor)
        track->predecessor->reference_count--;
    track->predecessor = NULL;
}

static void free_track(amb_scene_t *scene, amb_track_t *track) {
    if (amb_map_get_pointer(&scene->destroyed, track->id) == track)
        amb_map_remove(&scene->destroyed, track->id);
    release_predecessor(track);
    amb_track_clear(track);
    free(track);
}

bool amb_scene_is_future(const amb_scene_t *scene, int64_t time_ns) {
    return scene->clock.observations && time_ns > amb_clock_present_ns(&scene->clock) + FUTURE_NS;
}

static void bring_back(const amb_scene_t *scene, amb_track_t *track) {
    if (amb_scene_is_future(scene, track->leg.last_ns))
        amb_track_bring_back(track, &scene->rules, scene->clock.newest_ns);
    if (track->gone && amb_scene_is_future(scene, track->end_ns))
        track->end_ns = amb_max_ns(scene->clock.newest_ns, track->leg.last_ns);
}

bool amb_scene_observe(amb_scene_t *scene, int64_t workers_ns, int64_t now_ns) {
    bool steps_back = amb_clock_observe(&scene->clock, workers_ns, now_ns);
    for (size_t i = 0; steps_back && i < scene->tracks.count; i++)
        bring_back(scene, scene->tracks.items[i]);
    return steps_back;
}

static void free_unused(amb_scene_t *scene, int64_t now_ns) {
    for (size_t i = scene->tracks.count; i--;) {
        amb_track_t *track = scene->tracks.items[i];
        // The reliable stream may bring a time from before a step back long after the step.
        if (scene->clock.observations > 1 || track->leg.resting)
            bring_back(scene, track);
        amb_track_drop_old_legs(track, &scene->rules);
        // An application that has stopped drawing would keep the tracks of destroyed entities for ever.
        if (track->gone && now_ns - track->gone_at_ns > scene->clock.max_delay_ns + AMB_SECOND)
            track->finished = true;
        if (track->predecessor && track->predecessor->finished)
            release_predecessor(track);
        if (track->finished && !track->reference_count) {
            free_track(scene, track);
            amb_array_swap_remove(&scene->tracks, i);
        }
    }
    scene->cleaned_ns = now_ns;
}

void amb_scene_advance(amb_scene_t *scene, int64_t now_ns) {
    int64_t time_ns = amb_clock_advance(&scene->clock, now_ns);
    scene->rules.now_ms = (uint32_t)(now_ns / AMB_MS);
    int64_t needed_ns = time_ns - 2 * scene->rules.period_ns;
    // A shot names the samples that the last frame was drawn from.
    if (amb_scene_has_frame(scene, now_ns))
        needed_ns = amb_min_ns(needed_ns, scene->frame_time_ns);
    if (scene->clock.observations)
        scene->rules.horizon_ns = needed_ns - scene->longest_lag_ns;
    if (now_ns - scene->cleaned_ns >= CLEANUP_INTERVAL_NS)
        free_unused(scene, now_ns);
}

bool amb_scene_has_frame(const amb_scene_t *scene, int64_t now_ns) {
    return scene->frames && now_ns - scene->frame_at_ns <= FRAME_LIFE_NS;
}

int64_t amb_scene_shown_ns(amb_scene_t *scene, int64_t now_ns) {
    if (amb_scene_has_frame(scene, now_ns))
        return scene->frame_time_ns;
    return amb_clock_advance(&scene->clock, now_ns);
}

// Adds `step` to a track's reference count for each reference to that track.
static void count_references(const amb_scene_t *scene, uint32_t step) {
    for (size_t i = 0; i < scene->tracks.count; i++) {
        const amb_track_t *track = scene->tracks.items[i];
        if (track->predecessor)
            track->predecessor->reference_count += step;
        for (const amb_leg_t *leg = &track->leg; leg; leg = leg->before)
            if (leg->parent)
                leg->parent->reference_count += step;
    }
}

void amb_scene_validate(const amb_scene_t *scene) {
    amb_clock_validate(&scene->clock);
    size_t destroyed_count = 0;
    for (size_t i = 0; i < scene->tracks.count; i++) {
        const amb_track_t *track = scene->tracks.items[i], *predecessor = track->predecessor;
        amb_track_validate(track, &scene->rules);
        assert(track->gone || !track->finished);
        assert(!predecessor || (predecessor->gone && predecessor->id == track->id));
        destroyed_count += track->gone && amb_map_get_pointer(&scene->destroyed, track->id) == track;
    }
    assert(destroyed_count == scene->destroyed.count);

    // Counts down and up again, because a validator must not allocate.
    count_references(scene, UINT32_MAX);
    for (size_t i = 0; i < scene->tracks.count; i++)
        assert(scene->tracks.items[i]->reference_count == 0);
    count_references(scene, 1);
}
