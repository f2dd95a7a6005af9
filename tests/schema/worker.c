// Plays sample.yaml until it is stopped: schema-sample-worker GATEWAY. Entity 1 is a door and entity 2 a
// rock. An avatar's id is its player's plus 100. A move is answered by a hit with its weapon, and a chat by
// the same text.
#include "sample_worker.h"

#include <signal.h>

enum { DOOR = 1, ROCK = 2, AVATAR_IDS = 100 };

static volatile sig_atomic_t is_stopped;

static void stop(int number) {
    is_stopped = number;
}

static void spawn(ambit_worker_t *worker, uint64_t id, uint16_t kind) {
    ambit_worker_spawn_wide(worker, NULL, &id, &kind, &(ambit_pose_t){.position.x = (double)id / 10}, 1);
}

static void on_move(void *worker, const ambit_worker_event_t *event, const sample_move_input_t *move) {
    ambit_emission_t emission = ambit_emission_defaults();
    sample_worker_emit_hit(worker, &emission, &(sample_hit_event_t){event->entity, 35, move->weapon});
    sample_inventory_t inventory;
    sample_worker_get_inventory(worker, event->entity, &inventory);
    inventory.items[17].count++;
    sample_worker_set_inventory(worker, event->entity, &inventory);
}

static void on_chat(void *worker, const ambit_worker_event_t *event, const sample_chat_message_t *chat) {
    sample_chat_event_t echo;
    memcpy(echo.text, chat->text, sizeof echo.text);
    ambit_emission_t emission = ambit_emission_defaults();
    emission.world = event->world;
    sample_worker_emit_chat(worker, &emission, &echo);
}

static void seat(ambit_worker_t *worker, uint64_t player) {
    spawn(worker, AVATAR_IDS + player, SAMPLE_KIND_PLAYER);
    ambit_worker_set_avatar(worker, NULL, player, AVATAR_IDS + player);
    sample_worker_set_health(worker, AVATAR_IDS + player, 73);
    sample_worker_set_phase(worker, AVATAR_IDS + player, 200);
    sample_worker_set_inventory(worker, AVATAR_IDS + player, &(sample_inventory_t){0});
}

int main(int argc, char **argv) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = argv[argc - 1];
    options.secret = ambit_dev_secret();
    options.schema = sample_descriptor();
    ambit_worker_t *worker;
    if (ambit_worker_open(&options, &worker))
        return 1;
    spawn(worker, DOOR, SAMPLE_KIND_DOOR);
    spawn(worker, ROCK, SAMPLE_KIND_ROCK + 17);
    sample_worker_set_is_open(worker, DOOR, true);
    sample_worker_set_name(worker, DOOR, "<b>\"Ж\"\033[2J");
    ambit_worker_set_field(worker, DOOR, 9, AMBIT_AUDIENCE_EVERYONE, 0, "raw", 3);
    const sample_worker_handlers_t handlers = {worker, .on_move = on_move, .on_chat = on_chat};
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    for (; !is_stopped; ambit_worker_wait(worker, 50)) {
        for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
            if (!sample_worker_dispatch(worker, &event, &handlers) &&
                event.type == AMBIT_WORKER_PLAYER_JOINED)
                seat(worker, event.player);
        ambit_worker_commit(worker, 0);
    }
    ambit_worker_close(worker);
}
