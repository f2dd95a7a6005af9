// A worker retires under its players, who notice nothing.
#include "tests/sim/fleet/mishaps.h"

#include <stdio.h>

enum { RESULTS = 9, FIRST = 100 };

static const ambit_box_t WEST = {{-1000, -9, -1000}, {-20, 9, 1000}},
                         MIDDLE = {{-20, -9, -1000}, {20, 9, 1000}},
                         EAST = {{20, -9, -1000}, {1000, 9, 1000}};

static sim_worker_t *add_host(const char *name, const ambit_box_t *area) {
    ambit_worker_options_t options = worker_options(name);
    options.area = area;
    options.event_history_s = options.seat_grace_s = 15;
    sim_worker_t *worker = add_worker_with(options);
    worker->makes_avatars = true;
    return worker;
}

static void stage_old(size_t gateways, const ambit_box_t *area) {
    G = add_gateway();
    while (fleet.gateways.count < gateways)
        add_gateway();
    W = add_host("old", area);
    settle();
}

static void retire(sim_worker_t *worker, const char *successor) {
    MUST(ambit_worker_retire(worker->api, successor));
}

static void exit_once_retired(sim_worker_t *worker) {
    RUN_UNTIL(count_news(worker, AMBIT_WORKER_RETIRED));
    ck_assert_int_eq(worker_status(worker).retirement, AMBIT_RETIREMENT_DONE);
    kill_worker(worker);
}

static void assert_nothing_was_refused(void) {
    for (size_t i = 0; i < fleet.gateways.count; i++)
        ck_assert_uint_eq(gateway_counters(fleet.gateways.items[i]->core)->refusals[REFUSED_entity_epoch], 0);
}

// The workers are in the order in which they held the target.
static void assert_got_in_order(ambit_worker_event_type_t type, size_t count) {
    size_t next = 0;
    for (size_t w = 0; w < fleet.workers.count; w++)
        for (size_t i = 0; i < count_news(fleet.workers.items[w], type); i++)
            ck_assert_uint_eq(nth_news(fleet.workers.items[w], type, i)->data[0], next++);
    ck_assert_uint_eq(next, count);
}

static void add_luggage(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_HANDOVER_DUE)
        MUST(ambit_worker_hand_over(worker->api, event->entity, event->peer, "luggage", 7));
}

START_TEST(successor_gets_everything_and_the_player_notices_nothing) {
    bool has_avatar = _i & 1, has_area = _i & 2;
    stage_old(2, has_area ? &MIDDLE : NULL);
    W->makes_avatars = has_avatar;
    W->on_event = add_luggage;
    spawn(W, E, 10, 0);
    spawn_child(W, F, E, 1, 0);
    C = join(free_claims(PLAYER));
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){5}, 1));
    add_host("east", &EAST);
    sim_worker_t *new = add_host("new", has_area ? &MIDDLE : NULL);
    settle();
    for (uint8_t number = 0; number < 30; number++) {
        if (number == 5)
            retire(W, NULL);
        ck_assert_int_gt(ambit_client_send_input(C->api, 0, &number, 1), 0);
        ck_assert_int_ge(ambit_client_send_message(C->api, 0, &number, 1), 0);
        run_ticks(1);
    }
    exit_once_retired(W);
    run_for(fleet.worlds[0].worker_grace_s + 1);
    assert_got_in_order(AMBIT_WORKER_INPUT, 30);
    assert_got_in_order(AMBIT_WORKER_MESSAGE, 30);
    ASSERT_STAYS(C, F, 1, 0);
    ck_assert_uint_eq(worker_status(new).entities, 2 + has_avatar);
    ck_assert_str_eq((const char *)nth_news(new, AMBIT_WORKER_ENTITY_ARRIVED, 0)->data, "luggage");
    ck_assert_uint_eq(nth_news(new, AMBIT_WORKER_PLAYER_ARRIVED, 0)->claims->groups[0], 5);
    ck_assert_uint_eq(count_news(new, AMBIT_WORKER_PLAYER_JOINED) + count_heard(C, AMBIT_CLIENT_RESUMED), 0);
    MUST(ambit_worker_kick(new->api, NULL, PLAYER, "match over"));
    RUN_UNTIL(C->journal.closed);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
    ck_assert_uint_eq(gateway_counters(G->core)->workers_lost, 0);
    assert_nothing_was_refused();
}

