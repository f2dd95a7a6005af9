// New settings for a gateway whose players stay connected.
#include "grid/vec3.h"
#include "tests/sim/story.h"

enum { FIRST = 100, CROWD = 300 };

static world_settings_t *const world = &fleet.worlds[0];

static void jiggle_crowd(sim_worker_t *worker) {
    jiggle(worker, FIRST, CROWD);
}

static void gather_crowd(double radius_m) {
    stage_with_avatar();
    spawn_ring(W, FIRST, CROWD, 1, radius_m);
    W->on_tick = jiggle_crowd;
    settle();
}

static void retune(void) {
    retune_gateway(G);
    settle();
}

static void assert_stayed_connected(void) {
    ck_assert_uint_eq(gateway_counters(G->core)->clients_resumed, 0);
    ASSERT_STAYS(C, AVATAR, 1, 0);
}

START_TEST(views_follow_each_new_radius_and_margin) {
    gather_crowd(700);
    for (int round = 0; round < 12; round++) {
        world->radius_m = exp(random_between(log(2), log(600)));
        world->exit_margin_m = random_between(0, 40);
        world->subscribe_margin_m = random_between(0, 40);
        retune();
        for (uint64_t id = FIRST; id < FIRST + CROWD; id++) {
            double excess_m = amb_vec3_length(worker_pose(W, id).position) - world->radius_m;
            ck_assert(excess_m > -0.2 || sees(C, id));
            ck_assert(excess_m < world->exit_margin_m + 0.2 || !sees(C, id));
        }
    }
    assert_stayed_connected();
}

START_TEST(entity_within_both_radii_enters_once) {
    stage_with_avatar();
    spawn(W, E, 20, 0);
    settle();
    world->radius_m = 30;
    retune();
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(wider_margin_keeps_what_walks_into_it) {
    stage_with_avatar();
    spawn(W, E, 90, 0);
    settle();
    world->exit_margin_m = 400;
    retune();
    move(W, E, 480, 0);
    settle();
    ck_assert(sees_at(C, E, 480, 0));
}

START_TEST(lower_max_radius_cuts_a_focus_down_until_it_is_raised) {
    stage();
    LOOK(C, disc(0, 0, 500));
    spawn(W, E, 400, 0);
    RUN_UNTIL(sees(C, E));
    world->max_radius_m = 200;
    retune();
    ck_assert(!sees(C, E));
    world->max_radius_m = 600;
    retune();
    ck_assert(sees(C, E));
}

START_TEST(cap_comes_and_goes) {
    gather_crowd(90);
    static const uint32_t CAPS[] = {50, 10, 120, 0};
    for (size_t i = 0; i < sizeof CAPS / sizeof *CAPS; i++) {
        world->max_visible = CAPS[i];
        retune();
        ck_assert_uint_eq(C->journal.present, CAPS[i] ? CAPS[i] : CROWD + 1);
    }
    assert_stayed_connected();
}

static uint64_t updates_in_ticks(int64_t ticks) {
    uint64_t before = client_stats(C).updates_total;
    run_ticks(ticks);
    return client_stats(C).updates_total - before;
}

START_TEST(tiers_come_and_go) {
    gather_crowd(90);
    static const uint32_t INTERVALS[] = {4, 2, 1};
    for (size_t i = 0; i < sizeof INTERVALS / sizeof *INTERVALS; i++) {
        world->tiers[0] = (rate_tier_t){0.5, INTERVALS[i]};
        world->tier_count = INTERVALS[i] > 1;
        retune();
        ck_assert_double_eq_tol((double)updates_in_ticks(40) / CROWD, 40.0 / INTERVALS[i], 1);
    }
}

START_TEST(budget_falls_and_rises_at_once) {
    gather_crowd(90);
    uint64_t unbound = bytes_sent_during(C, 1);
    world->client_budget = 4000;
    retune_gateway(G);
    ck_assert_uint_gt(unbound, 4 * world->client_budget);
    ck_assert_uint_lt(bytes_sent_during(C, 1), 1.3 * world->client_budget);
    world->client_budget = 1 << 20;
    retune_gateway(G);
    ck_assert_uint_gt(bytes_sent_during(C, 1), 0.8 * (double)unbound);
}

START_TEST(worker_that_came_before_its_world_links_once_that_is_added) {
    stage_with_avatar();
    ambit_worker_options_t options = worker_options("second");
    options.world = "annex";
    sim_worker_t *second = add_worker_with(options);
    run_for(1);
    ck_assert(!is_linked(second));
    add_world("annex");
    retune_gateway(G);
    RUN_UNTIL(is_linked(second));
    spawn(second, F, 5, 0);
    ck_assert(sees(join(claims_in_world(PLAYER + 1, "annex")), F));
    assert_stayed_connected();
}

START_TEST(limit_of_clients_turns_nobody_out_and_admits_more_when_raised) {
    fleet.gateway_options.limits.clients = 2;
    stage_with_avatar();
    join(free_claims(PLAYER + 1));
    fleet.gateway_options.limits.clients = 1;
    retune();
    ck_assert_uint_eq(gateway_report(G->core).clients, 2);
    ck_assert(!gateway_admits(G->core));
    fleet.gateway_options.limits.clients = 3;
    retune();
    join(free_claims(PLAYER + 2));
    ck_assert_uint_eq(gateway_report(G->core).clients, 3);
}

START_TEST(longer_resume_lifetime_leaves_no_client_with_a_token_that_has_expired) {
    fleet.gateway_options.limits.resume_lifetime_s = 4;
    sim_gateway_t *other = stage_two_gateways();
    fleet.gateway_options.limits.resume_lifetime_s = 600;
    retune_gateway(G);
    run_for(20);
    kill_gateway(G);
    RUN_UNTIL(gateway_of(C) == other && is_complete(C));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, views_follow_each_new_radius_and_margin);
    tcase_add_test(tests, entity_within_both_radii_enters_once);
    tcase_add_test(tests, wider_margin_keeps_what_walks_into_it);
    tcase_add_test(tests, lower_max_radius_cuts_a_focus_down_until_it_is_raised);
    tcase_add_test(tests, cap_comes_and_goes);
    tcase_add_test(tests, tiers_come_and_go);
    tcase_add_test(tests, budget_falls_and_rises_at_once);
    tcase_add_test(tests, worker_that_came_before_its_world_links_once_that_is_added);
    tcase_add_test(tests, limit_of_clients_turns_nobody_out_and_admits_more_when_raised);
    tcase_add_test(tests, longer_resume_lifetime_leaves_no_client_with_a_token_that_has_expired);
}
