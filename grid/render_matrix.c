// World, view and combined matrices. Positions are subtracted before anything multiplies them.
#include "grid/quaternion.h"

#include <ambit/render.h>

enum { SIDE = 4, ELEMENTS = SIDE * SIDE };

static ambit_mat4f_t narrow(ambit_mat4_t matrix) {
    ambit_mat4f_t narrowed;
    for (int i = 0; i < ELEMENTS; i++)
        narrowed.m[i] = (float)matrix.m[i];
    return narrowed;
}

static ambit_mat4_t multiply(ambit_mat4_t a, ambit_mat4_t b) {
    ambit_mat4_t product = {{0}};
    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++)
            for (int k = 0; k < SIDE; k++)
                product.m[column * SIDE + row] += a.m[k * SIDE + row] * b.m[column * SIDE + k];
    return product;
}

static ambit_mat4_t affine(amb_quaternion_t turn, ambit_vec3f_t scale, ambit_vec3_t move) {
    ambit_vec3_t x = amb_quaternion_rotate(turn, (ambit_vec3_t){scale.x, 0, 0});
    ambit_vec3_t y = amb_quaternion_rotate(turn, (ambit_vec3_t){0, scale.y, 0});
    ambit_vec3_t z = amb_quaternion_rotate(turn, (ambit_vec3_t){0, 0, scale.z});
    return (ambit_mat4_t){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, move.x, move.y, move.z, 1}};
}

static ambit_mat4_t translation(ambit_vec3_t move) {
    return affine((amb_quaternion_t){.w = 1}, (ambit_vec3f_t){1, 1, 1}, move);
}

static ambit_mat4_t world(ambit_vec3_t origin, const ambit_transform_t *object) {
    return affine(amb_quaternion_load(object->rotation), object->scale,
                  amb_vec3_subtract(object->position, origin));
}

static ambit_mat4_t view(ambit_vec3_t origin, const ambit_transform_t *camera) {
    amb_quaternion_t back = amb_quaternion_inverse(amb_quaternion_load(camera->rotation));
    ambit_vec3_t move = amb_quaternion_rotate(back, amb_vec3_subtract(origin, camera->position));
    return affine(back, (ambit_vec3f_t){1, 1, 1}, move);
}

static ambit_mat4_t world_view(const ambit_transform_t *object, const ambit_transform_t *camera) {
    return multiply(view(camera->position, camera), world(camera->position, object));
}

ambit_mat4f_t ambit_matrix_to_render(ambit_vec3_t origin, const ambit_mat4_t *absolute) {
    return narrow(multiply(translation(amb_vec3_scale(origin, -1)), *absolute));
}

ambit_mat4_t ambit_matrix_from_render(ambit_vec3_t origin, const ambit_mat4f_t *render) {
    ambit_mat4_t widened;
    for (int i = 0; i < ELEMENTS; i++)
        widened.m[i] = render->m[i];
    return multiply(translation(origin), widened);
}

ambit_mat4f_t ambit_world_matrix(ambit_vec3_t origin, const ambit_transform_t *object) {
    return narrow(world(origin, object));
}

ambit_mat4f_t ambit_view_matrix(ambit_vec3_t origin, const ambit_transform_t *camera) {
    return narrow(view(origin, camera));
}

ambit_mat4f_t ambit_view_projection_matrix(ambit_vec3_t origin, const ambit_transform_t *camera,
                                           const ambit_mat4_t *projection) {
    return narrow(multiply(*projection, view(origin, camera)));
}

ambit_mat4f_t ambit_world_view_matrix(const ambit_transform_t *object, const ambit_transform_t *camera) {
    return narrow(world_view(object, camera));
}

ambit_mat4f_t ambit_world_view_projection_matrix(const ambit_transform_t *object,
                                                 const ambit_transform_t *camera,
                                                 const ambit_mat4_t *projection) {
    return narrow(multiply(*projection, world_view(object, camera)));
}
