// The walkers of `city` and their clients, with one feature or another, for the benchmark's cliffs. It needs
// a --dev gateway. It says "measuring" once every view is complete, and runs until a signal. Then it stops
// the walkers, checks some views by brute force, and prints one JSON line.
#include "grid/vec3.h"
#include "tools/cli/arguments.h"
#include "tools/cli/clock.h"
#include "tools/cli/credentials.h"
#include "tools/load/walkers.h"

#include <ambit/client.h>
#include <ambit/worker.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    CHECKED_VIEWS = 8,
    JOINS_PER_TICK = 100,
    PATIENCE_TICKS = 2400,
    CHECK_TICKS = 200,
    POLLS_AT_ONCE = 64
};

static const double MARGINS_M = 48, INCUMBENT_SHARE = 0.95, ROUNDING_M = 0.05; // as the manual states them

typedef struct town_options {
    const char *gateway, *worker_gateway;
    uint64_t entities, clients, company, cap, gateway_pid;
    double width_m, radius_m, own_range_m, resting_share;
    bool global, linked, grouped, owned, box;
} town_options_t;

static town_options_t town = {.gateway = "127.0.0.1:7400",
                              .worker_gateway = "127.0.0.1:7401",
                              .entities = 50000,
                              .clients = 2000,
                              .company = 1,
                              .radius_m = LOAD_RADIUS_M};
static walkers_t leaders; // one for each company
static uint64_t *ids;
static ambit_pose_t *poses;
static size_t movers; // the first entities
static ambit_worker_t *worker;
static ambit_client_t **clients;
static size_t client_count;
static int poller, tick;
static double tick_end_s;

static void must(int64_t result, const char *what) {
    if (result >= 0)
        return;
    fprintf(stderr, "ambit-bench-town: cannot %s: %s\n", what, ambit_strerror((int)result));
    exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *items = calloc(count, size);
    must(items ? 0 : AMBIT_ENOMEM, "hold the town");
    return items;
}

// A follower circles its leader at 2 m, so that it is sent on every tick whether it is a child or a root.
static void place(size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t rank = i % town.company;
        poses[i] = leaders.poses[i / town.company];
        if (!rank)
            continue;
        double angle = (double)rank + tick * 0.125;
        ambit_vec3_t offset = {2 * cos(angle), 0, 2 * sin(angle)};
        poses[i].position = town.linked ? offset : amb_vec3_add(poses[i].position, offset);
    }
}

static void dress(size_t i) {
    static const uint64_t group = 1;
    if (town.linked && i % town.company)
        must(ambit_worker_set_parent(worker, ids[i], ids[i - i % town.company], &poses[i]), "make a family");
    if (town.global)
        must(ambit_worker_set_global(worker, ids[i], true), "make an entity global");
    if (town.own_range_m > 0)
        must(ambit_worker_set_range(worker, ids[i], (float)town.own_range_m), "give an entity a range");
    if (town.grouped)
        must(ambit_worker_set_hidden_groups(worker, ids[i], &group, 1), "hide an entity from a group");
    if (town.owned)
        must(ambit_worker_set_owner(worker, ids[i], 1 + i % town.clients), "give an entity an owner");
}

static void build_town(void) {
    scenario_t scenario = scenario_resize("city", 1, (uint32_t)town.entities, 1);
    scenario.width_m = town.width_m > 0 ? town.width_m : scenario.width_m;
    scenario.entities = (uint32_t)((town.entities + town.company - 1) / town.company);
    must(walkers_open(&leaders, &scenario, 1) ? 0 : AMBIT_ENOMEM, "hold the town");
    must(town.clients <= scenario.entities ? 0 : AMBIT_EINVAL, "give each client a company to follow");
    ids = allocate(town.entities, sizeof *ids);
    poses = allocate(town.entities, sizeof *poses);
    clients = allocate(town.clients, sizeof(ambit_client_t *));
    movers = (size_t)((double)town.entities * (1 - town.resting_share));
    for (size_t i = 0; i < town.entities; i++)
        ids[i] = i + 1;
    place(town.entities);

    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = town.worker_gateway;
    options.secret = ambit_dev_secret();
    must(ambit_worker_open(&options, &worker), "start a worker");
    must(ambit_worker_spawn(worker, NULL, ids, NULL, poses, town.entities), "spawn");
    for (size_t i = 0; i < town.entities; i++)
        dress(i);
}

