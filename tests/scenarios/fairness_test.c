// One client cannot take from the others, and a gateway that is short of CPU blames no client.
#include "tests/sim/fleet/neighbours.h"

// The bounds of docs/limits.md.
enum { ALLOWANCE_PER_S = 8192, BURST_S = 4, MAX_WAIT_S = 2, LINGERING_REGIONS = 32768 };
// On the link, an entity without fields costs less than this to send and to take back.
enum { ENTITY_LINK_BYTES = 80 };

static const counters_t *counters(void) {
    return gateway_counters(G->core);
}

// Every step validates every client's view, which is most of what a large plain costs a test.
static void stage_plain(size_t count, double side_m) {
    fleet.step_ns = seconds(0.025);
    stage();
    spawn_plain(count, side_m);
}

static bool has_notice(const sim_client_t *client, const char *words) {
    for (size_t i = 0; i < count_heard(client, AMBIT_CLIENT_NOTICE); i++)
        if (strstr(nth_heard(client, AMBIT_CLIENT_NOTICE, i)->event.text, words))
            return true;
    return false;
}

static void look_and_expect_within(sim_client_t *client, ambit_focus_t focus, double duration_s) {
    LOOK(client, focus);
    run_for(duration_s);
    ck_assert_uint_eq(count_missing(client, focus), 0);
}

START_TEST(greedy_client_makes_no_other_view_wrong_or_late) {
    fleet.gateway_options.limits.entities = 4000;
    stage_plain(20000, 2500);
    add_greedy_client((habit_t)_i, free_claims(GREEDY_PLAYER));
    run_for(1);
    for (int look = 0; look < 10; look++)
        look_and_expect_within(C, random_disc_on_plain(100), 0.4);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NOTICE), 0);
}

// Nothing lingers, so every hop costs the worker all that it brings into view.
START_TEST(greedy_client_costs_a_worker_no_more_than_its_allowance) {
    enum { SECONDS = 4, LARGEST_VIEW = 7000 };
    fleet.worlds[0].region_linger_s = 0;
    stage_plain(30000, 2500);
    add_greedy_client((habit_t)_i, free_claims(GREEDY_PLAYER));
    run_for(2);
    uint64_t before = counters()->worker_bytes_received;
    run_for(SECONDS);
    ck_assert_uint_le(counters()->worker_bytes_received - before,
                      (uint64_t)SECONDS * (ALLOWANCE_PER_S + LARGEST_VIEW / 2) * ENTITY_LINK_BYTES);
}

// A trusted client holds the whole plain, so the hops cost only the hopper's own turns.
START_TEST(hops_among_regions_that_others_hold_are_charged_too) {
    stage_plain(20000, 800);
    ambit_claims_t claims = free_claims(PLAYER + 1);
    claims.trusted = true;
    C = add_client(claims);
    LOOK(C, disc(400, 400, 800));
    RUN_UNTIL(is_complete(C));
    add_greedy_client(HABIT_HOPS, free_claims(GREEDY_PLAYER));
    RUN_WITHIN(10, has_notice(greedy_client(), "changes wait"));
}

START_TEST(last_of_many_hops_takes_effect_within_two_seconds) {
    stage_plain(30000, 2500);
    add_greedy_client(HABIT_HOPS, free_claims(GREEDY_PLAYER));
    RUN_WITHIN(5, has_notice(greedy_client(), "changes wait up to 2 s"));
    calm_greedy_client();
    ambit_focus_t focus = random_disc_on_plain(100);
    LOOK(greedy_client(), focus);
    RUN_WITHIN(MAX_WAIT_S + 0.3, is_complete(greedy_client()));
    ck_assert_uint_eq(count_missing(greedy_client(), focus), 0);
}

START_TEST(following_one_absent_entity_after_another_is_charged_for_the_largest_family) {
    enum { FAMILY = 1024, FREE_FOLLOWS = ALLOWANCE_PER_S * BURST_S / FAMILY };
    stage_servers();
    ambit_claims_t claims = free_claims(PLAYER);
    claims.free_focus = false;
    C = join(claims);
    for (uint64_t id = 1; id <= UINT64_C(2) * FREE_FOLLOWS; id++) {
        ck_assert(id > FREE_FOLLOWS || !count_heard(C, AMBIT_CLIENT_NOTICE));
        LOOK(C, follow(id, 100));
        run_ticks(1);
    }
    ck_assert(has_notice(C, "changes wait"));
}

