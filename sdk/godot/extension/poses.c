#include "sdk/godot/extension/poses.h"

#include <ambit/pose.h>
#include <ambit/render.h>
#include <math.h>

transform_t transform_from_render(ambit_rotation_t kind, const ambit_posef_t *render, ambit_vec3f_t scale) {
    float q[4];
    ambit_rotation_to_quaternion(kind, render->rotation, q);
    float x = q[0], y = q[1], z = q[2], w = q[3];
    transform_t transform = {{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                              {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                              {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}},
                             render->position};
    for (int row = 0; row < 3; row++) {
        transform.rows[row][0] *= scale.x;
        transform.rows[row][1] *= scale.y;
        transform.rows[row][2] *= scale.z;
    }
    return transform;
}

transform_t transform_from_pose(ambit_rotation_t kind, const ambit_pose_t *pose, ambit_vec3_t origin) {
    const float *turn = pose->rotation;
    ambit_posef_t render = {ambit_point_to_render(origin, pose->position),
                            {turn[0], turn[1], turn[2], turn[3]}};
    return transform_from_render(kind, &render, (ambit_vec3f_t){1, 1, 1});
}

// Divides by the largest component, since the others may be nearly 0.
static void to_quaternion(float m[3][3], float quaternion[4]) {
    float products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int largest = 0;
    for (int i = 1; i < 4; i++)
        largest = products[i][i] > products[largest][largest] ? i : largest;
    for (int i = 0; i < 4; i++)
        quaternion[i] = products[largest][i] / (2 * sqrtf(products[largest][largest]));
}

ambit_pose_t pose_from_transform(ambit_rotation_t kind, const transform_t *transform, ambit_vec3_t origin) {
    ambit_pose_t pose = {.position = ambit_point_from_render(origin, transform->origin)};
    float m[3][3];
    for (int column = 0; column < 3; column++) {
        float x = transform->rows[0][column], y = transform->rows[1][column], z = transform->rows[2][column];
        float length = sqrtf(x * x + y * y + z * z);
        for (int row = 0; row < 3; row++)
            m[row][column] = length == 0 ? (float)(row == column) : transform->rows[row][column] / length;
    }
    if (kind == AMBIT_ROTATION_QUATERNION)
        to_quaternion(m, pose.rotation);
    // Whichever of the right and the forward axis is more level gives the yaw, so looking straight up keeps
    // it.
    if (kind == AMBIT_ROTATION_YAW || kind == AMBIT_ROTATION_LOOK)
        pose.rotation[0] =
            fabsf(m[1][0]) < fabsf(m[1][2]) ? atan2f(-m[2][0], m[0][0]) : atan2f(m[0][2], m[2][2]);
    if (kind == AMBIT_ROTATION_LOOK)
        pose.rotation[1] = atan2f(-m[1][2], hypotf(m[0][2], m[2][2]));
    return pose;
}
