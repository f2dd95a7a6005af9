// Occluders: the level's geometry, as far as it blocks sight. A worker gives them to a world with
// ambit_worker_set_occluder. docs/line-of-sight.md is the guide.
#ifndef AMBIT_OCCLUDER_H
#define AMBIT_OCCLUDER_H

#include <ambit/types.h>

AMBIT_BEGIN

enum {
    AMBIT_MAX_OCCLUDERS = 65536,         // that one worker gives one world or instance
    AMBIT_MAX_OCCLUDER_BYTES = 64 << 20, // of their vertices, indices and heights together
    AMBIT_MAX_MESH_TRIANGLES = 131072,   // and three times as many vertices
    AMBIT_MAX_HEIGHTS = 1025 * 1025,     // of one height field
    AMBIT_MAX_OCCLUDER_REACH_M = 1000000 // from its position, on any axis
};

typedef enum ambit_occluder_shape {
    AMBIT_OCCLUDER_BOX = 1,     // half_size
    AMBIT_OCCLUDER_MESH = 2,    // vertices, indices
    AMBIT_OCCLUDER_HEIGHTS = 3, // heights, columns, rows, spacing_m
} ambit_occluder_shape_t;

// A value in a member's comment is its default.
typedef struct ambit_occluder {
    uint32_t size;
    ambit_occluder_shape_t shape; // BOX
    ambit_vec3_t position;        // absolute. The rest is relative to it
    float rotation[4];            // a quaternion: x, y, z, w. 0, 0, 0, 1, which a height field must keep
    bool passable; // false: no eye or body ever passes through it. Set it for smoke, hedges and curtains
    bool open;     // false. An open occluder hides nothing

    ambit_vec3f_t half_size;

    // Either side of a triangle blocks sight. Triangles are joined where their vertices are equal.
    const ambit_vec3f_t *vertices;
    const uint32_t *indices; // three for each triangle
    uint32_t vertex_count, triangle_count;

    // heights[row * columns + column] is the ground at x = column * spacing_m and z = row * spacing_m.
    const float *heights;
    uint32_t columns, rows;
    float spacing_m;
} ambit_occluder_t;

AMBIT_END

#endif
