#include "tools/load/game.h"

#include "tools/load/game_rules.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAG_WORDS = 16, EVENT_BYTES = 16 };

void game_seat_riders(const scenario_t *scenario, ambit_pose_t *poses) {
    for (uint64_t id = 1; id <= scenario->entities; id++)
        if (game_root(scenario, id) != id)
            poses[id - 1] = (ambit_pose_t){.position.y = RIDER_HEIGHT_M};
}

static int set_health(const game_t *game, uint64_t id, int64_t tick) {
    uint32_t health = game_health(id, tick);
    return ambit_worker_set_field(game->worker, id, FIELD_HEALTH, AMBIT_AUDIENCE_GROUP, game_team(id),
                                  &health, sizeof health);
}

static int set_bag(const game_t *game, uint64_t id, int64_t tick) {
    uint32_t bag[BAG_WORDS] = {(uint32_t)tick};
    return ambit_worker_set_field(game->worker, id, FIELD_BAG, AMBIT_AUDIENCE_OWNER, 0, bag, sizeof bag);
}

static int dress(const game_t *game, uint64_t id, const ambit_pose_t *pose) {
    const scenario_t *scenario = game->scenario;
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "walker %" PRIu64, id);
    uint64_t team = game_team(id), root = game_root(scenario, id);
    int error =
        ambit_worker_set_field(game->worker, id, FIELD_NAME, AMBIT_AUDIENCE_EVERYONE, 0, name, length);
    if (error || (error = set_health(game, id, 0)))
        return error;
    if (game_is_avatar(scenario, id))
        return set_bag(game, id, 0);
    if (game_is_stealthy(scenario, id))
        return ambit_worker_set_only_groups(game->worker, id, &team, 1);
    return root == id ? 0 : ambit_worker_set_parent(game->worker, id, root, pose);
}

static int emit(game_t *game, uint64_t id) {
    static const uint8_t data[EVENT_BYTES];
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_VIEWERS;
    emission.id = id;
    emission.reliable = game->events++ % 2;
    emission.data = data;
    emission.data_size = sizeof data;
    return ambit_worker_emit(game->worker, &emission);
}

// Entities take turns: those whose id equals the tick, modulo the period.
static uint64_t first_in_turn(int64_t tick, int64_t period) {
    return (uint64_t)(tick % period ? tick % period : period);
}

int game_tick(game_t *game, int64_t tick, const ambit_pose_t *poses) {
    uint64_t entities = game->scenario->entities, avatars = game->scenario->clients;
    int error = 0;
    for (uint64_t id = 1; !tick && !error && id <= entities; id++)
        error = dress(game, id, &poses[id - 1]);
    for (uint64_t id = first_in_turn(tick, HEALTH_PERIOD_TICKS); !error && id <= entities;
         id += HEALTH_PERIOD_TICKS)
        error = set_health(game, id, tick);
    for (uint64_t id = first_in_turn(tick, BAG_PERIOD_TICKS); !error && id <= avatars; id += BAG_PERIOD_TICKS)
        error = set_bag(game, id, tick);
    for (uint64_t id = first_in_turn(tick, EVENT_PERIOD_TICKS); !error && id <= entities;
         id += EVENT_PERIOD_TICKS)
        error = emit(game, id);
    return error;
}

// A failure to seat an avatar shows as a view that lacks its bag. Other players, such as a watcher, get none.
void game_take_event(game_t *game, const ambit_worker_event_t *event) {
    uint64_t number = event->player - game->player_zero;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED && number && game_is_avatar(game->scenario, number))
        ambit_worker_set_avatar(game->worker, NULL, event->player, number);
}
