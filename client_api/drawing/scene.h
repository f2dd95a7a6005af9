// What a client draws: a track for each entity of the view, and for each destroyed one until it has been
// drawn to its end. A family is drawn at one time, and no entity's time goes backwards unless the workers'
// clock steps back or stalls.
//
// Invariants: a track's reference count is exact. A track is finished, is in `destroyed` or is a predecessor
// only after it is gone.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "client_api/drawing/clock.h"
#include "client_api/drawing/track.h"

#include <ambit/client.h>

typedef struct amb_frame_arrays {
    amb_u64s_t ids;
    amb_buffer_t kinds;
    AMB_ARRAY(uint16_t) wide_kinds;
    AMB_ARRAY(ambit_pose_t) absolute;
    AMB_ARRAY(ambit_posef_t) render;
    AMB_ARRAY(int64_t) times_ns;
} amb_frame_arrays_t;

typedef struct amb_scene {
    amb_clock_t clock;
    amb_track_rules_t rules;
    AMB_ARRAY(amb_track_t *) tracks;
    amb_map_t destroyed; // by id, the newest track of a destroyed entity that has not been freed yet
    int64_t longest_lag_ns;
    int64_t cleaned_ns; // the local time at which unused tracks and legs were last freed

    amb_frame_arrays_t arrays;
    uint64_t frames;
    int64_t frame_time_ns, frame_at_ns; // the last frame, on the workers' clock and on the local one
    ambit_camera_t frame_camera;        // of the last frame
    ambit_origin_t origin;
    uint64_t camera_entity; // the entity that was last drawn at camera_position
    ambit_vec3_t camera_position;
} amb_scene_t;

void amb_scene_init(amb_scene_t *scene, const ambit_client_options_t *options);
// Starts another world: frees every track, and resets the clock.
void amb_scene_restart(amb_scene_t *scene, ambit_profile_t profile, ambit_rotation_t rotation,
                       int64_t period_ns);
// Call it in each poll before adding samples: it moves the horizon, before which samples may be dropped.
void amb_scene_advance(amb_scene_t *scene, int64_t now_ns);
// Takes the newest time in a poll's payloads. Returns whether the drawn time has stepped back.
bool amb_scene_observe(amb_scene_t *scene, int64_t workers_ns, int64_t now_ns);
// Whether a time is so far ahead of the workers' that it must date from before a step back.
bool amb_scene_is_future(const amb_scene_t *scene, int64_t time_ns);
void amb_scene_free(amb_scene_t *scene);

// NULL without memory.
amb_track_t *amb_scene_add(amb_scene_t *scene, uint64_t id, amb_track_t *parent, const amb_sample_t *sample);
void amb_scene_remove(amb_scene_t *scene, amb_track_t *track, bool destroyed, int64_t time_ns);

// AMBIT_ENOTFINITE or AMBIT_ENOMEM.
int amb_scene_draw(amb_scene_t *scene, const ambit_camera_t *camera, int64_t now_ns,
                   ambit_client_frame_t *frame);
// A sampled field at the time at which the last frame drew this id, or its latest value if no frame has.
// `track` is that of the id in the view, or NULL.
bool amb_scene_blend(const amb_scene_t *scene, uint64_t id, const amb_track_t *track, uint32_t index,
                     ambit_blend_t *blend);
// Whether the last frame is recent enough to be what the player sees.
bool amb_scene_has_frame(const amb_scene_t *scene, int64_t now_ns);
// The track that the last frame drew under this id, or NULL. `track` is that of the id in the view, or NULL.
const amb_track_t *amb_scene_drawn(const amb_scene_t *scene, uint64_t id, const amb_track_t *track);
// The last frame's time or, for an application that is not drawing, the time that a frame would have.
int64_t amb_scene_shown_ns(amb_scene_t *scene, int64_t now_ns);

void amb_scene_validate(const amb_scene_t *scene);
