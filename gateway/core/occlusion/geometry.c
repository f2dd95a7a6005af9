#include "gateway/core/occlusion/geometry.h"

#include "base/map.h"
#include "proto/occluder.h"

#include <string.h>

static uint64_t hash_words(uint64_t hash, const void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)words + 4 * i, 4);
        hash = amb_mix64(hash + word) + i;
    }
    return amb_mix64(hash ^ count);
}

uint64_t geometry_hash(const ambit_occluder_t *occluder) {
    uint64_t hash = amb_mix64(2 * (uint64_t)occluder->shape + occluder->passable);
    hash = hash_words(hash_words(hash, &occluder->position, 6), occluder->rotation, 4);
    if (occluder->shape == AMBIT_OCCLUDER_BOX)
        return hash_words(hash, &occluder->half_size, 3);
    if (occluder->shape == AMBIT_OCCLUDER_MESH)
        return hash_words(hash_words(hash, occluder->vertices, 3 * (size_t)occluder->vertex_count),
                          occluder->indices, 3 * (size_t)occluder->triangle_count);
    return hash_words(hash_words(hash ^ occluder->columns, &occluder->spacing_m, 1), occluder->heights,
                      (size_t)occluder->columns * occluder->rows);
}

static void make_axes(const float rotation[4], point_t axes[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3],
           s = 2 / (x * x + y * y + z * z + w * w);
    axes[0] = (point_t){{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)}};
    axes[1] = (point_t){{s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)}};
    axes[2] = (point_t){{s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}};
}

static void make_box(geometry_t *geometry, const ambit_occluder_t *occluder) {
    turned_box_t *box = &geometry->box;
    ambit_vec3f_t half = occluder->half_size;
    *box = (turned_box_t){.center = point_of(occluder->position), .half = {half.x, half.y, half.z}};
    make_axes(occluder->rotation, box->axes);
    for (int axis = 0; axis < 3; axis++) {
        double extent_m = 0;
        for (int own = 0; own < 3; own++)
            extent_m += fabs(box->axes[own].at[axis]) * box->half[own];
        geometry->bounds.min[axis] = box->center.at[axis] - extent_m;
        geometry->bounds.max[axis] = box->center.at[axis] + extent_m;
    }
}

static bool make_mesh(geometry_t *geometry, const ambit_occluder_t *occluder) {
    point_t axes[3];
    make_axes(occluder->rotation, axes);
    if (!mesh_build(&geometry->mesh, occluder, axes))
        return false;
    const bounds_tree_t *tree = &geometry->mesh.tree;
    geometry->bounds = tree->count ? tree->items->bounds : bounds_around(point_of(occluder->position), 0);
    return true;
}

static bool make_field(geometry_t *geometry, const ambit_occluder_t *occluder) {
    height_field_t *field = &geometry->field;
    size_t count = (size_t)occluder->columns * occluder->rows;
    *field = (height_field_t){point_of(occluder->position), occluder->spacing_m, occluder->columns,
                              occluder->rows, malloc(count * sizeof *field->heights)};
    if (!field->heights)
        return false;
    memcpy(field->heights, occluder->heights, count * sizeof *field->heights);
    stretch_t heights = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        heights =
            (stretch_t){lesser(heights.first, field->heights[i]), greater(heights.last, field->heights[i])};
    const double *at = field->origin.at;
    geometry->bounds = (bounds_t){{at[0], at[1] + heights.first, at[2]},
                                  {at[0] + field->spacing_m * (field->columns - 1), at[1] + heights.last,
                                   at[2] + field->spacing_m * (field->rows - 1)}};
    return true;
}

geometry_t *geometry_new(const ambit_occluder_t *occluder) {
    geometry_t *geometry = calloc(1, sizeof *geometry);
    if (!geometry)
        return NULL;
    geometry->shape = occluder->shape;
    geometry->is_passable = occluder->passable;
    geometry->bytes = amb_occluder_bytes(occluder);
    if (occluder->shape == AMBIT_OCCLUDER_BOX) {
        make_box(geometry, occluder);
    } else if (!(occluder->shape == AMBIT_OCCLUDER_MESH ? make_mesh : make_field)(geometry, occluder)) {
        geometry_free(geometry);
        return NULL;
    }
    return geometry;
}

void geometry_free(geometry_t *geometry) {
    if (geometry->shape == AMBIT_OCCLUDER_MESH)
        mesh_free(&geometry->mesh);
    else if (geometry->shape == AMBIT_OCCLUDER_HEIGHTS)
        free(geometry->field.heights);
    free(geometry);
}
