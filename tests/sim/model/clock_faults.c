#include "tests/sim/model/clock_faults.h"

#include "grid/vec3.h"
#include "tests/sim/model/truth.h"

#include <math.h>

enum { FIRST_WALKER = IDS + 1, WALKERS = WORKERS * WORLDS, LAPS = 4 };
static const double SPEED = 10, RECOVERY_S = 2, LAP_S = 0.5, PATIENCE_AT_REST_S = 5;

static int64_t walk_began_ns;

// Within the tolerance, around a client's delay, or far out.
static int64_t random_skew_ns(void) {
    double most_s = (double[]){0.3, 3, 30, 7200}[random_below(4)];
    return (int64_t)(random_between(-most_s, most_s) * 1e9);
}

static void choose_next_clock(sim_worker_t *worker) {
    worker->unix_offset_ns = chance(0.5) ? random_skew_ns() : 0;
    worker->counts_from_start = chance(0.25);
}

void choose_clock(sim_worker_t *worker) {
    if (!fleet.clocks_are_wrong)
        return;
    choose_next_clock(worker);
    worker->clock = chance(0.5) ? GAME_CLOCK_TICKS : GAME_CLOCK_LIBRARY;
    restart_worker(worker);
}

void disturb_a_clock(void) {
    if (!fleet.clocks_are_wrong)
        return;
    sim_worker_t *worker = fleet.workers.items[random_below(fleet.workers.count)];
    size_t kind = random_below(8);
    int64_t step_ns = random_skew_ns();
    trace("FAULT: clock fault %zu of %s, by %.3f s", kind, worker->name, (double)step_ns / 1e9);
    if (kind < 3) {
        worker->clock_offset_ns += step_ns;
    } else if (kind == 3) {
        for (size_t i = 0; i < fleet.workers.count; i++)
            fleet.workers.items[i]->clock_offset_ns += step_ns;
    } else if (kind == 4) {
        worker->clock_offset_ns = 0;
    } else if (kind == 5) {
        worker->clock = worker->clock == GAME_CLOCK_STOPPED ? GAME_CLOCK_TICKS : GAME_CLOCK_STOPPED;
    } else if (kind == 6 && worker->api) {
        set_game_clock(worker, 1);
    } else {
        choose_next_clock(worker);
    }
}

static const ambit_camera_t CAMERA = {.size = sizeof CAMERA, .want_absolute = true};

// A client without the option `history` cannot draw.
static bool is_drawing(const sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    return client->api && ambit_client_view_is_complete(client->api) &&
           ambit_client_draw(client->api, &CAMERA, &frame) != AMBIT_EINVAL;
}

static ambit_client_frame_t draw(const sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(client->api, &CAMERA, &frame));
    return frame;
}

// An entity that is drawn elsewhere, in the future or after it has left; or 0.
static uint64_t find_misdrawn(const sim_client_t *client) {
    ambit_client_frame_t frame = draw(client);
    for (uint32_t i = 0; i < frame.count; i++) {
        ambit_client_entity_t entity = {.size = sizeof entity};
        if (ambit_client_get_entity(client->api, frame.ids[i], &entity) ||
            (frame.time_ns && frame.times_ns[i] > frame.time_ns) ||
            amb_vec3_largest(amb_vec3_subtract(frame.absolute[i].position, entity.absolute.position)) > 0.01)
            return frame.ids[i];
    }
    return 0;
}

void require_drawing_at_rest(void) {
    int64_t deadline_ns = fleet.now_ns + seconds(PATIENCE_AT_REST_S);
    for (uint64_t player = 1; fleet.clocks_are_wrong && player <= PLAYERS; player++) {
        const sim_client_t *client = truth.players[player].client;
        for (uint64_t id; is_drawing(client) && (id = find_misdrawn(client)); fleet_step())
            REQUIRE(fleet.now_ns < deadline_ns,
                    "player %" PRIu64 "'s drawing of entity %" PRIu64 " is frozen", player, id);
    }
}

