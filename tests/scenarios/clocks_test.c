// Workers whose clocks are wrong, step, stall or start from zero. Each worker walks one entity along x at a
// steady speed, by the fleet's true time, and the client draws a frame in every step.
#include "tests/sim/story.h"

enum { MAX_WALKERS = 3, HOUR_S = 3600 };
static const double SPEED = 2, RECOVERY_S = 2;

// How an entity has been drawn since begin_watching.
typedef struct walk {
    double x, least_speed, most_speed, most_behind_s;
    int64_t drawn_ns;
    size_t frames;
    bool lay_in_the_future;
} walk_t;

static walk_t walks[MAX_WALKERS + 1]; // by id
static size_t frames;
static int64_t frame_time_ns;

static double true_x(void) {
    return SPEED * now_s() - 50;
}

static void walk(sim_worker_t *worker) {
    for (uint64_t id = 1; id <= MAX_WALKERS; id++)
        if (ambit_worker_holds(worker->api, id))
            move(worker, id, true_x(), 0);
}

static void draw(sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    use_heap(&client->heap);
    MUST(ambit_client_draw(client->api, &(ambit_camera_t){sizeof(ambit_camera_t), .want_absolute = true},
                           &frame));
    use_heap(NULL);
    frames++;
    frame_time_ns = frame.time_ns;
    for (uint32_t i = 0; i < frame.count; i++) {
        walk_t *drawn = &walks[frame.ids[i] <= MAX_WALKERS ? frame.ids[i] : 0];
        double x = frame.absolute[i].position.x;
        double speed = (x - drawn->x) * 1e9 / (double)(fleet.now_ns - drawn->drawn_ns);
        *drawn = (walk_t){x,
                          fmin(drawn->least_speed, speed),
                          fmax(drawn->most_speed, speed),
                          fmax(drawn->most_behind_s, (true_x() - x) / SPEED),
                          fleet.now_ns,
                          drawn->frames + 1,
                          drawn->lay_in_the_future || frame.times_ns[i] > frame.time_ns};
    }
}

static void begin_watching(void) {
    frames = 0;
    for (size_t id = 0; id <= MAX_WALKERS; id++)
        walks[id] = (walk_t){walks[id].x, INFINITY, -INFINITY, .drawn_ns = walks[id].drawn_ns};
}

// Longer than the client remembers jitter, so that a late correction would show.
static void assert_all_walk_smoothly(void) {
    begin_watching();
    run_for(6);
    size_t walkers = 0;
    for (uint64_t id = 1; id <= MAX_WALKERS; id++) {
        bool exists = false;
        for (size_t i = 0; i < fleet.workers.count; i++)
            exists |= fleet.workers.items[i]->api && ambit_worker_holds(fleet.workers.items[i]->api, id);
        const walk_t *drawn = &walks[id];
        REQUIRE(!exists || (drawn->frames == frames && drawn->least_speed > 0.8 * SPEED &&
                            drawn->most_speed < 1.2 * SPEED && drawn->most_behind_s < 0.6),
                "entity %" PRIu64 " is in %zu of %zu frames, at %.2f to %.2f m/s, up to %.2f s late", id,
                drawn->frames, frames, drawn->least_speed, drawn->most_speed, drawn->most_behind_s);
        walkers += exists;
    }
    ck_assert_uint_gt(walkers, 0);
    ck_assert(!walks[0].lay_in_the_future);
}

static void assert_recovers(void) {
    run_for(RECOVERY_S);
    assert_all_walk_smoothly();
}

// The game's clock is `ahead_s` ahead. The worker walks the entity `id`, unless that is 0.
static sim_worker_t *add_walker(const char *name, uint64_t id, double ahead_s) {
    sim_worker_t *worker = add_worker(name);
    worker->clock_offset_ns = (int64_t)(ahead_s * 1e9);
    worker->on_tick = walk;
    worker->makes_avatars = true;
    if (id)
        spawn(worker, id, true_x(), 0);
    return worker;
}

static void add_viewer(void) {
    fleet.clocks_are_wrong = true;
    C = join(free_claims(PLAYER));
    LOOK(C, disc(0, 0, 100));
    C->after_poll = draw;
    settle();
}

// W is the first of them.
static void stage_walkers(size_t count) {
    G = add_gateway();
    W = add_walker("a", 1, 0);
    RUN_UNTIL(is_linked(W));
    add_viewer(); // its seat is with W
    for (size_t i = 1; i < count; i++)
        add_walker(i == 1 ? "b" : "c", i + 1, 0);
    settle();
}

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

typedef enum wrong_clock { OF_THE_GAME, OF_THE_MACHINE, FROM_THE_START, WRONG_CLOCKS } wrong_clock_t;

static void start_with_clock(sim_worker_t *worker, wrong_clock_t wrong, double ahead_s) {
    worker->clock_offset_ns = wrong == OF_THE_GAME ? (int64_t)(ahead_s * 1e9) : 0;
    worker->unix_offset_ns = wrong == OF_THE_MACHINE ? (int64_t)(ahead_s * 1e9) : 0;
    worker->counts_from_start = wrong == FROM_THE_START;
    restart_worker(worker);
}

