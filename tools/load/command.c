// `ambit load`: a scenario's worker and clients, against real gateways.
#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/commands.h"
#include "tools/load/shooter/walls.h"
#include "tools/load/trial.h"

#include <inttypes.h>
#include <math.h>
#include <sys/resource.h>

enum { MAX_ENTITIES = 5000000, MAX_CLIENTS = 200000, SPARE_DESCRIPTORS = 32 + MAX_LOAD_THREADS };

typedef struct load_call {
    const char *scenario, *key_file;
    char gateways[OPTION_LIST_BYTES], worker_gateways[OPTION_LIST_BYTES];
    uint64_t entities, clients, threads, cap, counting, walls;
    double scale;
    bool json, sampled;
    trial_options_t trial;
} load_call_t;

static bool parse_call(load_call_t *call, int argc, char **argv, int *status) {
    trial_options_t *trial = &call->trial;
    const option_spec_t options[] = {
        {"scenario", "NAME", "one of the above", .text = &call->scenario, .choices = scenario_names},
        {"for", "S", "how long to measure once every view is complete (until a signal)",
         .number = &trial->for_s, .min = 0.1, .max = 1e9},
        {"json", NULL, "end with one line of JSON", .flag = &call->json},
        {"dev", NULL, "use the fixed development key and secret; loopback only",
         .flag = &trial->publisher.dev},
        {"key-file", "FILE", "the key for tokens; or set AMBIT_AUTH_KEY", .text = &call->key_file},
        {"secret-file", "FILE", "the workers' secret; or set AMBIT_AUTH_WORKER_SECRET",
         .text = &trial->publisher.secret_file},
        {"gateway", "HOST:PORT",
         "a gateway's listen.clients; repeat both for a fleet (" DEFAULT_CLIENT_GATEWAY ")",
         .list = call->gateways},
        {"worker-gateway", "HOST:PORT", "its listen.workers (" DEFAULT_WORKER_GATEWAY ")",
         .list = call->worker_gateways},
        {"wait", "S", "how long to wait for the gateway (3)", .number = &trial->publisher.wait_s,
         .max = 3600},
        {"world", "NAME", "the world or instance to use; nothing else may be in it (default)",
         .text = &trial->publisher.worker.world},
        {"scale", "X", "multiply the entities and the clients; for shooter, the matches (1)",
         .number = &call->scale, .min = 1e-6, .max = 20},
        {"entities", "N", "this many entities; all but crowd keep their density", .integer = &call->entities,
         .min = 1, .max = MAX_ENTITIES},
        {"clients", "N", "this many clients", .integer = &call->clients, .min = 1, .max = MAX_CLIENTS},
        {"sampled", NULL, "give every mover a sampled field of one byte that changes on every tick",
         .flag = &call->sampled},
        {"cap", "N", "give the walkers' kind a cap: each client sees only the nearest N roots",
         .integer = &call->cap, .min = 1, .max = MAX_ENTITIES},
        {"counts", "N", "so many of the clients also get counts by cell of the whole ground (0)",
         .integer = &call->counting, .max = MAX_CLIENTS},
        {"threads", "N", "threads for the clients (1)", .integer = &call->threads, .min = 1,
         .max = MAX_LOAD_THREADS},
        {"speed", "X", "run slowly, for a machine that is too small: 0.25 is 5 ticks a second (1)",
         .number = &trial->speed, .min = 0.05, .max = 1},
        {"walls", "N", "for shooter: walls in each match, and line of sight for its players (0)",
         .integer = &call->walls, .max = MAX_WALLS},
        {"round-trip", "S", "simulate a network with this round trip for every client (0)",
         .number = &trial->network.round_trip_s, .max = 1},
        {"loss", "SHARE", "and with this loss each way: 0.05 is 5% (0)", .number = &trial->network.loss,
         .max = 0.5},
        {"seed", "N", "for the paths and the loss (1)", .integer = &trial->seed},
        {"exit-margin", "M", "the world's exit_margin, for checking views (16)",
         .number = &trial->leave.exit_margin_m, .max = 1e9},
        {"linger", "S", "the world's linger times the speed, likewise (1)", .number = &trial->leave.linger_s,
         .max = REFEREE_MAX_LINGER_S},
        {.name = NULL},
    };
    const command_spec_t command = {
        .usage = "ambit load --scenario NAME [OPTION]...",
        .description =
            "Runs a worker and real clients against gateways, and checks a sample of views by brute force.\n"
            "Entities move at 5 m/s, 20 ticks a second; each client follows its own at a radius of 120 m.\n\n"
            "  city    50,000 entities on 4,096 m square, and 2,000 clients\n"
            "  crowd   1,000 entities within 100 m of each other, and 1,000 clients\n"
            "  mixed   city with fields, teams, riders, events, and avatars that take input\n"
            "  metro   250,000 entities at city's density, and 10,000 clients\n"
            "  scopes  city with ranges by kind, and a cone and a minimap for each client\n\n"
            "  shooter is a match of 32 players at 60 ticks a second, who see 400 m and shoot at each "
            "other,\n"
            "          among 100,000 pieces of scenery. Its gateway needs the settings of the second "
            "example.",
        .examples = "  ambit-gateway --dev --set world.resolution=0.01 --set world.rotation_bits=8 &\n"
                    "  ambit load --dev --scenario city --for 10\n\n"
                    "  ambit-gateway --dev --set world.tick_rate=60 --set world.radius=400 --set "
                    "world.resolution=0.01 \\\n"
                    "      --set world.rotation=look --set world.rotation_bits=10 --set "
                    "world.tiers=50:2,100:4,200:6 &\n"
                    "  ambit load --dev --scenario shooter --round-trip 0.15 --loss 0.05 --for 10",
        .options = options,
    };
    return arguments_parse(&command, argc, argv, status);
}

