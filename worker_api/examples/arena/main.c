// ambit-arena-worker: reads its command line, furnishes the arena and runs the loop.
#include "bots.h"
#include "game.h"
#include "walls.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BOTS = 100, IDS_PER_SIDE = 1000, STEP_NS = ARENA_STEP_MS * 1000000 };

static const char USAGE[] =
    "usage: ambit-arena-worker [--dev] [--gateway HOST:PORT,...] [--bots N] [--side west|east]\n"
    "                          [--successor NAME]\n"
    "\n"
    "  --dev      use the secret of `ambit-gateway --dev`; otherwise AMBIT_AUTH_WORKER_SECRET holds it\n"
    "  --gateway  the gateways' worker ports (127.0.0.1:7401)\n"
    "  --bots     in the whole arena, up to 100 (6)\n"
    "  --side     simulate one half of the arena, and leave the other to a second worker\n"
    "  --successor  start empty, under this name, to take over from a worker of the same side\n"
    "\n"
    "SIGTERM hands everything over to the other workers, if there are any, and then exits. SIGINT exits at "
    "once.\n";

typedef struct {
    ambit_worker_options_t worker;
    side_t side;
    unsigned long bots;
    const char *successor;
} options_t;

static volatile sig_atomic_t stopping, retiring;

static void stop(int number) {
    stopping |= number == SIGINT || retiring;
    retiring = true;
}

static void print_log(void *context, ambit_log_level_t level, const char *message) {
    if (level >= AMBIT_LOG_INFO)
        fprintf(context, "%s\n", message);
}

static _Noreturn void wrong_call(const char *rule, const char *value) {
    if (rule)
        fprintf(stderr, "ambit-arena-worker: %s, not '%s'\n", rule, value);
    fputs(USAGE, stderr);
    exit(2);
}

static void read_option(options_t *options, int option, char *value) {
    char *end;
    switch (option) {
    case 'd':
        options->worker.secret = ambit_dev_secret();
        break;
    case 'g':
        options->worker.gateways = value;
        break;
    case 'b':
        options->bots = strtoul(value, &end, 10);
        if (end == value || *end || options->bots > MAX_BOTS)
            wrong_call("--bots takes 0 to 100", value);
        break;
    case 's':
        if (strcmp(value, "west") != 0 && strcmp(value, "east") != 0)
            wrong_call("--side takes west or east", value);
        options->side = *value == 'w' ? SIDE_WEST : SIDE_EAST;
        options->worker.name = value;
        break;
    case 'n':
        options->successor = value;
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(0);
    default:
        wrong_call(NULL, NULL); // getopt has said why
    }
}

static options_t read_options(int count, char **arguments) {
    static const struct option KNOWN[] = {
        {"dev", no_argument, NULL, 'd'},
        {"gateway", required_argument, NULL, 'g'},
        {"bots", required_argument, NULL, 'b'},
        {"side", required_argument, NULL, 's'},
        {"successor", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options_t options = {.worker = ambit_worker_defaults(), .bots = 6};
    options.worker.name = "arena";
    for (int option; (option = getopt_long(count, arguments, "h", KNOWN, NULL)) != -1;)
        read_option(&options, option, optarg);
    if (optind < count)
        wrong_call("it takes only options", arguments[optind]);
    if (options.successor)
        options.worker.name = options.successor;
    options.worker.schema = arena_descriptor();
    options.worker.max_rewind_s = SHOTS_MAX_REWIND_S;
    options.worker.rotation = AMBIT_ROTATION_YAW;
    options.worker.area = border_area(options.side);
    options.worker.log = print_log;
    options.worker.log_context = stderr;
    return options;
}

// Red's half is the west. Each half has ids of its own, so two workers never pick the same.
static int furnish_half(game_t *game, arena_team_t team, unsigned long bots) {
    uint64_t id = GAME_FIRST_OWN_ID + (uint64_t)team * IDS_PER_SIDE;
    double sign = team == ARENA_TEAM_RED ? -1 : 1;
    int error = game_spawn(game, id++, ARENA_KIND_VEHICLE, (ambit_vec3_t){10 * sign, 0, -14 * sign});
    if (!error)
        error = game_spawn(game, id++, ARENA_KIND_CRATE, (ambit_vec3_t){24 * sign, 0, 10 * sign});
    while (!error && bots--)
        error = bots_spawn(game, id++, team);
    return error;
}

static int furnish(game_t *game, const options_t *options) {
    int error = walls_build(game->worker);
    if (!error && options->side != SIDE_EAST)
        error = furnish_half(game, ARENA_TEAM_RED, options->bots / 2);
    if (!error && options->side != SIDE_WEST)
        error = furnish_half(game, ARENA_TEAM_BLUE, (options->bots + 1) / 2);
    return error;
}

// Takes events until the next tick is due, and returns its time. Both workers tick on the same moments.
static int64_t await_tick(game_t *game) {
    int64_t now_ns = ambit_worker_time_ns(game->worker), tick_ns = (now_ns / STEP_NS + 1) * STEP_NS;
    for (; now_ns < tick_ns; now_ns = ambit_worker_time_ns(game->worker)) {
        ambit_worker_wait(game->worker, (uint32_t)((tick_ns - now_ns) / 1000000) + 1);
        for (ambit_worker_event_t event; ambit_worker_next_event(game->worker, &event);) {
            border_handle(&game->border, &event);
            game_handle(game, &event);
        }
    }
    return tick_ns;
}

// The library logs what goes wrong with a link and dials again. That is futile when every gateway refuses.
static bool is_shut_out(const ambit_worker_t *worker) {
    ambit_worker_status_t status = {.size = sizeof status};
    ambit_worker_get_status(worker, &status);
    return status.refused && status.refused == status.gateways;
}

// With nobody to take over, there is nothing to wait for. But word of a successor that has just linked may
// still be on its way.
static bool may_exit(ambit_worker_t *worker, int64_t tick_ns) {
    static int64_t patient_until_ns;
    ambit_worker_status_t status = {.size = sizeof status};
    ambit_worker_get_status(worker, &status);
    if (status.retirement == AMBIT_RETIREMENT_NONE) {
        ambit_worker_retire(worker, NULL);
        patient_until_ns = tick_ns + 1000000000;
    }
    bool is_alone = !status.peers || status.retirement == AMBIT_RETIREMENT_NO_TAKER;
    return status.retirement == AMBIT_RETIREMENT_DONE || (is_alone && tick_ns >= patient_until_ns);
}

static void run(game_t *game) {
    for (int64_t last_ns = 0, tick_ns; !stopping && !is_shut_out(game->worker); last_ns = tick_ns) {
        tick_ns = await_tick(game);
        game_tick(game, (tick_ns - last_ns) / STEP_NS);
        bots_play(game, tick_ns);
        ambit_worker_commit(game->worker, tick_ns);
        if (retiring && may_exit(game->worker, tick_ns))
            return;
    }
}

int main(int count, char **arguments) {
    options_t options = read_options(count, arguments);
    static game_t game;
    if (ambit_worker_open(&options.worker, &game.worker))
        return 1;
    game.border = (border_t){.side = options.side, .worker = game.worker};
    signal(SIGINT, stop);
    signal(SIGTERM, stop);

    int error = options.successor ? 0 : furnish(&game, &options);
    if (error)
        fprintf(stderr, "cannot furnish the arena: %s\n", ambit_strerror(error));
    else
        run(&game);
    border_close(&game.border);
    ambit_worker_close(game.worker);
    return retiring ? 0 : 1;
}
