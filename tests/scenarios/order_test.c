// Whatever the network does to packets, a client ends with the worker's last state, by a path that makes
// sense.
#include "tests/sim/story.h"

START_TEST(old_packet_does_not_bring_back_an_entity_that_left) {
    stage();
    spawn(W, E, 50, 0);
    settle();
    C->down.holding = true;
    move(W, E, 51, 0);
    RUN_UNTIL(C->down.held.count >= 2);
    C->down.holding = false;
    move(W, E, 500, 0);
    RUN_UNTIL(!sees(C, E));
    spawn(W, F, 10, 0);
    RUN_UNTIL(sees(C, F));

    path_release(&C->down);
    settle();
    ASSERT_STAYS(C, E, 1, 1);
    ck_assert(sees_at(C, F, 10, 0));
}

START_TEST(client_that_does_not_poll_catches_up_consistently) {
    stage();
    C->paused = true;
    spawn(W, E, 50, 0);
    run_for(0.5);
    move(W, E, 500, 0);
    spawn(W, F, 10, 0);
    run_ticks(1);
    destroy(W, F);
    run_for(0.5);
    move(W, E, 60, 0);
    run_for(0.95);

    C->paused = false;
    settle();
    ck_assert(sees_at(C, E, 60, 0));
    ck_assert(!sees(C, F));
    ck_assert_uint_le(seen(C, F)->enters, 1);
}

enum { REUSED = 60, OLD_KIND = 1, NEW_KIND = 2 };

static void require_no_sliding(sim_client_t *client) {
    ambit_camera_t camera = {.size = sizeof camera, .want_absolute = true};
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(client->api, &camera, &frame));
    for (uint32_t i = 0; i < frame.count; i++) {
        double x = frame.absolute[i].position.x;
        REQUIRE(frame.kinds[i] == NEW_KIND ? fabs(x - 40) < 0.01 : x < -38, "kind %d is drawn at x = %g",
                frame.kinds[i], x);
    }
}

START_TEST(reused_id_survives_swapped_packets_and_does_not_slide_in) {
    stage();
    spawn(W, REUSED, -40, 0);
    MUST(ambit_worker_set_kind(W->api, REUSED, OLD_KIND));
    settle();
    C->after_poll = require_no_sliding;
    C->down.holding = true;
    move(W, REUSED, -39.9, 0);
    run_ticks(1);
    destroy(W, REUSED);
    run_ticks(_i); // in the same tick, or in the next
    spawn(W, REUSED, 40, 0);
    MUST(ambit_worker_set_kind(W->api, REUSED, NEW_KIND));
    run_ticks(3);

    path_release(&C->down);
    settle();
    ASSERT_STAYS(C, REUSED, 2, 1);
    ck_assert(sees_at(C, REUSED, 40, 0));
    ck_assert_int_eq(seen(C, REUSED)->kind, NEW_KIND);
}

START_TEST(last_pose_and_event_come_before_the_leave) {
    stage();
    spawn(W, E, 40, 0);
    settle();
    C->down.drop_next = (uint32_t)_i * 3;
    move(W, E, 50, 0);
    emit_from(W, E, 9);
    destroy(W, E);
    settle();
    ASSERT_STAYS(C, E, 1, 1);
    ck_assert_int_eq(seen(C, E)->cause, AMBIT_LEAVE_DESTROYED);
    ck_assert_double_eq_tol(seen(C, E)->pose.position.x, 50, 0.001);
    ck_assert_uint_lt(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->order, seen(C, E)->leave_order);
}

START_TEST(final_pose_outlasts_loss_and_a_late_packet) {
    stage();
    spawn(W, E, 18, 0);
    settle();
    C->down.holding = true;
    move(W, E, 19, 0);
    run_ticks(1);
    C->down.holding = false;
    ck_assert_uint_ge(C->down.held.count, 1);
    C->down.drop_next = 5;
    move(W, E, 20, 0);
    RUN_UNTIL(!C->down.drop_next);
    run_ticks(_i * 10); // the late packet comes before the repair, or after it

    path_release(&C->down);
    settle();
    ck_assert(sees_at(C, E, 20, 0));
    assert_costs_nothing(C);
}

START_TEST(returning_entity_enters_with_its_new_field) {
    stage();
    spawn(W, E, 50, 0);
    set_text(W, E, 0, "value A");
    settle();
    move(W, E, _i ? 5000 : 125, 0); // out of the gateway's regions, or only out of view
    RUN_UNTIL(!sees(C, E));
    set_text(W, E, 0, "value B");
    forbid_on_the_wire(C, "value A");
    settle();
    move(W, E, 50, 0);
    RUN_UNTIL(sees(C, E));
    ck_assert(has_text(C, E, 0, "value B"));
}

