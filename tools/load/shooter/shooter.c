// The workload of `shooter`: one worker hosts every match, and rewinds the shots. The matches take turns at
// the clients, as they do at the ids, so client n plays the entity n.
#include "base/map.h"
#include "shooter_worker.h"
#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/load/shooter/gunner.h"
#include "tools/load/shooter/host.h"
#include "tools/load/workload.h"

#include <stdio.h>

// Covers the longest --round-trip, the drawing's delay and the repeats of a lost shot.
static const double max_rewind_s = 2;

typedef struct shooter {
    workload_options_t options;
    ambit_worker_t *worker; // NULL until it has started
    host_t *hosts;
    gunner_t *gunners; // by number - 1; each belongs to its client's thread
    shot_log_t shots;
} shooter_t;

static host_t *host_of(const shooter_t *shooter, uint32_t number) {
    return &shooter->hosts[match_place_of(number, shooter->options.scenario.matches).index];
}

static void free_shooter(shooter_t *shooter) {
    free(shooter->hosts);
    free(shooter->gunners);
    shot_log_free(&shooter->shots);
    free(shooter);
}

static void *open_shooter(const workload_options_t *options, ambit_worker_options_t *worker) {
    uint32_t matches = options->scenario.matches, clients = options->scenario.clients;
    shooter_t *shooter = calloc(1, sizeof *shooter);
    if (!shooter)
        return NULL;
    shooter->options = *options;
    shooter->hosts = calloc(matches, sizeof *shooter->hosts);
    shooter->gunners = calloc(clients, sizeof *shooter->gunners);
    if (!shot_log_open(&shooter->shots, clients) || !shooter->hosts || !shooter->gunners) {
        free_shooter(shooter);
        return NULL;
    }
    for (uint32_t index = 0; index < matches; index++) {
        host_t *host = &shooter->hosts[index];
        snprintf(host->world, sizeof host->world, "%s/%u", worker->world, index + 1);
        match_begin(&host->match, (match_place_t){index, matches}, options->seed);
        walls_place(&host->match.walls, options->scenario.walls, amb_mix64(options->seed) - index);
        match_referee_begin(&host->referee, &host->match, options->leave);
    }
    for (uint32_t number = 1; number <= clients; number++)
        shooter->gunners[number - 1] = (gunner_t){
            .number = number, .matches = matches, .pilot.random = amb_mix64(~options->seed) + number};
    worker->world = shooter->hosts[0].world;
    worker->schema = shooter_descriptor();
    worker->max_rewind_s = max_rewind_s;
    return shooter;
}

static int start(void *state, publisher_t *publisher) {
    shooter_t *shooter = state;
    if (!stop_requested() &&
        (publisher->terms.tick_rate != MATCH_TICK_RATE || publisher->terms.rotation != AMBIT_ROTATION_LOOK))
        return fail(
            "shooter needs a gateway with world.tick_rate=60 and world.rotation=look; `ambit load --help` "
            "has all its settings");
    for (uint32_t index = 1; index < shooter->options.scenario.matches; index++) {
        ambit_worker_world_t world = ambit_worker_world_defaults();
        world.name = shooter->hosts[index].world;
        world.rotation = AMBIT_ROTATION_LOOK;
        world.schema = shooter_descriptor();
        if (ambit_worker_declare(publisher->worker, &world))
            return fail("cannot declare a match: %s", ambit_worker_error_text(publisher->worker));
    }
    shooter->worker = publisher->worker;
    return 0;
}

static void step(void *state) {
    shooter_t *shooter = state;
    for (uint32_t index = 0; index < shooter->options.scenario.matches; index++)
        match_step(&shooter->hosts[index].match);
}

static int publish(void *state, int64_t time_ns) {
    shooter_t *shooter = state;
    int error = 0;
    for (uint32_t index = 0; !error && index < shooter->options.scenario.matches; index++)
        error = host_publish(&shooter->hosts[index], shooter->worker, time_ns);
    return error;
}

// A failure to seat an avatar shows as a view that lacks its inventory, and one to rewind as a miss.
static void take_event(void *state, const ambit_worker_event_t *event) {
    shooter_t *shooter = state;
    uint64_t number = event->player - shooter->options.player_zero;
    if (!number || number > shooter->options.scenario.clients)
        return; // such as a watcher
    shooter_controls_input_t controls;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED) {
        ambit_worker_set_avatar(shooter->worker, event->world, event->player, number);
    } else if (event->type == AMBIT_WORKER_REWOUND) {
        shot_log_answer(&shooter->shots, (uint32_t)number, event);
    } else if (shooter_worker_read_controls(shooter->worker, event, &controls) && controls.fire) {
        ambit_rewind_t named_targets = ambit_rewind_defaults();
        ambit_worker_rewind(shooter->worker, event, &named_targets);
    }
}

static shot_summary_t sum_up_shots(void *state) {
    const shot_log_t *shots = &((shooter_t *)state)->shots;
    return shot_errors_sum_up(&shots->errors, shots->fired);
}

static void close_shooter(void *state, publisher_t *publisher) {
    shooter_t *shooter = state;
    for (uint32_t index = 0; shooter->worker && index < shooter->options.scenario.matches; index++)
        host_destroy_entities(&shooter->hosts[index], shooter->worker);
    if (shooter->worker)
        publisher_flush(publisher);
    publisher_close(publisher, NULL, 0);
    free_shooter(shooter);
}

static ambit_focus_t describe_client(const void *state, uint32_t number, ambit_claims_t *claims,
                                     ambit_client_options_t *options) {
    snprintf(claims->world, sizeof claims->world, "%.*s", (int)sizeof claims->world - 1,
             host_of(state, number)->world);
    options->schema = shooter_descriptor();
    return (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = number, .radius_m = MATCH_RADIUS_M};
}

static bool judge(void *state, uint32_t number, const ambit_client_t *client, int64_t snapshot_ns,
                  faults_t *faults) {
    shooter_t *shooter = state;
    match_view_t view;
    bool can_tell = gunner_read_view(&shooter->gunners[number - 1], client, snapshot_ns, &view) &&
                    match_referee_judge(&host_of(shooter, number)->referee, &view, faults);
    amb_array_free(&view.entities);
    return can_tell;
}

static int play_frame(void *state, uint32_t number, ambit_client_t *client, uint32_t ticks,
                      bool is_measured) {
    shooter_t *shooter = state;
    return gunner_play(&shooter->gunners[number - 1], client, ticks, is_measured ? &shooter->shots : NULL);
}

static bool awaits_clients(void *state) {
    return shot_log_awaits_answers(&((shooter_t *)state)->shots);
}

const workload_t shooter_workload = {.tick_rate = MATCH_TICK_RATE,
                                     .open = open_shooter,
                                     .start = start,
                                     .step = step,
                                     .publish = publish,
                                     .take_event = take_event,
                                     .sum_up_shots = sum_up_shots,
                                     .close = close_shooter,
                                     .describe_client = describe_client,
                                     .judge = judge,
                                     .play_frame = play_frame,
                                     .awaits_clients = awaits_clients};