START_TEST(a_successor_with_an_earlier_clock_keeps_all_that_it_spawns) {
    wrong_clock_t wrong = (wrong_clock_t)(_i % WRONG_CLOCKS);
    size_t how =
        (size_t)_i / WRONG_CLOCKS % 3; // under the same name, another, or another while the old one hangs
    stage_walkers(1);
    spawn(W, 8, 0, 5);
    spawn(W, 9, 0, 6);
    run_for(0.5);
    destroy(W, 9);
    run_ticks(2);
    sim_worker_t *successor = how ? add_walker("0", 0, 0) : W;
    W->paused = how == 2;
    if (how == 1)
        kill_worker(W);
    start_with_clock(successor, wrong, _i < 3 * WRONG_CLOCKS ? -10 : -HOUR_S);
    spawn(successor, 1, true_x(), 0);
    spawn(successor, 8, 1, 5);
    spawn(successor, 9, 1, 6);
    // The worker commits before it has a link.
    wiring(successor, G)->stalled = true;
    run_ticks(2);
    wiring(successor, G)->stalled = false;
    run_for(0.5);
    ck_assert(sees_at(C, 8, 1, 5) && sees_at(C, 9, 1, 6));
    ck_assert_uint_eq(count_news(successor, AMBIT_WORKER_ENTITY_DEPARTED), 0);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_entity_epoch], how == 2 ? 2 : 0);
}

START_TEST(a_successor_that_first_meets_a_new_gateway_keeps_all_that_it_spawns) {
    sim_gateway_t *fresh = add_gateway();
    kill_gateway(fresh);
    stage_walkers(1);
    spawn(W, 9, 0, 6);
    run_for(0.5);
    destroy(W, 9);
    run_ticks(2);
    start_with_clock(W, OF_THE_MACHINE, -HOUR_S);
    restart_gateway(fresh);
    wiring(W, G)->stalled = true;
    spawn(W, 9, 1, 6);
    run_for(1);
    ck_assert_uint_eq(worker_status(W).linked, 1);
    wiring(W, G)->stalled = false;
    run_for(0.5);
    ck_assert(sees_at(C, 9, 1, 6));
}

START_TEST(an_id_of_a_fast_worker_can_be_used_again_at_once) {
    stage_walkers(2);
    sim_worker_t *taker = fleet.workers.items[1], *fast = add_walker("fast", 0, 0);
    start_with_clock(fast, (wrong_clock_t)(_i % 2), HOUR_S);
    spawn(fast, 9, 0, 5);
    RUN_UNTIL(sees(C, 9));
    if (_i / 2) {
        MUST(ambit_worker_hand_over(fast->api, 9, "b", NULL, 0));
        RUN_UNTIL(ambit_worker_holds(taker->api, 9));
        run_ticks(2);
    }
    if (_i / 2 < 2)
        destroy(_i / 2 ? taker : fast, 9);
    run_ticks(1);
    spawn(W, 9, 7, 7);
    emit_from(W, 9, 5);
    run_for(0.5);
    ck_assert(sees_at(C, 9, 7, 7) && ambit_worker_holds(W->api, 9) && !ambit_worker_holds(taker->api, 9));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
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
    tcase_add_loop_test(tests, a_suspended_machine_is_a_stalled_clock, 0, 2);
    tcase_add_loop_test(tests, a_clock_that_stands_still_freezes_nothing, 0, 2);
    tcase_add_loop_test(tests, a_clock_that_drifts_is_followed, 0, 4);
    tcase_add_loop_test(tests, a_stall_of_a_worker_link_or_gateway_is_no_clock_change, 0, 3 * STALLS);
    tcase_add_loop_test(tests, a_worker_that_catches_up_is_no_clock_change, 0, 3);
    tcase_add_loop_test(tests, a_worker_with_long_ticks_is_no_clock_change, 0, 3);
    tcase_add_test(tests, an_event_that_is_replayed_between_ticks_keeps_its_time);
    tcase_add_test(tests, a_link_that_begins_with_a_backlog_is_no_clock_change);
    tcase_add_loop_test(tests, a_handover_between_clocks_is_on_the_takers_clock_and_does_not_show, 0, SKEWS);
    tcase_add_test(tests, a_handover_between_clocks_that_agree_has_the_givers_time);
    tcase_add_loop_test(tests, a_handover_across_a_step_is_on_the_new_clock, 0, 4);
    tcase_add_loop_test(tests, inputs_and_controls_are_on_each_sides_own_clock, 0, 2 * SKEWS);
    tcase_add_loop_test(tests, a_client_resumes_to_a_gateway_that_chose_the_other_clock, 0, SKEWS);
    tcase_add_loop_test(tests, a_successor_with_an_earlier_clock_keeps_all_that_it_spawns, 0,
                        6 * WRONG_CLOCKS);
    tcase_add_test(tests, a_successor_that_first_meets_a_new_gateway_keeps_all_that_it_spawns);
    tcase_add_loop_test(tests, an_id_of_a_fast_worker_can_be_used_again_at_once, 0, 6);
    tcase_add_loop_test(tests, workers_that_count_from_their_own_starts_share_a_world, 0, 2);
    tcase_add_test(tests, any_time_at_all_harms_no_other_worker);
}
