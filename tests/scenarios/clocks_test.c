// Workers whose clocks are wrong, step, stall or start from zero: the times that clients get, and how they
// draw.
#include "gateway/core/world/worker_clock.h"
#include "tests/sim/fleet/walkers.h"

static worker_report_t report_of(const sim_worker_t *worker) {
    worker_report_t report;
    for (size_t i = 0; gateway_report_worker(G->core, i, &report); i++)
        if (!strcmp(report.name, worker->name))
            return report;
    fail_test(__FILE__, __LINE__, "%s is not linked", worker->name);
}

static int64_t event_committed_ns;

static void walk_and_emit(sim_worker_t *worker) {
    walk(worker);
    ambit_emission_t emission = ambit_emission_defaults();
    MUST(ambit_worker_emit(worker->api, &emission));
    event_committed_ns = worker->committed_ns;
    worker->on_tick = walk;
}

// How far the time that the client sees in an event is from the time of the event's commit.
static int64_t event_shift_ns(sim_worker_t *worker) {
    size_t before = count_heard(C, AMBIT_CLIENT_EVENT);
    worker->on_tick = walk_and_emit;
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT) > before);
    return nth_heard(C, AMBIT_CLIENT_EVENT, before)->event.time_ns - event_committed_ns;
}

static void assert_keeps_own_times(sim_worker_t *worker) {
    ck_assert_int_eq(event_shift_ns(worker), 0);
    ck_assert_double_eq(report_of(worker).clock_skew_s, 0);
}

static void assert_is_shifted(sim_worker_t *worker, double ahead_s) {
    ck_assert_double_eq_tol((double)event_shift_ns(worker) / 1e9, -ahead_s, 0.06);
    ck_assert_double_eq_tol(report_of(worker).clock_skew_s, ahead_s, 0.06);
}

static void assert_no_clock_was_blamed(void) {
    for (size_t i = 0; i < fleet.workers.count; i++)
        ck_assert_uint_eq(report_of(fleet.workers.items[i]).clock_steps, 0);
    ck_assert_msg(!strstr(G->log, "clock"), "%s", G->log);
}

static const double SKEWS_S[] = {HOUR_S, -HOUR_S, 20, -20, 4, -4, 1.2, -1.2, 0.7, -0.7, 0.4, -0.4, -1.9e9};
enum { SKEWS = sizeof SKEWS_S / sizeof *SKEWS_S };

START_TEST(one_wrong_worker_is_shifted_and_named_whether_it_links_first_or_last) {
    double ahead_s = SKEWS_S[_i / 2];
    bool is_first = _i % 2;
    G = add_gateway();
    sim_worker_t *first = add_walker(is_first ? "wrong" : "right", 1, is_first ? ahead_s : 0);
    RUN_UNTIL(is_linked(first));
    add_viewer();
    spawn(first, 9, 0, 5);
    run_for(1);
    sim_worker_t *last = add_walker(is_first ? "right" : "wrong", 2, is_first ? 0 : ahead_s);
    assert_recovers();
    assert_keeps_own_times(is_first ? last : first);
    assert_is_shifted(is_first ? first : last, ahead_s);
    ck_assert(strstr(G->log, "clock skew: worker wrong is") && !strstr(G->log, "worker right is"));
}

START_TEST(workers_that_are_wrong_together_keep_their_own_times) {
    G = add_gateway();
    W = add_walker("a", 1, SKEWS_S[_i]);
    sim_worker_t *second = add_walker("b", 2, SKEWS_S[_i] + 0.1);
    settle();
    add_viewer();
    assert_all_walk_smoothly();
    assert_keeps_own_times(W);
    assert_keeps_own_times(second);
    assert_no_clock_was_blamed();
    ck_assert_double_eq_tol(report_of(W).clock_offset_s, SKEWS_S[_i], 0.1);
}

START_TEST(the_only_worker_steps_and_keeps_its_own_times) {
    stage_walkers(1);
    spawn(W, 9, 0, 5);
    run_for(1);
    W->clock_offset_ns = (int64_t)(SKEWS_S[_i] * 1e9);
    assert_keeps_own_times(W);
    assert_recovers();
    assert_keeps_own_times(W);
    ck_assert_uint_eq(report_of(W).clock_steps, 1);
    ck_assert(strstr(G->log, "the clock of worker a has stepped"));
    // What rests has no time from before a step back, also for a client that comes later.
    sim_client_t *newcomer = join(free_claims(PLAYER + 1));
    ck_assert(sees(newcomer, 9));
    ck_assert_int_le(seen(newcomer, 9)->time_ns, W->committed_ns);
}