static int64_t longest_gap_ns;

static void walk(sim_worker_t *worker) {
    if (ambit_worker_holds(worker->api, AVATAR))
        move(worker, AVATAR, 10 * sin(now_s()), 10 * cos(now_s()));
}

static void note_gap(void) {
    longest_gap_ns = amb_max_ns(longest_gap_ns, fleet.now_ns - seen(C, AVATAR)->updated_ns);
}

START_TEST(walking_avatar_misses_two_ticks_at_most) {
    stage_old(2, NULL);
    C = join(free_claims(PLAYER));
    sim_worker_t *new = add_host("new", NULL);
    new->next_tick_ns = W->next_tick_ns + _i * W->period_ns / 5;
    W->on_tick = new->on_tick = walk;
    run_for(1);
    longest_gap_ns = 0;
    fleet.after_step = note_gap;
    retire(W, NULL);
    exit_once_retired(W);
    run_for(1);
    ck_assert_int_le(longest_gap_ns, 3 * W->period_ns);
}

START_TEST(without_a_successor_each_entity_and_login_goes_to_the_nearest_area) {
    stage_old(1, &MIDDLE);
    sim_worker_t *west = add_host("west", &WEST), *east = add_host("east", &EAST);
    spawn(W, E, -5, 0);
    spawn(W, F, 5, 0);
    spawn(west, FIRST, -30, 0);
    settle();
    retire(W, NULL);
    run_ticks(2);
    move(west, FIRST, 0, 0);
    C = join(free_claims(PLAYER));
    exit_once_retired(W);
    ck_assert(ambit_worker_holds(west->api, E) && ambit_worker_holds(east->api, F));
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED) + count_news(W, AMBIT_WORKER_ENTITY_ARRIVED),
                      0);
}

START_TEST(named_successor_is_waited_for_until_every_gateway_has_it) {
    stage_old(2, &MIDDLE);
    add_host("east", &EAST);
    spawn(W, E, 60, 0);
    MUST(ambit_worker_keep(W->api, E, true));
    C = join(free_claims(PLAYER));
    ck_assert_int_eq(ambit_worker_retire(W->api, "old"), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_worker_retire(W->api, "no name"), AMBIT_EINVAL);
    ck_assert_int_eq(worker_status(W).retirement, AMBIT_RETIREMENT_NONE);
    retire(W, "new");
    run_for(8);
    ck_assert_int_eq(worker_status(W).retirement, AMBIT_RETIREMENT_NO_TAKER);
    sim_worker_t *new = add_host("new", &WEST);
    wiring(new, gateway_of(C))->stalled = true;
    run_for(1);
    ck_assert_uint_eq(worker_status(W).entities, 2);
    wiring(new, gateway_of(C))->stalled = false;
    exit_once_retired(W);
    ck_assert(ambit_worker_holds(new->api, E)); // although it lies in the east
    ck_assert_uint_eq(count_news(new, AMBIT_WORKER_PLAYER_LOST), 0);
}

static void serve_instances(sim_worker_t *worker) {
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = "default/*";
    MUST(ambit_worker_declare(worker->api, &world));
}

