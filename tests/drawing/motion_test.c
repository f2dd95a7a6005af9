// How movement is drawn: teleports, parents, endings, rests, rates and jitter.
#include "tests/drawing/film/film.h"

static double start_x, speed;

static ambit_vec3_t along_x(double time_s) {
    return at(start_x + speed * time_s, 0);
}

static void launch(uint64_t id, double x, double speed_m_per_s) {
    start_x = x;
    speed = speed_m_per_s;
    if (!ambit_worker_holds(W->api, id))
        spawn(W, id, x, 0);
    drive(id, along_x);
}

static void stage_and_film(void) {
    stage();
    start_filming();
}

static double last_x(uint64_t id) {
    return end_of_shots(id)[-1].absolute.x;
}

// Shown time runs from a tenth slow to a twentieth fast; the rest is for the codec's step.
#define ASSERT_STEADY(id)                                                                                    \
    ck_assert_msg(drawn_speeds(id).least > 0.87 * speed && drawn_speeds(id).most < 1.08 * speed,             \
                  "drawn at %.2f to %.2f m/s, not %.2f", drawn_speeds(id).least, drawn_speeds(id).most,      \
                  speed)

START_TEST(a_teleport_is_never_drawn_as_travel) {
    stage_and_film();
    launch(E, -45, _i % 2 ? -0.1 : 0);
    run_for(2);
    C->down.drop_next = (uint32_t)_i / 2;
    MUST(ambit_worker_teleport(W->api, &(uint64_t){E}, &(ambit_pose_t){.position = at(45, 0)}, 1));
    launch(E, 45, -speed);
    run_for(2);
    EACH_SHOT(shot, E)
    REQUIRE(fabs(shot->absolute.x) > 44.99, "drawn at %.2f", shot->absolute.x);
    ck_assert_double_gt(last_x(E), 0);
}
END_TEST

START_TEST(a_rider_that_gets_off_and_on_stays_where_it_is) {
    stage_and_film();
    spawn(W, F, 5000, 0);
    spawn_child(W, E, F, 1, 0);
    LOOK(C, disc(5000, 0, 100));
    run_for(2);
    C->down.drop_next = (uint32_t)_i;
    MUST(ambit_worker_set_parent(W->api, E, 0, NULL));
    RUN_UNTIL(!seen(C, E)->parent);
    run_for(1);
    MUST(ambit_worker_set_parent(W->api, E, F, NULL));
    run_for(1);
    EACH_SHOT(shot, E)
    REQUIRE(fabs(shot->absolute.x - 5001) < 1e-9, "drawn at %.3f", shot->absolute.x);
    ASSERT_STAYS(C, E, 1, 0);
}
END_TEST

START_TEST(a_rider_moves_with_its_carrier_and_gets_on_and_off_without_a_jump) {
    stage_and_film();
    launch(F, -80, 20);
    spawn(W, E, -40, 3);
    run_for(2);
    cut();
    MUST(ambit_worker_set_parent(W->api, E, F, NULL));
    run_for(1);
    size_t aboard = film.frames;
    run_for(2);
    const shot_t *rider = film.reels[E].shots.items, *carrier = film.reels[F].shots.items;
    for (size_t i = aboard; i < film.frames; i++)
        REQUIRE(fabs(rider[i].absolute.x - carrier[i].absolute.x -
                     (rider[aboard].absolute.x - carrier[aboard].absolute.x)) < 1e-9,
                "the rider slides");
    MUST(ambit_worker_set_parent(W->api, E, 0, NULL));
    run_for(1);
    ck_assert_double_gt(drawn_speeds(E).least, -0.1);
    ck_assert_double_lt(drawn_speeds(E).most, 1.08 * speed);
    ck_assert_double_gt(last_x(E), 15);
}
END_TEST

START_TEST(a_projectile_is_drawn_all_the_way) {
    stage_servers();
    ambit_client_options_t options = ambit_client_defaults();
    options.min_delay_s = 0.1;
    C = add_client_with(free_claims(PLAYER), NULL, options);
    LOOK(C, disc(0, 0, 100));
    settle();
    start_filming();
    launch(E, 0, 100);
    RUN_UNTIL(worker_pose(W, E).position.x >= 44);
    move(W, E, 50, 0);
    destroy(W, E);
    RUN_UNTIL(!sees(C, E));
    ck_assert_double_lt(last_x(E), 45);
    run_for(1);
    ck_assert_double_eq_tol(last_x(E), 50, 1e-9);
    ck_assert_double_ge(drawn_speeds(E).least, 0);
    ck_assert_double_lt(drawn_speeds(E).most, 130);
    ck_assert_int_lt(end_of_shots(E)[-1].at_ns, fleet.now_ns - seconds(0.8));
}
END_TEST

