// Motion that is not sampled on every tick: strides, workers that are faster or slower than their gateway,
// and far children.
#include "tests/drawing/film/film.h"

#include <ambit/pose.h>

static const double SPEED_M_S = 4;
static double walked_m;
static unsigned ticks, stride;
static bool is_walking;

static ambit_vec3_t stop_and_go(double time_s) {
    (void)time_s;
    walked_m += is_walking ? SPEED_M_S * (double)W->period_ns / 1e9 : 0;
    return at(walked_m, 0);
}

static ambit_vec3_t striding(double time_s) {
    if (is_walking && ++ticks % stride == 0)
        walked_m += SPEED_M_S * stride * (double)W->period_ns / 1e9;
    (void)time_s;
    return at(walked_m, 0);
}

static void stage_rates(double worker_period_s, double gateway_hz, ambit_vec3_t (*path)(double time_s)) {
    walked_m = ticks = is_walking = 0;
    fleet.step_ns = seconds(0.005);
    fleet.worlds[0].tick_rate = gateway_hz;
    fleet.weather = (weather_t){.delay_s = 0.02};
    G = add_gateway();
    W = add_worker("paced");
    W->period_ns = seconds(worker_period_s);
    spawn_at(E, at(0, 0));
    drive(E, path);
    C = add_client(free_claims(PLAYER));
    LOOK(C, disc(30, 0, 100));
    start_filming();
    settle();
    run_for(2 * worker_period_s);
    cut();
}

static const struct {
    double worker_period_s, gateway_hz;
} RATES[] = {{0.05, 20}, {0.01, 20}, {0.015, 20}, {0.035, 20}, {0.025, 10}, {0.065, 20},
             {0.1, 20},  {0.1, 60},  {0.25, 20},  {0.05, 60},  {1, 20}};

// `change` runs just before each walk, with an even number, and just after it.
static void assert_true_stops_and_starts(void (*change)(unsigned number)) {
    double period_s = (double)W->period_ns / 1e9;
    for (unsigned round = 0; round < 8; round++) {
        if (change)
            change(2 * round);
        is_walking = true;
        run_for(0.5 + 2 * period_s + 0.015 * round);
        is_walking = false;
        if (change)
            change(2 * round + 1);
        run_for(1.2 + 2 * period_s + 0.01 * round);
    }
    W->on_tick = NULL;
    ck_assert_double_lt(worst_error_m(E), 0.002);
    ck_assert_double_lt(drawn_speeds(E).most, 1.3 * SPEED_M_S);
}

START_TEST(any_pair_of_rates_draws_the_true_path_into_and_out_of_rest) {
    stage_rates(RATES[_i].worker_period_s, RATES[_i].gateway_hz, stop_and_go);
    assert_true_stops_and_starts(NULL);
}

static void change_flags(unsigned number) {
    MUST(ambit_worker_set_flags(W->api, E, (uint8_t)(number + 1)));
}

START_TEST(starts_and_stops_that_come_with_new_flags_are_drawn_on_the_true_path) {
    stage_rates(RATES[_i].worker_period_s, RATES[_i].gateway_hz, stop_and_go);
    assert_true_stops_and_starts(change_flags);
}

static void board_or_leave(unsigned number) {
    ambit_pose_t pose = worker_pose(W, E);
    MUST(ambit_worker_set_parent(W->api, E, number / 2 % 2 ? 0 : F, &pose));
}

START_TEST(a_start_under_a_new_parent_is_drawn_on_the_true_path) {
    stage_rates(0.1, 60, stop_and_go);
    spawn_at(F, at(0, 0));
    run_for(1);
    assert_true_stops_and_starts(board_or_leave);
}

static ambit_audience_t audience;

static void animate(void) {
    static uint8_t phase;
    phase++;
    MUST(ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, 0, audience, 0, &phase, sizeof phase));
}

static ambit_vec3_t animated_stop_and_go(double time_s) {
    animate();
    return stop_and_go(time_s);
}

START_TEST(a_value_that_the_client_may_not_read_does_not_bend_the_path) {
    audience = AMBIT_AUDIENCE_OWNER;
    stage_rates(_i ? 0.25 : 0.1, _i ? 20 : 60, animated_stop_and_go);
    assert_true_stops_and_starts(NULL);
}

static const struct {
    double worker_period_s, gateway_hz;
    unsigned stride;
} STRIDES[] = {{0.05, 20, 2},  {0.05, 20, 4},   {0.05, 20, 20}, {0.015, 20, 2},
               {0.015, 20, 4}, {0.015, 20, 10}, {0.02, 50, 3},  {0.1, 20, 3}};

static void assert_steady_for(double duration_s) {
    cut();
    run_for(duration_s);
    ck_assert_double_gt(drawn_speeds(E).least, 0.85 * SPEED_M_S);
    ck_assert_double_lt(drawn_speeds(E).most, 1.15 * SPEED_M_S);
}