START_TEST(one_of_several_workers_steps_and_steps_back_unseen) {
    stage_walkers(2 + _i % 2);
    begin_watching();
    W->clock_offset_ns = (int64_t)(SKEWS_S[_i / 2] * 1e9);
    assert_is_shifted(W, SKEWS_S[_i / 2]);
    run_for(2);
    W->clock_offset_ns = 0;
    run_for(2);
    for (uint64_t id = 1; id <= 2; id++)
        ck_assert(walks[id].least_speed > 0.8 * SPEED && walks[id].most_speed < 1.2 * SPEED);
    assert_keeps_own_times(W);
    run_for(10);
    ck_assert(strstr(G->log, "the clock skew of worker a has ended"));
}

START_TEST(all_workers_step_together) {
    stage_walkers(2 + _i % 2);
    for (size_t i = 0; i < fleet.workers.count; i++)
        fleet.workers.items[i]->clock_offset_ns = (int64_t)(SKEWS_S[_i / 2] * 1e9);
    assert_recovers();
    for (size_t i = 0; i < fleet.workers.count; i++)
        assert_keeps_own_times(fleet.workers.items[i]);
}

START_TEST(when_the_others_have_gone_a_wrong_worker_keeps_its_own_times) {
    G = add_gateway();
    W = add_walker("wrong", 1, SKEWS_S[_i]);
    RUN_UNTIL(is_linked(W));
    add_viewer();
    sim_worker_t *right = add_walker("right", 0, 0);
    settle();
    kill_worker(right);
    assert_recovers();
    assert_keeps_own_times(W);
}

static const double STALLS_S[] = {0.1, 0.2, 0.4, 0.6, 1, 1.5, 2.2, 4};
enum { STALLS = sizeof STALLS_S / sizeof *STALLS_S };

static void pause_workers(size_t count, double duration_s) {
    for (size_t i = 0; i < count; i++)
        fleet.workers.items[i]->paused = true;
    run_for(duration_s);
    for (size_t i = 0; i < count; i++)
        fleet.workers.items[i]->paused = false;
}

START_TEST(a_tick_clock_stalls_and_does_not_catch_up) {
    static const struct { size_t workers, stalled; } CASTS[] = {{1, 1}, {2, 1}, {3, 1}, {3, 3}};
    size_t workers = CASTS[_i % 4].workers, stalled = CASTS[_i % 4].stalled;
    double stall_s = STALLS_S[_i / 4];
    stage_walkers(workers);
    for (size_t i = 0; i < workers; i++)
        fleet.workers.items[i]->clock = GAME_CLOCK_TICKS;
    pause_workers(stalled, stall_s);
    assert_recovers();
    if (stalled == workers || stall_s < 0.25)
        assert_keeps_own_times(W);
    else
        assert_is_shifted(W, -stall_s);
}

START_TEST(a_stall_is_smooth_again_for_an_entity_in_a_slow_tier) {
    fleet.worlds[0].tiers[0] = (rate_tier_t){1, 4};
    fleet.worlds[0].tier_count = 1;
    stage_walkers(1 + _i % 2);
    W->clock = GAME_CLOCK_TICKS;
    pause_workers(1, STALLS_S[_i / 2]);
    assert_recovers();
}

START_TEST(two_steps_in_a_row_are_no_reason_to_draw_a_slow_tier_later) {
    fleet.worlds[0].tiers[0] = (rate_tier_t){1, 5};
    fleet.worlds[0].tier_count = 1;
    stage_walkers(1);
    for (int step = 0; step < 2; step++) {
        run_for(0.5);
        W->clock_offset_ns += (int64_t)(SKEWS_S[_i] * 1e9);
    }
    assert_recovers();
}

