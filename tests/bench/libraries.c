// What the two libraries cost inside a game's frame, in both profiles, or how long a commit takes to reach
// a client's poll. It needs a --dev gateway with the worlds "default" and "compact", and prints one JSON
// line. The profiles take turns within each tick, so that both meet the same machine.
#include "tools/cli/arguments.h"
#include "tools/cli/credentials.h"

#include <ambit/client.h>
#include <ambit/worker.h>

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum {
    PUBLISHED = 50000,
    WATCHED = 1000,
    PLAYERS = 100,
    TOWN = 2500, // entities around the players, at the density of `city`
    PROFILES = 2,
    COST_TICKS = 200,
    LATENCY_TICKS = 100,
    WARM_TICKS = 20,
    PATIENCE_TICKS = 600,
    TICK_NS = 50000000,
};

typedef struct world {
    const char *name;
    ambit_profile_t profile;
    const char *label;
} world_t;

// One worker, whose entities walk in circles, and the clients that watch them.
typedef struct stage {
    const world_t *world;
    ambit_worker_t *worker;
    uint64_t first_id;
    size_t count;
    double side_m, height_m;
    int tick;
    int64_t turn_ns, turn_end_ns; // its part of a tick
    int64_t committed_ns;
    ambit_client_t *clients[PLAYERS];
    size_t client_count;
} stage_t;

static const world_t WORLDS[PROFILES] = {{"default", AMBIT_PROFILE_LARGE, "large"},
                                         {"compact", AMBIT_PROFILE_COMPACT, "compact"}};

// Of one profile, for each entity.
typedef struct costs {
    double publish_ns[COST_TICKS], decode_ns[COST_TICKS], interpolate_ns[COST_TICKS];
    double worker_bytes, client_bytes;
} costs_t;

typedef struct latencies {
    int64_t commits_ns[LATENCY_TICKS];
    size_t commits, reached[PLAYERS]; // how many of them each client has
    double ms[LATENCY_TICKS * PLAYERS];
    size_t count;
} latencies_t;

static const char *gateway = "127.0.0.1:7400", *worker_gateway = "127.0.0.1:7401";
static uint64_t ids[PUBLISHED];
static ambit_pose_t poses[PUBLISHED];
static ambit_posef_t float_poses[PUBLISHED];
static int poller;

static void must(int64_t result, const char *what) {
    if (result >= 0)
        return;
    fprintf(stderr, "ambit-bench-libraries: cannot %s: %s\n", what, ambit_strerror((int)result));
    exit(1);
}

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[COST_TICKS]) {
    qsort(values, COST_TICKS, sizeof *values, compare);
    return values[COST_TICKS / 2];
}

// At 5 m/s, each around its own point of a lattice.
static void simulate(const stage_t *stage) {
    size_t row = (size_t)ceil(sqrt((double)stage->count));
    for (size_t i = 0; i < stage->count; i++) {
        size_t line = i / row;
        double angle = (double)i + stage->tick * 0.025, spacing_m = stage->side_m / (double)row;
        ambit_vec3_t at = {(double)(i % row) * spacing_m - stage->side_m / 2 + 10 * cos(angle),
                           stage->height_m + sin(angle),
                           (double)line * spacing_m - stage->side_m / 2 + 10 * sin(angle)};
        float yaw = (float)remainder(angle, 2 * M_PI);
        ids[i] = stage->first_id + i;
        poses[i] = (ambit_pose_t){at, {yaw}};
        float_poses[i] = (ambit_posef_t){{(float)at.x, (float)at.y, (float)at.z}, {yaw}};
    }
}

static stage_t open_stage(const world_t *world, size_t count, double side_m, double height_m, int turns) {
    static uint64_t next_id = 1;
    stage_t stage = {.world = world,
                     .first_id = next_id,
                     .count = count,
                     .side_m = side_m,
                     .height_m = height_m,
                     .turn_ns = TICK_NS / turns};
    next_id += count;
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = worker_gateway;
    options.secret = ambit_dev_secret();
    options.world = world->name;
    options.profile = world->profile;
    must(ambit_worker_open(&options, &stage.worker), "start a worker");
    simulate(&stage);
    must(ambit_worker_spawn(stage.worker, NULL, ids, NULL, poses, count), "spawn");
    return stage;
}

// Returns the bytes of heap that they held.
static double close_clients(stage_t *stage) {
    double heap_before = heap_bytes();
    while (stage->client_count)
        ambit_client_close(stage->clients[--stage->client_count]);
    return heap_before - heap_bytes();
}

// Returns the bytes of heap that the worker held.
static double close_stage(stage_t *stage) {
    close_clients(stage);
    double heap_before = heap_bytes();
    simulate(stage); // for its ids
    must(ambit_worker_destroy(stage->worker, ids, stage->count), "destroy");
    must(ambit_worker_commit(stage->worker, 0), "commit");
    must(ambit_worker_flush(stage->worker, 5000), "flush");
    ambit_worker_close(stage->worker);
    return heap_before - heap_bytes();
}