START_TEST(an_entity_that_moves_on_every_nth_tick_is_drawn_at_a_steady_speed) {
    stride = STRIDES[_i].stride;
    double stride_s = stride * STRIDES[_i].worker_period_s;
    stage_rates(STRIDES[_i].worker_period_s, STRIDES[_i].gateway_hz, striding);
    is_walking = true;
    run_for(0.3 + 5 * stride_s);
    assert_steady_for(2 + 8 * stride_s);

    // It stops where it stopped, and sets off again without a jump.
    for (int round = 0; round < 2; round++) {
        is_walking = round;
        run_for(2 + 2 * stride_s);
    }
    ck_assert_double_gt(drawn_speeds(E).least, -0.001);
    ck_assert_double_lt(drawn_speeds(E).most, 1.15 * SPEED_M_S);
}

static ambit_vec3_t animated_striding(double time_s) {
    animate();
    return striding(time_s);
}

START_TEST(an_animated_entity_with_a_stride_sets_off_without_overshooting) {
    stride = 4;
    audience = _i ? AMBIT_AUDIENCE_OWNER : AMBIT_AUDIENCE_EVERYONE;
    stage_rates(0.05, 20, animated_striding);
    for (int round = 0; round < 3; round++) {
        is_walking = true;
        run_for(3);
        is_walking = false;
        run_for(8);
    }
    ck_assert_double_gt(drawn_speeds(E).least, -0.001);
    is_walking = true;
    run_for(3);
    assert_steady_for(2);
}

// Moves after `stride` ticks and after one more, in turn.
static ambit_vec3_t limping(double time_s) {
    (void)time_s;
    unsigned phase = ++ticks % (2 * stride + 1);
    if (phase == 0 || phase == stride)
        walked_m = SPEED_M_S * ticks * (double)W->period_ns / 1e9;
    return at(walked_m, 0);
}

START_TEST(gaps_that_differ_by_a_tick_are_a_stride) {
    stride = (unsigned)_i;
    stage_rates(0.05, 20, limping);
    run_for(3);
    assert_steady_for(3);
}

START_TEST(a_stride_is_steady_in_any_tier) {
    fleet.worlds[0].tiers[0].distance_m = 1;
    fleet.worlds[0].tiers[0].interval = (uint32_t)_i;
    fleet.worlds[0].tier_count = 1;
    stride = 4;
    stage_rates(0.05, 20, striding);
    is_walking = true;
    run_for(3);
    assert_steady_for(3);
}

START_TEST(a_stride_is_steady_across_a_handover) {
    stride = 4;
    stage_rates(0.05, 20, striding);
    sim_worker_t *taker = add_worker("taker");
    taker->on_tick = W->on_tick;
    is_walking = true;
    run_for(3 + 0.05 * _i);
    MUST(ambit_worker_hand_over(W->api, E, "taker", NULL, 0));
    assert_steady_for(2);
}

static const unsigned STRIDE_CHANGES[][2] = {{4, 1}, {8, 2}, {4, 2}, {1, 4}, {2, 4}, {4, 8}, {2, 8}};

START_TEST(a_shorter_stride_is_steady_at_once_and_a_longer_one_once_it_is_learned) {
    stride = STRIDE_CHANGES[_i][0];
    stage_rates(0.05, 20, striding);
    is_walking = true;
    run_for(3);
    RUN_UNTIL(ticks % 8 == 0);
    stride = STRIDE_CHANGES[_i][1];
    if (stride > STRIDE_CHANGES[_i][0])
        run_for(0.2 + 4 * 0.05 * stride);
    ck_assert_double_gt(drawn_speeds(E).least, -0.001);
    assert_steady_for(4);
}

START_TEST(a_child_with_a_stride_is_steady) {
    stride = 4;
    stage_rates(0.05, 20, striding);
    spawn_at(F, at(0, 0));
    MUST(ambit_worker_set_parent(W->api, E, F, &(ambit_pose_t){0}));
    is_walking = true;
    run_for(3);
    assert_steady_for(4);
}

// Each tick comes up to a tenth of a period early or late.
static ambit_vec3_t jittering(double time_s) {
    static const int PERCENTS[] = {0, 7, -5, 10, -10, 2, -7, 0, 5, -2, 0};
    static double last_s;
    W->next_tick_ns = fleet.now_ns + W->period_ns * (100 + PERCENTS[++ticks % 11]) / 100;
    if (ticks % stride == 0) {
        walked_m += is_walking ? SPEED_M_S * (time_s - last_s) : 0;
        last_s = time_s;
    }
    return at(walked_m, 0);
}

START_TEST(uneven_ticks_draw_the_true_path_without_a_skip) {
    stride = 1;
    stage_rates(RATES[_i].worker_period_s, RATES[_i].gateway_hz, jittering);
    run_for(5 * RATES[_i].worker_period_s);
    assert_true_stops_and_starts(NULL);
}

START_TEST(a_stride_of_uneven_ticks_is_steady) {
    stride = STRIDES[_i].stride;
    stage_rates(STRIDES[_i].worker_period_s, STRIDES[_i].gateway_hz, jittering);
    is_walking = true;
    run_for(8);
    assert_steady_for(6);
}