// The second worker is shifted already, so the first takes the timeline along.
START_TEST(a_small_step_of_the_timeline_is_smooth_again_for_a_shifted_worker) {
    static const double STEPS_S[] = {0.26, 0.3, 0.34, 0.39, -0.26, -0.3, -0.34, -0.39};
    fleet.worlds[0].tiers[0] = (rate_tier_t){1, 3};
    fleet.worlds[0].tier_count = (uint32_t)_i / 8;
    stage_walkers(1);
    add_walker("b", 2, -HOUR_S);
    settle();
    run_for(5);
    W->clock_offset_ns = (int64_t)(STEPS_S[_i % 8] * 1e9);
    assert_recovers();
}

// Clients add lag to the entities of a worker that trails, which slows them by a tenth already.
START_TEST(a_shifted_worker_is_eased_gently_after_a_step_within_the_tolerance) {
    stage_walkers(1);
    add_walker("b", 2, -HOUR_S);
    settle();
    W->clock_offset_ns = seconds(0.24);
    run_ticks(10);
    begin_watching();
    run_for(6);
    ck_assert_double_gt(walks[2].least_speed, 0.84 * SPEED);
    assert_is_shifted(fleet.workers.items[1], -HOUR_S - 0.24);
}

START_TEST(steps_back_and_forth_in_a_row_bring_no_jump_later) {
    static const double OFFSETS_S[] = {-1.2, -5, -1.65, -1.45};
    stage_walkers(1);
    for (size_t i = 0; i < sizeof OFFSETS_S / sizeof *OFFSETS_S; i++) {
        W->clock_offset_ns = (int64_t)(OFFSETS_S[i] * 1e9);
        run_ticks(i == 1 ? 9 : 2);
    }
    assert_recovers();
}

START_TEST(one_late_time_and_a_small_step_forward_bring_no_jump_later) {
    stage_walkers(1);
    W->clock_offset_ns = -seconds(1.9);
    run_ticks(1);
    W->clock_offset_ns = seconds(0.13);
    run_for(RECOVERY_S);
    begin_watching();
    run_for(6);
    ck_assert(walks[1].least_speed > 0.8 * SPEED && walks[1].most_speed < 1.2 * SPEED);
}

START_TEST(a_suspended_machine_is_a_stalled_clock) {
    stage_walkers(1 + _i);
    suspend_machine(W, 3);
    assert_recovers();
}

START_TEST(a_clock_that_stands_still_freezes_nothing) {
    stage_walkers(1 + _i);
    W->clock = GAME_CLOCK_STOPPED;
    assert_recovers();
    W->clock = GAME_CLOCK_TICKS;
    assert_recovers();
}

START_TEST(a_clock_that_drifts_is_followed) {
    stage_walkers(1 + _i / 2);
    begin_watching();
    for (int second = 0; second < 40; second++)
        for (int tick = 0; tick < 20; tick++) {
            W->clock_offset_ns += seconds(0.0005) * (_i % 2 ? 1 : -1);
            run_ticks(1);
        }
    assert_recovers();
    if (_i / 2)
        assert_is_shifted(W, _i % 2 ? 0.4 : -0.4);
    else
        assert_keeps_own_times(W);
}

// Every tick has an event that carries the time of its commit.
static void emit_own_time(sim_worker_t *worker) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.data = &worker->committed_ns;
    emission.data_size = sizeof worker->committed_ns;
    MUST(ambit_worker_emit(worker->api, &emission));
    walk(worker);
}

static void assert_every_event_had_its_own_time(void) {
    run_for(3);
    ck_assert_uint_gt(count_heard(C, AMBIT_CLIENT_EVENT), 50);
    for (size_t i = 0; i < count_heard(C, AMBIT_CLIENT_EVENT); i++) {
        const ambit_client_event_t *event = &nth_heard(C, AMBIT_CLIENT_EVENT, i)->event;
        ck_assert_mem_eq(event->data, &event->time_ns, sizeof event->time_ns);
    }
    assert_no_clock_was_blamed();
}

START_TEST(a_stall_of_a_worker_link_or_gateway_is_no_clock_change) {
    stage_walkers(3);
    fleet.clocks_are_wrong = false;
    W->on_tick = emit_own_time;
    bool *stalled = (bool *[]){&W->paused, &wiring(W, G)->stalled, &G->paused}[_i % 3];
    for (int round = 0; round < 3; round++) {
        *stalled = true;
        run_for(STALLS_S[_i / 3]);
        *stalled = false;
        run_for(STALLS_S[_i / 3] > 2 ? 1 : 0.1);
    }
    assert_every_event_had_its_own_time();
}

