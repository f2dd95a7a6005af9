#include "grid/angle.h"
#include "grid/quaternion.h"

#include <ambit/pose.h>

#include <string.h>

enum { YAW, PITCH, EYE_HEIGHT };

uint32_t ambit_rotation_floats(ambit_rotation_t kind) {
    switch (kind) {
    case AMBIT_ROTATION_YAW:
        return 1;
    case AMBIT_ROTATION_LOOK:
        return 3;
    case AMBIT_ROTATION_QUATERNION:
        return 4;
    default:
        return 0;
    }
}

static bool has_yaw(ambit_rotation_t kind) {
    return kind == AMBIT_ROTATION_YAW || kind == AMBIT_ROTATION_LOOK;
}

static amb_quaternion_t turn_about(ambit_vec3_t axis, double angle) {
    return (amb_quaternion_t){amb_vec3_scale(axis, sin(angle / 2)), cos(angle / 2)};
}

// The turn that a parent gives its children.
static amb_quaternion_t carrying_turn(ambit_rotation_t kind, const float rotation[4]) {
    if (kind == AMBIT_ROTATION_QUATERNION)
        return amb_quaternion_load(rotation);
    return turn_about((ambit_vec3_t){0, 1, 0}, has_yaw(kind) ? rotation[YAW] : 0);
}

void ambit_rotation_to_quaternion(ambit_rotation_t kind, const float rotation[4], float quaternion[4]) {
    amb_quaternion_t turn = carrying_turn(kind, rotation);
    if (kind == AMBIT_ROTATION_LOOK)
        turn = amb_quaternion_multiply(turn, turn_about((ambit_vec3_t){1, 0, 0}, rotation[PITCH]));
    amb_quaternion_store(turn, quaternion);
}

// `turn` and `yaw` are one rotation, in the two forms that the kinds need.
static void turn_rotation(ambit_rotation_t kind, amb_quaternion_t turn, double yaw, const float rotation[4],
                          float turned[4]) {
    memcpy(turned, rotation, ambit_rotation_floats(kind) * sizeof *turned);
    if (kind == AMBIT_ROTATION_QUATERNION)
        amb_quaternion_store(amb_quaternion_multiply(turn, amb_quaternion_load(rotation)), turned);
    else if (has_yaw(kind))
        turned[YAW] = (float)amb_wrap_angle(yaw + rotation[YAW]);
}

ambit_pose_t ambit_pose_compose(ambit_rotation_t kind, const ambit_pose_t *parent,
                                const ambit_pose_t *local) {
    amb_quaternion_t turn = carrying_turn(kind, parent->rotation);
    ambit_pose_t pose = {.position =
                             amb_vec3_add(parent->position, amb_quaternion_rotate(turn, local->position))};
    turn_rotation(kind, turn, parent->rotation[YAW], local->rotation, pose.rotation);
    return pose;
}

ambit_pose_t ambit_pose_relative(ambit_rotation_t kind, const ambit_pose_t *parent,
                                 const ambit_pose_t *absolute) {
    amb_quaternion_t back = amb_quaternion_inverse(carrying_turn(kind, parent->rotation));
    ambit_vec3_t offset = amb_vec3_subtract(absolute->position, parent->position);
    ambit_pose_t pose = {.position = amb_quaternion_rotate(back, offset)};
    turn_rotation(kind, back, -parent->rotation[YAW], absolute->rotation, pose.rotation);
    return pose;
}

static amb_quaternion_t slerp(amb_quaternion_t from, amb_quaternion_t to, double t) {
    amb_quaternion_t step = amb_quaternion_multiply(amb_quaternion_inverse(from), to);
    double sine = amb_vec3_length(step.axis);
    if (sine == 0)
        return from;
    // q and -q are the same rotation; the one with w >= 0 is the short way.
    ambit_vec3_t axis = amb_vec3_scale(step.axis, (step.w < 0 ? -1 : 1) / sine);
    return amb_quaternion_multiply(from, turn_about(axis, 2 * atan2(sine, fabs(step.w)) * t));
}

void ambit_rotation_mix(ambit_rotation_t kind, const float from[4], const float to[4], float t,
                        float mixed[4]) {
    float result[4] = {0};
    if (kind == AMBIT_ROTATION_QUATERNION)
        amb_quaternion_store(slerp(amb_quaternion_load(from), amb_quaternion_load(to), t), result);
    if (has_yaw(kind))
        result[YAW] = amb_mix_angle(from[YAW], to[YAW], t);
    if (kind == AMBIT_ROTATION_LOOK) {
        result[PITCH] = amb_mix_angle(from[PITCH], to[PITCH], t);
        result[EYE_HEIGHT] =
            amb_mix_by(from[EYE_HEIGHT], to[EYE_HEIGHT], (double)to[EYE_HEIGHT] - from[EYE_HEIGHT], t);
    }
    memcpy(mixed, result, sizeof result);
}
