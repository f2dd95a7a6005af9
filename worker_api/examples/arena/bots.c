#include "bots.h"

#include "walls.h"

#include <string.h>

enum { DUEL_DISTANCE_M = 12, FIRING_DISTANCE_M = 22 };

int bots_spawn(game_t *game, uint64_t id, arena_team_t team) {
    static const char *const TREES[] = {"Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel"};
    static const char *const BIRDS[] = {"Jay", "Kite", "Lark", "Owl", "Rook", "Wren"};
    const char *name = (team == ARENA_TEAM_RED ? TREES : BIRDS)[id % (sizeof TREES / sizeof *TREES)];
    return game_spawn_fighter(game, id, team, (ambit_vec3_t){0}, name, strlen(name));
}

// The heading that leads past the wall's end that is nearer to the goal, unless that end is at the arena's
// edge.
static double way_round(const arena_wall_t *wall, ambit_vec3_t from, double goal_z) {
    double reach_m =
        copysign(wall->half_length_m + 2 * ARENA_WALL_CLEARANCE_M, from.z + goal_z - 2 * wall->z);
    double end_z = fabs(wall->z + reach_m) < ARENA_HALF_DEPTH_M ? wall->z + reach_m : wall->z - reach_m;
    return atan2(end_z - from.z, wall->x - from.x);
}

// Goes for the nearest enemy and circles it, or for a crate when it has no ammunition. `sway` wanders
// between -1 and 1, and spoils its path and its aim.
static arena_step_input_t decide(const game_t *game, const figure_t *bot, double sway) {
    bool armed = inventory_of(game->worker, bot->id).ammo > 0;
    const figure_t *goal = scene_nearest(&game->scene, bot->position, INFINITY,
                                         armed ? ARENA_KIND_FIGHTER : ARENA_KIND_CRATE, bot->team);
    double x = (goal ? goal->position.x : 0) - bot->position.x;
    double z = (goal ? goal->position.z : 0) - bot->position.z;
    double distance_m = hypot(x, z);
    double swerve = armed && distance_m < DUEL_DISTANCE_M ? copysign(M_PI_2, sway) : sway / 2;
    double free_m = distance_m;
    const arena_wall_t *wall = walls_stop(bot->position, (ambit_vec2_t){x / distance_m, z / distance_m},
                                          ARENA_WALL_CLEARANCE_M, &free_m);
    double heading = wall ? way_round(wall, bot->position, bot->position.z + z) : atan2(z, x) + swerve;
    return (arena_step_input_t){
        .x = (int32_t)(90 * cos(heading)),
        .z = (int32_t)(90 * sin(heading)),
        .aim = arena_aim(x, z) + sway / 5,
        .fire = goal && !wall && distance_m < FIRING_DISTANCE_M,
    };
}

void bots_play(game_t *game, int64_t time_ns) {
    for (size_t i = 0; i < game->scene.count; i++) {
        figure_t bot = game->scene.figures[i];
        if (bot.kind != ARENA_KIND_FIGHTER || bot.id < GAME_FIRST_OWN_ID ||
            !ambit_worker_holds(game->worker, bot.id))
            continue;
        double sway = sin((double)time_ns / 1e9 * (0.9 + (double)(bot.id % 7) / 10));
        game_play(game, bot.id, decide(game, &bot, sway), NULL);
    }
}