START_TEST(an_id_that_is_used_again_does_not_slide_in) {
    stage_and_film();
    spawn(W, E, -20, 0);
    run_for(1);
    destroy(W, E);
    spawn(W, E, 20, 0);
    run_for(1);
    EACH_SHOT(shot, E)
    REQUIRE(fabs(shot->absolute.x) == 20, "drawn at %.2f", shot->absolute.x);
    ck_assert_double_eq(last_x(E), 20);
}
END_TEST

START_TEST(a_hidden_entity_is_drawn_no_more) {
    stage_and_film();
    launch(E, 0, 5);
    run_for(1);
    hide_from(W, E, PLAYER);
    RUN_UNTIL(!sees(C, E));
    run_for(1);
    ck_assert_int_lt(end_of_shots(E)[-1].at_ns, fleet.now_ns - seconds(1));
}
END_TEST

START_TEST(stopping_and_starting_are_drawn_where_and_when_they_happen) {
    stage_and_film();
    spawn(W, E, 0, 0);
    run_for(2);
    cut();
    for (int round = 0; round < 3; round++) {
        launch(E, worker_pose(W, E).position.x, 8);
        run_for(1);
        park(E);
        run_for(3);
    }
    ck_assert_double_lt(worst_error_m(E), 0.001);
    ck_assert_double_ge(drawn_speeds(E).least, 0);
}
END_TEST

START_TEST(extrapolation_is_bounded) {
    stage_and_film();
    launch(E, 0, 10);
    spawn(W, F, 7, 0);
    run_for(2);
    set_blackout(C, true);
    run_for(0.9);
    ck_assert_double_eq_tol(last_x(E), seen(C, E)->pose.position.x + 0.25 * speed, 0.01);
    ck_assert_double_eq(last_x(F), 7);
    set_blackout(C, false);
    run_for(1);
    ck_assert_double_ge(drawn_speeds(E).least, 0);
    cut();
    run_for(3);
    ASSERT_STEADY(E);
}
END_TEST

START_TEST(values_that_are_not_finite_are_refused_and_harm_nobody) {
    double bad = _i ? INFINITY : NAN;
    stage_and_film();
    spawn(W, E, 5, 0);
    launch(F, 0, 5);
    run_for(2);
    cut();
    ck_assert_int_eq(ambit_worker_move(W->api, &(uint64_t){E}, &(ambit_pose_t){.position = {9, bad, 0}}, 1),
                     AMBIT_ENOTFINITE);
    ck_assert_int_eq(ambit_worker_move(W->api, &(uint64_t){E}, &(ambit_pose_t){{9, 0, 0}, {(float)bad}}, 1),
                     AMBIT_ENOTFINITE);
    ck_assert_int_eq(ambit_worker_set_range(W->api, E, (float)bad), AMBIT_ENOTFINITE);
    run_for(1);
    ck_assert_uint_eq(worker_status(W).rejections_total, 3);
    EACH_SHOT(shot, E)
    REQUIRE(amb_vec3_equals(shot->absolute, at(5, 0)), "drawn at %g", shot->absolute.x);
    ASSERT_STEADY(F);
}
END_TEST

START_TEST(a_walk_through_three_rate_tiers_is_steady_under_jitter) {
    seed_chance(fleet.seed + (uint64_t)_i);
    world_settings_t *world = &fleet.worlds[0];
    memcpy(world->tiers, (rate_tier_t[]){{30, 2}, {50, 4}, {70, 8}}, 3 * sizeof(rate_tier_t));
    world->tier_count = 3;
    fleet.weather = (weather_t){.delay_s = 0.03, .jitter_s = 0.16};
    stage_and_film();
    launch(E, 0, 5);
    run_for(2);
    cut();
    run_for(17);
    ASSERT_STEADY(E);
    // The tiers were in force, and the delay has grown to cover the slowest.
    const shot_t *last = &end_of_shots(E)[-1];
    ck_assert_double_gt(worker_pose(W, E).position.x - last->absolute.x, 0.4 * speed);
    ck_assert_double_lt(worker_pose(W, E).position.x - last->absolute.x, 1.0 * speed);
}
END_TEST