START_TEST(large_first_view_arrives_once_within_the_budget_under_loss) {
    enum { COUNT = 5000, BUDGET = 30000, BURST_BYTES = BUDGET / 4 };
    fleet.worlds[0].client_budget = BUDGET;
    fleet.weather = (weather_t){.loss = 0.1, .delay_s = 0.03};
    stage_servers();
    spawn_ring(W, 1, COUNT, 0, 99);
    C = add_client(free_claims(PLAYER));
    for (double start_s = now_s(); !is_complete(C); fleet_step()) {
        REQUIRE((double)C->down.bytes <= BUDGET * (now_s() - start_s) + BURST_BYTES, "over the budget");
        REQUIRE(now_s() - start_s < 60, "only %zu have entered", C->journal.present);
    }
    uint64_t complete_order = nth_heard(C, AMBIT_CLIENT_VIEW_COMPLETE, 0)->order;
    settle();
    for (uint64_t id = 1; id <= COUNT; id++)
        REQUIRE(seen(C, id)->enters == 1 && seen(C, id)->enter_order < complete_order,
                "entity %" PRIu64 " did not enter once before the view was complete", id);
}

static ambit_vec3_t walker;

static double walk(double coordinate) {
    double stride_m = chance(0.01) ? 20 : 0.3;
    return fmax(-60, fmin(60, coordinate + random_between(-stride_m, stride_m)));
}

START_TEST(error_of_a_random_walk_never_exceeds_half_a_step) {
    double half_step_m = fleet.worlds[0].resolution_m / 2 + 1e-12;
    fleet.weather.delay_s = 0;
    stage();
    spawn(W, E, 0, 0);
    settle();
    fleet.step_ns = W->period_ns;
    for (int tick = 0; tick < 1000000; tick++) {
        walker = at(walk(walker.x), walk(walker.z));
        move(W, E, walker.x, walker.z);
        fleet_step();
        ambit_vec3_t shown = seen(C, E)->pose.position;
        REQUIRE(fabs(shown.x - walker.x) <= half_step_m && fabs(shown.z - walker.z) <= half_step_m,
                "(%.4f, %.4f) is shown at (%.4f, %.4f)", walker.x, walker.z, shown.x, shown.z);
    }
}

START_TEST(traffic_falls_to_idle_after_one_slow_pass) {
    enum { COUNT = 10000, BUDGET = 6000, PASS_TICKS = 600 };
    fleet.worlds[0].client_budget = BUDGET;
    stage_servers();
    spawn_ring(W, 1, COUNT, 0, 99);
    fleet.step_ns = W->period_ns / 2;
    C = add_client(free_claims(PLAYER));
    double start_s = now_s();
    RUN_WITHIN(120, is_complete(C));
    ck_assert_double_ge((now_s() - start_s) * fleet.worlds[0].tick_rate, PASS_TICKS);
    ck_assert_uint_eq(C->journal.present, COUNT);
    ck_assert_uint_eq(gateway_counters(G->core)->enters_sent, COUNT);
    assert_costs_nothing(C);
}

START_TEST(move_arrives_after_a_long_rest_across_every_wrap) {
    fleet.gateway_options.first_tick = UINT32_MAX - 100;
    stage();
    spawn(W, E, 10, 0);
    spawn(W, F, 20, 0);
    settle();
    fleet.step_ns = W->period_ns;
    for (int tick = 0; tick < 70000; tick++) {
        // A payload and a segment every tick, so that their 16-bit numbers wrap as well.
        move(W, F, 20 + tick % 2, 0);
        emit_from(W, F, (uint32_t)tick);
        fleet_step();
    }
    move(W, E, 10.01, 0);
    run_ticks(3);
    ck_assert(sees_at(C, E, 10.01, 0));
    ASSERT_STAYS(C, E, 1, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 70000);
    ck_assert_uint_eq(client_stats(C).resumes_total, 0);
}

START_TEST(last_pose_is_kept_from_those_who_would_not_have_seen_it) {
    enum { PLAIN, OWNED, GLOBAL, LONG_RANGE };
    stage();
    spawn(W, E, 10, 0);
    MUST(ambit_worker_set_owner(W->api, E, _i == OWNED ? PLAYER : 0));
    MUST(ambit_worker_set_global(W->api, E, _i == GLOBAL));
    MUST(ambit_worker_set_range(W->api, E, _i == LONG_RANGE ? 1000 : 0));
    settle();
    MUST(ambit_worker_teleport(W->api, (uint64_t[]){E}, &(ambit_pose_t){.position = at(900, 0)}, 1));
    destroy(W, E);
    settle();
    ASSERT_STAYS(C, E, 1, 1);
    ck_assert_double_eq_tol(seen(C, E)->pose.position.x, _i == PLAIN ? 10 : 900, 0.002);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, old_packet_does_not_bring_back_an_entity_that_left);
    tcase_add_test(tests, client_that_does_not_poll_catches_up_consistently);
    tcase_add_loop_test(tests, reused_id_survives_swapped_packets_and_does_not_slide_in, 0, 2);
    tcase_add_loop_test(tests, last_pose_and_event_come_before_the_leave, 0, 2);
    tcase_add_loop_test(tests, final_pose_outlasts_loss_and_a_late_packet, 0, 2);
    tcase_add_loop_test(tests, returning_entity_enters_with_its_new_field, 0, 2);
    tcase_add_test(tests, large_first_view_arrives_once_within_the_budget_under_loss);
    tcase_add_test(tests, error_of_a_random_walk_never_exceeds_half_a_step);
    tcase_add_test(tests, traffic_falls_to_idle_after_one_slow_pass);
    tcase_add_test(tests, move_arrives_after_a_long_rest_across_every_wrap);
    tcase_add_loop_test(tests, last_pose_is_kept_from_those_who_would_not_have_seen_it, 0, 4);
}