static void watch_socket(void *slot, int descriptor) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = slot};
    must(epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) ? AMBIT_ESYSTEM : 0, "watch a socket");
}

static void add_client(void) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = client_count + 1;
    claims.free_focus = true;
    claims.max_radius_m = (float)town.radius_m;
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key();
    terms.gateways = town.gateway;
    terms.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    must(ambit_token_make(&terms, token, NULL, 0), "make a token");

    double half_m = leaders.scenario.width_m / 2;
    ambit_focus_t focus = {
        .kind = AMBIT_FOCUS_FOLLOW, .entity = ids[client_count * town.company], .radius_m = town.radius_m};
    if (town.box)
        focus =
            (ambit_focus_t){.kind = AMBIT_FOCUS_BOX, .box = {{-half_m, -8, -half_m}, {half_m, 8, half_m}}};
    ambit_client_t **slot = &clients[client_count++];
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.ignored_events = UINT32_MAX;
    options.history = false;
    options.socket_opened = watch_socket;
    options.socket_context = slot;
    must(ambit_client_open(&options, slot), "start a client");
    must(ambit_client_set_foci(*slot, &focus, 1), "set a focus");
}

static void poll_client(ambit_client_t *client) {
    must(ambit_client_poll(client), "keep a client connected");
    for (ambit_client_event_t event; ambit_client_next_event(client, &event);)
        continue;
}

static void run_tick(void) {
    tick_end_s = fmax(tick_end_s, clock_seconds() - 0.025) + 1.0 / LOAD_TICK_RATE;
    ambit_worker_poll(worker);
    for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
        continue;
    if (movers) {
        tick++;
        walkers_step(&leaders);
        place(movers);
        must(ambit_worker_move(worker, ids, poses, movers), "move");
    }
    must(ambit_worker_commit(worker, 0), "commit");
    ambit_worker_flush(worker, 1000); // it fails until the link is up
    // A client that hears nothing must still keep its connection alive.
    for (size_t i = 0; i < client_count; i++)
        poll_client(clients[i]);
    do {
        struct epoll_event ready[POLLS_AT_ONCE];
        int wait_ms = (int)ceil(1000 * fmax(0, tick_end_s - clock_seconds()));
        for (int i = epoll_wait(poller, ready, POLLS_AT_ONCE, wait_ms); i-- > 0;)
            poll_client(*(ambit_client_t **)ready[i].data.ptr);
    } while (clock_seconds() < tick_end_s);
}

static size_t count_held(void) {
    size_t held = 0;
    for (size_t i = 0; i < client_count; i++)
        held += ambit_client_entity_count(clients[i]);
    return held;
}

static bool all_complete(void) {
    for (size_t i = 0; i < client_count; i++)
        if (!ambit_client_view_is_complete(clients[i]) || !ambit_client_entity_count(clients[i]))
            return false;
    return client_count == town.clients;
}

