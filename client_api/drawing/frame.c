// One frame: each entity's time, its absolute pose at that time, and last of all the step to render space.
#include "client_api/drawing/scene.h"

#include "base/durations.h"
#include "client_api/drawing/targets.h"
#include "grid/vec3.h"
#include "proto/kind.h"

#include <string.h>

// The game's own frame has usually pushed the tracks out of the cache, so loops prefetch this far ahead.
enum { PREFETCH_DISTANCE = 8 };

// This frame's time, and how far a track's lag may change in it without a visible change of speed.
typedef struct lag_limits {
    int64_t time_ns;
    int64_t may_grow_ns, may_shrink_ns;
    int64_t max_lag_ns;
} lag_limits_t;

static lag_limits_t lag_limits(amb_scene_t *scene, int64_t now_ns) {
    lag_limits_t limits = {.time_ns = amb_clock_advance(&scene->clock, now_ns),
                           .max_lag_ns = scene->clock.max_delay_ns - scene->clock.delay_ns};
    int64_t elapsed_ns = now_ns - scene->frame_at_ns;
    int64_t gained_ns = limits.time_ns - scene->frame_time_ns - elapsed_ns;
    limits.may_grow_ns = amb_max_ns(elapsed_ns / AMB_SLOWDOWN_DIVISOR + amb_min_ns(gained_ns, 0), 0);
    limits.may_shrink_ns = amb_max_ns(elapsed_ns / AMB_SPEEDUP_DIVISOR - amb_max_ns(gained_ns, 0), 0);
    return limits;
}

static amb_track_t *root_of(amb_track_t *track) {
    while (track->leg.parent)
        track = track->leg.parent;
    return track;
}

static void update_root_lag(amb_track_t *track, const lag_limits_t *limits, int64_t period_ns) {
    int64_t periods = amb_max_ns(track->wanted_periods, track->family_periods);
    int64_t wanted_ns = amb_min_ns(periods * period_ns, limits->max_lag_ns);
    int64_t may_grow_ns = limits->may_grow_ns;
    // A track that stood waiting for a sample goes on from where it stands, however much lag that adds. One
    // at rest can wait unseen.
    if (track->starved || (track->leg.resting && !track->carries && track->shown_ns >= track->leg.last_ns))
        may_grow_ns = amb_max_ns(may_grow_ns, limits->time_ns - track->shown_ns - track->lag_ns);
    track->previous_lag_ns = track->lag_ns;
    track->lag_ns += amb_clamp_ns(wanted_ns - track->lag_ns, -limits->may_shrink_ns, may_grow_ns);
    // The first wait may be long only because the enter came late. If the second shows that, the lag drops at
    // once: shrinking slowly would keep the entity behind its neighbours for seconds. For a slow entity,
    // a small difference is only jitter.
    int64_t usual_ns = track->is_slow ? wanted_ns * 3 / 2 + period_ns : wanted_ns;
    if (!track->last_frame || (track->wait_count == 2 && usual_ns < track->lag_ns))
        track->lag_ns = wanted_ns;
    track->family_periods = 0;
    track->carries = false;
}

// A child is drawn at its root's time. A child that has just been attached reaches that time gradually.
static void update_child_lag(amb_track_t *track, const lag_limits_t *limits) {
    amb_track_t *root = root_of(track);
    int64_t apart_ns = track->last_frame ? track->lag_ns - root->previous_lag_ns : 0;
    if (track->last_frame && !root->last_frame)
        apart_ns = track->lag_ns - root->lag_ns;
    track->lag_ns = amb_max_ns(
        root->lag_ns + apart_ns - amb_clamp_ns(apart_ns, -limits->may_grow_ns, limits->may_shrink_ns), 0);
    root->carries = true;
    if (track->wanted_periods > root->family_periods)
        root->family_periods = track->wanted_periods;
}

static void lag_limits_tracks(amb_scene_t *scene, const lag_limits_t *limits) {
    bool any_children = false;
    for (size_t i = 0; i < scene->tracks.count; i++) {
        if (i + PREFETCH_DISTANCE < scene->tracks.count)
            amb_prefetch_span(AMB_L1, scene->tracks.items[i + PREFETCH_DISTANCE], sizeof(amb_track_t));
        amb_track_t *track = scene->tracks.items[i];
        if (track->leg.parent)
            any_children = true;
        else
            update_root_lag(track, limits, scene->rules.period_ns);
    }
    for (size_t i = 0; any_children && i < scene->tracks.count; i++)
        if (scene->tracks.items[i]->leg.parent)
            update_child_lag(scene->tracks.items[i], limits);
}

// An id is in a frame once, so a new entity waits until the destroyed one that had its id is finished.
static bool is_due(const amb_track_t *track, uint64_t frame) {
    const amb_track_t *predecessor = track->predecessor;
    return !track->finished && (!predecessor || (predecessor->finished && predecessor->last_frame != frame));
}

