// A world and its fleet grow together, from 16 gateways to 64, and what each gateway holds and hears stays
// level. Each gateway comes with a square of ground, its resting entities and its walking players, who log in
// at random. AMBIT_PLAYERS_EACH sets the players, and has each run print a line of JSON for the benchmark.
#include "tests/sim/story.h"

enum { GATEWAYS_PER_WORKER = 8, ENTITIES_PER_PLAYER = 4, SPEED_M_S = 5, MEASURED_S = 16 };
static const double GROUND_PER_PLAYER_M2 = 25000;

typedef struct walker {
    double x, z, heading;
} walker_t;

// For one gateway, on average. Bytes are for a second.
typedef struct figures {
    double held, most_held; // as multiples of its own square's entities
    double most_clients;    // as a multiple of the mean
    double roster_in, roster_out, links_in;
    double moves; // of a player in a minute
} figures_t;

static AMB_ARRAY(walker_t) walkers;
static double width_m;

static void build(size_t gateways, size_t players_each) {
    fleet.step_ns = seconds(0.1);
    fleet.worlds[0] = world_settings_defaults();
    fleet.worlds[0].tick_rate = 2;
    width_m = sqrt(GROUND_PER_PLAYER_M2 * (double)(gateways * players_each));
    for (size_t i = 0; i < gateways; i++)
        add_gateway();
    size_t workers = gateways / GATEWAYS_PER_WORKER, id = 0;
    for (size_t i = 0; i < workers; i++) {
        char name[32];
        snprintf(name, sizeof name, "strip%zu", i);
        sim_worker_t *worker = add_worker(name);
        RUN_UNTIL(is_linked(worker));
        for (size_t n = 0; n < GATEWAYS_PER_WORKER * ENTITIES_PER_PLAYER * players_each; n++)
            spawn(worker, ++id, width_m * ((double)i + random_between(0, 1)) / (double)workers,
                  random_between(0, width_m));
    }
    run_for(2);
    for (size_t i = 0; i < gateways * players_each; i++) {
        add_client_with(free_claims(i + 1), fleet.gateways.items[random_below(gateways)],
                        ambit_client_defaults());
        walker_t walker = {.x = random_between(0, width_m)};
        walker.z = random_between(0, width_m);
        walker.heading = random_between(-M_PI, M_PI);
        APPEND(&walkers, walker);
    }
}

static void walk_for(int duration_s) {
    for (; duration_s > 0; duration_s -= 2, run_for(2)) {
        for (size_t i = 0; i < walkers.count; i++) {
            walker_t *walker = &walkers.items[i];
            bool is_outside = fmin(walker->x, walker->z) < 0 || fmax(walker->x, walker->z) > width_m;
            walker->heading = is_outside ? atan2(width_m / 2 - walker->z, width_m / 2 - walker->x)
                                         : walker->heading + random_between(-0.4, 0.4);
            walker->x += 2 * SPEED_M_S * cos(walker->heading);
            walker->z += 2 * SPEED_M_S * sin(walker->heading);
            LOOK(fleet.clients.items[i], disc(walker->x, walker->z, fleet.worlds[0].radius_m));
        }
    }
}

static void add_counters(figures_t *figures, double sign) {
    double per_second = sign / MEASURED_S / (double)fleet.gateways.count;
    for (size_t i = 0; i < fleet.gateways.count; i++) {
        const counters_t *counters = gateway_counters(fleet.gateways.items[i]->core);
        figures->roster_in += per_second * (double)counters->roster_bytes_received;
        figures->roster_out += per_second * (double)counters->roster_bytes_sent;
        figures->links_in += per_second * (double)counters->worker_bytes_received;
        figures->moves += sign * 60 / MEASURED_S * (double)counters->clients_placed / (double)walkers.count;
    }
}

static figures_t measure(size_t gateways, size_t players_each) {
    fleet_begin(1);
    build(gateways, players_each);
    walk_for(56);
    figures_t figures = {0};
    add_counters(&figures, -1);
    walk_for(MEASURED_S);
    add_counters(&figures, 1);
    for (size_t i = 0; i < gateways; i++) {
        gateway_report_t report = gateway_report(fleet.gateways.items[i]->core);
        double held = (double)report.entities / ENTITIES_PER_PLAYER / (double)players_each;
        figures.held += held / (double)gateways;
        figures.most_held = fmax(figures.most_held, held);
        figures.most_clients = fmax(figures.most_clients, (double)report.clients / (double)players_each);
    }
    for (size_t i = 0; i < fleet.clients.count; i++)
        ck_assert(!fleet.clients.items[i]->journal.closed);
    if (getenv("AMBIT_PLAYERS_EACH"))
        printf("{\"gateways\": %zu, \"workers\": %zu, \"players\": %zu, \"side_m\": %.0f, \"held\": %.3f, "
               "\"most_held\": %.3f, \"most_clients\": %.3f, \"roster_in\": %.0f, \"roster_out\": %.0f, "
               "\"links_in\": %.0f, \"moves\": %.3f}\n",
               gateways, fleet.workers.count, walkers.count, width_m / sqrt((double)gateways), figures.held,
               figures.most_held, figures.most_clients, figures.roster_in, figures.roster_out,
               figures.links_in, figures.moves);
    fflush(stdout);
    amb_array_free(&walkers);
    fleet_end();
    return figures;
}

START_TEST(each_of_64_gateways_holds_and_hears_what_each_of_16_does) {
    const char *asked = getenv("AMBIT_PLAYERS_EACH");
    size_t players_each = asked ? strtoul(asked, NULL, 10) : 8;
    figures_t small = measure(16, players_each), large = measure(64, players_each);
    ck_assert_double_gt(small.held, 1);
    ck_assert_double_lt(large.held, 1.25 * small.held);
    ck_assert_double_lt(large.most_held, 1.5 * small.most_held);
    ck_assert_double_gt(small.roster_in, 0);
    ck_assert_double_lt(large.roster_in, 1.25 * small.roster_in);
    ck_assert_double_lt(large.roster_out, 1.25 * small.roster_out);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_of_64_gateways_holds_and_hears_what_each_of_16_does);
}