static ambit_pose_t walkers_pose(void) {
    ambit_vec3_t way = {SPEED * (double)(fleet.now_ns - walk_began_ns) / 1e9, 0, 0};
    return (ambit_pose_t){amb_vec3_add(truth.origin, way), {0, 0, 0, 1}};
}

static uint64_t walker_of(const sim_worker_t *worker, size_t world) {
    return FIRST_WALKER + index_of(worker) * WORLDS + world;
}

static void walk(sim_worker_t *worker) {
    ambit_pose_t pose = walkers_pose();
    for (size_t world = 0; world < WORLDS; world++)
        MUST(ambit_worker_move(worker->api, &(uint64_t){walker_of(worker, world)}, &pose, 1));
}

static void begin_walking(sim_worker_t *worker) {
    ambit_pose_t pose = walkers_pose();
    for (size_t world = 0; world < WORLDS; world++) {
        uint64_t id = walker_of(worker, world);
        MUST(ambit_worker_spawn(worker->api, WORLD_NAMES[world], &id, NULL, &pose, 1));
        MUST(ambit_worker_set_global(worker->api, id, true));
    }
    worker->on_tick = walk;
    worker->on_event = NULL;
}

// Where each player last drew each walker, along x; NAN if it did not.
static double drawn_x[PLAYERS + 1][WALKERS];

// Placement may move a player at any time, and its view is then incomplete for a while. It is promised no
// gap, so the only player who can draw goes on drawing, lest a lap have no witness.
static const sim_client_t *only_watcher;

static void draw_walkers(sim_client_t *client) {
    double *xs = drawn_x[client->claims.player];
    for (size_t walker = 0; walker < WALKERS; walker++)
        xs[walker] = NAN;
    ambit_client_frame_t frame =
        is_drawing(client) || client == only_watcher ? draw(client) : (ambit_client_frame_t){0};
    for (uint32_t i = 0; i < frame.count; i++)
        if (frame.ids[i] >= FIRST_WALKER)
            xs[frame.ids[i] - FIRST_WALKER] = frame.absolute[i].position.x;
}

// Returns how many walkers were drawn.
static size_t watch_a_lap(void) {
    double began_x[PLAYERS + 1][WALKERS];
    memcpy(began_x, drawn_x, sizeof began_x);
    run_for(LAP_S);
    size_t watched = 0;
    for (uint64_t player = 1; player <= PLAYERS; player++)
        for (size_t walker = 0; walker < WALKERS; walker++) {
            double speed = (drawn_x[player][walker] - began_x[player][walker]) / LAP_S;
            REQUIRE(isnan(speed) || fabs(speed / SPEED - 1) < 0.25,
                    "player %" PRIu64 " draws entity %zu at %.1f m/s, not %.1f", player,
                    FIRST_WALKER + walker, speed, SPEED);
            watched += isnan(speed) ? 0u : 1u;
        }
    return watched;
}

void require_drawing_in_motion(void) {
    if (!fleet.clocks_are_wrong)
        return;
    // Lost and late poses would stutter too.
    for (uint64_t player = 1; player <= PLAYERS; player++)
        set_weather(truth.players[player].client, (weather_t){.delay_s = fleet.weather.delay_s});
    run_for(1);
    trace("WALK");
    walk_began_ns = fleet.now_ns;
    for (size_t i = 0; i < fleet.workers.count; i++)
        begin_walking(fleet.workers.items[i]);
    size_t watchers = 0;
    only_watcher = NULL;
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        sim_client_t *client = truth.players[player].client;
        if (is_drawing(client))
            only_watcher = watchers++ ? NULL : client;
        for (size_t walker = 0; walker < WALKERS; walker++)
            drawn_x[player][walker] = NAN;
        client->on_event = NULL;
        client->after_poll = draw_walkers;
    }
    run_for(RECOVERY_S);
    disturb_a_clock();
    run_for(RECOVERY_S);
    for (int lap = 0; lap < LAPS; lap++)
        REQUIRE(watch_a_lap() || !watchers, "no player draws any of the entities that all must see");
}
