// A kick, a move or a resume while the gateway is out of touch with a worker, or has been.
#include "tests/sim/fleet/mishaps.h"

#include <stdio.h>

enum { RED = 10, BLUE = 11, RESULTS = 9, LATER = 8 };

static sim_worker_t *other;
static const ambit_box_t WEST = {{-1000, -9, -1000}, {50, 9, 1000}},
                         EAST = {{50, -9, -1000}, {1000, 9, 1000}};

static sim_worker_t *add_host(const char *name, const char *world, const ambit_box_t *area) {
    ambit_worker_options_t options = worker_options(name);
    options.world = world;
    options.area = area;
    sim_worker_t *worker = add_worker_with(options);
    worker->makes_avatars = true;
    return worker;
}

// W is to hold the seat, and `other` is its neighbour.
static void stage_neighbours(size_t gateways) {
    add_world("lobby");
    G = add_gateway();
    while (fleet.gateways.count < gateways)
        add_gateway();
    W = add_host("west", "default", &WEST);
    other = add_host("east", "default", &EAST);
    add_host("lobby", "lobby", NULL);
    settle();
}

static void partition(sim_worker_t *worker, sim_gateway_t *gateway) {
    wiring(worker, gateway)->stalled = true;
    cut_link(worker, gateway);
}

static void emit_to_group(sim_worker_t *worker, uint64_t group, uint32_t kind) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.group = group;
    emission.kind = kind;
    MUST(ambit_worker_emit(worker->api, &emission));
}

static void send_away(bool is_moved) {
    MUST(is_moved ? ambit_worker_move_player(W->api, NULL, PLAYER, "lobby", at(0, 0), NULL, 0)
                  : ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
}

static void await_departure(bool is_moved) {
    RUN_UNTIL(is_moved ? count_heard(C, AMBIT_CLIENT_WORLD) == 2 : C->journal.closed);
    if (!is_moved)
        ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EKICKED);
}

START_TEST(client_that_departs_while_another_worker_is_out_of_reach_is_told) {
    enum { CUT, CUT_BEFORE_THE_LOGIN, STALLED, NEVER_MET };
    bool is_moved = _i & 1;
    int plight = _i / 2;
    stage_neighbours(plight == NEVER_MET ? 2 : 1);
    if (plight == CUT_BEFORE_THE_LOGIN || plight == NEVER_MET)
        partition(other, G);
    if (plight == NEVER_MET)
        restart_gateway(G);
    run_for(3);
    C = join(free_claims(PLAYER));
    ck_assert_ptr_eq(gateway_of(C), G);
    if (plight == CUT)
        cut_link(other, G);
    wiring(other, G)->stalled = true;
    emit_to_group(other, 0, RESULTS);
    run_ticks(2);
    send_away(is_moved);
    await_departure(is_moved);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 1);
}

START_TEST(client_that_departs_gets_the_events_of_a_worker_that_is_soon_back) {
    bool is_moved = _i & 1, is_cut = _i & 2;
    stage_neighbours(_i & 4 ? 2 : 1);
    spawn(other, E, 60, 0);
    C = join(free_claims(PLAYER));
    spawn(W, F, 10, 0);
    settle();
    if (is_cut)
        cut_link(other, G);
    wiring(other, G)->stalled = true;
    emit_from(other, E, RESULTS);
    run_ticks(2);
    send_away(is_moved);
    run_ticks(3);
    if (!is_moved) {
        forbid_on_the_wire(C, "forbidden");
        set_text(W, F, 0, "forbidden");
        emit_to_group(other, 0, LATER);
    }
    run_for(0.5);
    wiring(other, G)->stalled = false;
    await_departure(is_moved);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.number, RESULTS);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
}

START_TEST(departure_among_healthy_workers_is_quick_and_misses_nothing) {
    bool is_moved = _i & 1, holder_exits = _i & 2;
    stage_neighbours(2);
    C = join(free_claims(PLAYER));
    emit_to_group(other, 0, LATER);
    restart_worker(other); // its successor shows that it is dead
    settle();
    emit_to_group(W, 0, RESULTS);
    send_away(is_moved);
    RUN_WITHIN(0.1, count_heard(C, AMBIT_CLIENT_EVENT));
    if (holder_exits)
        kill_worker(W);
    int64_t began_ns = fleet.now_ns;
    await_departure(is_moved);
    ck_assert_int_lt(fleet.now_ns - began_ns, seconds(0.3));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED) + count_heard(C, AMBIT_CLIENT_RESUMED), 0);
}

// West is cut off for so long that the seat is made anew at east. It is back, with the old seat, for the
// resume.
START_TEST(stale_seat_of_the_same_client_does_not_end_its_resume) {
    stage_neighbours(2);
    sim_gateway_t *next = fleet.gateways.items[1];
    C = join(free_claims(PLAYER));
    partition(W, G);
    partition(W, next);
    RUN_UNTIL(count_news(other, AMBIT_WORKER_PLAYER_JOINED));
    run_for(1);
    next = fleet.gateways.items[gateway_of(C) == G];
    wiring(W, next)->stalled = false;
    wiring(other, next)->delay_s = 0.1;
    RUN_UNTIL(worker_status(W).linked);
    ck_assert_uint_eq(worker_status(W).players, 1);
    size_t resumes = count_heard(C, AMBIT_CLIENT_RESUMED);
    kill_gateway(gateway_of(C));
    run_for(5);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NEED_TOKEN), 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_RESUMED), resumes + 1);
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_PLAYER_LEFT, 0)->error, AMBIT_EREPLACED);
    ck_assert_uint_eq(worker_status(W).players + worker_status(other).players, 1);
}

