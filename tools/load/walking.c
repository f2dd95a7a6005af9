// The workload of the scenarios whose entities are walkers, with or without a game.
#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/load/count_referee.h"
#include "tools/load/game.h"
#include "tools/load/game_rules.h"
#include "tools/load/referee.h"
#include "tools/load/scopes.h"
#include "tools/load/walkers.h"
#include "tools/load/workload.h"

#include <string.h>

typedef struct walking {
    publisher_t *publisher; // NULL until it has started
    walkers_t walkers;
    game_t game;
    referee_t referee;
    amb_u64s_t movers; // with a sampled field: the walkers that are not riders
    amb_buffer_t phases;
} walking_t;

static void free_walking(walking_t *walking) {
    walkers_free(&walking->walkers);
    referee_free(&walking->referee);
    amb_array_free(&walking->movers);
    amb_array_free(&walking->phases);
    free(walking);
}

static bool list_movers(walking_t *walking, const scenario_t *scenario) {
    for (uint64_t id = 1; id <= scenario->entities; id++)
        if (game_has_phase(scenario, id) && !amb_array_push(&walking->movers, id))
            return false;
    return amb_array_reserve(&walking->phases, walking->movers.count);
}

static void *open_walking(const workload_options_t *options, ambit_worker_options_t *worker) {
    (void)worker;
    walking_t *walking = calloc(1, sizeof *walking);
    if (!walking)
        return NULL;
    walking->game = (game_t){.scenario = &walking->walkers.scenario, .player_zero = options->player_zero};
    if (walkers_open(&walking->walkers, &options->scenario, options->seed) &&
        referee_open(&walking->referee, &options->scenario, options->leave) &&
        list_movers(walking, &options->scenario))
        return walking;
    free_walking(walking);
    return NULL;
}

static int start(void *state, publisher_t *publisher) {
    walking_t *walking = state;
    ambit_rotation_t rotation = publisher->terms.rotation;
    if (walking->walkers.scenario.scopes && !stop_requested() && rotation != AMBIT_ROTATION_YAW &&
        rotation != AMBIT_ROTATION_LOOK)
        return fail("scopes needs a gateway with world.rotation=yaw or look");
    walking->publisher = publisher;
    walking->game.worker = publisher->worker;
    return 0;
}

static void step(void *state) {
    walkers_step(&((walking_t *)state)->walkers);
}

static int set_phases(walking_t *walking, int64_t tick) {
    for (size_t i = 0; i < walking->movers.count; i++)
        walking->phases.items[i] = game_phase(walking->movers.items[i], tick);
    return ambit_worker_set_sampled(walking->publisher->worker, walking->movers.items, walking->movers.count,
                                    FIELD_PHASE, AMBIT_AUDIENCE_EVERYONE, 0, walking->phases.items, 1);
}

static int publish(void *state, int64_t time_ns) {
    walking_t *walking = state;
    int64_t tick = walking->referee.ticks;
    ambit_worker_t *worker = walking->publisher->worker;
    walkers_t *walkers = &walking->walkers;
    size_t count = walkers->scenario.entities;
    if (walkers->scenario.game)
        game_seat_riders(&walkers->scenario, walkers->poses);
    if (walking->publisher->terms.rotation != AMBIT_ROTATION_YAW)
        for (size_t i = 0; i < count; i++)
            publisher_face(walking->publisher, walkers->poses[i].rotation[0], &walkers->poses[i]);
    referee_record(&walking->referee, time_ns, walkers->poses);
    int error = tick == 0 ? ambit_worker_spawn(worker, NULL, walkers->ids, NULL, walkers->poses, count)
                          : ambit_worker_move(worker, walkers->ids, walkers->poses, count);
    if (!error && walkers->scenario.scopes && tick == 0)
        error = scopes_begin(worker, &walkers->scenario);
    ambit_kind_rules_t rules = {.size = sizeof rules, .max_visible = walkers->scenario.cap};
    if (!error && rules.max_visible && tick == 0)
        error = ambit_worker_set_kind_rules(worker, NULL, &(uint16_t){0}, 1, &rules);
    if (!error && walkers->scenario.game)
        error = game_tick(&walking->game, tick, walkers->poses);
    return !error && walkers->scenario.sampled ? set_phases(walking, tick) : error;
}