// The gateway reads every 0.36 s. The worker ticks twice just after one reading, and then pauses.
START_TEST(a_pause_of_a_worker_behind_a_slow_gateway_is_no_clock_change) {
    worker_clock_t clock = {0};
    for (int64_t time_ms = 50; time_ms <= 1000; time_ms += 50)
        worker_clock_observe(&clock, time_ms * AMB_MS, true, time_ms * AMB_MS);
    worker_clock_observe(&clock, 1010 * AMB_MS, true, 1360 * AMB_MS);
    worker_clock_observe(&clock, 1060 * AMB_MS, true, 1360 * AMB_MS);
    worker_clock_observe(&clock, 1720 * AMB_MS, true, 2080 * AMB_MS);
    ck_assert(clock.is_measured);
    ck_assert_int_eq(clock.lead_ns, 0);
}

START_TEST(a_worker_that_catches_up_is_no_clock_change) {
    stage_walkers(3);
    fleet.clocks_are_wrong = false;
    W->on_tick = emit_own_time;
    pause_workers(1, 1.5);
    int64_t gain_ns = seconds((double[]){0.01, 0.025, 0.2}[_i]);
    for (W->clock_offset_ns = -seconds(1.5); W->clock_offset_ns < 0; run_ticks(1))
        W->clock_offset_ns = amb_min_ns(W->clock_offset_ns + gain_ns, 0);
    assert_every_event_had_its_own_time();
}

START_TEST(a_worker_with_long_ticks_is_no_clock_change) {
    stage_walkers(3);
    fleet.clocks_are_wrong = false;
    W->on_tick = emit_own_time;
    // The game reads its clock as each tick begins, and commits as the tick ends.
    double tick_s = (double[]){0.3, 0.6, 1.5}[_i];
    pause_workers(1, tick_s);
    W->period_ns = seconds(tick_s);
    W->next_tick_ns = fleet.now_ns;
    W->clock_offset_ns = -W->period_ns + seconds(0.05);
    run_for(10);
    W->period_ns = seconds(0.05);
    W->clock_offset_ns = 0;
    assert_every_event_had_its_own_time();
}

START_TEST(a_link_that_begins_with_a_backlog_is_no_clock_change) {
    stage_walkers(2);
    sim_worker_t *late = add_walker("c", 3, 0);
    late->idle = true;
    settle();
    fleet.clocks_are_wrong = false;
    late->on_tick = emit_own_time;
    late->idle = false;
    wiring(late, G)->stalled = true;
    run_for(2);
    wiring(late, G)->stalled = false;
    assert_every_event_had_its_own_time();
}

START_TEST(an_event_that_is_replayed_between_ticks_keeps_its_time) {
    stage_walkers(1);
    cut_link(W, G);
    W->on_tick = walk_and_emit;
    run_ticks(1);
    W->idle = W->paused = true;
    run_for(3);
    W->paused = false;
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.time_ns, event_committed_ns);
}

static int64_t arrival_age_ns;

static void note_arrival(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_ENTITY_ARRIVED)
        arrival_age_ns = game_clock_ns(worker) - event->time_ns;
}

START_TEST(a_handover_between_clocks_is_on_the_takers_clock_and_does_not_show) {
    stage_walkers(1);
    sim_worker_t *other = add_walker("b", 0, SKEWS_S[_i]);
    W->on_event = other->on_event = note_arrival;
    settle();
    begin_watching();
    for (int round = 0; round < 2; round++) {
        sim_worker_t *giver = round ? other : W, *taker = round ? W : other;
        MUST(ambit_worker_hand_over(giver->api, 1, taker->name, NULL, 0));
        RUN_UNTIL(ambit_worker_holds(taker->api, 1));
        ck_assert(arrival_age_ns >= 0 && arrival_age_ns <= seconds(0.05));
        run_for(1);
    }
    ck_assert(walks[1].least_speed > 0.8 * SPEED && walks[1].most_speed < 1.2 * SPEED);
    ASSERT_STAYS(C, 1, 1, 0);
}

