#include "tests/sim/model/stays.h"

// After a fault, links are dialled again, seats looked for and timeouts run out.
static const double AFTERMATH_S = 6, MISSING_WORKER_S = 20;

static stay_t stays[PLAYERS + 1];
static int64_t worker_missed_ns;

stay_t *stay_of(uint64_t player) {
    return &stays[player];
}

viewer_t stay_viewer(uint64_t player) {
    return (viewer_t){player, stays[player].world, &stays[player].policy};
}

static bool holds_seat(const sim_worker_t *worker, size_t world, uint64_t player) {
    return worker->api && truth.players[player].seats[index_of(worker)][world].groups;
}

size_t count_seats(uint64_t player) {
    size_t count = 0;
    ambit_worker_player_t info = {.size = sizeof info};
    for (size_t i = 0; i < fleet.workers.count; i++)
        for (size_t world = 0; world < WORLDS && fleet.workers.items[i]->api; world++)
            count += !ambit_worker_get_player(fleet.workers.items[i]->api, WORLD_NAMES[world], player, &info);
    return count;
}

bool stays_may_lack_a_worker(void) {
    return worker_missed_ns && fleet.now_ns - worker_missed_ns < seconds(MISSING_WORKER_S);
}

void stays_note_end(uint64_t player) {
    stay_t *stay = &stays[player];
    stay->ended_ns = stay->joined_ns = fleet.now_ns;
    stay->is_seated = stay->is_moving = false;
}

void stays_note_worker_event(const ambit_worker_event_t *event) {
    stay_t *stay = &stays[event->player];
    bool comes_or_goes = event->type == AMBIT_WORKER_PLAYER_JOINED || event->type == AMBIT_WORKER_PLAYER_LEFT;
    if ((comes_or_goes && !event->moved) || (event->type == AMBIT_WORKER_PLAYER_DEPARTED && event->error))
        stays_note_end(event->player);
    if (event->type == AMBIT_WORKER_PLAYER_JOINED)
        stay->joined_ns = stay->groups_changed_ns = stay->viewpoint_changed_ns = fleet.now_ns;
    if (event->type == AMBIT_WORKER_MOVE_RESULT)
        stay->is_moving = false;
    if (event->type == AMBIT_WORKER_PLAYER_LEFT && event->moved)
        stay->moved_ns = fleet.now_ns;
    if (event->type == AMBIT_WORKER_MOVE_RESULT &&
        event->error == AMBIT_ENOTCONNECTED) // it may have been made
        stay->ended_ns = fleet.now_ns;
    if (event->type == AMBIT_WORKER_PLAYER_ARRIVED &&
        (truth.crashed || truth.forgetful)) // it may be back from a worker that has died
        stay->doubted_ns = fleet.now_ns;
}

void stays_note_client_event(uint64_t player, const ambit_client_event_t *event) {
    if (event->type == AMBIT_CLIENT_WORLD)
        stays[player].shown_world = world_named(event->text);
    if (event->type == AMBIT_CLIENT_SEAT)
        stays[player].entered_ns = fleet.now_ns;
    if (event->type == AMBIT_CLIENT_NEED_TOKEN || event->type == AMBIT_CLIENT_CLOSED)
        stays_note_end(player);
}

void stays_note_crash(const sim_worker_t *worker) {
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        const stay_t *stay = &stays[player];
        if (stay->holder == worker || !stay->holder || truth.entities[stay->policy.avatar].frozen ||
            !stay->is_seated)
            stays_note_end(player);
        memset(truth.players[player].seats[index_of(worker)], 0, sizeof *truth.players[player].seats);
    }
}

// A seat in a handover is with no worker, and stays as it was.
static void find_seat(uint64_t player) {
    stay_t *stay = &stays[player];
    size_t count = 0;
    policy_t before = stay->policy;
    stay->holder = NULL;
    for (size_t i = 0; i < fleet.workers.count; i++)
        for (size_t world = 0; world < WORLDS; world++)
            if (holds_seat(fleet.workers.items[i], world, player) && !count++) {
                stay->holder = fleet.workers.items[i];
                stay->world = world;
                stay->policy = truth.players[player].seats[i][world];
            }
    if (count)
        stay->is_seated = count == 1 && !stay->is_moving && stay->entered_ns > stay->joined_ns &&
                          stay->shown_world == stay->world;
    if (count > 1)
        stay->doubled_ns = fleet.now_ns;
    if (stay->policy.groups != before.groups || count > 1)
        stay->groups_changed_ns = fleet.now_ns;
    viewer_t viewer = stay_viewer(player);
    viewpoint_t viewpoint = viewpoint_of(&viewer);
    if (viewpoint != stay->viewpoint || count > 1)
        stay->viewpoint_changed_ns = fleet.now_ns;
    stay->viewpoint = viewpoint;
    const entity_state_t *avatar = &truth.entities[stay->policy.avatar].now;
    if (!stay->is_seated || stay->policy.avatar != before.avatar ||
        (stay->policy.avatar && avatar->owner != player))
        stay->troubled_ns = amb_max_ns(stay->troubled_ns, fleet.now_ns + seconds(2));
}

static bool is_gateway_troubled(const sim_gateway_t *gateway) {
    bool is_troubled =
        !gateway->core || gateway->paused || gateway->heap.failure_rate > 0 || gateway->tick_s > 0;
    for (size_t i = 0; i < fleet.workers.count; i++)
        is_troubled |= fleet.workers.items[i]->wirings[gateway->index].stalled;
    return is_troubled || truth.cut_ns[gateway->index] == fleet.now_ns;
}

static bool is_way_troubled(const sim_client_t *client, bool workers_are_troubled) {
    if (workers_are_troubled || client->paused || client->unreachable || client->down.blackout ||
        client->heap.failure_rate > 0 || ambit_client_state(client->api) != AMBIT_CLIENT_STATE_CONNECTED)
        return true;
    // Most steps have no such gateway, and gateway_of formats and parses an address.
    for (size_t i = 0; i < fleet.gateways.count; i++)
        if (is_gateway_troubled(fleet.gateways.items[i]) && gateway_of(client) == fleet.gateways.items[i])
            return true;
    return false;
}

void stays_update(void) {
    bool workers_are_troubled = false;
    for (size_t i = 0; truth.faulty && i < fleet.workers.count; i++) {
        const sim_worker_t *worker = fleet.workers.items[i];
        bool is_heard = false;
        for (size_t g = 0; g < fleet.gateways.count; g++)
            is_heard |= fleet.gateways.items[g]->core && !fleet.gateways.items[g]->paused &&
                        !worker->wirings[g].stalled && !(fleet.gateways.items[g]->heap.failure_rate > 0);
        bool is_stopped = !worker->api || worker->paused || worker->heap.failure_rate > 0;
        workers_are_troubled |= is_stopped;
        if (is_stopped || !is_heard)
            worker_missed_ns = fleet.now_ns;
    }
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        const sim_client_t *client = truth.players[player].client;
        if (!client)
            continue;
        find_seat(player);
        if (is_way_troubled(client, workers_are_troubled))
            stays[player].troubled_ns = fleet.now_ns + seconds(truth.faulty ? AFTERMATH_S : 2);
    }
}

void stays_free(void) {
    memset(stays, 0, sizeof stays);
    worker_missed_ns = 0;
}
