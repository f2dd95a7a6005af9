// An instance's occluders as flat faces, for the live map. It only reads, as survey.h does.
#pragma once

#include "gateway/core/inspect/survey.h"

typedef struct surveyed_occluder {
    const struct geometry *geometry;
    uint64_t id;
    bool is_open, is_box;
    ambit_box_t bounds;
} surveyed_occluder_t;

typedef struct face {
    uint32_t count;
    ambit_vec3_t corners[4];
    bool has_opposite; // it is a box's. Of the two, one goes round each way from wherever they are seen
} face_t;

enum { BOX_FACES = 6 };

bool survey_next_occluder(const instance_t *instance, size_t *cursor, surveyed_occluder_t *occluder);
// Those that may meet `window`; a height field's are coarse. Returns how many. If they are more than
// `capacity`, which is at least BOX_FACES, the faces of the occluder's bounds stand for them.
size_t occluder_faces(const surveyed_occluder_t *occluder, ambit_box_t window, face_t *faces,
                      size_t capacity);