// A failure to give a scope or a minimap shows as a view that lacks entities.
static void take_event(void *state, const ambit_worker_event_t *event) {
    game_t *game = &((walking_t *)state)->game;
    uint64_t number = event->player - game->player_zero;
    if (game->scenario->scopes && event->type == AMBIT_WORKER_PLAYER_JOINED && number &&
        number <= game->scenario->clients)
        scopes_seat(game->worker, event->player, (uint32_t)number);
    game_take_event(game, event);
}

static void close_walking(void *state, publisher_t *publisher) {
    walking_t *walking = state;
    publisher_close(publisher, walking->walkers.ids,
                    walking->publisher ? walking->walkers.scenario.entities : 0);
    free_walking(walking);
}

static ambit_focus_t own_focus(uint32_t number) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = number, .radius_m = LOAD_RADIUS_M};
}

static ambit_focus_t describe_client(const void *state, uint32_t number, ambit_claims_t *claims,
                                     ambit_client_options_t *options) {
    if (((const walking_t *)state)->walkers.scenario.game)
        claims->groups[claims->group_count++] = game_team(number);
    claims->counts = number <= ((const walking_t *)state)->walkers.scenario.counting;
    options->history = false;
    return own_focus(number);
}

static int look(const void *state, uint32_t number, ambit_client_t *client) {
    const scenario_t *scenario = &((const walking_t *)state)->walkers.scenario;
    if (number <= scenario->counting)
        return ambit_client_set_foci(client, (ambit_focus_t[]){own_focus(number), counted_focus(scenario)},
                                     2);
    return scenario->scopes ? scopes_look(client, number) : 0;
}

static observed_entity_t sight(const ambit_client_t *client, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ambit_client_get_entity(client, id, &entity);
    observed_entity_t observed = {.id = id, .position = entity.absolute.position, .fields = entity.fields};
    const uint8_t *value;
    if (ambit_client_get_field(client, id, FIELD_HEALTH, &value) == sizeof observed.health)
        memcpy(&observed.health, value, sizeof observed.health);
    observed.phase = ambit_client_get_field(client, id, FIELD_PHASE, &value) == 1 ? *value : -1;
    if (entity.parent)
        ambit_client_get_entity(client, entity.parent, &entity);
    observed.time_ns = entity.time_ns;
    return observed;
}

static bool judge(void *state, uint32_t number, const ambit_client_t *client, int64_t snapshot_ns,
                  faults_t *faults) {
    observed_view_t view = {.follows = number, .time_ns = snapshot_ns, .resolution_m = view_step_m(client)};
    amb_u64s_t ids = {0};
    bool can_tell = view_list_ids(client, &ids) && amb_array_reserve(&view.entities, ids.count);
    for (size_t i = 0; can_tell && i < ids.count; i++)
        amb_array_append(&view.entities, sight(client, ids.items[i]));
    size_t counts = (size_t)ambit_client_counts(client, NULL, 0);
    can_tell = can_tell && amb_array_reserve(&view.counts, counts);
    if (can_tell)
        view.counts.count = (size_t)ambit_client_counts(client, view.counts.items, counts);
    can_tell = can_tell && referee_judge(&((walking_t *)state)->referee, &view, faults);
    amb_array_free(&view.entities);
    amb_array_free(&view.counts);
    amb_array_free(&ids);
    return can_tell;
}

// Input that cannot be sent at once is overtaken by the next.
static void take_snapshot(void *state, ambit_client_t *client, int64_t snapshot_ns) {
    if (((const walking_t *)state)->walkers.scenario.game)
        ambit_client_send_input(client, 0, &snapshot_ns, sizeof snapshot_ns);
}

const workload_t walking_workload = {.tick_rate = LOAD_TICK_RATE,
                                     .open = open_walking,
                                     .start = start,
                                     .step = step,
                                     .publish = publish,
                                     .take_event = take_event,
                                     .close = close_walking,
                                     .describe_client = describe_client,
                                     .look = look,
                                     .judge = judge,
                                     .take_snapshot = take_snapshot};
