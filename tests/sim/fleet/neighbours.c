#include "tests/sim/fleet/neighbours.h"

#include "grid/vec3.h"

enum { FOCI = 8, TELEPORTER_IDS = 10, CROWD_X = -5000 };
static const double RECONNECT_EVERY_S = 0.33;

static struct {
    size_t count;
    double side_m;
} plain;

static struct {
    sim_client_t *client;
    habit_t habit;
    size_t changes;
    int64_t change_ns, reconnect_ns;
} greedy;

ambit_focus_t random_disc_on_plain(double radius_m) {
    double x = random_between(0, plain.side_m);
    return disc(x, random_between(0, plain.side_m), radius_m);
}

void spawn_plain(size_t count, double side_m) {
    plain.count = count;
    plain.side_m = side_m;
    for (uint64_t id = PLAIN_IDS; id < PLAIN_IDS + count; id++) {
        ambit_vec3_t place = random_disc_on_plain(0).center;
        spawn(W, id, place.x, place.z);
    }
}

size_t count_missing(const sim_client_t *client, ambit_focus_t focus) {
    size_t missing = 0;
    for (uint64_t id = PLAIN_IDS; id < PLAIN_IDS + plain.count; id++)
        missing += amb_vec3_distance(worker_pose(W, id).position, focus.center) < focus.radius_m &&
                   !sees(client, id);
    return missing;
}

static ambit_focus_t next_focus(size_t number) {
    double radius_m = fleet.worlds[0].radius_m;
    ambit_focus_t anywhere = random_disc_on_plain(radius_m);
    size_t column = number % 3, row = number / 3;
    double x = plain.side_m * ((double)column + 0.5) / 3, z = plain.side_m * ((double)row + 0.5) / 3;
    switch (greedy.habit) {
    case HABIT_RESIZES:
        return disc(x, z, greedy.changes % 2 ? 2 * radius_m : 0);
    case HABIT_FOLLOWS:
        return follow(PLAIN_IDS + random_below(plain.count), radius_m);
    case HABIT_FOLLOWS_TELEPORTERS:
        move(W, TELEPORTER_IDS + number, anywhere.center.x, anywhere.center.z);
        return follow(TELEPORTER_IDS + number, radius_m);
    case HABIT_STARES:
        return disc(x, z, fmin(plain.side_m / 4, fleet.worlds[0].max_radius_m));
    default:
        return anywhere;
    }
}

static void keep_to_habit(void) {
    if (greedy.habit == HABIT_RECONNECTS &&
        amb_is_due(&greedy.reconnect_ns, seconds(RECONNECT_EVERY_S), fleet.now_ns)) {
        quit_client(greedy.client);
        greedy.client = add_client(greedy.client->claims);
    }
    if (!amb_is_due(&greedy.change_ns, W->period_ns, fleet.now_ns))
        return;
    ambit_focus_t foci[FOCI];
    greedy.changes++;
    for (size_t i = 0; i < FOCI; i++)
        foci[i] = next_focus(i);
    MUST(ambit_client_set_foci(greedy.client->api, foci, FOCI));
}

void add_greedy_client(habit_t habit, ambit_claims_t claims) {
    for (uint64_t i = 0; habit == HABIT_FOLLOWS_TELEPORTERS && i < FOCI; i++)
        spawn(W, TELEPORTER_IDS + i, 0, 0);
    greedy.client = add_client(claims);
    greedy.habit = habit;
    greedy.changes = 0;
    greedy.change_ns = fleet.now_ns;
    greedy.reconnect_ns = fleet.now_ns + seconds(RECONNECT_EVERY_S);
    fleet.after_step = keep_to_habit;
}

sim_client_t *greedy_client(void) {
    return greedy.client;
}

void calm_greedy_client(void) {
    fleet.after_step = NULL;
}

static void move_crowd(sim_worker_t *worker) {
    for (uint64_t i = 0; i < CROWD_SIZE; i++) {
        double angle = now_s() + (double)i;
        move(worker, CROWD_IDS + i, CROWD_X + 20 * cos(angle), 20 * sin(angle));
    }
}

sim_client_t *add_crowd_and_watcher(uint64_t player) {
    for (uint64_t i = 0; i < CROWD_SIZE; i++)
        spawn(W, CROWD_IDS + i, CROWD_X, 0);
    W->on_tick = move_crowd;
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = player;
    claims.start = at(CROWD_X, 0);
    sim_client_t *watcher = join(claims);
    run_for(1);
    return watcher;
}

bool sees_crowd_whole(const sim_client_t *watcher) {
    for (uint64_t id = CROWD_IDS; id < CROWD_IDS + CROWD_SIZE; id++)
        if (!sees(watcher, id) || seen(watcher, id)->time_ns != seen(watcher, CROWD_IDS)->time_ns)
            return false;
    return true;
}