START_TEST(steps_at_odd_times_are_no_stride) {
    stage_rates(0.05, 20, NULL);
    static const double PAUSES_S[] = {0.2, 0.7, 0.3, 0.9, 0.15, 0.5};
    for (int step = 0; step < 6; step++) {
        move(W, E, step + 1, 0);
        run_for(PAUSES_S[step]);
        ck_assert_double_eq_tol(end_of_shots(E)[-1].absolute.x, step + 1, 0.001);
    }
}

static const double TURN_RATE = 0.5 * M_PI / 180;
static int64_t began_ns;

static ambit_pose_t ship_at(int64_t time_ns) {
    double angle = 0.3 + TURN_RATE * (double)(time_ns - began_ns) / 1e9;
    if (fleet.worlds[0].rotation != AMBIT_ROTATION_QUATERNION)
        return (ambit_pose_t){.rotation = {(float)angle}};
    float sine = (float)sin(angle / 2);
    return (ambit_pose_t){.rotation = {0.36f * sine, 0.8f * sine, 0.48f * sine, (float)cos(angle / 2)}};
}

static void turn_ship(sim_worker_t *worker) {
    ambit_pose_t pose = ship_at(game_clock_ns(worker));
    MUST(ambit_worker_move(worker->api, &(uint64_t){E}, &pose, 1));
}

START_TEST(a_far_descendant_of_a_turning_parent_is_as_exact_as_a_near_one) {
    enum { MAST = 3 };
    ambit_rotation_t rotation = fleet.worlds[0].rotation = (ambit_rotation_t)(AMBIT_ROTATION_YAW + _i % 3);
    fleet.worlds[0].codec = _i / 3 == 2 ? AMB_CODEC_SOURCE : AMB_CODEC_CELL;
    ambit_pose_t deck = {at(_i / 3 ? 1000 : 10, 0), {[3] = (float)(rotation == AMBIT_ROTATION_QUATERNION)}};
    stage();
    began_ns = game_clock_ns(W);
    spawn(W, E, 0, 0);
    spawn_child(W, MAST, E, 0, 0);
    start_filming();
    W->on_tick = turn_ship;
    run_for(1);
    spawn_child(W, F, MAST, deck.position.x, 0);
    run_for(1);
    cut();
    run_for(3);
    EACH_SHOT(shot, F) {
        ambit_pose_t ship = ship_at(shot->time_ns);
        ck_assert_double_lt(
            amb_vec3_distance(shot->absolute, ambit_pose_compose(rotation, &ship, &deck).position), 0.001);
    }

    // A client that comes when the ship is at rest gets as much from the entity's record.
    W->on_tick = NULL;
    ambit_pose_t ship = worker_pose(W, E);
    ambit_client_entity_t sailor = {.size = sizeof sailor};
    MUST(ambit_client_get_entity(join(free_claims(8))->api, F, &sailor));
    ck_assert_double_lt(
        amb_vec3_distance(sailor.absolute.position, ambit_pose_compose(rotation, &ship, &deck).position),
        0.001);
}

void add_tests(TCase *tests) {
    use_film(tests);
    tcase_add_loop_test(tests, any_pair_of_rates_draws_the_true_path_into_and_out_of_rest, 0,
                        sizeof RATES / sizeof *RATES);
    tcase_add_loop_test(tests, an_entity_that_moves_on_every_nth_tick_is_drawn_at_a_steady_speed, 0,
                        sizeof STRIDES / sizeof *STRIDES);
    tcase_add_loop_test(tests, starts_and_stops_that_come_with_new_flags_are_drawn_on_the_true_path, 0,
                        sizeof RATES / sizeof *RATES);
    tcase_add_test(tests, a_start_under_a_new_parent_is_drawn_on_the_true_path);
    tcase_add_loop_test(tests, a_value_that_the_client_may_not_read_does_not_bend_the_path, 0, 2);
    tcase_add_loop_test(tests, an_animated_entity_with_a_stride_sets_off_without_overshooting, 0, 2);
    tcase_add_loop_test(tests, gaps_that_differ_by_a_tick_are_a_stride, 2, 5);
    tcase_add_loop_test(tests, a_stride_is_steady_in_any_tier, 2, 7);
    tcase_add_loop_test(tests, a_stride_is_steady_across_a_handover, 0, 4);
    tcase_add_loop_test(tests, a_shorter_stride_is_steady_at_once_and_a_longer_one_once_it_is_learned, 0,
                        sizeof STRIDE_CHANGES / sizeof *STRIDE_CHANGES);
    tcase_add_test(tests, a_child_with_a_stride_is_steady);
    // Not at one tick a second, where a tick that is a tenth late outlasts the delay, and a stop is overshot.
    tcase_add_loop_test(tests, uneven_ticks_draw_the_true_path_without_a_skip, 0,
                        sizeof RATES / sizeof *RATES - 1);
    tcase_add_loop_test(tests, a_stride_of_uneven_ticks_is_steady, 0, sizeof STRIDES / sizeof *STRIDES);
    tcase_add_test(tests, steps_at_odd_times_are_no_stride);
    tcase_add_loop_test(tests, a_far_descendant_of_a_turning_parent_is_as_exact_as_a_near_one, 0, 9);
}