static double gateway_cpu_ns(void) {
    clockid_t clock;
    struct timespec used = {0};
    if (town.gateway_pid &&
        (clock_getcpuclockid((pid_t)town.gateway_pid, &clock) || clock_gettime(clock, &used)))
        must(AMBIT_ESYSTEM, "read the gateway's CPU time");
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

// Returns the gateway's CPU for each enter, from when a client holds a tenth of the town: by then the worker
// has sent it all.
static double join_all(void) {
    double first_ns = 0;
    size_t first_held = 0;
    for (int ticks = 0; !all_complete(); ticks++) {
        must(ticks < PATIENCE_TICKS && !stop_requested() ? 0 : AMBIT_ETIMEOUT, "complete every view");
        for (int i = 0; i < JOINS_PER_TICK && client_count < town.clients; i++)
            add_client();
        run_tick();
        if (!first_held && count_held() >= client_count * town.entities / 10) {
            first_held = count_held();
            first_ns = gateway_cpu_ns();
        }
    }
    return first_held && count_held() > first_held
               ? (gateway_cpu_ns() - first_ns) / (double)(count_held() - first_held)
               : 0;
}

static bool view_is_right(size_t number) {
    ambit_vec3_t center = poses[number * town.company].position;
    double range_m = town.own_range_m > 0 ? town.own_range_m : town.radius_m;
    double furthest_held_m = 0, nearest_absent_m = INFINITY;
    for (size_t i = 0; i < town.entities; i++) {
        bool is_always = town.global || (town.owned && i % town.clients == number);
        ambit_vec3_t root = poses[town.linked ? i - i % town.company : i].position;
        double distance_m = is_always || town.box ? 0 : amb_vec3_distance(root, center);
        ambit_client_entity_t held = {.size = sizeof held};
        if (ambit_client_get_entity(clients[number], ids[i], &held))
            nearest_absent_m = fmin(nearest_absent_m, distance_m);
        else if (amb_vec3_distance(held.local.position, poses[i].position) > ROUNDING_M)
            return false;
        else
            furthest_held_m = fmax(furthest_held_m, distance_m);
    }
    size_t count = ambit_client_entity_count(clients[number]);
    if (furthest_held_m > range_m + MARGINS_M || (town.cap && count > town.cap))
        return false;
    return nearest_absent_m > range_m - ROUNDING_M ||
           (town.cap && count + (town.linked ? town.company : 1) > town.cap &&
            nearest_absent_m > furthest_held_m * INCUMBENT_SHARE - ROUNDING_M);
}

static void check_views(void) {
    movers = 0;
    for (size_t right = 0, ticks = 0; right < CHECKED_VIEWS && right < client_count;) {
        if (view_is_right(right)) {
            right++;
        } else if (ticks++ < CHECK_TICKS) {
            run_tick();
        } else {
            fprintf(stderr, "ambit-bench-town: the view of player %zu is not what the rules say\n",
                    right + 1);
            exit(1);
        }
    }
}

static bool parse(int argc, char **argv, int *status) {
    const option_spec_t options[] = {
        {"gateway", "HOST:PORT", "the gateway's address for clients", .text = &town.gateway},
        {"worker-gateway", "HOST:PORT", "its address for workers", .text = &town.worker_gateway},
        {"gateway-pid", "N", "its process, for the CPU of each enter", .integer = &town.gateway_pid},
        {"entities", "N", "(50,000)", .integer = &town.entities, .min = 1, .max = 1e6},
        {"clients", "N", "(2,000)", .integer = &town.clients, .min = 1, .max = 1e4},
        {"width", "M", "of the town (for city's density)", .number = &town.width_m, .min = 50, .max = 1e6},
        {"radius", "M", "of each focus (120)", .number = &town.radius_m, .min = 1, .max = 1e6},
        {"box", NULL, "each focus is a box around the town", .flag = &town.box},
        {"resting", "SHARE", "of the entities never move (0)", .number = &town.resting_share, .max = 1},
        {"company", "N", "entities walk together (1)", .integer = &town.company, .min = 1, .max = 1000},
        {"linked", NULL, "each company is a family", .flag = &town.linked},
        {"global", NULL, "every entity is global", .flag = &town.global},
        {"own-range", "M", "that every entity has", .number = &town.own_range_m, .min = 1, .max = 1e6},
        {"grouped", NULL, "every entity is hidden from a group that nobody is in", .flag = &town.grouped},
        {"owned", NULL, "the players own the entities, in equal shares", .flag = &town.owned},
        {"cap", "N", "the gateway's world.max_visible, for checking views", .integer = &town.cap},
        {0},
    };
    command_spec_t command = {.usage = "ambit-bench-town [OPTION]...",
                              .options = options,
                              .description = "Runs a worker and its clients until a signal."};
    return arguments_parse(&command, argc, argv, status) && !(*status = require_loopback(town.gateway)) &&
           !(*status = require_loopback(town.worker_gateway));
}

int main(int argc, char **argv) {
    int status;
    if (!parse(argc, argv, &status))
        return status;
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    must((poller = epoll_create1(EPOLL_CLOEXEC)) < 0 ? AMBIT_ESYSTEM : 0, "make an epoll set");
    catch_stop_signals();
    build_town();
    double ns_per_enter = join_all();
    fputs("measuring\n", stderr);
    while (!stop_requested())
        run_tick();
    check_views();
    printf("{\"ns_per_enter\": %.1f, \"mean_view\": %.1f}\n", ns_per_enter,
           (double)count_held() / (double)client_count);
    while (client_count)
        ambit_client_close(clients[--client_count]);
    ambit_worker_close(worker);
    walkers_free(&leaders);
    free(clients);
    free(poses);
    free(ids);
    close(poller);
    return 0;
}
