// A player has one seat and finds it, while logins race and gateways lack workers.
#include "tests/sim/fleet/mishaps.h"

static const ambit_box_t WEST = {{-1000, -9, -1000}, {0, 9, 1000}}, EAST = {{0, -9, -1000}, {1000, 9, 1000}};

static sim_worker_t *add_host(const char *name, const char *world, const ambit_box_t *area) {
    ambit_worker_options_t options = worker_options(name);
    options.world = world;
    options.area = area;
    sim_worker_t *worker = add_worker_with(options);
    worker->makes_avatars = true;
    return worker;
}

static sim_client_t *log_in(uint64_t player, const char *world, double x, const sim_gateway_t *gateway) {
    ambit_claims_t claims = claims_in_world(player, world);
    claims.start = at(x, 0);
    return add_client_with(claims, gateway, ambit_client_defaults());
}

static void partition(sim_worker_t *worker, sim_gateway_t *gateway) {
    wiring(worker, gateway)->stalled = true;
    cut_link(worker, gateway);
}

START_TEST(of_two_racing_logins_on_two_gateways_one_stays) {
    static const double LEADS_S[] = {0, 0.01, 0.03, 0.1, 1};
    enum { ONE_WORKER, TWO_AREAS, TWO_WORLDS, LAYOUTS };
    int layout = _i % LAYOUTS;
    double lead_s = LEADS_S[_i / LAYOUTS % 5];
    const char *other_world = layout == TWO_WORLDS ? "dungeon" : "default";
    seed_chance((uint64_t)_i);
    add_world("dungeon");
    G = add_gateway();
    sim_gateway_t *other = add_gateway();
    sim_worker_t *west = add_host("west", "default", &WEST), *east = add_host("east", other_world, &EAST);
    if (_i / LAYOUTS / 5) // each worker hears of the other's login late
        wiring(west, other)->delay_s = wiring(east, G)->delay_s = 0.15;
    settle();
    sim_client_t *first = log_in(PLAYER, "default", -500, G);
    run_for(lead_s);
    sim_client_t *second = log_in(PLAYER, other_world, layout == ONE_WORKER ? -500 : 500, other);
    run_for(5);
    ck_assert(first->journal.closed != second->journal.closed);
    ck_assert(first->journal.closed || lead_s < 1);
    sim_client_t *winner = first->journal.closed ? second : first, *loser = winner == first ? second : first;
    ck_assert_int_eq(nth_heard(loser, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EREPLACED);
    ck_assert_uint_eq(worker_status(west).players + worker_status(east).players, 1);
    MUST(ambit_client_send_message(winner->api, 0, "mine", 4));
    run_for(1);
    ck_assert_uint_eq(count_news(winner->claims.start.x < 0 ? west : east, AMBIT_WORKER_MESSAGE), 1);
}

START_TEST(gateway_without_a_worker_of_the_world_passes_a_login_on) {
    size_t lacking = 1 + (size_t)_i % 2;
    add_world("dungeon");
    stage_gateways(3);
    sim_worker_t *keeper = add_host("keeper", "dungeon", NULL);
    for (size_t i = 0; i < lacking; i++)
        partition(keeper, fleet.gateways.items[i]);
    run_for(1);
    if (_i / 2)
        fleet.weather = LOSSY_WEATHER;
    C = log_in(PLAYER, "dungeon", 0, G);
    RUN_WITHIN((_i / 2 ? 5.0 : 1.0) * (double)lacking, sees(C, AVATAR));
    ck_assert_uint_eq(gateway_of(C)->index, lacking);
    ck_assert_uint_eq(count_news(keeper, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NEED_TOKEN) + count_heard(C, AMBIT_CLIENT_RESUMED) +
                          count_heard(C, AMBIT_CLIENT_EVENTS_MISSED),
                      0);
}

START_TEST(login_goes_round_until_a_worker_comes_even_after_its_token_has_expired) {
    G = add_gateway();
    add_gateway();
    C = log_in(PLAYER, "default", 0, G);
    run_for(_i ? 45 : 2.2);
    W = add_host("late", "default", NULL);
    RUN_WITHIN(2, sees(C, AVATAR));
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 1);
}

