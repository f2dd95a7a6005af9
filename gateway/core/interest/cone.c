#include "gateway/core/interest/cone.h"

#include "gateway/core/world/family.h"
#include "grid/quaternion.h"

#include <ambit/pose.h>
#include <float.h>

// From a half turn on it is below -1, which rounding cannot reach.
static double limit_cosine(double angle_rad) {
    return angle_rad < M_PI ? cos(angle_rad) : -2;
}

cone_t cone_make(double half_angle_rad, const world_settings_t *world) {
    double enter_rad = half_angle_rad + world->cone_margin_rad, exit_m = world->exit_margin_m;
    // A margin of 0 leaves its zone empty, and the excess then falls into the next.
    return (cone_t){.half_angle_rad = half_angle_rad,
                    .enter_rad = enter_rad,
                    .enter_cosine = limit_cosine(enter_rad),
                    .stay_cosine = limit_cosine(enter_rad + world->cone_margin_rad),
                    .staying_m = fmax(exit_m / 2, DBL_MIN),
                    .lingering_m = fmax(exit_m + world->subscribe_margin_m / 2, nextafter(exit_m, INFINITY))};
}

void cone_point(cone_t *cone, ambit_vec3_t direction) {
    double largest = amb_vec3_largest(direction); // so that the squares neither overflow nor vanish
    direction = (ambit_vec3_t){direction.x / largest, direction.y / largest, direction.z / largest};
    cone->axis = amb_vec3_scale(direction, 1 / amb_vec3_length(direction));
}

ambit_vec3_t cone_aim_of(const entities_t *entities, uint32_t index) {
    float turn[4];
    ambit_rotation_to_quaternion(entities->rotation, family_absolute_pose(entities, index).rotation, turn);
    return amb_quaternion_rotate(amb_quaternion_load(turn), (ambit_vec3_t){0, 0, -1});
}

double cone_angle_rad(const cone_t *cone, ambit_vec3_t offset) {
    return amb_vec3_largest(offset) == 0
               ? 0
               : atan2(amb_vec3_length(amb_vec3_cross(offset, cone->axis)), amb_vec3_dot(offset, cone->axis));
}

wedge_t cone_wedge(const cone_t *cone, ambit_vec3_t tip) {
    double level = hypot(cone->axis.x, cone->axis.z), wider_rad = cone->enter_rad + 1e-6;
    if (wider_rad >= M_PI / 2 || sin(wider_rad) >= level)
        return (wedge_t){.tip = tip};
    double sine = sin(wider_rad) / level, cosine = sqrt(1 - sine * sine);
    double x = cone->axis.x / level, z = cone->axis.z / level;
    return (wedge_t){tip,
                     {sine * x - cosine * z, 0, sine * z + cosine * x},
                     {sine * x + cosine * z, 0, sine * z - cosine * x}};
}
