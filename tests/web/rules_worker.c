// The game of rules_gateway.test.mjs: web-rules-worker GATEWAYS
// It states rules by kind and a wall along z = 10. Its player's messages place entities and open the wall.
#include <ambit/worker.h>

#include <inttypes.h>
#include <stdio.h>

enum { LOOT = 1, TREE = 2, SOLDIER = 300, WALL = 1, TICK_NS = 50000000 };

static int state_rules(ambit_worker_t *worker) {
    const ambit_kind_rules_t loot = {sizeof loot, .range_m = 60}, trees = {sizeof trees, .max_visible = 5},
                             soldiers = {sizeof soldiers, .range_m = 300, .needs_sight = true,
                                         .body_radius_m = 0.5f, .body_height_m = 2};
    ambit_occluder_t wall = ambit_occluder_defaults();
    wall.position.z = 10;
    wall.half_size = (ambit_vec3f_t){5000, 100, 0.2f};
    return ambit_worker_set_kind_rules(worker, NULL, &(uint16_t){LOOT}, 1, &loot) ||
           ambit_worker_set_kind_rules(worker, NULL, &(uint16_t){TREE}, 1, &trees) ||
           ambit_worker_set_kind_rules(worker, NULL, &(uint16_t){SOLDIER}, 1, &soldiers) ||
           ambit_worker_set_occluder(worker, NULL, WALL, &wall);
}

static int obey(ambit_worker_t *worker, const ambit_worker_event_t *event) {
    char line[128];
    snprintf(line, sizeof line, "%.*s", (int)event->data_size, (const char *)event->data);
    uint64_t id;
    uint16_t kind;
    ambit_pose_t pose = {0};
    if (sscanf(line, "put %" SCNu64 " %" SCNu16 " %lf %lf", &id, &kind, &pose.position.x, &pose.position.z) !=
        4)
        return ambit_worker_open_occluder(worker, NULL, WALL, line[0] == 'o');
    return ambit_worker_holds(worker, id) ? ambit_worker_teleport(worker, &id, &pose, 1)
                                          : ambit_worker_spawn_wide(worker, NULL, &id, &kind, &pose, 1);
}

static int handle(ambit_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_MESSAGE)
        return obey(worker, event);
    return event->type == AMBIT_WORKER_PLAYER_JOINED &&
           (ambit_worker_spawn(worker, NULL, &event->player, NULL, &(ambit_pose_t){0}, 1) ||
            ambit_worker_set_avatar(worker, NULL, event->player, event->player) ||
            ambit_worker_set_max_cone(worker, NULL, event->player, 500, 0.5));
}

int main(int count, char **arguments) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = count > 1 ? arguments[1] : NULL;
    options.secret = ambit_dev_secret();
    ambit_worker_t *worker;
    int error = ambit_worker_open(&options, &worker);
    if (error) {
        fprintf(stderr, "cannot start: %s\n", ambit_strerror(error));
        return 1;
    }
    for (error = state_rules(worker); !error;) {
        int64_t tick_ns = ambit_worker_time_ns(worker) + TICK_NS;
        while (ambit_worker_time_ns(worker) < tick_ns)
            ambit_worker_wait(worker, 10);
        for (ambit_worker_event_t event; !error && ambit_worker_next_event(worker, &event);)
            error = handle(worker, &event);
        ambit_worker_commit(worker, tick_ns);
    }
    fprintf(stderr, "%s\n", ambit_worker_error_text(worker));
    ambit_worker_close(worker);
    return 1;
}