static void watch_socket(void *slot, int descriptor) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = slot};
    must(epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) ? AMBIT_ESYSTEM : 0, "watch a socket");
}

static ambit_client_t *add_client(stage_t *stage, ambit_focus_t focus) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = stage->first_id + stage->client_count; // a second login would replace the first
    claims.free_focus = true;
    claims.max_radius_m = (float)focus.radius_m;
    snprintf(claims.world, sizeof claims.world, "%s", stage->world->name);
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key();
    terms.gateways = gateway;
    terms.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    must(ambit_token_make(&terms, token, NULL, 0), "make a token");

    ambit_client_t **slot = &stage->clients[stage->client_count++];
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.ignored_events = ~(1u << AMBIT_CLIENT_SNAPSHOT);
    options.history = stage->count == WATCHED; // the others only have to notice their snapshots
    options.socket_opened = watch_socket;
    options.socket_context = slot;
    must(ambit_client_open(&options, slot), "start a client");
    must(ambit_client_set_foci(*slot, &focus, 1), "set a focus");
    return *slot;
}

// Returns the time of the newest snapshot that came, or 0.
static int64_t poll_client(ambit_client_t *client) {
    int64_t time_ns = 0;
    must(ambit_client_poll(client), "keep a client connected");
    for (ambit_client_event_t event; ambit_client_next_event(client, &event);)
        time_ns = event.time_ns;
    return time_ns;
}

static void finish_turn(stage_t *stage) {
    for (int64_t left_ns; (left_ns = stage->turn_end_ns - ambit_worker_time_ns(stage->worker)) > 0;) {
        ambit_worker_wait(stage->worker, (uint32_t)(left_ns / 1000000 + 1));
        for (ambit_worker_event_t event; ambit_worker_next_event(stage->worker, &event);)
            continue; // an unread event would end every wait at once
    }
}

// Returns the CPU that the library took, its writes to the socket included.
static double publish(stage_t *stage) {
    ambit_worker_poll(stage->worker);
    for (ambit_worker_event_t event; ambit_worker_next_event(stage->worker, &event);)
        continue;
    stage->tick++;
    stage->turn_end_ns = ambit_worker_time_ns(stage->worker) + stage->turn_ns;
    simulate(stage);
    double began_ns = cpu_ns();
    if (stage->world->profile == AMBIT_PROFILE_COMPACT)
        must(ambit_worker_movef(stage->worker, ids, float_poses, stage->count), "move");
    else
        must(ambit_worker_move(stage->worker, ids, poses, stage->count), "move");
    stage->committed_ns = ambit_worker_time_ns(stage->worker);
    must(ambit_worker_commit(stage->worker, stage->committed_ns), "commit");
    must(ambit_worker_flush(stage->worker, 5000) == AMBIT_ETIMEOUT ? AMBIT_ETIMEOUT : 0, "flush");
    return cpu_ns() - began_ns;
}

static void warm_up(stage_t *stages, size_t count) {
    for (int calm = 0; calm < WARM_TICKS;) {
        must(stages->tick < PATIENCE_TICKS ? 0 : AMBIT_ETIMEOUT, "complete every view");
        calm++;
        for (stage_t *stage = stages; stage < stages + count; stage++) {
            publish(stage);
            finish_turn(stage);
            for (size_t i = 0; i < stage->client_count; i++) {
                poll_client(stage->clients[i]);
                calm = ambit_client_view_is_complete(stage->clients[i]) ? calm : 0;
            }
        }
    }
}

static double poses_sent(const stage_t *stage) {
    ambit_worker_status_t status = {.size = sizeof status};
    must(ambit_worker_get_status(stage->worker, &status), "read the worker's status");
    return (double)status.poses_sent_total;
}

static double updates_decoded(const ambit_client_t *client) {
    ambit_client_stats_t stats = {.size = sizeof stats};
    must(ambit_client_get_stats(client, &stats), "read the client's statistics");
    return (double)stats.updates_total;
}

// The entities fly above the client's reach but within its regions, so all are sent and none is fanned out.
static void measure_publishing(costs_t costs[PROFILES]) {
    stage_t stages[PROFILES];
    for (size_t n = 0; n < PROFILES; n++) {
        stages[n] = open_stage(&WORLDS[n], PUBLISHED, 1400, 2000, PROFILES);
        add_client(&stages[n], (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 1024});
    }
    warm_up(stages, PROFILES);
    for (int i = 0; i < COST_TICKS; i++) {
        for (size_t n = 0; n < PROFILES; n++) {
            double sent_before = poses_sent(&stages[n]);
            costs[n].publish_ns[i] = publish(&stages[n]) / PUBLISHED;
            must(poses_sent(&stages[n]) - sent_before == PUBLISHED ? 0 : AMBIT_ENOTFOUND,
                 "send every entity");
            finish_turn(&stages[n]);
            poll_client(stages[n].clients[0]);
        }
    }
    for (size_t n = 0; n < PROFILES; n++)
        costs[n].worker_bytes = close_stage(&stages[n]) / PUBLISHED;
}