START_TEST(client_that_teleports_pans_and_zooms_is_never_held_back) {
    stage_plain(40000, 1000); // 1,250 in view
    for (int teleport = 0; teleport < 8; teleport++)
        look_and_expect_within(C, random_disc_on_plain(100), 0.5);
    for (int tick = 0; tick < 40; tick++) { // 400 m/s
        LOOK(C, disc(100 + 20 * tick, 500, 100));
        run_ticks(1);
    }
    for (int tick = 0; tick < 40; tick++) {
        LOOK(C, disc(500, 500, 300 - 10 * abs(tick - 20)));
        run_ticks(1);
    }
    look_and_expect_within(C, random_disc_on_plain(100), 0.3);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NOTICE), 0);
}

START_TEST(trusted_client_is_neither_held_back_nor_cut_down) {
    fleet.gateway_options.limits.entities = _i ? 4000 : 100000;
    stage_plain(20000, 2500);
    ambit_claims_t claims = free_claims(GREEDY_PLAYER);
    claims.trusted = true;
    add_greedy_client(_i ? HABIT_STARES : HABIT_HOPS, claims);
    run_for(BURST_S);
    ck_assert_uint_eq(count_heard(greedy_client(), AMBIT_CLIENT_NOTICE), 0);
}

START_TEST(player_has_32768_lingering_regions_and_takes_none_from_another) {
    enum { SIDE = 256 };
    world_settings_t *world = &fleet.worlds[0];
    world->grid = ambit_grid_uniform(4, true);
    world->exit_margin_m = world->subscribe_margin_m = world->radius_m = 0.5;
    world->region_linger_s = 100;
    stage();
    spawn(W, E, 0, 0);
    sim_client_t *hopper = join(free_claims(GREEDY_PLAYER));
    size_t at_first = gateway_report(G->core).regions;
    for (int jumps = 1; jumps <= 6; jumps++) {
        LOOK(hopper, box(2048 * jumps + 2, 2, 2048 * jumps + 4 * SIDE - 2, 4 * SIDE - 2));
        RUN_WITHIN(MAX_WAIT_S + 0.3, is_complete(hopper));
    }
    ck_assert_uint_eq(gateway_report(G->core).regions, at_first + (size_t)SIDE * SIDE + LINGERING_REGIONS);
    LOOK(C, disc(-5000, 0, 0.5));
    run_for(1);
    ck_assert_uint_eq(gateway_report(G->core).entities, 1);
}

START_TEST(players_lingering_regions_hold_an_eighth_of_the_entity_limit) {
    enum { LIMIT = 8000 };
    fleet.gateway_options.limits.entities = LIMIT;
    stage_plain(20000, 2500);
    for (int teleport = 0; teleport < 8; teleport++)
        look_and_expect_within(C, disc(200 + 300 * teleport, 1000, 100), 0.2);
    look_and_expect_within(C, disc(-5000, 0, 100), 0.2);
    ck_assert_uint_le(gateway_report(G->core).entities, LIMIT / 8);
    ck_assert_uint_gt(gateway_report(G->core).entities, LIMIT / 10);
}

START_TEST(foci_that_fill_the_gateway_are_cut_down_until_there_is_room) {
    enum { COUNT = 3000 };
    stage_with_avatar();
    cramp_gateway(G, COUNT / 2);
    spawn_plain(COUNT, 1000);
    sim_client_t *wide = add_client(free_claims(GREEDY_PLAYER));
    LOOK(wide, disc(500, 500, 800));
    RUN_WITHIN(1, has_notice(wide, "limits.entities"));
    spawn(W, E, -10, 0);
    RUN_WITHIN(0.5, sees(C, E));
    quit_client(wide);
    run_for(1);
    uint64_t refusals = counters()->refusals[REFUSED_entity_limit];
    wide = add_client(free_claims(GREEDY_PLAYER));
    LOOK(wide, disc(500, 500, 800));
    run_for(15);
    ck_assert_uint_eq(counters()->refusals[REFUSED_entity_limit], refusals);
    ck_assert_uint_eq(count_missing(wide, disc(500, 500, 200)), 0);
    cramp_gateway(G, 0);
    RUN_WITHIN(3, wide->journal.present >= COUNT);
}

