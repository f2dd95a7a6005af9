#include "scene.h"

static const double FIGHTER_RADIUS_M = 0.8;

void scene_add(scene_t *scene, figure_t figure) {
    if (scene->count < SCENE_CAPACITY)
        scene->figures[scene->count++] = figure;
}

const figure_t *scene_nearest(const scene_t *scene, ambit_vec3_t from, double reach_m, uint8_t kind,
                              uint8_t spared) {
    const figure_t *nearest = NULL;
    for (const figure_t *figure = scene->figures; figure < scene->figures + scene->count; figure++) {
        double distance_m = hypot(figure->position.x - from.x, figure->position.z - from.z);
        if (figure->kind == kind && (!spared || figure->team != spared) && distance_m <= reach_m) {
            nearest = figure;
            reach_m = distance_m;
        }
    }
    return nearest;
}

arena_shot_t scene_shoot(const scene_t *scene, ambit_pose_t from, uint8_t team) {
    double yaw = from.rotation[0], forward_x = -sin(yaw), forward_z = -cos(yaw);
    double length_m = ARENA_SHOT_RANGE_M;
    uint64_t victim = 0;
    for (const figure_t *figure = scene->figures; figure < scene->figures + scene->count; figure++) {
        double x = figure->position.x - from.position.x, z = figure->position.z - from.position.z;
        double along_m = x * forward_x + z * forward_z, aside_m = fabs(x * forward_z - z * forward_x);
        bool is_enemy = figure->kind == ARENA_FIGHTER && figure->team != team;
        if (is_enemy && along_m >= 0 && along_m < length_m && aside_m <= FIGHTER_RADIUS_M) {
            victim = figure->id;
            length_m = along_m;
        }
    }
    return (arena_shot_t){(float)from.position.x, (float)from.position.z,
                          (float)(from.position.x + forward_x * length_m),
                          (float)(from.position.z + forward_z * length_m), victim};
}
