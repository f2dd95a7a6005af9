// One occluder's shape, made ready for tests of sight. It never changes, so instances share it.
#pragma once

#include "gateway/core/occlusion/height_field.h"
#include "gateway/core/occlusion/mesh.h"

typedef struct turned_box {
    point_t center, axes[3];
    double half[3];
} turned_box_t;

typedef struct geometry {
    ambit_occluder_shape_t shape;
    bool is_passable;
    union {
        turned_box_t box;
        mesh_t mesh;
        height_field_t field;
    };
    bounds_t bounds;
    size_t bytes; // see amb_occluder_bytes
    uint64_t hash;
    size_t references;
} geometry_t;

// Of all that a checked occluder says but `open`.
uint64_t geometry_hash(const ambit_occluder_t *occluder);
// Of a checked occluder. NULL without memory.
geometry_t *geometry_new(const ambit_occluder_t *occluder);
void geometry_free(geometry_t *geometry);
