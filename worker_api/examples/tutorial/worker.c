// The tutorial's game: walk up to a coin, and it is yours. docs/tutorial.md explains it.
#include "coins_worker.h"

#include <math.h>
#include <stdio.h>

enum { TICK_NS = 50 * 1000000 }; // 20 a second

static const uint64_t COIN_ID = UINT64_C(1) << 63; // above every player's id
static ambit_pose_t coin = {.position.x = 5};

static void join(ambit_worker_t *worker, uint64_t player) {
    uint16_t kind = COINS_KIND_WALKER;
    ambit_pose_t start = {0};
    ambit_worker_spawn_wide(worker, NULL, &player, &kind, &start, 1);
    ambit_worker_set_avatar(worker, NULL, player, player);
}

static void take_coin(ambit_worker_t *worker, uint64_t walker) {
    int32_t purse;
    coins_worker_get_purse(worker, walker, &purse); // 0 until it is set
    coins_worker_set_purse(worker, walker, purse + 1);
    coin.position.x = -coin.position.x;
    ambit_worker_teleport(worker, &COIN_ID, &coin, 1);
}

static void walk(ambit_worker_t *worker, uint64_t walker, bool east) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    if (ambit_worker_get_entity(worker, walker, &entity))
        return;
    entity.pose.position.x += east ? 0.5 : -0.5;
    ambit_worker_move(worker, &walker, &entity.pose, 1);
    if (fabs(entity.pose.position.x - coin.position.x) < 1)
        take_coin(worker, walker);
}

static void handle(ambit_worker_t *worker, const ambit_worker_event_t *event) {
    coins_walk_input_t input;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED)
        join(worker, event->player);
    else if (event->type == AMBIT_WORKER_PLAYER_LEFT)
        ambit_worker_destroy(worker, &event->entity, 1);
    else if (coins_worker_read_walk(worker, event, &input))
        walk(worker, event->entity, input.east);
    else if (event->type == AMBIT_WORKER_UNLINKED)
        fprintf(stderr, "%s\n", event->text);
}

int main(int count, char **arguments) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = count > 1 ? arguments[1] : "127.0.0.1:7401";
    options.secret = ambit_dev_secret();
    options.schema = coins_descriptor();
    ambit_worker_t *worker;
    int error = ambit_worker_open(&options, &worker);
    if (error) {
        fprintf(stderr, "cannot start: %s\n", ambit_strerror(error));
        return 1;
    }
    uint16_t kind = COINS_KIND_COIN;
    ambit_worker_spawn_wide(worker, NULL, &COIN_ID, &kind, &coin, 1);

    for (int64_t tick_ns = ambit_worker_time_ns(worker);; tick_ns += TICK_NS) {
        while (ambit_worker_time_ns(worker) < tick_ns) {
            ambit_worker_wait(worker, 1);
            for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
                handle(worker, &event);
        }
        ambit_worker_commit(worker, tick_ns);
    }
}