// Decoding is the whole poll: the socket, decryption, the history and the ack.
static void time_frame(ambit_client_t *client, double *decode_ns, double *interpolate_ns) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    double updates = updates_decoded(client), began_ns = cpu_ns();
    poll_client(client);
    double polled_ns = cpu_ns();
    must(ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame), "draw");
    *interpolate_ns = (cpu_ns() - polled_ns) / WATCHED;
    *decode_ns = (polled_ns - began_ns) / fmax(updates_decoded(client) - updates, 1);
    must(frame.count == WATCHED ? 0 : AMBIT_ENOTFOUND, "draw every entity");
}

static void measure_drawing(costs_t costs[PROFILES]) {
    stage_t stages[PROFILES];
    for (size_t n = 0; n < PROFILES; n++) {
        stages[n] = open_stage(&WORLDS[n], WATCHED, 100, 0, PROFILES);
        add_client(&stages[n], (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 120});
    }
    warm_up(stages, PROFILES);
    for (int i = 0; i < COST_TICKS; i++) {
        for (size_t n = 0; n < PROFILES; n++) {
            publish(&stages[n]);
            finish_turn(&stages[n]);
            time_frame(stages[n].clients[0], &costs[n].decode_ns[i], &costs[n].interpolate_ns[i]);
        }
    }
    for (size_t n = 0; n < PROFILES; n++) {
        costs[n].client_bytes = close_clients(&stages[n]) / WATCHED;
        close_stage(&stages[n]);
    }
}

static void print_costs(void) {
    static costs_t costs[PROFILES];
    measure_publishing(costs);
    measure_drawing(costs);
    for (size_t n = 0; n < PROFILES; n++)
        printf("%s\"%s\": {\"publish_ns\": %.1f, \"worker_bytes\": %.0f, \"decode_ns\": %.1f, "
               "\"interpolate_ns\": %.1f, \"client_bytes\": %.0f}",
               n ? ", " : "{", WORLDS[n].label, median(costs[n].publish_ns), costs[n].worker_bytes,
               median(costs[n].decode_ns), median(costs[n].interpolate_ns), costs[n].client_bytes);
    puts("}");
}

// A commit has reached a client with the first snapshot that is not older, so ticks that a stall swallows
// count.
static void take_snapshot(latencies_t *latencies, stage_t *stage, ambit_client_t **slot) {
    int64_t snapshot_ns = poll_client(*slot), now_ns = ambit_worker_time_ns(stage->worker);
    size_t *reached = &latencies->reached[slot - stage->clients];
    for (; *reached < latencies->commits && latencies->commits_ns[*reached] <= snapshot_ns; ++*reached)
        latencies->ms[latencies->count++] = (double)(now_ns - latencies->commits_ns[*reached]) / 1e6;
}

// One thread polls all the clients, so the last one's figure includes the decoding of the others.
static void print_latencies(void) {
    static latencies_t latencies;
    stage_t stage = open_stage(&WORLDS[0], TOWN, 916, 0, 1);
    for (size_t i = 0; i < PLAYERS; i++)
        add_client(&stage,
                   (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = ids[i * 24 + 51], .radius_m = 120});
    warm_up(&stage, 1);
    for (int i = 0; latencies.count < LATENCY_TICKS * PLAYERS; i++) {
        must(i < PATIENCE_TICKS ? 0 : AMBIT_ETIMEOUT, "get a snapshot to every client");
        publish(&stage);
        if (latencies.commits < LATENCY_TICKS)
            latencies.commits_ns[latencies.commits++] = stage.committed_ns;
        for (struct epoll_event ready; ambit_worker_time_ns(stage.worker) < stage.turn_end_ns;)
            if (epoll_wait(poller, &ready, 1, 1) == 1)
                take_snapshot(&latencies, &stage, ready.data.ptr);
    }
    for (size_t i = 0; i < latencies.count; i++)
        printf("%s%.3f", i ? ", " : "{\"latencies_ms\": [", latencies.ms[i]);
    puts("]}");
    close_stage(&stage);
}

int main(int argc, char **argv) {
    bool latency = false;
    const option_spec_t options[] = {
        {"gateway", "HOST:PORT", "the gateway's address for clients", .text = &gateway},
        {"worker-gateway", "HOST:PORT", "its address for workers", .text = &worker_gateway},
        {"latency", NULL, "print the time from a commit to each of 100 clients' polls instead",
         .flag = &latency},
        {0},
    };
    command_spec_t command = {.usage = "ambit-bench-libraries [OPTION]...",
                              .options = options,
                              .description = "Prints medians of CPU, and bytes of heap, for each entity."};
    int status;
    if (!arguments_parse(&command, argc, argv, &status))
        return status;
    status = require_loopback(gateway);
    if (!status)
        status = require_loopback(worker_gateway);
    if (status)
        return status;
    poller = epoll_create1(EPOLL_CLOEXEC);
    must(poller < 0 ? AMBIT_ESYSTEM : 0, "make an epoll set");
    if (latency)
        print_latencies();
    else
        print_costs();
    close(poller);
    return 0;
}