START_TEST(each_instance_stays_in_one_piece_while_players_log_in) {
    enum { INSTANCES = 8, EACH = 70 };
    char names[INSTANCES][16];
    stage_old(1, NULL);
    serve_instances(W);
    for (uint64_t i = 0; i < INSTANCES; i++) {
        snprintf(names[i], sizeof names[i], "default/%d", (int)i);
        for (uint64_t id = FIRST + i * EACH; id < FIRST + (i + 1) * EACH; id++)
            spawn_in(W, names[i], id, 500, 0);
        add_client(claims_in_world(1 + i, names[i]));
    }
    settle();
    sim_worker_t *first = add_host("first", NULL), *second = add_host("second", NULL);
    serve_instances(first);
    serve_instances(second);
    settle();
    for (uint64_t i = 0; i < INSTANCES; i++)
        add_client(claims_in_world(20 + i, names[i]));
    for (int step = 0; step < 2 * _i; step++)
        fleet_step();
    retire(W, NULL);
    exit_once_retired(W);
    for (uint64_t i = 0; i < INSTANCES; i++) {
        const ambit_worker_t *heir = (ambit_worker_holds(first->api, FIRST + i * EACH) ? first : second)->api;
        for (uint64_t id = FIRST + i * EACH; id < FIRST + (i + 1) * EACH; id++)
            ck_assert(ambit_worker_holds(heir, id));
        ck_assert(ambit_worker_holds(heir, AVATAR_IDS + 1 + i) &&
                  ambit_worker_holds(heir, AVATAR_IDS + 20 + i));
    }
}

START_TEST(handovers_are_paced_and_wait_for_a_stalled_successor) {
    enum { MANY = 3000 };
    stage_old(1, NULL);
    spawn_ring(W, FIRST, MANY, 200, 900);
    sim_worker_t *new = add_host("new", NULL);
    settle();
    new->paused = true;
    retire(W, NULL);
    for (uint64_t tick = 0, before = MANY; tick < 15; tick++, before = worker_status(W).entities) {
        run_ticks(1);
        ck_assert_uint_le(before - worker_status(W).entities, 256);
    }
    ck_assert_uint_eq(worker_status(W).handovers_pending, 1024);
    new->paused = false;
    RUN_WITHIN(1, worker_status(new).entities == MANY);
    ck_assert_uint_eq(worker_status(W).commits_skipped_total + worker_status(new).commits_skipped_total, 0);
}

START_TEST(client_that_is_away_during_the_retirement_gets_its_events_and_its_kick) {
    bool is_kicked = _i;
    stage_old(2, NULL);
    C = join(free_claims(PLAYER));
    sim_worker_t *new = add_host("new", NULL);
    settle();
    C->paused = true;
    kill_gateway(gateway_of(C));
    ambit_emission_t emission = ambit_emission_defaults();
    emission.kind = RESULTS;
    MUST(ambit_worker_emit(W->api, &emission));
    if (is_kicked)
        MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    retire(W, NULL);
    run_for(6);
    ck_assert_int_eq(worker_status(W).retirement, AMBIT_RETIREMENT_LINGERING);
    ck_assert_int_eq(ambit_worker_emit(W->api, &emission), AMBIT_ESHUTDOWN);
    C->paused = false;
    exit_once_retired(W);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
    ck_assert(C->journal.closed == is_kicked);
    ck_assert_uint_eq(worker_status(new).players, !is_kicked);
}

// The taker adopts the seat, and is cut off before its answer is out.
START_TEST(seat_without_an_avatar_has_one_holder_after_its_taker_was_lost) {
    bool comes_back = _i;
    stage_old(1, NULL);
    W->makes_avatars = false;
    C = join(free_claims(PLAYER));
    sim_worker_t *lost = add_host("lost", NULL), *new = add_host("new", NULL);
    settle();
    wiring(lost, G)->delay_s = 0.1;
    retire(W, "lost");
    RUN_UNTIL(worker_status(lost).players);
    wiring(lost, G)->stalled = true;
    retire(W, "new");
    if (!comes_back)
        kill_worker(lost);
    RUN_UNTIL(worker_status(new).players);
    wiring(lost, G)->stalled = false;
    exit_once_retired(W);
    ck_assert_uint_eq(worker_status(new).players, 1);
    ck_assert(!comes_back || !worker_status(lost).players);
    ck_assert_int_ge(ambit_client_send_message(C->api, 0, "", 1), 0);
    RUN_UNTIL(count_news(new, AMBIT_WORKER_MESSAGE));
}

