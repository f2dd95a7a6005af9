#include "tools/load/shooter/walls.h"

#include "tools/cli/random.h"
#include "tools/load/shooter/match.h"

#include <math.h>

static const float half_thickness_m = 0.2f, half_height_m = 6;
// Above 0.25 s and two ticks at a quarter over the running speed, and above half of that with a body's
// radius.
static const double look_ahead_m = 2.6;

void walls_place(walls_t *walls, uint32_t count, uint64_t seed) {
    walls->count = count;
    for (wall_t *wall = walls->items; wall < walls->items + count; wall++) {
        wall->x = random_between(&seed, -0.5, 0.5) * ARENA_WIDTH_M;
        wall->z = random_between(&seed, -0.5, 0.5) * ARENA_WIDTH_M;
        wall->yaw = random_between(&seed, 0, M_PI);
        wall->half_length_m = random_between(&seed, 2, 8);
    }
}

int walls_publish(const walls_t *walls, ambit_worker_t *worker, const char *world, uint16_t player_kind) {
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.range_m = MATCH_RADIUS_M;
    rules.needs_sight = true;
    rules.body_radius_m = 0.5f;
    rules.body_height_m = 1.8f;
    rules.speed_mps = RUN_SPEED_M_S;
    rules.vertical_speed_mps = RUN_SPEED_M_S / 2.0f;
    int error = walls->count ? ambit_worker_set_kind_rules(worker, world, &player_kind, 1, &rules) : 0;
    for (uint32_t i = 0; !error && i < walls->count; i++) {
        const wall_t *wall = &walls->items[i];
        ambit_occluder_t box = ambit_occluder_defaults();
        box.position = (ambit_vec3_t){wall->x, 1, wall->z};
        box.rotation[1] = (float)sin(wall->yaw / 2);
        box.rotation[3] = (float)cos(wall->yaw / 2);
        box.half_size = (ambit_vec3f_t){(float)wall->half_length_m, half_height_m, half_thickness_m};
        box.passable = true;
        error = ambit_worker_set_occluder(worker, world, i + 1, &box);
    }
    return error;
}

// Along the wall from its middle, and across it.
static ambit_vec2_t beside(const wall_t *wall, double x, double z) {
    double c = cos(wall->yaw), s = sin(wall->yaw);
    return (ambit_vec2_t){(x - wall->x) * c - (z - wall->z) * s, (x - wall->x) * s + (z - wall->z) * c};
}

static bool crosses(ambit_vec2_t a, ambit_vec2_t b, double half_length_m) {
    return a.y * b.y < 0 && fabs(a.x + (b.x - a.x) * a.y / (a.y - b.y)) < half_length_m;
}

// A line that meets a rectangle starts in it, or crosses one of its sides.
bool walls_surely_show(const walls_t *walls, ambit_vec3_t a, ambit_vec3_t b) {
    for (const wall_t *wall = walls->items; wall < walls->items + walls->count; wall++) {
        ambit_vec2_t p = beside(wall, a.x, a.z), q = beside(wall, b.x, b.z);
        double along_m = wall->half_length_m + 0.01, across_m = half_thickness_m + 0.01;
        bool meets = fabs(p.x) < along_m && fabs(p.y) < across_m;
        for (int side = -1; side <= 1; side += 2)
            meets |= crosses((ambit_vec2_t){p.x, p.y + side * across_m},
                             (ambit_vec2_t){q.x, q.y + side * across_m}, along_m) ||
                     crosses((ambit_vec2_t){p.y, p.x + side * along_m},
                             (ambit_vec2_t){q.y, q.x + side * along_m}, across_m);
        if (meets)
            return false;
    }
    return true;
}

static ambit_vec2_t corner(const wall_t *wall, ambit_vec3_t middle, int number) {
    return beside(wall, middle.x + (number & 1 ? look_ahead_m : -look_ahead_m),
                  middle.z + (number & 2 ? look_ahead_m : -look_ahead_m));
}

bool walls_surely_hide(const walls_t *walls, ambit_vec3_t a, ambit_vec3_t b) {
    for (const wall_t *wall = walls->items; wall < walls->items + walls->count; wall++) {
        int line = 0;
        while (line < 16 &&
               crosses(corner(wall, a, line % 4), corner(wall, b, line / 4), wall->half_length_m))
            line++;
        if (line == 16)
            return true;
    }
    return false;
}
