// A triangle mesh that knows each triangle's neighbours, and whether it blocks a whole shaft.
#pragma once

#include "gateway/core/occlusion/bounds_tree.h"
#include "gateway/core/occlusion/shaft.h"

#include <ambit/occluder.h>

#define NO_NEIGHBOUR UINT32_MAX

typedef struct triangle {
    uint32_t corners[3];    // rising
    uint32_t neighbours[3]; // across the edge that lies opposite each corner
} triangle_t;

typedef struct mesh {
    AMB_ARRAY(point_t) vertices; // absolute
    AMB_ARRAY(triangle_t) triangles;
    bounds_tree_t tree;
} mesh_t;

// `axes` are the occluder's own, in the world. False without memory. Call mesh_free either way.
bool mesh_build(mesh_t *mesh, const ambit_occluder_t *occluder, const point_t axes[3]);
void mesh_free(mesh_t *mesh);

// mesh_blocks.c. True only if every sight line crosses the mesh. It gives up when `*effort` is spent.
bool mesh_blocks(const mesh_t *mesh, bool is_passable, const shaft_t *shaft, int32_t *effort);
