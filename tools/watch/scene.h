// One look at a client's view, sorted by id: either the latest state, or an interpolated frame.
#pragma once

#include "base/array.h"

#include <ambit/client.h>
#include <stdio.h>

typedef struct entity {
    uint64_t id;
    ambit_pose_t pose;    // absolute
    ambit_vec3f_t render; // in a frame
    uint16_t kind;
    bool resting;
} scene_entity_t;

// A zeroed one is empty; taking another look reuses its memory.
typedef struct scene {
    AMB_ARRAY(scene_entity_t) entities;
    amb_u64s_t ids;
    bool is_frame, complete;
    bool has_early;      // in a frame: a mover stands at its first sample, which the frame has yet to reach
    int64_t time_ns;     // on the workers' clock
    ambit_vec3_t center; // of the focus
    ambit_vec3_t origin; // in a frame
} scene_t;

// The middle of a disc or a box, and the radius that covers it.
ambit_vec3_t focus_center(const ambit_focus_t *focus);
double focus_radius_m(const ambit_focus_t *focus);

// These return 0 or an Ambit error.
int scene_take_latest(scene_t *scene, const ambit_client_t *client, const ambit_focus_t *focus);
int scene_take_frame(scene_t *scene, ambit_client_t *client, const ambit_focus_t *focus);

// One line. With `details`, entities also have their kind and rotation, and what the world's schema
// names.
void scene_print_json(const scene_t *scene, const ambit_client_t *client, bool details, FILE *out);
void scene_free(scene_t *scene);
