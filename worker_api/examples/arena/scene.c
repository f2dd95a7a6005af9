#include "scene.h"

void scene_add(scene_t *scene, figure_t figure) {
    if (scene->count < SCENE_CAPACITY)
        scene->figures[scene->count++] = figure;
}

const figure_t *scene_find(const scene_t *scene, uint64_t id) {
    for (const figure_t *figure = scene->figures; figure < scene->figures + scene->count; figure++)
        if (figure->id == id)
            return figure;
    return NULL;
}

const figure_t *scene_nearest(const scene_t *scene, ambit_vec3_t from, double reach_m, uint8_t kind,
                              arena_team_t spared) {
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