static int choose_scenario(load_call_t *call) {
    if (!call->scenario)
        return wrong_call("choose a workload with --scenario city, crowd, mixed, metro, scopes or shooter");
    bool has_matches = scenario_resize(call->scenario, 1, 0, 0).matches;
    if (has_matches && call->scale != floor(call->scale))
        return wrong_call("--scale is %g, but for shooter it is a whole number of matches", call->scale);
    if (has_matches && (call->entities || call->clients || call->cap || call->counting || call->sampled ||
                        call->trial.speed != 1))
        return wrong_call("a match of shooter is fixed, so it takes no --entities, --clients, --cap, "
                          "--counts, --sampled or --speed");
    if (call->walls && !has_matches)
        return wrong_call("--walls is only for --scenario shooter");
    scenario_t *scenario = &call->trial.scenario;
    *scenario =
        scenario_resize(call->scenario, call->scale, (uint32_t)call->entities, (uint32_t)call->clients);
    scenario->walls = (uint32_t)call->walls;
    scenario->sampled = call->sampled;
    scenario->cap = (uint32_t)call->cap;
    if (scenario->cap && scenario->scopes)
        return wrong_call("scopes has rules by kind of its own, so it takes no --cap");
    scenario->counting = (uint32_t)call->counting;
    if (scenario->counting && scenario->scopes)
        return wrong_call("the foci of scopes are fixed, so it takes no --counts");
    if (scenario->clients > scenario->entities)
        return wrong_call("%u clients cannot each follow their own of %u entities; raise --entities",
                          scenario->clients, scenario->entities);
    return 0;
}

static int make_room_for_sockets(uint32_t clients) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= clients + SPARE_DESCRIPTORS)
        return 0;
    return fail("%u clients need %u file descriptors but the limit is %ju; raise it with `ulimit -n`, or "
                "lower --clients",
                clients, clients + SPARE_DESCRIPTORS, (uintmax_t)limit.rlim_cur);
}

static int report(const outcome_t *outcome, bool json) {
    if (json)
        outcome_print_json(outcome);
    else
        outcome_print(outcome);
    if (outcome->view_errors)
        return fail("%" PRIu64
                    " view errors; world.max_visible, a tight byte budget, an overloaded machine or another "
                    "worker also cause them",
                    outcome->view_errors);
    if (outcome->shots.fired && !outcome->shots.rewound)
        return fail("none of %" PRIu64 " shots was rewound", outcome->shots.fired);
    return outcome->view_checks ? 0
                                : fail("no view could be checked; run for longer, or with a smaller --scale");
}

int load_command(int argc, char **argv) {
    load_call_t call = {
        .scale = 1,
        .threads = 1,
        .trial = {.seed = 1,
                  .speed = 1,
                  .for_s = INFINITY,
                  .leave = {.exit_margin_m = 16, .linger_s = 1},
                  .publisher = {.wait_s = DEFAULT_GATEWAY_WAIT_S, .worker = ambit_worker_defaults()}}};
    trial_options_t *trial = &call.trial;
    int status;
    if (!parse_call(&call, argc, argv, &status) || (status = choose_scenario(&call)))
        return status;
    trial->network.seed = trial->seed << 32;
    trial->threads =
        call.threads < trial->scenario.clients ? (uint32_t)call.threads : trial->scenario.clients;
    trial->publisher.worker.gateways = *call.worker_gateways ? call.worker_gateways : DEFAULT_WORKER_GATEWAY;

    spectator_t spectator;
    trial->spectator = &spectator;
    if ((status = spectator_open(&spectator, trial->publisher.dev, call.key_file,
                                 *call.gateways ? call.gateways : DEFAULT_CLIENT_GATEWAY,
                                 trial->publisher.worker.world)) ||
        (status = make_room_for_sockets(trial->scenario.clients)))
        return status;
    catch_stop_signals();
    outcome_t outcome;
    status = trial_run(trial, &outcome);
    return status ? status : report(&outcome, call.json);
}
