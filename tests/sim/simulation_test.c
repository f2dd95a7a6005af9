// Random games on random worlds, checked against a brute-force model: storms of change, each followed by a
// rest. AMBIT_SEED is the first seed and AMBIT_SEEDS how many to run. Seeds take the kinds of trial in turn,
// unless AMBIT_TRIAL names one, counted from 0. Half of those with faults have wrong clocks too, unless
// AMBIT_WRONG_CLOCKS is 0 or 1. In a fifth of the seeds workers retire, unless AMBIT_RETIREMENTS is 0 or 1.
// AMBIT_VERBOSE=1 prints all that happens. The trials of fairness are slower: eight, and one more for every
// 64 seeds, or else AMBIT_FAIRNESS_SEEDS.
#include "tests/sim/model/agreement.h"

#include "tests/sim/model/clock_faults.h"
#include "tests/sim/model/entity_game.h"
#include "tests/sim/model/fairness.h"
#include "tests/sim/model/faults.h"
#include "tests/sim/model/heard.h"
#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/placed.h"
#include "tests/sim/model/player_game.h"
#include "tests/sim/model/retirements.h"
#include "tests/sim/model/rewinds.h"
#include "tests/sim/model/sent.h"
#include "tests/sim/model/stays.h"
#include "tests/support/suite.h"

enum { QUICK_SEEDS = 48, STORMS = 3, QUICK_FAIRNESS_SEEDS = 8, SEEDS_PER_FAIRNESS_TRIAL = 64 };
static const double STEADY_S = 1.5, PATIENCE_S = 90;

typedef enum trial { ONE_WORKER, FLEET, FAULTS, FAILED_ALLOCATIONS, TRIALS } trial_t;

typedef void (*deed_t)(sim_worker_t *worker);

static trial_t trial;
static bool storming, workers_retire;
static bool holds_still; // players keep their foci and groups, so that more events are surely for them
static double busyness;  // changes a tick and worker, on average

#define PICK(type, ...) ((type[]){__VA_ARGS__}[random_below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static void choose_world(void) {
    world_settings_t *world = &fleet.worlds[0];
    world->profile = PICK(ambit_profile_t, AMBIT_PROFILE_LARGE, AMBIT_PROFILE_LARGE, AMBIT_PROFILE_COMPACT);
    world->codec = PICK(amb_codec_t, AMB_CODEC_CELL, AMB_CODEC_CELL, AMB_CODEC_EXACT, AMB_CODEC_SOURCE);
    world->resolution_m = PICK(double, 0.001, 0.01, 0.25);
    world->rotation = (ambit_rotation_t)(AMBIT_ROTATION_NONE + random_below(4));
    world->rotation_bits = PICK(uint32_t, 8, 12, 16);
    double edge_m = PICK(double, 64, 64, 40.1, 300);
    world->grid = ambit_grid_uniform(edge_m, chance(0.6));
    world->grid.offset.x = PICK(double, 0, 0, -20.5);
    world->max_radius_m = 250;
    world->max_visible = PICK(uint32_t, 0, 0, 0, 10);
    world->client_budget = PICK(uint32_t, world->client_budget, world->client_budget, 8000);
    world->tiers[0] = (rate_tier_t){40, 2};
    world->tiers[1] = (rate_tier_t){80, 5};
    world->tier_count = PICK(uint32_t, 0, 0, 2);

    double band_border_m = edge_m * -(double)AMBIT_CELL_MIN;
    double x = world->profile == AMBIT_PROFILE_COMPACT
                   ? PICK(double, 0, 3000)
                   : PICK(double, 0, -1e5, band_border_m, -band_border_m, 1e9);
    truth.origin = (ambit_vec3_t){x, PICK(double, 0, 0, x), 0};
    truth.origin.z = PICK(double, 0, -x);
    trace("profile %d codec %d rotation %d edge %g planar %d cap %u budget %u tiers %u origin %g",
          world->profile, world->codec, world->rotation, edge_m, world->grid.planar, world->max_visible,
          world->client_budget, world->tier_count, x);
}

static void choose_network(void) {
    fleet.weather.loss = PICK(double, 0, 0.05, 0.2, 0.3);
    fleet.weather.duplication = PICK(double, 0, 0.1);
    fleet.weather.reordering = PICK(double, 0, 0.1, 0.4);
    fleet.weather.delay_s = PICK(double, 0, 0.02, 0.1);
    fleet.weather.jitter_s = PICK(double, 0, 0.06);
    fleet.gateway_options.first_tick = PICK(uint32_t, 0, UINT32_MAX - 100, UINT16_MAX - 100);
    fleet.gateway_options.portable_kernel = chance(0.3);
    fleet.gateway_options.threads = PICK(unsigned, 1, 3);
}

static size_t how_many(double average) {
    size_t count = 0;
    while (chance(average / (average + 1)))
        count++;
    return count;
}

