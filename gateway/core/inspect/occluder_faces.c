#include "gateway/core/inspect/occluder_faces.h"

#include "gateway/core/world/instance.h"

enum { FIELD_CELLS = 16, EFFORT_PER_FACE = 8 };

static ambit_vec3_t vector_of(const double at[3]) {
    return (ambit_vec3_t){at[0], at[1], at[2]};
}

bool survey_next_occluder(const instance_t *instance, size_t *cursor, surveyed_occluder_t *surveyed) {
    const level_t *level = &instance->occluders.level;
    while (*cursor < level->slots.count) {
        const occluder_t *occluder = &level->slots.items[(*cursor)++];
        if (!occluder->geometry)
            continue;
        const bounds_t *bounds = &occluder->geometry->bounds;
        *surveyed = (surveyed_occluder_t){occluder->geometry,
                                          occluder->id,
                                          occluder->is_open,
                                          occluder->geometry->shape == AMBIT_OCCLUDER_BOX,
                                          {vector_of(bounds->min), vector_of(bounds->max)}};
        return true;
    }
    return false;
}

static size_t box_faces(const turned_box_t *box, face_t *faces) {
    static const int ROUND[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    for (int number = 0; number < BOX_FACES; number++) {
        int axis = number / 2, side = number % 2 ? 1 : -1, i = (axis + 1) % 3, j = (axis + 2) % 3;
        point_t middle = point_along(box->center, box->axes[axis], side * box->half[axis]);
        faces[number] = (face_t){.count = 4, .has_opposite = true};
        for (int corner = 0; corner < 4; corner++) {
            point_t at = point_along(middle, box->axes[i], side * ROUND[corner][0] * box->half[i]);
            at = point_along(at, box->axes[j], ROUND[corner][1] * box->half[j]);
            faces[number].corners[corner] = vector_of(at.at);
        }
    }
    return BOX_FACES;
}

static size_t bounds_faces(const bounds_t *bounds, face_t *faces) {
    turned_box_t box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.half[axis] = (bounds->max[axis] - bounds->min[axis]) / 2;
        box.center.at[axis] = bounds->min[axis] + box.half[axis];
        box.axes[axis].at[axis] = 1;
    }
    return box_faces(&box, faces);
}

static size_t mesh_faces(const geometry_t *geometry, ambit_box_t window, face_t *faces, size_t capacity) {
    const mesh_t *mesh = &geometry->mesh;
    tree_walk_t walk;
    tree_walk_box(
        &walk, &mesh->tree,
        (bounds_t){{window.min.x, window.min.y, window.min.z}, {window.max.x, window.max.y, window.max.z}});
    int32_t effort = (int32_t)capacity * EFFORT_PER_FACE;
    size_t count = 0;
    for (uint32_t triangle; count < capacity && tree_walk_next(&walk, &effort, &triangle); count++) {
        faces[count] = (face_t){.count = 3};
        for (int corner = 0; corner < 3; corner++)
            faces[count].corners[corner] =
                vector_of(mesh->vertices.items[mesh->triangles.items[triangle].corners[corner]].at);
    }
    return walk.depth ? bounds_faces(&geometry->bounds, faces) : count;
}

static ambit_vec3_t field_point(const height_field_t *field, uint32_t across, uint32_t down) {
    uint32_t column = (field->columns - 1) * across / FIELD_CELLS,
             row = (field->rows - 1) * down / FIELD_CELLS;
    const double *origin = field->origin.at;
    return (ambit_vec3_t){origin[0] + column * field->spacing_m,
                          origin[1] + field->heights[(size_t)row * field->columns + column],
                          origin[2] + row * field->spacing_m};
}

static size_t field_faces(const height_field_t *field, face_t *faces) {
    size_t count = 0;
    for (uint32_t cell = 0; cell < FIELD_CELLS * FIELD_CELLS; cell++) {
        uint32_t i = cell % FIELD_CELLS, j = cell / FIELD_CELLS;
        face_t face = {.count = 4,
                       .corners = {field_point(field, i, j), field_point(field, i + 1, j),
                                   field_point(field, i + 1, j + 1), field_point(field, i, j + 1)}};
        if (face.corners[0].x < face.corners[2].x && face.corners[0].z < face.corners[2].z)
            faces[count++] = face;
    }
    return count;
}

size_t occluder_faces(const surveyed_occluder_t *occluder, ambit_box_t window, face_t *faces,
                      size_t capacity) {
    const geometry_t *geometry = occluder->geometry;
    if (geometry->shape == AMBIT_OCCLUDER_BOX)
        return box_faces(&geometry->box, faces);
    if (geometry->shape == AMBIT_OCCLUDER_MESH)
        return mesh_faces(geometry, window, faces, capacity);
    return capacity < (size_t)FIELD_CELLS * FIELD_CELLS ? bounds_faces(&geometry->bounds, faces)
                                                        : field_faces(&geometry->field, faces);
}