START_TEST(a_handover_between_clocks_that_agree_has_the_givers_time) {
    stage_walkers(1);
    sim_worker_t *taker = add_walker("b", 0, 0.1);
    settle();
    MUST(ambit_worker_hand_over(W->api, 1, "b", NULL, 0));
    RUN_UNTIL(!ambit_worker_holds(W->api, 1));
    int64_t given_ns = W->committed_ns;
    RUN_UNTIL(ambit_worker_holds(taker->api, 1));
    ck_assert_int_eq(nth_news(taker, AMBIT_WORKER_ENTITY_ARRIVED, 0)->time_ns, given_ns);
}

START_TEST(a_handover_across_a_step_is_on_the_new_clock) {
    stage_walkers(2);
    sim_worker_t *taker = fleet.workers.items[1];
    bool comes_back = _i / 2;
    W->on_event = taker->on_event = note_arrival;
    W->on_tick = NULL;
    taker->paused = comes_back;
    MUST(ambit_worker_hand_over(W->api, 1, "b", NULL, 0));
    if (comes_back)
        run_for(0.5);
    W->clock_offset_ns = seconds(_i % 2 ? HOUR_S : -HOUR_S);
    run_ticks(2);
    if (comes_back)
        kill_worker(taker);
    RUN_UNTIL(ambit_worker_holds((comes_back ? W : taker)->api, 1));
    ck_assert(arrival_age_ns >= 0 && arrival_age_ns <= seconds(0.15));
}

START_TEST(inputs_and_controls_are_on_each_sides_own_clock) {
    stage_walkers(1 + _i % 2);
    W->clock_offset_ns = (int64_t)(SKEWS_S[_i / 2] * 1e9);
    bool is_seamless = _i % 2 || fabs(SKEWS_S[_i / 2]) > 4;
    run_for(is_seamless ? 0.05 : RECOVERY_S);
    for (size_t sent = 0; sent < 10; sent++) {
        ck_assert_int_gt(ambit_client_send_input(C->api, 0, "x", 1), 0);
        RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT) > sent);
        int64_t age_ns = game_clock_ns(W) - nth_news(W, AMBIT_WORKER_INPUT, sent)->time_ns;
        ck_assert_msg(age_ns > 0 && age_ns < seconds(0.5), "the view is %" PRId64 " ns old", age_ns);
    }
    size_t controls = count_heard(C, AMBIT_CLIENT_CONTROL);
    ck_assert_int_gt(ambit_client_send_input(C->api, 0, "x", 1), 0);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_CONTROL) > controls);
    int64_t ahead_ns = nth_heard(C, AMBIT_CLIENT_CONTROL, controls)->event.time_ns - frame_time_ns;
    ck_assert(ahead_ns > 0 && ahead_ns < seconds(0.5));
}

// Neither clock is the calendar's, so each gateway stays with the one that it met first.
START_TEST(a_client_resumes_to_a_gateway_that_chose_the_other_clock) {
    G = add_gateway();
    sim_gateway_t *other = add_gateway();
    W = add_walker("a", 1, 100);
    settle();
    add_viewer();
    sim_worker_t *second = add_walker("b", 2, 100 + SKEWS_S[_i]);
    spawn(W, 9, 0, 5);
    wiring(W, other)->stalled = true;
    restart_gateway(other);
    RUN_UNTIL(is_linked(second));
    add_client_with(free_claims(PLAYER + 1), other, ambit_client_defaults());
    run_for(1.5);
    wiring(W, other)->stalled = false;
    settle();
    assert_keeps_own_times(W);
    drain_gateway(G, 100);
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    G = other;
    assert_keeps_own_times(second);
    run_for(RECOVERY_S - 0.1);
    assert_all_walk_smoothly();
    ASSERT_STAYS(C, 1, 1, 0);
    ASSERT_STAYS(C, 9, 1, 0);
}

START_TEST(workers_that_count_from_their_own_starts_share_a_world) {
    G = add_gateway();
    for (uint64_t id = 1; id <= MAX_WALKERS; id++) {
        W = add_walker((const char *[]){"a", "b", "c"}[id - 1], 0, 0);
        W->clock = _i ? GAME_CLOCK_TICKS : GAME_CLOCK_LIBRARY;
        start_with_clock(W, FROM_THE_START, 0);
        spawn(W, id, true_x(), 0);
        run_for(1.3);
        if (id == 1)
            add_viewer();
    }
    assert_recovers();
    start_with_clock(W, FROM_THE_START, 0);
    spawn(W, MAX_WALKERS, true_x(), 0);
    assert_recovers();
}