static void play_tick(sim_worker_t *worker) {
    if (!storming || has_left_the_game(worker))
        return;
    deed_t change_seat = holds_still ? send_a_player_away : change_a_seat;
    // Before the changes, so that an entity may move, emit and be destroyed in one tick.
    move_entities(worker);
    for (size_t i = how_many(busyness); i; i--)
        PICK(deed_t, spawn_at_random, spawn_at_random, change_an_entity, change_an_entity, change_an_entity,
             change_an_entity, change_an_entity, change_an_entity, emit_at_random, emit_at_random,
             emit_at_random, fire_at_random, change_seat, change_seat)
    (worker);
    if (chance(0.1 * busyness))
        hand_over_at_random(worker);
    for (uint64_t id = 1; id <= IDS; id++)
        if (truth.entities[id].holder == worker)
            record_entity(id);
    record_seats(worker);
    revise_deaths();
    heard_end_tick(worker);
}

static void add_game_worker(const char *name) {
    ambit_worker_options_t options = worker_options(name);
    options.event_history_s = truth.forgetful ? 1 : options.event_history_s;
    options.max_rewind_s = fleet.seed % 3 ? 0 : MAX_REWIND_S;
    sim_worker_t *worker = add_worker_with(options);
    choose_clock(worker);
    declare_instances(worker);
    worker->on_tick = play_tick;
    worker->on_event = note_worker_event;
    worker->next_tick_ns = (int64_t)random_below((size_t)worker->period_ns);
    for (size_t i = 0; i < fleet.gateways.count; i++) {
        wiring_t *wires = wiring(worker, fleet.gateways.items[i]);
        wires->delay_s = PICK(double, 0, 0, 0.03);
        wires->jitter_s = PICK(double, 0, 0, 0.08);
        wires->choppy = chance(0.3);
    }
}

static void check_step(void) {
    stays_update();
    sent_check_inputs();
}

static void build_fleet(void) {
    static const char *const NAMES[WORKERS] = {"w0", "w1", "w2"};
    choose_world();
    choose_network();
    choose_kind_rules();
    choose_placement();
    truth.faulty = trial >= FAULTS;
    truth.forgetful = chance(0.1);
    truth.skew_ns = seconds(trial == ONE_WORKER ? 0 : trial == FLEET ? 0.5 : 30);
    for (size_t i = 1 + random_below(trial == ONE_WORKER ? 2 : 3); i; i--)
        add_gateway();
    size_t workers = trial == ONE_WORKER ? 1 : trial == FLEET ? 2 + random_below(2) : 1 + random_below(3);
    for (size_t i = 0; i < workers && i < WORKERS; i++)
        add_game_worker(NAMES[i]);
    settle();
    for (uint64_t player = 1; player <= PLAYERS; player++)
        log_in(player);
    fleet.after_step = check_step;
}

static void storm(double duration_s, double changes_a_tick) {
    trace("STORM");
    storming = true;
    holds_still = truth.rested_ns && chance(0.5);
    busyness = changes_a_tick / (double)fleet.workers.count;
    double faults_a_step = PICK(double, 0.005, 0.005, 0.015);
    for (int64_t end_ns = fleet.now_ns + seconds(duration_s); fleet.now_ns < end_ns; fleet_step()) {
        heal_what_is_due();
        restart_the_retired();
        if (workers_retire && chance(0.01))
            retire_at_random();
        if (chance(0.002))
            disturb_a_client();
        if (fleet.clocks_are_wrong && chance(0.005))
            disturb_a_clock();
        if (truth.faulty && chance(faults_a_step))
            disturb_a_server(trial == FAILED_ALLOCATIONS);
        if (truth.faulty)
            vary_cpu_at_random();
        else
            finish_handovers();
        act_at_random(1 + random_below(PLAYERS), holds_still);
    }
    storming = false;
    give_cpu_back();
    heal_everything();
}

static uint64_t poses_sent(void) {
    uint64_t poses = 0;
    for (size_t i = 0; i < fleet.gateways.count; i++)
        poses += gateway_counters(fleet.gateways.items[i]->core)->updates_sent;
    return poses;
}

// The weather goes on: views must converge in spite of it.
static void rest(void) {
    trace("REST");
    int64_t start_ns = fleet.now_ns;
    if (truth.faulty)
        run_for(fleet.gateway_options.limits.worker_timeout_s + fleet.worlds[0].worker_grace_s);
    for (int64_t agreed_ns = fleet.now_ns; fleet.now_ns - agreed_ns < seconds(STEADY_S);) {
        uint64_t poses_before = poses_sent();
        run_for(0.25);
        finish_handovers();
        for (uint64_t player = 1; player <= PLAYERS; player++)
            log_in_if_closed(player);
        const char *complaint = disagreement();
        complaint = complaint                      ? complaint
                    : poses_sent() != poses_before ? "resting entities cost poses"
                                                   : NULL;
        REQUIRE(!complaint || fleet.now_ns - start_ns < seconds(PATIENCE_S), "%s", complaint);
        agreed_ns = complaint ? fleet.now_ns : agreed_ns;
    }
    sent_check_losses();
    heard_mark_rest();
    truth.crashed = truth.cramped = false;
    truth.rested_ns = fleet.now_ns;
    truth.rested_unix_ns = fleet_unix_ns();
}

