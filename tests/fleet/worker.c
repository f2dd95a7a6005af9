// One quadrant of the fleet test's world: fleet-worker GATEWAYS QUADRANT CLOCK_FILE [ID]...
// It spawns those ids and its players' avatars, and prints what it holds whenever that changes.
#include <ambit/token.h>
#include <ambit/worker.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ID = 2000, TICK_NS = 50000000 };

static const char WORLD[] = "default";
static volatile sig_atomic_t stopping;

typedef struct quadrant {
    ambit_worker_t *worker;
    const char *clock_file;
    double time_s;
    bool holds[MAX_ID + 1];
    bool changed;
} quadrant_t;

// Circles of 40 m at 10 m/s, around centres strewn over 1,000 m square. world.py has the same formula.
static ambit_pose_t pose_at(uint64_t id, double time_s) {
    double angle = (double)id + time_s / 4;
    return (ambit_pose_t){.position = {(double)(id * 7919 % 1009) - 504 + 40 * cos(angle), (double)(id % 5),
                                       (double)(id * 104729 % 997) - 498 + 40 * sin(angle)}};
}

// The file holds an offset and a rate against Unix time, so that the test can stop the world.
static void read_clock(quadrant_t *quadrant) {
    char line[128], *rest;
    FILE *file = fopen(quadrant->clock_file, "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    (void)fclose(file);
    double offset_s = strtod(line, &rest);
    quadrant->time_s = offset_s + strtod(rest, NULL) * (double)ambit_worker_time_ns(quadrant->worker) / 1e9;
}

static void hold(quadrant_t *quadrant, uint64_t id, bool held) {
    quadrant->holds[id] = held;
    quadrant->changed = true;
}

static void spawn(quadrant_t *quadrant, uint64_t id) {
    ambit_pose_t pose = pose_at(id, quadrant->time_s);
    if (ambit_worker_spawn(quadrant->worker, WORLD, &id, NULL, &pose, 1) == 0)
        hold(quadrant, id, true);
}

static void handle(quadrant_t *quadrant, const ambit_worker_event_t *event) {
    switch (event->type) {
    case AMBIT_WORKER_PLAYER_JOINED:
        spawn(quadrant, event->player);
        (void)ambit_worker_set_avatar(quadrant->worker, WORLD, event->player, event->player);
        break;
    case AMBIT_WORKER_PLAYER_LEFT:
        if (event->entity && ambit_worker_destroy(quadrant->worker, &event->entity, 1) == 0)
            hold(quadrant, event->entity, false);
        break;
    case AMBIT_WORKER_ENTITY_ARRIVED:
    case AMBIT_WORKER_ENTITY_DEPARTED:
        hold(quadrant, event->entity, event->type == AMBIT_WORKER_ENTITY_ARRIVED);
        break;
    default:
        break;
    }
}

static void take_events(quadrant_t *quadrant) {
    for (ambit_worker_event_t event; ambit_worker_next_event(quadrant->worker, &event);)
        handle(quadrant, &event);
}

static void report(quadrant_t *quadrant) {
    ambit_worker_status_t status = {.size = sizeof status};
    (void)ambit_worker_get_status(quadrant->worker, &status);
    printf("{\"taken\": %llu, \"holds\": [", (unsigned long long)status.handovers_taken_total);
    for (int id = 1, count = 0; id <= MAX_ID; id++)
        if (quadrant->holds[id])
            printf("%s%d", count++ ? "," : "", id);
    puts("]}");
    (void)fflush(stdout);
    quadrant->changed = false;
}

static void tick(quadrant_t *quadrant) {
    read_clock(quadrant);
    for (uint64_t id = 1; id <= MAX_ID; id++) {
        if (!quadrant->holds[id])
            continue;
        ambit_pose_t pose = pose_at(id, quadrant->time_s);
        (void)ambit_worker_move(quadrant->worker, &id, &pose, 1);
    }
    (void)ambit_worker_commit(quadrant->worker, 0);
    take_events(quadrant);
    if (quadrant->changed)
        report(quadrant);
}

static void wait_for_tick(quadrant_t *quadrant) {
    int64_t now_ns = ambit_worker_time_ns(quadrant->worker), due_ns = (now_ns / TICK_NS + 1) * TICK_NS;
    for (; now_ns < due_ns; now_ns = ambit_worker_time_ns(quadrant->worker)) {
        ambit_worker_wait(quadrant->worker, (uint32_t)((due_ns - now_ns) / 1000000 + 1));
        take_events(quadrant);
    }
}

static void log_line(void *context, ambit_log_level_t level, const char *text) {
    (void)context, (void)level;
    (void)fprintf(stderr, "%s\n", text);
}

static ambit_worker_t *open_worker(const char *gateways, const char *number) {
    bool east = number[0] & 1, south = number[0] & 2;
    ambit_box_t area = {{east ? 0 : -INFINITY, -INFINITY, south ? 0 : -INFINITY},
                        {east ? INFINITY : 0, INFINITY, south ? INFINITY : 0}};
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = gateways;
    options.name = number;
    options.secret = ambit_dev_secret();
    options.area = &area;
    options.log = log_line;
    ambit_worker_t *worker;
    return ambit_worker_open(&options, &worker) ? NULL : worker;
}

static void stop(int number) {
    (void)number;
    stopping = 1;
}

int main(int argc, char **argv) {
    (void)signal(SIGTERM, stop);
    if (argc < 4)
        return 2;
    quadrant_t quadrant = {.worker = open_worker(argv[1], argv[2]), .clock_file = argv[3]};
    if (!quadrant.worker)
        return EXIT_FAILURE;
    read_clock(&quadrant);
    for (int at = 4; at < argc; at++)
        spawn(&quadrant, strtoull(argv[at], NULL, 10));
    while (!stopping) {
        tick(&quadrant);
        wait_for_tick(&quadrant);
    }
    ambit_worker_close(quadrant.worker);
    return EXIT_SUCCESS;
}
