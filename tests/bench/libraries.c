// What the two libraries cost inside a game's frame, in both profiles, and how long a commit takes to reach
// a client's poll. It needs a --dev gateway with the worlds "default" and "compact", and prints one JSON
// line.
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
    TICKS = 100,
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
    size_t count;
    double side_m, height_m;
    int tick;
    int64_t next_tick_ns;
    ambit_client_t *clients[PLAYERS];
    size_t client_count;
} stage_t;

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

static double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    return values[(size_t)(share * (double)(count - 1))];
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
        poses[i] = (ambit_pose_t){at, {yaw}};
        float_poses[i] = (ambit_posef_t){{(float)at.x, (float)at.y, (float)at.z}, {yaw}};
    }
}

static stage_t open_stage(const world_t *world, size_t count, double side_m, double height_m) {
    static uint64_t last_id;
    stage_t stage = {.world = world, .count = count, .side_m = side_m, .height_m = height_m};
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = worker_gateway;
    options.secret = ambit_dev_secret();
    options.world = world->name;
    options.profile = world->profile;
    must(ambit_worker_open(&options, &stage.worker), "start a worker");
    for (size_t i = 0; i < count; i++)
        ids[i] = ++last_id;
    simulate(&stage);
    must(ambit_worker_spawn(stage.worker, NULL, ids, NULL, poses, count), "spawn");
    stage.next_tick_ns = ambit_worker_time_ns(stage.worker);
    return stage;
}

static void close_stage(stage_t *stage) {
    for (size_t i = 0; i < stage->client_count; i++)
        ambit_client_close(stage->clients[i]);
    must(ambit_worker_destroy(stage->worker, ids, stage->count), "destroy");
    must(ambit_worker_commit(stage->worker, 0), "commit");
    must(ambit_worker_flush(stage->worker, 5000), "flush");
    ambit_worker_close(stage->worker);
}

static void watch_socket(void *slot, int descriptor) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = slot};
    must(epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) ? AMBIT_ESYSTEM : 0, "watch a socket");
}

static ambit_client_t *add_client(stage_t *stage, ambit_focus_t focus) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = stage->client_count + 1;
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