START_TEST(one_disc_on_more_than_the_gateway_can_hold_is_dropped_and_families_count_whole) {
    enum { FAMILIES = 20, MEMBERS = 100, FIRST = 1000 };
    fleet.gateway_options.limits.entities = FAMILIES * MEMBERS / 2;
    stage_with_avatar();
    for (uint64_t id = FIRST; id < FIRST + FAMILIES * MEMBERS; id++)
        if (id % MEMBERS)
            spawn_child(W, id, id - id % MEMBERS, 0, 0);
        else
            spawn(W, id, 5000, 0);
    sim_client_t *other = add_client(free_claims(GREEDY_PLAYER));
    LOOK(other, disc(5000, 0, 100));
    RUN_WITHIN(1, has_notice(other, "limits.entities"));
    spawn(W, E, 10, 0);
    RUN_WITHIN(0.6, sees(C, E));
}

static void stage_crowd(void) {
    stage_servers();
    C = add_crowd_and_watcher(PLAYER);
}

// Returns how many snapshots the client got.
static uint64_t expect_whole_snapshots_for(double duration_s) {
    uint64_t before = C->journal.snapshots, deferred = counters()->updates_deferred;
    for (int64_t end_ns = fleet.now_ns + seconds(duration_s); fleet.now_ns < end_ns; fleet_step())
        REQUIRE(sees_crowd_whole(C), "a snapshot was not whole");
    ck_assert_uint_eq(counters()->updates_deferred, deferred);
    ck_assert_uint_eq(counters()->client_packets_lost, 0);
    return C->journal.snapshots - before;
}

START_TEST(gateway_with_long_ticks_sends_whole_snapshots_less_often) {
    static const double TICKS_S[] = {0.08, 0.2, 0.35, 0.5};
    fleet.weather.delay_s = _i % 2 ? 0.1 : 0.01;
    stage_crowd();
    G->tick_s = TICKS_S[_i];
    ck_assert_double_ge((double)expect_whole_snapshots_for(10), 10 / G->tick_s - 2);
    G->tick_s = 0;
    ck_assert_uint_ge(expect_whole_snapshots_for(3), 45);
}

START_TEST(late_tick_gets_the_bytes_of_the_ticks_that_it_stands_for) {
    enum { BUDGET = 20000, SECONDS = 4 };
    fleet.worlds[0].client_budget = BUDGET;
    stage();
    G->tick_s = 0.2;
    spawn_ring(W, PLAIN_IDS, 10000, 0, 90);
    run_for(1);
    uint64_t bytes_per_s = bytes_sent_during(C, SECONDS) / SECONDS;
    ck_assert_uint_gt(bytes_per_s, BUDGET * 8 / 10);
    ck_assert_uint_lt(bytes_per_s, BUDGET * 11 / 10);
}

START_TEST(stalled_gateway_reads_before_it_counts_anybody_as_silent) {
    fleet.gateway_options.limits.worker_timeout_s = 1.2;
    stage_crowd();
    for (int stall = 0; stall < 5; stall++) {
        run_for(0.01 * stall);
        stall_gateway(G, 1.5);
        expect_whole_snapshots_for(1.47);
        uint64_t payloads = C->down.payloads;
        expect_whole_snapshots_for(1);
        ck_assert_uint_ge(C->down.payloads - payloads, 40);
    }
    ck_assert_uint_eq(counters()->workers_lost, 0);
}

START_TEST(acks_that_the_gateways_own_socket_drops_are_not_loss) {
    stage_crowd();
    for (int round = 0; round < 3; round++) {
        G->socket_buffer_packets = 0;
        ck_assert_uint_ge(expect_whole_snapshots_for(2), 38);
        G->socket_buffer_packets = 100;
        expect_whole_snapshots_for(1);
    }
}