// In a resting world the model knows what a complete view holds, and which entities make a family.
static void look_elsewhere(uint64_t player) {
    const sim_client_t *client = truth.players[player].client;
    size_t completions = 0, first_news = client->journal.news.count;
    choose_foci(player);
    for (int64_t end_ns = fleet.now_ns + seconds(2); fleet.now_ns < end_ns && !completions;) {
        fleet_step();
        for (; first_news < client->journal.news.count; first_news++)
            completions += client->journal.news.items[first_news].event.type == AMBIT_CLIENT_VIEW_COMPLETE;
        const char *complaint = completions ? missing_from_view(player) : split_family(player);
        REQUIRE(!complaint || has_any_cap(), "%s", complaint);
    }
}

static void retune(void) {
    world_settings_t *world = &fleet.worlds[0];
    world->radius_m = PICK(double, 40, 100, 180);
    world->exit_margin_m = PICK(double, 2, 10, 30);
    world->max_visible = PICK(uint32_t, 0, 0, 10, 20);
    world->tier_count = PICK(uint32_t, 0, 1, 2);
    trace("RETUNE: radius %g margin %g cap %u tiers %u", world->radius_m, world->exit_margin_m,
          world->max_visible, world->tier_count);
    for (size_t i = 0; i < fleet.gateways.count; i++)
        if (fleet.gateways.items[i]->core)
            retune_gateway(fleet.gateways.items[i]);
    rest();
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void play_seed(uint64_t seed) {
    trial = (trial_t)(setting("AMBIT_TRIAL", seed) % TRIALS);
    fleet_begin(seed);
    fleet.clocks_are_wrong = setting("AMBIT_WRONG_CLOCKS", trial >= FAULTS && seed / TRIALS % 2);
    workers_retire = setting("AMBIT_RETIREMENTS", seed % 5 == 3);
    build_fleet();
    storm(1, 10);
    for (int i = 0; i < STORMS; i++) {
        double duration_s = random_between(1, truth.faulty ? 14 : 6);
        storm(duration_s, PICK(double, 0.3, 2, 6));
        rest();
        if (chance(0.05))
            retune();
        if (plays_with_kinds() && chance(0.3)) {
            choose_kind_rules();
            rest();
        }
        require_drawing_at_rest();
        if (chance(0.5))
            look_elsewhere(1 + random_below(PLAYERS));
    }
    workers_retire = false; // the last check gives each worker an entity to keep
    if (finish_retirements())
        storm(1, 6);
    rest();
    if (seed % 5 == 0) {
        require_placement_to_end();
        rest();
    }
    require_drawing_in_motion();
    fleet_end();
    heard_free();
    sent_free();
    stays_free();
    truth_free();
}

START_TEST(fleet_agrees_with_the_model) {
    play_seed(setting("AMBIT_SEED", 1) + (uint64_t)_i);
}

START_TEST(a_seat_given_up_to_a_dead_worker_is_made_anew) {
    play_seed(1266);
}

START_TEST(an_input_of_a_lost_seat_does_not_follow_those_of_the_new_seat) {
    play_seed(11175);
}

START_TEST(a_client_that_moves_without_its_lost_holders_events_is_told) {
    play_seed(4986);
}

START_TEST(a_seat_that_came_back_loses_no_message_when_it_leaves_again) {
    play_seed(7978);
}

START_TEST(a_lost_seat_is_not_made_anew_beside_a_later_login_to_another_world) {
    play_seed(10583);
}

START_TEST(an_event_of_the_next_world_is_no_part_of_a_departure) {
    play_seed(7730);
}

START_TEST(a_player_draws_on_while_placement_moves_it) {
    play_seed(12567);
}

START_TEST(no_client_pays_for_another_or_for_a_late_gateway) {
    fleet_begin(setting("AMBIT_SEED", 1) + (uint64_t)_i);
    play_fairness_trial();
    fleet_end();
}

void add_tests(TCase *tests) {
    int fairness_seeds =
        QUICK_FAIRNESS_SEEDS + (int)setting("AMBIT_SEEDS", QUICK_SEEDS) / SEEDS_PER_FAIRNESS_TRIAL;
    tcase_add_loop_test(tests, no_client_pays_for_another_or_for_a_late_gateway, 0,
                        (int)setting("AMBIT_FAIRNESS_SEEDS", (uint64_t)fairness_seeds));
    tcase_add_test(tests, a_seat_given_up_to_a_dead_worker_is_made_anew);
    tcase_add_test(tests, an_input_of_a_lost_seat_does_not_follow_those_of_the_new_seat);
    tcase_add_test(tests, a_client_that_moves_without_its_lost_holders_events_is_told);
    tcase_add_test(tests, a_seat_that_came_back_loses_no_message_when_it_leaves_again);
    tcase_add_test(tests, a_lost_seat_is_not_made_anew_beside_a_later_login_to_another_world);
    tcase_add_test(tests, an_event_of_the_next_world_is_no_part_of_a_departure);
    tcase_add_test(tests, a_player_draws_on_while_placement_moves_it);
    tcase_add_loop_test(tests, fleet_agrees_with_the_model, 0, (int)setting("AMBIT_SEEDS", QUICK_SEEDS));
}