START_TEST(stalled_worker_delays_only_logins_in_its_own_area) {
    G = add_gateway();
    if (_i & 1)
        add_gateway();
    sim_worker_t *west = add_host("west", "default", &WEST), *east = add_host("east", "default", &EAST);
    settle();
    east->paused = true;
    run_for(_i & 2 ? 2 : 0);
    sim_client_t *western = log_in(PLAYER, "default", -500, G), *eastern = log_in(8, "default", 500, G);
    RUN_WITHIN(1, sees(western, AVATAR));
    run_for(1);
    ck_assert_uint_eq(count_heard(eastern, AMBIT_CLIENT_WORLD), 0);
    east->paused = false;
    RUN_WITHIN(1, sees(eastern, AVATAR_IDS + 8));
    settle();
    ck_assert_uint_eq(count_news(west, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert_uint_eq(count_news(east, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert_uint_eq(nth_news(east, AMBIT_WORKER_PLAYER_JOINED, 0)->player, 8);
}

START_TEST(seat_at_a_stalled_worker_ends_once_it_wakes_if_the_player_has_logged_in_elsewhere) {
    G = add_gateway();
    sim_gateway_t *other = add_gateway();
    sim_worker_t *west = add_host("west", "default", &WEST), *east = add_host("east", "default", &EAST);
    settle();
    sim_client_t *old = log_in(PLAYER, "default", 500, G);
    settle();
    east->paused = true;
    C = log_in(PLAYER, "default", -500, other);
    run_for(_i ? 15 : 2);
    east->paused = false;
    run_for(5);
    ck_assert(old->journal.closed || count_heard(old, AMBIT_CLIENT_NEED_TOKEN));
    ck_assert(sees_at(C, AVATAR, -500, 0) && !C->journal.closed);
    ck_assert_uint_eq(worker_status(west).players, 1);
    ck_assert_uint_eq(worker_status(east).players, 0);
}

START_TEST(earlier_seat_at_a_worker_that_missed_a_login_does_not_end_the_later_one) {
    bool resumes = _i;
    G = add_gateway();
    sim_gateway_t *last = resumes ? add_gateway() : G;
    sim_worker_t *west = add_host("west", "default", &WEST), *east = add_host("east", "default", &EAST);
    settle();
    sim_client_t *old = log_in(PLAYER, "default", 500, G);
    settle();
    partition(east, G);
    partition(east, last);
    old->paused = true;
    run_for(6);
    C = log_in(PLAYER, "default", -500, G);
    RUN_UNTIL(sees_at(C, AVATAR, -500, 0));
    run_for(0.5);
    partition(west, last);
    if (resumes)
        kill_gateway(G);
    run_for(resumes ? 0 : 5.5);
    wiring(east, last)->stalled = false;
    run_for(resumes ? 6 : 2);
    wiring(west, last)->stalled = false;
    run_for(6);
    ck_assert(!C->journal.closed && !count_heard(C, AMBIT_CLIENT_NEED_TOKEN) && sees_at(C, AVATAR, -500, 0));
    ck_assert_uint_eq(count_news(west, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert(worker_status(west).players == 1 && worker_status(east).players == 0);
}

START_TEST(resume_at_a_gateway_that_lacks_the_seats_holder_keeps_the_seat) {
    bool has_third = _i & 1, has_other_worker = _i & 2, is_drained = _i & 4;
    G = add_gateway();
    sim_gateway_t *lacking = add_gateway();
    if (has_third)
        add_gateway();
    W = add_host("west", "default", &WEST);
    sim_worker_t *east = has_other_worker ? add_host("east", "default", &EAST) : NULL;
    partition(W, lacking);
    run_for(1);
    C = log_in(PLAYER, "default", -500, G);
    RUN_UNTIL(sees(C, AVATAR));
    run_for(1);
    if (is_drained)
        drain_gateway(G, 100);
    else
        kill_gateway(G);
    MUST(ambit_client_send_message(C->api, 0, "still here", 10));
    if (!has_third) {
        run_for(8);
        wiring(W, lacking)->stalled = false;
    }
    RUN_WITHIN(has_third ? 3 : 8, count_heard(C, AMBIT_CLIENT_RESUMED));
    run_for(3);
    ck_assert_uint_eq(gateway_of(C)->index, has_third ? 2 : 1);
    ASSERT_STAYS(C, AVATAR, 1, 0);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), 1);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert(worker_status(W).players == 1 && (!east || !count_news(east, AMBIT_WORKER_PLAYER_JOINED)));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, of_two_racing_logins_on_two_gateways_one_stays, 0, 30);
    tcase_add_loop_test(tests, gateway_without_a_worker_of_the_world_passes_a_login_on, 0, 4);
    tcase_add_loop_test(tests, login_goes_round_until_a_worker_comes_even_after_its_token_has_expired, 0, 2);
    tcase_add_loop_test(tests, stalled_worker_delays_only_logins_in_its_own_area, 0, 4);
    tcase_add_loop_test(
        tests, seat_at_a_stalled_worker_ends_once_it_wakes_if_the_player_has_logged_in_elsewhere, 0, 2);
    tcase_add_loop_test(tests, earlier_seat_at_a_worker_that_missed_a_login_does_not_end_the_later_one, 0, 2);
    tcase_add_loop_test(tests, resume_at_a_gateway_that_lacks_the_seats_holder_keeps_the_seat, 0, 8);
}
