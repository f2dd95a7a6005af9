#include "walls.h"

enum { HEARING_M = 4, WALL_HEIGHT_M = 4 };

static int need_sight(ambit_worker_t *worker, uint16_t kind, float radius_m, float speed_mps) {
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.needs_sight = true;
    rules.hearing_m = HEARING_M;
    rules.body_radius_m = radius_m;
    rules.body_height_m = 2.5f;
    rules.eye_height_m = 2;
    rules.speed_mps = speed_mps;
    return ambit_worker_set_kind_rules(worker, NULL, &kind, 1, &rules);
}

int walls_build(ambit_worker_t *worker) {
    int error = need_sight(worker, ARENA_KIND_FIGHTER, 1.5f, ARENA_FIGHTER_SPEED_M_S);
    if (!error)
        error = need_sight(worker, ARENA_KIND_VEHICLE, 2.5f, ARENA_VEHICLE_SPEED_M_S);
    for (int i = 0; !error && i < ARENA_WALL_COUNT; i++) {
        const arena_wall_t *wall = &ARENA_WALLS[i];
        // It goes as far into the ground, so that no sight line passes under it.
        ambit_occluder_t box = ambit_occluder_defaults();
        box.position = (ambit_vec3_t){wall->x, 0, wall->z};
        box.half_size =
            (ambit_vec3f_t){(float)ARENA_WALL_HALF_THICKNESS_M, WALL_HEIGHT_M, (float)wall->half_length_m};
        error = ambit_worker_set_occluder(worker, NULL, (uint64_t)i + 1, &box);
    }
    return error;
}

const arena_wall_t *walls_stop(ambit_vec3_t from, ambit_vec2_t way, double margin_m, double *length_m) {
    const arena_wall_t *first = NULL;
    for (const arena_wall_t *wall = ARENA_WALLS; way.x != 0 && wall < ARENA_WALLS + ARENA_WALL_COUNT;
         wall++) {
        double along_m = (wall->x - from.x) / way.x;
        if (along_m > 0 && along_m < *length_m &&
            fabs(from.z + way.y * along_m - wall->z) < wall->half_length_m + margin_m) {
            *length_m = along_m;
            first = wall;
        }
    }
    return first;
}