static void draw_track(amb_scene_t *scene, amb_track_t *track, int64_t time_ns, size_t slot) {
    // Before the workers have given a time, there is only the latest state to show.
    if (!scene->clock.observations)
        time_ns = track->leg.last_ns;
    if (track->gone && time_ns >= track->end_ns) {
        time_ns = track->end_ns;
        track->finished = true;
    }
    amb_frame_arrays_t *arrays = &scene->arrays;
    track->shown_ns = amb_track_pose(track, &scene->rules, time_ns, &arrays->absolute.items[slot]);
    amb_track_note_drawing(track, &scene->rules, time_ns);
    track->starved = track->shown_ns != time_ns;
    track->last_frame = scene->frames;
    arrays->ids.items[slot] = track->id;
    arrays->kinds.items[slot] = amb_kind_byte(track->kind);
    arrays->wide_kinds.items[slot] = track->kind;
    arrays->times_ns.items[slot] = track->shown_ns;
}

static size_t draw_tracks(amb_scene_t *scene, int64_t time_ns) {
    size_t count = 0;
    scene->longest_lag_ns = 0;
    for (size_t i = 0; i < scene->tracks.count; i++) {
        if (i + PREFETCH_DISTANCE < scene->tracks.count)
            amb_samples_prefetch(&scene->tracks.items[i + PREFETCH_DISTANCE]->leg.samples,
                                 &scene->rules.layout);
        amb_track_t *track = scene->tracks.items[i];
        if (!is_due(track, scene->frames))
            continue;
        scene->longest_lag_ns = amb_max_ns(scene->longest_lag_ns, track->lag_ns);
        draw_track(scene, track, time_ns - track->lag_ns, count++);
    }
    return count;
}

static ambit_vec3_t place_camera(amb_scene_t *scene, const ambit_camera_t *camera, size_t count) {
    for (size_t i = 0; camera->entity && i < count; i++) {
        if (scene->arrays.ids.items[i] == camera->entity &&
            amb_vec3_is_finite(scene->arrays.absolute.items[i].position)) {
            scene->camera_entity = camera->entity;
            scene->camera_position = scene->arrays.absolute.items[i].position;
            break;
        }
    }
    return camera->entity && camera->entity == scene->camera_entity ? scene->camera_position
                                                                    : camera->position;
}

static void move_to_render_space(amb_frame_arrays_t *arrays, ambit_vec3_t origin, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ambit_pose_t *absolute = &arrays->absolute.items[i];
        arrays->render.items[i].position = amb_vec3_narrow(amb_vec3_subtract(absolute->position, origin));
        memcpy(arrays->render.items[i].rotation, absolute->rotation, sizeof absolute->rotation);
    }
}

static bool reserve(amb_frame_arrays_t *arrays, size_t count) {
    return amb_array_reserve(&arrays->ids, count) && amb_array_reserve(&arrays->kinds, count) &&
           amb_array_reserve(&arrays->wide_kinds, count) && amb_array_reserve(&arrays->absolute, count) &&
           amb_array_reserve(&arrays->render, count) && amb_array_reserve(&arrays->times_ns, count);
}

int amb_scene_draw(amb_scene_t *scene, const ambit_camera_t *camera, int64_t now_ns,
                   ambit_client_frame_t *frame) {
    amb_frame_arrays_t *arrays = &scene->arrays;
    if (!amb_vec3_is_finite(camera->position))
        return AMBIT_ENOTFINITE;
    if (!reserve(arrays, scene->tracks.count))
        return AMBIT_ENOMEM;
    lag_limits_t limits = lag_limits(scene, now_ns);
    scene->frames++;
    scene->frame_time_ns = limits.time_ns;
    scene->frame_at_ns = now_ns;
    lag_limits_tracks(scene, &limits);
    size_t count = draw_tracks(scene, limits.time_ns);

    *frame = (ambit_client_frame_t){.count = (uint32_t)count,
                                    .ids = arrays->ids.items,
                                    .kinds = arrays->kinds.items,
                                    .wide_kinds = arrays->wide_kinds.items,
                                    .render = arrays->render.items,
                                    .absolute = camera->want_absolute ? arrays->absolute.items : NULL,
                                    .times_ns = arrays->times_ns.items,
                                    .time_ns = limits.time_ns,
                                    .camera = place_camera(scene, camera, count)};
    scene->frame_camera = (ambit_camera_t){.entity = camera->entity, .position = frame->camera};
    int changed = ambit_origin_update(&scene->origin, frame->camera, &frame->origin_shift);
    if (changed < 0)
        return changed;
    frame->origin_changed = changed;
    frame->origin = scene->origin.current;
    frame->previous_origin = scene->origin.previous;
    move_to_render_space(arrays, frame->origin, count);
    return 0;
}

const amb_track_t *amb_scene_drawn(const amb_scene_t *scene, uint64_t id, const amb_track_t *track) {
    const amb_track_t *drawn = track ? track : amb_map_get_pointer(&scene->destroyed, id);
    while (drawn && (!drawn->last_frame || drawn->last_frame != scene->frames))
        drawn = drawn->predecessor;
    return drawn;
}

bool amb_scene_blend(const amb_scene_t *scene, uint64_t id, const amb_track_t *track, uint32_t index,
                     ambit_blend_t *blend) {
    const amb_track_t *drawn = amb_scene_drawn(scene, id, track);
    if (drawn)
        return amb_sampled_track_blend(drawn->sampled, index, drawn->shown_ns, blend);
    return track && amb_sampled_track_blend(track->sampled, index, track->leg.last_ns, blend);
}
