#include "proto/occluder_message.h"

#include "base/reason.h"

#include <string.h>

AMB_ASSERT_SAME_VALUE(AMBIT_OCCLUDER_BOX, AMB__LINK__SHAPE__SHAPE_BOX);
AMB_ASSERT_SAME_VALUE(AMBIT_OCCLUDER_MESH, AMB__LINK__SHAPE__SHAPE_MESH);
AMB_ASSERT_SAME_VALUE(AMBIT_OCCLUDER_HEIGHTS, AMB__LINK__SHAPE__SHAPE_HEIGHTS);

void amb_occluder_to_message(const ambit_occluder_t *occluder, amb_geometry_message_t *out) {
    Amb__Link__Geometry *message = &out->message;
    amb__link__geometry__init(message);
    out->position = amb_vec3_to_message(occluder->position);
    memcpy(out->rotation, occluder->rotation, sizeof out->rotation);
    message->shape = (Amb__Link__Shape)occluder->shape;
    message->position = &out->position;
    message->rotation = out->rotation;
    message->n_rotation = 4;
    message->passable = occluder->passable;
    if (occluder->shape == AMBIT_OCCLUDER_BOX) {
        memcpy(out->half_size, &occluder->half_size, sizeof out->half_size);
        message->half_size = out->half_size;
        message->n_half_size = 3;
    } else if (occluder->shape == AMBIT_OCCLUDER_MESH) {
        message->vertices = (float *)occluder->vertices;
        message->n_vertices = 3 * (size_t)occluder->vertex_count;
        message->indices = (uint32_t *)occluder->indices;
        message->n_indices = 3 * (size_t)occluder->triangle_count;
    } else {
        message->heights = (float *)occluder->heights;
        message->n_heights = (size_t)occluder->columns * occluder->rows;
        message->columns = occluder->columns;
        message->spacing_m = occluder->spacing_m;
    }
}

int amb_occluder_from_message(const Amb__Link__Geometry *message, ambit_occluder_t *occluder, char *reason,
                              size_t capacity) {
    size_t rows = message->columns ? message->n_heights / message->columns : 0;
    if ((message->n_rotation && message->n_rotation != 4) ||
        (message->n_half_size && message->n_half_size != 3) || message->n_vertices % 3 ||
        message->n_indices % 3 || rows * message->columns != message->n_heights)
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "its rotation must have 4 numbers, its half size, vertices and triangles 3 each, "
                           "and its heights must fill whole rows");
    *occluder = (ambit_occluder_t){.size = sizeof *occluder,
                                   .shape = (ambit_occluder_shape_t)message->shape,
                                   .position = amb_vec3_from_message(message->position),
                                   .rotation = {0, 0, 0, 1},
                                   .passable = message->passable,
                                   .vertices = (const ambit_vec3f_t *)message->vertices,
                                   .indices = message->indices,
                                   .vertex_count = (uint32_t)(message->n_vertices / 3),
                                   .triangle_count = (uint32_t)(message->n_indices / 3),
                                   .heights = message->heights,
                                   .columns = message->columns,
                                   .rows = (uint32_t)rows,
                                   .spacing_m = message->spacing_m};
    if (message->n_rotation)
        memcpy(occluder->rotation, message->rotation, sizeof occluder->rotation);
    if (message->n_half_size)
        memcpy(&occluder->half_size, message->half_size, sizeof occluder->half_size);
    return amb_occluder_check(occluder, reason, capacity);
}
