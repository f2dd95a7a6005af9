// A worker for test_link_privacy.py. Each player gets an avatar with a field that only its owner may see.
// Its arguments are the gateway, the worker's name and the field's text.
#include <ambit/worker.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count != 4)
        return 2;
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = arguments[1];
    options.name = arguments[2];
    options.secret = ambit_dev_secret();
    ambit_worker_t *worker;
    if (ambit_worker_open(&options, &worker))
        return 1;
    for (;;) {
        ambit_worker_wait(worker, 50);
        for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);) {
            if (event.type != AMBIT_WORKER_PLAYER_JOINED)
                continue;
            ambit_worker_spawn(worker, NULL, &event.player, NULL, &(ambit_pose_t){0}, 1);
            ambit_worker_set_avatar(worker, NULL, event.player, event.player);
            ambit_worker_set_field(worker, event.player, 0, AMBIT_AUDIENCE_OWNER, 0, arguments[3],
                                   strlen(arguments[3]));
        }
        ambit_worker_commit(worker, 0);
    }
}