START_TEST(any_time_at_all_harms_no_other_worker) {
    static const int64_t TIMES_NS[] = {INT64_MAX, INT64_MIN, 1, -1, INT64_MAX - 1, INT64_MIN, INT64_MAX};
    stage_walkers(3);
    W->idle = true;
    begin_watching();
    for (size_t i = 0; i < sizeof TIMES_NS / sizeof *TIMES_NS; i++) {
        walk(W);
        MUST(ambit_worker_commit(W->api, TIMES_NS[i]));
        ck_assert_int_gt(ambit_client_send_input(C->api, 0, "x", 1), 0);
        run_ticks(1);
    }
    ck_assert(walks[2].least_speed > 0.8 * SPEED && walks[2].most_speed < 1.2 * SPEED);
    W->idle = false;
    assert_recovers();
    assert_keeps_own_times(W);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, one_wrong_worker_is_shifted_and_named_whether_it_links_first_or_last, 0,
                        2 * SKEWS);
    tcase_add_loop_test(tests, workers_that_are_wrong_together_keep_their_own_times, 0, SKEWS);
    tcase_add_loop_test(tests, the_only_worker_steps_and_keeps_its_own_times, 0, SKEWS);
    tcase_add_loop_test(tests, one_of_several_workers_steps_and_steps_back_unseen, 0, 2 * SKEWS);
    tcase_add_loop_test(tests, all_workers_step_together, 0, 2 * SKEWS);
    tcase_add_loop_test(tests, when_the_others_have_gone_a_wrong_worker_keeps_its_own_times, 0, SKEWS);
    tcase_add_loop_test(tests, a_tick_clock_stalls_and_does_not_catch_up, 0, 4 * STALLS);
    tcase_add_loop_test(tests, a_stall_is_smooth_again_for_an_entity_in_a_slow_tier, 0, 2 * STALLS);
    tcase_add_loop_test(tests, two_steps_in_a_row_are_no_reason_to_draw_a_slow_tier_later, 0, SKEWS - 1);
    tcase_add_loop_test(tests, a_small_step_of_the_timeline_is_smooth_again_for_a_shifted_worker, 0, 16);
    tcase_add_test(tests, a_shifted_worker_is_eased_gently_after_a_step_within_the_tolerance);
    tcase_add_test(tests, steps_back_and_forth_in_a_row_bring_no_jump_later);
    tcase_add_test(tests, one_late_time_and_a_small_step_forward_bring_no_jump_later);
    tcase_add_loop_test(tests, a_suspended_machine_is_a_stalled_clock, 0, 2);
    tcase_add_loop_test(tests, a_clock_that_stands_still_freezes_nothing, 0, 2);
    tcase_add_loop_test(tests, a_clock_that_drifts_is_followed, 0, 4);
    tcase_add_loop_test(tests, a_stall_of_a_worker_link_or_gateway_is_no_clock_change, 0, 3 * STALLS);
    tcase_add_test(tests, a_pause_of_a_worker_behind_a_slow_gateway_is_no_clock_change);
    tcase_add_loop_test(tests, a_worker_that_catches_up_is_no_clock_change, 0, 3);
    tcase_add_loop_test(tests, a_worker_with_long_ticks_is_no_clock_change, 0, 3);
    tcase_add_test(tests, an_event_that_is_replayed_between_ticks_keeps_its_time);
    tcase_add_test(tests, a_link_that_begins_with_a_backlog_is_no_clock_change);
    tcase_add_loop_test(tests, a_handover_between_clocks_is_on_the_takers_clock_and_does_not_show, 0, SKEWS);
    tcase_add_test(tests, a_handover_between_clocks_that_agree_has_the_givers_time);
    tcase_add_loop_test(tests, a_handover_across_a_step_is_on_the_new_clock, 0, 4);
    tcase_add_loop_test(tests, inputs_and_controls_are_on_each_sides_own_clock, 0, 2 * SKEWS);
    tcase_add_loop_test(tests, a_client_resumes_to_a_gateway_that_chose_the_other_clock, 0, SKEWS);
    tcase_add_loop_test(tests, workers_that_count_from_their_own_starts_share_a_world, 0, 2);
    tcase_add_test(tests, any_time_at_all_harms_no_other_worker);
}