// As if somebody flooded the socket.
static void overflow_for(double duration_s) {
    for (int64_t end_ns = fleet.now_ns + seconds(duration_s); fleet.now_ns < end_ns; fleet_step())
        G->overflowed = true;
}

START_TEST(client_whose_packets_the_gateway_drops_gets_twice_its_timeout) {
    enum { TIMEOUT_S = 10 };
    stage();
    C->paused = true;
    overflow_for(2 * TIMEOUT_S - 1);
    ck_assert_uint_eq(gateway_report(G->core).clients, 1);
    overflow_for(1.5);
    ck_assert_uint_eq(gateway_report(G->core).clients, 0);
}

START_TEST(real_congestion_lowers_the_budget_of_a_gateway_that_is_short_of_cpu) {
    fleet.worlds[0].client_budget = 100000; // loss alone takes the budget no lower than a 32nd of this
    stage_crowd();
    G->tick_s = 0.2;
    uint64_t clear_bytes_per_s = bytes_sent_during(C, 4) / 4;
    if (_i)
        C->down.weather.loss = 0.4;
    else
        C->down.weather.bytes_per_s = (double)clear_bytes_per_s / 2;
    overflow_for(10);
    uint64_t before = C->down.bytes;
    for (int second = 0; second < 40; second++) {
        overflow_for(1);
        ck_assert_int_lt(C->down.busy_until_ns - fleet.now_ns, seconds(1.5));
    }
    ck_assert_uint_lt((C->down.bytes - before) / 40, clear_bytes_per_s * 7 / 10);
}

START_TEST(budget_comes_back_on_a_path_that_has_grown_longer) {
    stage_crowd();
    G->tick_s = _i ? 0.2 : 0;
    set_weather(C, (weather_t){.delay_s = 0.25, .jitter_s = 0.03});
    run_for(90);
    uint64_t deferred = counters()->updates_deferred;
    run_for(5);
    ck_assert_uint_eq(counters()->updates_deferred, deferred);
}

void add_tests(TCase *tests) {
    cap_memory_and_time(2048, 120);
    use_fleet(tests);
    tcase_add_loop_test(tests, greedy_client_makes_no_other_view_wrong_or_late, 0, HABITS);
    tcase_add_loop_test(tests, greedy_client_costs_a_worker_no_more_than_its_allowance, 0, HABIT_STARES);
    tcase_add_test(tests, hops_among_regions_that_others_hold_are_charged_too);
    tcase_add_test(tests, last_of_many_hops_takes_effect_within_two_seconds);
    tcase_add_test(tests, following_one_absent_entity_after_another_is_charged_for_the_largest_family);
    tcase_add_test(tests, client_that_teleports_pans_and_zooms_is_never_held_back);
    tcase_add_loop_test(tests, trusted_client_is_neither_held_back_nor_cut_down, 0, 2);
    tcase_add_test(tests, player_has_32768_lingering_regions_and_takes_none_from_another);
    tcase_add_test(tests, players_lingering_regions_hold_an_eighth_of_the_entity_limit);
    tcase_add_test(tests, foci_that_fill_the_gateway_are_cut_down_until_there_is_room);
    tcase_add_test(tests, one_disc_on_more_than_the_gateway_can_hold_is_dropped_and_families_count_whole);
    tcase_add_loop_test(tests, gateway_with_long_ticks_sends_whole_snapshots_less_often, 0, 4);
    tcase_add_test(tests, late_tick_gets_the_bytes_of_the_ticks_that_it_stands_for);
    tcase_add_test(tests, stalled_gateway_reads_before_it_counts_anybody_as_silent);
    tcase_add_test(tests, acks_that_the_gateways_own_socket_drops_are_not_loss);
    tcase_add_test(tests, client_whose_packets_the_gateway_drops_gets_twice_its_timeout);
    tcase_add_loop_test(tests, real_congestion_lowers_the_budget_of_a_gateway_that_is_short_of_cpu, 0, 2);
    tcase_add_loop_test(tests, budget_comes_back_on_a_path_that_has_grown_longer, 0, 2);
}