static void sleep_until_tick(stage_t *stage) {
    for (int64_t left_ns; (left_ns = stage->next_tick_ns - ambit_worker_time_ns(stage->worker)) > 0;) {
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
    stage->next_tick_ns = ambit_worker_time_ns(stage->worker) + TICK_NS;
    simulate(stage);
    double began_ns = cpu_ns();
    if (stage->world->profile == AMBIT_PROFILE_COMPACT)
        must(ambit_worker_movef(stage->worker, ids, float_poses, stage->count), "move");
    else
        must(ambit_worker_move(stage->worker, ids, poses, stage->count), "move");
    must(ambit_worker_commit(stage->worker, 0), "commit");
    must(ambit_worker_flush(stage->worker, 5000) == AMBIT_ETIMEOUT ? AMBIT_ETIMEOUT : 0, "flush");
    return cpu_ns() - began_ns;
}

static void warm_up(stage_t *stage) {
    for (int calm = 0; calm < WARM_TICKS;) {
        must(stage->tick < PATIENCE_TICKS ? 0 : AMBIT_ETIMEOUT, "complete every view");
        publish(stage);
        sleep_until_tick(stage);
        calm++;
        for (size_t i = 0; i < stage->client_count; i++) {
            poll_client(stage->clients[i]);
            calm = ambit_client_view_is_complete(stage->clients[i]) ? calm : 0;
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
static void measure_publishing(const world_t *world) {
    double heap_before = heap_bytes(), costs_ns[TICKS];
    stage_t stage = open_stage(world, PUBLISHED, 1400, 2000);
    add_client(&stage, (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 1024});
    warm_up(&stage);
    double sent_before = poses_sent(&stage);
    for (int i = 0; i < TICKS; i++) {
        costs_ns[i] = publish(&stage) / PUBLISHED;
        sleep_until_tick(&stage);
        poll_client(stage.clients[0]);
    }
    printf("\"%s\": {\"publish_ns\": %.1f, \"published_share\": %.3f, \"worker_bytes\": %.0f, ", world->label,
           quantile(costs_ns, TICKS, 0.5), (poses_sent(&stage) - sent_before) / TICKS / PUBLISHED,
           (heap_bytes() - heap_before) / PUBLISHED);
    close_stage(&stage);
}

// Decoding is the whole poll: the socket, decryption, the history and the ack.
static void measure_drawing(const world_t *world) {
    double decoding_ns[TICKS], drawing_ns[TICKS];
    stage_t stage = open_stage(world, WATCHED, 100, 0);
    ambit_client_t *client = add_client(&stage, (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 120});
    warm_up(&stage);
    for (int i = 0; i < TICKS; i++) {
        publish(&stage);
        sleep_until_tick(&stage);
        ambit_client_frame_t frame = {.size = sizeof frame};
        double updates = updates_decoded(client), began_ns = cpu_ns();
        poll_client(client);
        double polled_ns = cpu_ns();
        must(ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame), "draw");
        drawing_ns[i] = (cpu_ns() - polled_ns) / WATCHED;
        decoding_ns[i] = (polled_ns - began_ns) / fmax(updates_decoded(client) - updates, 1);
        must(frame.count == WATCHED ? 0 : AMBIT_ENOTFOUND, "draw every entity");
    }
    double heap_before = heap_bytes();
    ambit_client_close(stage.clients[--stage.client_count]);
    printf("\"decode_ns\": %.1f, \"interpolate_ns\": %.1f, \"client_bytes\": %.0f}, ",
           quantile(decoding_ns, TICKS, 0.5), quantile(drawing_ns, TICKS, 0.5),
           (heap_before - heap_bytes()) / WATCHED);
    close_stage(&stage);
}

// One thread polls all the clients, so the last one's figure includes the decoding of the others.
static void measure_latency(const world_t *world) {
    static double latencies_ms[TICKS * PLAYERS];
    size_t count = 0;
    stage_t stage = open_stage(world, TOWN, 916, 0);
    for (size_t i = 0; i < PLAYERS; i++)
        add_client(&stage,
                   (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = ids[i * 24 + 51], .radius_m = 120});
    warm_up(&stage);
    for (int i = 0; i < TICKS; i++) {
        publish(&stage);
        for (struct epoll_event ready; ambit_worker_time_ns(stage.worker) < stage.next_tick_ns;) {
            int64_t committed_ns =
                epoll_wait(poller, &ready, 1, 1) == 1 ? poll_client(*(ambit_client_t **)ready.data.ptr) : 0;
            if (committed_ns && count < TICKS * PLAYERS)
                latencies_ms[count++] = (double)(ambit_worker_time_ns(stage.worker) - committed_ns) / 1e6;
        }
    }
    must(count ? 0 : AMBIT_ETIMEOUT, "get a snapshot");
    printf("\"latency_p50_ms\": %.2f, \"latency_p99_ms\": %.2f, \"latency_samples\": %zu",
           quantile(latencies_ms, count, 0.5), quantile(latencies_ms, count, 0.99), count);
    close_stage(&stage);
}

int main(int argc, char **argv) {
    static const world_t worlds[] = {{"default", AMBIT_PROFILE_LARGE, "large"},
                                     {"compact", AMBIT_PROFILE_COMPACT, "compact"}};
    const option_spec_t options[] = {
        {"gateway", "HOST:PORT", "the gateway's address for clients", .text = &gateway},
        {"worker-gateway", "HOST:PORT", "its address for workers", .text = &worker_gateway},
        {0},
    };
    command_spec_t command = {
        .usage = "ambit-bench-libraries [OPTION]...",
        .options = options,
        .description = "Prints medians of CPU per entity, bytes of heap per entity, and latencies."};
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
    putchar('{');
    for (size_t i = 0; i < 2; i++) {
        measure_publishing(&worlds[i]);
        measure_drawing(&worlds[i]);
    }
    measure_latency(&worlds[0]);
    puts("}");
    close(poller);
    return 0;
}