static char score[16];

static void read_score(sim_client_t *client, const ambit_client_event_t *event) {
    const uint8_t *value;
    int size = event->type == AMBIT_CLIENT_EVENT ? ambit_client_get_field(client->api, AVATAR, 0, &value) : 0;
    if (size > 0)
        snprintf(score, sizeof score, "%.*s", size, (const char *)value);
}

static void keep_the_link_busy(sim_worker_t *worker) {
    static uint8_t bytes[60000];
    random_bytes(bytes, sizeof bytes);
    for (uint64_t id = 100; id < 120; id++)
        MUST(ambit_worker_set_field(worker->api, id, 0, AMBIT_AUDIENCE_OWNER, 0, bytes, sizeof bytes));
}

START_TEST(client_whose_kick_reaches_the_gateway_late_is_shown_nothing_later) {
    enum { CUT_LINK, STALLED_LINK, SLOW_LINK, STALLED_GATEWAY, PLIGHTS };
    int plight = _i % PLIGHTS, steps = _i / PLIGHTS;
    stage_with_avatar();
    W->makes_avatars = false;
    spawn(W, E, 10, 0);
    spawn_ring(W, 100, 20, 5, 10);
    settle();
    C->on_event = read_score;
    forbid_on_the_wire(C, "forbidden");
    wiring(W, G)->stalled = plight != STALLED_GATEWAY;
    if (plight == CUT_LINK)
        cut_link(W, G);
    W->on_tick = plight == SLOW_LINK ? keep_the_link_busy : NULL;
    if (plight == STALLED_GATEWAY)
        stall_gateway(G, 0.9);
    run_for(0.3);
    W->on_tick = NULL;
    set_text(W, AVATAR, 0, "final");
    emit_to_group(W, 0, RESULTS);
    send_away(false);
    run_ticks(1);
    set_text(W, E, 0, "forbidden");
    set_text(W, AVATAR, 0, "forbidden");
    emit_to_group(W, 0, LATER);
    run_for(0.5 + 0.01 * steps);
    wiring(W, G)->stalled = false;
    await_departure(false);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
    ck_assert_str_eq(score, "final");
}

START_TEST(group_that_was_taken_away_while_the_link_was_down_shows_nothing_later) {
    stage_servers();
    spawn(W, E, 10, 0);
    restrict_to(W, E, RED);
    C = join(claims_in_group(PLAYER, RED));
    settle();
    forbid_on_the_wire(C, "forbidden");
    partition(W, G);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, NULL, 0));
    set_text(W, E, 0, "forbidden");
    run_for(0.5);
    wiring(W, G)->delay_s = 0.01 * _i;
    wiring(W, G)->stalled = false;
    settle();
    ck_assert(!sees(C, E));
}

static void stall_at_the_replay(void) {
    if (!gateway_counters(G->core)->replays)
        return;
    fleet.after_step = NULL;
    stall_gateway(G, 0.9);
}

// The player changes from red to blue. Each group has an event before that, and one after.
START_TEST(replay_that_waits_for_a_stalled_gateway_is_judged_by_the_groups_of_its_time) {
    bool is_holders = _i;
    stage_neighbours(1);
    sim_worker_t *speaker = is_holders ? W : other;
    C = join(claims_in_group(PLAYER, RED));
    run_for(2);
    partition(speaker, G);
    emit_to_group(speaker, RED, 1);
    emit_to_group(speaker, BLUE, 2);
    run_for(0.2);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){BLUE}, 1));
    run_for(0.2);
    emit_to_group(speaker, RED, 3);
    emit_to_group(speaker, BLUE, 4);
    run_for(0.2);
    wiring(speaker, G)->stalled = false;
    fleet.after_step = stall_at_the_replay;
    RUN_UNTIL(G->stalled);
    run_for(0.5);
    MUST(ambit_worker_set_max_radius(W->api, NULL, PLAYER, 90)); // the seat is sent again
    run_for(3);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 2);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.number, 1);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 1)->event.number, 4);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, client_that_departs_while_another_worker_is_out_of_reach_is_told, 0, 8);
    tcase_add_loop_test(tests, client_that_departs_gets_the_events_of_a_worker_that_is_soon_back, 0, 8);
    tcase_add_loop_test(tests, departure_among_healthy_workers_is_quick_and_misses_nothing, 0, 3);
    tcase_add_test(tests, stale_seat_of_the_same_client_does_not_end_its_resume);
    tcase_add_loop_test(tests, client_whose_kick_reaches_the_gateway_late_is_shown_nothing_later, 0, 12);
    tcase_add_loop_test(tests, group_that_was_taken_away_while_the_link_was_down_shows_nothing_later, 0, 5);
    tcase_add_loop_test(tests, replay_that_waits_for_a_stalled_gateway_is_judged_by_the_groups_of_its_time, 0,
                        2);
}
