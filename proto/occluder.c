#include "proto/occluder.h"

#include "base/reason.h"
#include "grid/vec3.h"

#include <ambit/error.h>

static bool is_within_reach(double value_m) {
    return fabs(value_m) <= AMBIT_MAX_OCCLUDER_REACH_M;
}

static bool is_point(ambit_vec3f_t point) {
    return is_within_reach(point.x) && is_within_reach(point.y) && is_within_reach(point.z);
}

static int check_box(const ambit_occluder_t *box, char *reason, size_t capacity) {
    ambit_vec3f_t half = box->half_size;
    if (is_point(half) && half.x > 0 && half.y > 0 && half.z > 0)
        return 0;
    return amb_explain(AMBIT_EINVAL, reason, capacity,
                       "half_size is %g, %g, %g; each must be above 0 and at most %d", (double)half.x,
                       (double)half.y, (double)half.z, AMBIT_MAX_OCCLUDER_REACH_M);
}

static int check_mesh(const ambit_occluder_t *mesh, char *reason, size_t capacity) {
    if (mesh->triangle_count > AMBIT_MAX_MESH_TRIANGLES || mesh->vertex_count > 3 * AMBIT_MAX_MESH_TRIANGLES)
        return amb_explain(
            AMBIT_ELIMIT, reason, capacity,
            "the mesh has %u triangles and %u vertices, and the limits are %d and %d; split it",
            mesh->triangle_count, mesh->vertex_count, AMBIT_MAX_MESH_TRIANGLES, 3 * AMBIT_MAX_MESH_TRIANGLES);
    if (!mesh->triangle_count || !mesh->vertices || !mesh->indices)
        return amb_explain(AMBIT_EINVAL, reason, capacity, "a mesh needs vertices and at least one triangle");
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return amb_explain(AMBIT_EINVAL, reason, capacity,
                               "triangle %u names vertex %u, but the mesh has %u vertices", i / 3,
                               mesh->indices[i], mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (!is_point(mesh->vertices[i]))
            return amb_explain(AMBIT_EINVAL, reason, capacity,
                               "vertex %u must be finite, and within %d m of the position", i,
                               AMBIT_MAX_OCCLUDER_REACH_M);
    return 0;
}

static int check_heights(const ambit_occluder_t *field, char *reason, size_t capacity) {
    if ((uint64_t)field->columns * field->rows > AMBIT_MAX_HEIGHTS)
        return amb_explain(AMBIT_ELIMIT, reason, capacity,
                           "the height field has %u by %u heights, and the limit is %d; split it",
                           field->columns, field->rows, AMBIT_MAX_HEIGHTS);
    if (field->columns < 2 || field->rows < 2 || !field->heights)
        return amb_explain(AMBIT_EINVAL, reason, capacity, "a height field needs at least 2 by 2 heights");
    if (!(field->spacing_m >= 0.01f) || !is_within_reach((double)field->spacing_m * (field->columns - 1)) ||
        !is_within_reach((double)field->spacing_m * (field->rows - 1)))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "spacing_m is %g; it must be at least 0.01, and keep the field within %d m",
                           (double)field->spacing_m, AMBIT_MAX_OCCLUDER_REACH_M);
    if (field->rotation[0] != 0 || field->rotation[1] != 0 || field->rotation[2] != 0)
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "a height field cannot be rotated; give it as a mesh instead");
    for (uint32_t i = 0; i < field->columns * field->rows; i++)
        if (!is_within_reach(field->heights[i]))
            return amb_explain(AMBIT_EINVAL, reason, capacity,
                               "height %u must be finite, and within %d m of the position", i,
                               AMBIT_MAX_OCCLUDER_REACH_M);
    return 0;
}

int amb_occluder_check(const ambit_occluder_t *occluder, char *reason, size_t capacity) {
    double norm = 0;
    for (int i = 0; i < 4; i++)
        norm += (double)occluder->rotation[i] * occluder->rotation[i];
    if (!amb_vec3_is_finite(occluder->position) || !isfinite(norm))
        return amb_explain(AMBIT_ENOTFINITE, reason, capacity,
                           "its position or its rotation holds a NaN or an infinity");
    if (amb_vec3_largest(occluder->position) > 1e18)
        return amb_explain(AMBIT_EINVAL, reason, capacity, "its position is beyond 1e18 m");
    if (fabs(norm - 1) > 0.01)
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "its rotation has a length of %g, and must be a unit quaternion", sqrt(norm));
    switch (occluder->shape) {
    case AMBIT_OCCLUDER_BOX:
        return check_box(occluder, reason, capacity);
    case AMBIT_OCCLUDER_MESH:
        return check_mesh(occluder, reason, capacity);
    case AMBIT_OCCLUDER_HEIGHTS:
        return check_heights(occluder, reason, capacity);
    }
    return amb_explain(AMBIT_EINVAL, reason, capacity, "its shape must be a box, a mesh or a height field");
}

size_t amb_occluder_bytes(const ambit_occluder_t *occluder) {
    if (occluder->shape == AMBIT_OCCLUDER_MESH)
        return 12 * ((size_t)occluder->vertex_count + occluder->triangle_count);
    return occluder->shape == AMBIT_OCCLUDER_HEIGHTS ? (size_t)4 * occluder->columns * occluder->rows : 0;
}
