// The game of delivery_gateway.test.mjs: web-delivery-worker GATEWAYS
// It prints what its players do, and answers each message with a reliable event that has the same text.
// It commits far more often than a gateway ticks, so a bullet comes and goes between two snapshots.
#include <ambit/worker.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ECHO = 1, BEAT = 2, HIT = 3 }; // kinds of events
enum { TICK_NS = 5000000 };

static const uint64_t BULLET = 1000, RUNNER = 1001;

typedef struct game {
    ambit_worker_t *worker;
    uint32_t beats;
} game_t;

static void emit(game_t *game, ambit_target_t target, uint64_t id, uint32_t kind, const void *data,
                 size_t size) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = target;
    emission.id = id;
    emission.kind = kind;
    emission.data = data;
    emission.data_size = size;
    ambit_worker_emit(game->worker, &emission);
}

static void shoot(game_t *game) {
    ambit_worker_spawn(game->worker, NULL, &BULLET, NULL, &(ambit_pose_t){.position.x = 3}, 1);
    ambit_worker_set_field(game->worker, BULLET, 0, AMBIT_AUDIENCE_EVERYONE, 0, "lead", 4);
    emit(game, AMBIT_TO_VIEWERS, BULLET, HIT, NULL, 0);
}

// So fast that the chords between a gateway's ticks lie well inside the circle.
static ambit_pose_t on_circle(const game_t *game) {
    double angle = game->beats * 0.06;
    return (ambit_pose_t){.position = {5 * cos(angle), 0, 5 * sin(angle)}};
}

static void take_input(game_t *game, const ambit_worker_event_t *event) {
    printf("input %" PRIu32 "\n", event->input);
    ambit_rewind_t rewind = ambit_rewind_defaults();
    if (event->targets_size)
        ambit_worker_rewind(game->worker, event, &rewind);
}

static void print_rewound(const ambit_worker_event_t *event) {
    for (const ambit_rewound_t *drawn = event->rewound; drawn < event->rewound + event->rewound_count;
         drawn++)
        printf("rewound %" PRIu32 " %" PRIu64 " %f %f\n", event->input, drawn->id, drawn->pose.position.x,
               drawn->pose.position.z);
}

static bool says(const ambit_worker_event_t *event, const char *text) {
    return event->data_size == strlen(text) && !memcmp(event->data, text, event->data_size);
}

static void take_message(game_t *game, const ambit_worker_event_t *event) {
    printf("message %.*s\n", (int)event->data_size, (const char *)event->data);
    emit(game, AMBIT_TO_PLAYER, event->player, ECHO, event->data, event->data_size);
    if (says(event, "shoot"))
        shoot(game);
    else if (says(event, "run"))
        ambit_worker_spawn(game->worker, NULL, &RUNNER, NULL, (ambit_pose_t[]){on_circle(game)}, 1);
    else if (says(event, "cheat"))
        ambit_worker_kick(game->worker, NULL, event->player, "cheating");
}

static void handle(game_t *game, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_PLAYER_JOINED) {
        ambit_worker_spawn(game->worker, NULL, &event->player, NULL, &(ambit_pose_t){0}, 1);
        ambit_worker_set_avatar(game->worker, NULL, event->player, event->player);
    } else if (event->type == AMBIT_WORKER_PLAYER_LEFT) {
        printf("left %s\n", event->error ? ambit_strerror(event->error) : "by choice");
        ambit_worker_destroy(game->worker, &event->entity, 1);
    } else if (event->type == AMBIT_WORKER_PLAYER_LOST) {
        printf("lost %" PRIu64 "\n", event->player);
    } else if (event->type == AMBIT_WORKER_INPUT) {
        take_input(game, event);
    } else if (event->type == AMBIT_WORKER_REWOUND) {
        print_rewound(event);
    } else if (event->type == AMBIT_WORKER_MESSAGE) {
        take_message(game, event);
    }
}

int main(int count, char **arguments) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = count > 1 ? arguments[1] : NULL;
    options.secret = ambit_dev_secret();
    options.max_rewind_s = options.max_chord_s = 5; // a loaded machine is slow
    game_t game = {0};
    int error = ambit_worker_open(&options, &game.worker);
    if (error) {
        fprintf(stderr, "cannot start: %s\n", ambit_strerror(error));
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (;;) {
        int64_t tick_ns = ambit_worker_time_ns(game.worker) + TICK_NS;
        while (ambit_worker_time_ns(game.worker) < tick_ns)
            ambit_worker_wait(game.worker, 1);
        if (ambit_worker_holds(game.worker, BULLET))
            ambit_worker_destroy(game.worker, &BULLET, 1);
        for (ambit_worker_event_t event; ambit_worker_next_event(game.worker, &event);)
            handle(&game, &event);
        game.beats++;
        if (ambit_worker_holds(game.worker, RUNNER))
            ambit_worker_move(game.worker, &RUNNER, (ambit_pose_t[]){on_circle(&game)}, 1);
        emit(&game, AMBIT_TO_WORLD, 0, BEAT, &game.beats, sizeof game.beats);
        ambit_worker_commit(game.worker, tick_ns);
    }
}