START_TEST(gateway_that_hears_the_taker_before_the_giver_refuses_nothing) {
    stage_old(2, NULL);
    spawn(W, E, 10, 0);
    spawn(W, F, 10, 0);
    C = join(free_claims(PLAYER));
    sim_worker_t *new = add_host("new", NULL);
    settle();
    wiring(W, gateway_of(C))->stalled = true;
    set_text(W, E, 0, "last");
    set_text(W, F, 0, "last");
    MUST(ambit_worker_hand_over(W->api, E, "new", NULL, 0));
    MUST(ambit_worker_hand_over(W->api, F, "new", NULL, 0));
    RUN_UNTIL(worker_status(new).entities == 2);
    move(new, F, 5000, 0);
    run_ticks(3);
    wiring(W, gateway_of(C))->stalled = false;
    settle();
    ck_assert(has_text(C, E, 0, "last") && !sees(C, F));
    assert_nothing_was_refused();
}

// The worker frees the instance, in which it holds nothing, while the gateway is away.
START_TEST(events_that_another_world_has_forgotten_are_not_missed_in_an_instance) {
    stage_old(1, NULL);
    serve_instances(W);
    C = join(claims_in_world(PLAYER, "default/1"));
    sim_worker_t *new = add_host("new", NULL);
    serve_instances(new);
    ambit_emission_t emission = ambit_emission_defaults();
    emission.world = _i ? "default/2" : NULL; // an instance is freed once it has forgotten the event
    MUST(ambit_worker_emit(new->api, &emission));
    run_for(new->options.event_history_s + 1);
    kill_gateway(G);
    run_for(1);
    restart_gateway(G);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED));
    settle();
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
}

START_TEST(event_that_a_freed_instance_has_forgotten_is_missed_in_that_instance_alone) {
    stage_old(1, NULL);
    serve_instances(W);
    C = join(claims_in_world(PLAYER, "default/1"));
    sim_client_t *other = join(claims_in_world(PLAYER + 1, "default/2"));
    sim_worker_t *new = add_host("new", NULL);
    serve_instances(new);
    settle();
    wiring(new, G)->stalled = true;
    ambit_emission_t emission = ambit_emission_defaults();
    emission.world = "default/1";
    MUST(ambit_worker_emit(new->api, &emission));
    run_for(new->options.event_history_s + 5);
    wiring(new, G)->stalled = false;
    settle();
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 1);
    ck_assert_uint_eq(count_heard(other, AMBIT_CLIENT_EVENTS_MISSED), 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, events_that_another_world_has_forgotten_are_not_missed_in_an_instance, 0, 2);
    tcase_add_test(tests, event_that_a_freed_instance_has_forgotten_is_missed_in_that_instance_alone);
    tcase_add_loop_test(tests, successor_gets_everything_and_the_player_notices_nothing, 0, 4);
    tcase_add_loop_test(tests, walking_avatar_misses_two_ticks_at_most, 0, 5);
    tcase_add_test(tests, without_a_successor_each_entity_and_login_goes_to_the_nearest_area);
    tcase_add_test(tests, named_successor_is_waited_for_until_every_gateway_has_it);
    tcase_add_loop_test(tests, each_instance_stays_in_one_piece_while_players_log_in, 0, 4);
    tcase_add_test(tests, handovers_are_paced_and_wait_for_a_stalled_successor);
    tcase_add_loop_test(tests, client_that_is_away_during_the_retirement_gets_its_events_and_its_kick, 0, 2);
    tcase_add_loop_test(tests, seat_without_an_avatar_has_one_holder_after_its_taker_was_lost, 0, 2);
    tcase_add_test(tests, gateway_that_hears_the_taker_before_the_giver_refuses_nothing);
}