START_TEST(jitter_on_the_worker_link_does_not_show) {
    seed_chance(fleet.seed + (uint64_t)_i);
    stage_and_film();
    wiring(W, G)->jitter_s = 0.08;
    launch(E, 0, 100);
    LOOK(C, follow(E, 100));
    run_for(2);
    cut();
    run_for(20);
    ASSERT_STEADY(E);
    ck_assert_double_gt(client_stats(C).jitter_s, 0.04);
}
END_TEST

START_TEST(the_delay_shrinks_again_when_the_jitter_ends) {
    fleet.weather = (weather_t){.delay_s = 0.01, .jitter_s = 0.3};
    stage_and_film();
    launch(E, 0, 2);
    run_for(8);
    ck_assert_int_gt(W->committed_ns - end_of_shots(E)[-1].time_ns, seconds(0.25));
    set_weather(C, (weather_t){.delay_s = 0.01});
    cut();
    run_for(15);
    ck_assert_int_lt(W->committed_ns - end_of_shots(E)[-1].time_ns, seconds(0.12));
    ASSERT_STEADY(E);
}
END_TEST

START_TEST(a_drain_does_not_show) {
    add_gateway();
    stage_and_film();
    launch(E, -50, 10);
    run_for(2);
    cut();
    drain_gateway(gateway_of(C), 100);
    run_for(3);
    ck_assert_uint_eq(client_stats(C).resumes_total, 1);
    ASSERT_STEADY(E);
}
END_TEST

START_TEST(after_a_long_pause_there_is_one_jump_to_the_present) {
    stage_and_film();
    launch(E, -50, 2);
    run_for(2);
    C->paused = true;
    run_for(_i ? 25 : 5);
    C->paused = false;
    run_for(_i ? 2 : 1);
    cut();
    run_for(3);
    ASSERT_STEADY(E);
    ck_assert_int_lt(W->committed_ns - end_of_shots(E)[-1].time_ns, seconds(0.15));
}
END_TEST

START_TEST(a_stall_of_a_tick_clock_is_over_within_two_seconds) {
    stage_and_film();
    W->clock = GAME_CLOCK_TICKS;
    fleet.clocks_are_wrong = true;
    launch(E, -50, 2);
    run_for(2);
    W->paused = true;
    run_for((double[]){0.1, 0.2, 0.3, 0.6, 1.5, 2.4, 4}[_i]);
    W->paused = false;
    run_for(0.3);
    cut();
    run_for(1.7);
    ck_assert_double_gt(drawn_speeds(E).least, -1e-9);
    cut();
    run_for(6);
    ASSERT_STEADY(E);
    ck_assert_double_lt(worst_error_m(E), 0.001);
    ck_assert_int_lt(W->committed_ns - end_of_shots(E)[-1].time_ns, seconds(0.12));
}
END_TEST

START_TEST(a_steady_tick_allocates_nothing) {
    stage_and_film();
    launch(E, -50, 5);
    run_for(3);
    uint64_t allocations = C->heap.allocations;
    run_for(10);
    ck_assert_uint_eq(C->heap.allocations, allocations);
}
END_TEST

void add_tests(TCase *tests) {
    use_film(tests);
    tcase_add_loop_test(tests, a_teleport_is_never_drawn_as_travel, 0, 6);
    tcase_add_loop_test(tests, a_rider_that_gets_off_and_on_stays_where_it_is, 0, 2);
    tcase_add_test(tests, a_rider_moves_with_its_carrier_and_gets_on_and_off_without_a_jump);
    tcase_add_test(tests, a_projectile_is_drawn_all_the_way);
    tcase_add_test(tests, an_id_that_is_used_again_does_not_slide_in);
    tcase_add_test(tests, a_hidden_entity_is_drawn_no_more);
    tcase_add_test(tests, stopping_and_starting_are_drawn_where_and_when_they_happen);
    tcase_add_test(tests, extrapolation_is_bounded);
    tcase_add_loop_test(tests, values_that_are_not_finite_are_refused_and_harm_nobody, 0, 2);
    tcase_add_loop_test(tests, a_walk_through_three_rate_tiers_is_steady_under_jitter, 0, 8);
    tcase_add_loop_test(tests, jitter_on_the_worker_link_does_not_show, 0, 4);
    tcase_add_test(tests, the_delay_shrinks_again_when_the_jitter_ends);
    tcase_add_test(tests, a_drain_does_not_show);
    tcase_add_loop_test(tests, after_a_long_pause_there_is_one_jump_to_the_present, 0, 2);
    tcase_add_loop_test(tests, a_stall_of_a_tick_clock_is_over_within_two_seconds, 0, 7);
    tcase_add_test(tests, a_steady_tick_allocates_nothing);
}
