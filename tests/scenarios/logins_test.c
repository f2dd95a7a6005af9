// Players log in: in crowds, twice, and while something fails.
#include "tests/sim/story.h"

static bool all_see_everybody(void) {
    for (size_t i = 0; i < fleet.clients.count; i++)
        if (!is_complete(fleet.clients.items[i]) ||
            fleet.clients.items[i]->journal.present != fleet.clients.count)
            return false;
    return true;
}

START_TEST(five_hundred_clients_joining_through_small_buffers_all_converge) {
    stage_servers();
    W->makes_avatars = true;
    G->socket_packets = 200;
    wiring(W, G)->buffer_bytes = 4096;
    ambit_client_options_t options = ambit_client_defaults();
    options.history = false;
    for (uint64_t player = 1; player <= 500; player++)
        add_client_with(free_claims(player), G, options)->down.max_waiting = 4;
    RUN_UNTIL(all_see_everybody());
    for (size_t i = 0; i < fleet.clients.count; i++)
        ck_assert_uint_eq(client_stats(fleet.clients.items[i]).enters_total, 500);
}

static void keep_moving(sim_worker_t *worker) {
    move(worker, E, 10 * sin(now_s()), 10 * cos(now_s()));
}

// A world at rest sends only keep-alives.
START_TEST(socket_that_takes_half_of_each_burst_starves_no_client) {
    stage_servers();
    spawn(W, E, 0, 0);
    for (uint64_t player = 1; player <= 40; player++)
        LOOK(add_client(free_claims(player)), disc(0, 0, 100));
    settle();
    W->on_tick = _i ? keep_moving : NULL;
    G->socket_packets = 20;
    for (int round = 0; round < 5; round++) {
        run_for(2);
        for (size_t i = 0; i < fleet.clients.count; i++) {
            sim_client_t *client = fleet.clients.items[i];
            ck_assert_uint_eq(count_heard(client, AMBIT_CLIENT_RESUMED), 0);
            ck_assert(!_i || fleet.now_ns - seen(client, E)->updated_ns < seconds(2));
        }
    }
}

START_TEST(full_gateway_sends_newcomers_to_the_next_address) {
    fleet.gateway_options.limits.clients = 1;
    sim_gateway_t *other = stage_two_gateways();
    ck_assert_ptr_eq(gateway_of(join(free_claims(8))), other);
    sim_client_t *third = add_client(free_claims(9));
    RUN_UNTIL(third->journal.closed || count_heard(third, AMBIT_CLIENT_NEED_TOKEN));
    ck_assert_int_eq(third->journal.news.items[third->journal.news.count - 1].event.error, AMBIT_EFULL);
}

START_TEST(second_login_replaces_the_first_across_gateways) {
    sim_gateway_t *other = stage_two_gateways();
    sim_client_t *again = add_client_with(free_claims(PLAYER), other, ambit_client_defaults());
    settle();
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EREPLACED);
    ck_assert(sees(again, AVATAR));
    ck_assert_uint_eq(worker_status(W).players, 1);
}

START_TEST(later_of_two_logins_that_wait_for_a_worker_gets_the_seat) {
    G = add_gateway();
    sim_client_t *earlier = add_client(free_claims(PLAYER));
    run_for(1);
    sim_client_t *later = add_client(free_claims(PLAYER));
    run_for(1);
    W = add_worker("late");
    W->makes_avatars = true;
    RUN_UNTIL(worker_status(W).players);
    settle();
    ck_assert_uint_eq(count_heard(later, AMBIT_CLIENT_CLOSED), 0);
    ck_assert(sees(later, AVATAR));
    ck_assert_int_eq(nth_heard(earlier, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EREPLACED);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 1);
}

START_TEST(late_input_of_a_replaced_login_does_not_silence_the_new_one) {
    sim_gateway_t *other = stage_two_gateways();
    sim_worker_t *garage = add_worker("garage");
    spawn(garage, E, 5, 0);
    MUST(ambit_worker_set_owner(garage->api, E, PLAYER));
    settle();
    sim_worker_t *driver = _i ? garage : W;
    uint64_t driven = _i ? E : AVATAR;
    wiring(driver, G)->stalled = true;
    for (int i = 0; i < 50; i++)
        MUST(ambit_client_send_input(C->api, driven, "old", 3));
    sim_client_t *again = add_client_with(free_claims(PLAYER), other, ambit_client_defaults());
    RUN_UNTIL(sees(again, driven));
    wiring(driver, G)->stalled = false;
    settle();

    size_t before = count_news(driver, AMBIT_WORKER_INPUT);
    MUST(ambit_client_send_input(again->api, driven, "new", 3));
    settle();
    ck_assert_str_eq((const char *)nth_news(driver, AMBIT_WORKER_INPUT, before)->data, "new");
}

START_TEST(seat_of_a_lost_player_is_kept_for_the_grace_and_that_of_a_quitter_is_not) {
    stage_with_avatar();
    quit_client(join(free_claims(8)));
    RUN_WITHIN(1, count_news(W, AMBIT_WORKER_PLAYER_LEFT) == 1);

    C->paused = true;
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_LOST));
    run_for(W->options.seat_grace_s - 1);
    ck_assert_uint_eq(worker_status(W).players, 1);
    run_for(2);
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_PLAYER_LEFT, 1)->error, AMBIT_ETIMEOUT);
}

static unsigned allocation_to_fail;

static bool fail_after_a_seat(Amb__Link__ToGateway *message) {
    for (size_t i = 0;
         message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT && i < message->commit->n_changes; i++)
        if (message->commit->changes[i]->n_seats && !G->heap.failures)
            G->heap.fails_in = allocation_to_fail;
    return true;
}

START_TEST(worker_keeps_no_player_whose_login_failed_for_lack_of_memory) {
    stage_servers();
    allocation_to_fail = (unsigned)_i;
    wiring(W, G)->edit_to_gateway = fail_after_a_seat;
    C = add_client(free_claims(PLAYER));
    run_for(3);
    ck_assert_uint_eq(G->heap.failures, 1);
    ambit_worker_player_t player = {.size = sizeof player};
    ambit_worker_get_player(W->api, NULL, PLAYER, &player);
    ck_assert_int_eq(player.connected, ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
}

// The client's packets of its first connection are late, and reach the gateway's successor.
START_TEST(login_survives_a_restart_of_its_gateway_just_after_the_handshake) {
    stage_servers();
    seed_chance((uint64_t)_i); // each connection's packet numbers start at random
    W->paused = true;
    C = add_client(free_claims(PLAYER));
    RUN_UNTIL(gateway_report(G->core).clients_waiting);
    C->up.holding = true;
    for (int jump = 1; jump <= 3; jump++) {
        LOOK(C, disc(1000 * jump, 0, 50));
        run_ticks(1);
    }
    C->down.drop_next = 3; // it hears that the gateway hangs up, and not why
    stop_gateway(G);
    restart_gateway(G);
    W->paused = false;
    LOOK(C, disc(0, 0, 50));
    spawn(W, E, 10, 0);
    run_for(1);
    path_release(&C->up);
    RUN_UNTIL(sees(C, E) && is_complete(C));
}

static bool stall_at_assignment(Amb__Link__ToWorker *message) {
    wiring(W, G)->stalled |= message->body_case == AMB__LINK__TO_WORKER__BODY_JOIN && message->join->assign;
    return true;
}

START_TEST(seating_a_player_anew_does_not_replace_its_later_login) {
    sim_gateway_t *other = stage_two_gateways();
    wiring(W, G)->edit_to_worker = stall_at_assignment;
    restart_worker(W);
    RUN_UNTIL(wiring(W, G)->stalled);
    sim_client_t *again = add_client_with(free_claims(PLAYER), other, ambit_client_defaults());
    RUN_UNTIL(is_complete(again));
    wiring(W, G)->stalled = false;
    run_for(1);
    ck_assert(!again->journal.closed);
}

// Around the token's timeout of 10 s and its lifetime of 30 s.
static const double PAUSES_S[] = {0.6, 3, 6, 9.95, 10.05, 11, 25, 29.9, 40};
enum { PAUSE_COUNT = sizeof PAUSES_S / sizeof *PAUSES_S, POLL_COUNTS = 8 };

static void poll_then_pause(int polls, double pause_s, bool loses_packets) {
    for (int poll = 0; poll < polls; poll++)
        fleet_step();
    C->paused = true;
    C->down.blackout = loses_packets; // as on a phone that suspends the game
    run_for(pause_s);
    C->paused = C->down.blackout = false;
}

START_TEST(client_that_stops_polling_at_any_step_of_connecting_gets_in) {
    int polls = _i % POLL_COUNTS, setting = _i / POLL_COUNTS / PAUSE_COUNT;
    double pause_s = PAUSES_S[_i / POLL_COUNTS % PAUSE_COUNT];
    bool two_gateways = setting & 1, worker_is_late = setting & 2, loses_packets = setting & 4;
    stage_servers();
    if (two_gateways)
        add_gateway();
    W->makes_avatars = true;
    RUN_UNTIL(is_linked(W));
    W->paused = worker_is_late;
    C = add_client(free_claims(PLAYER));
    C->renews_tokens = true;
    poll_then_pause(polls, pause_s, loses_packets);
    W->paused = false;
    run_for(12);
    ck_assert_msg(ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED, "%d polls, then %g s: %s",
                  polls, pause_s, ambit_client_reason(C->api));
    ck_assert(is_complete(C) && sees(C, AVATAR));
    ck_assert_uint_eq(worker_status(W).players, 1);
    bool token_suffices = pause_s < 9 || (two_gateways && worker_is_late && pause_s < 29);
    ck_assert_uint_le(count_heard(C, AMBIT_CLIENT_NEED_TOKEN), token_suffices ? 0 : 1);
}

START_TEST(login_that_timed_out_in_a_pause_says_so_at_the_next_poll) {
    G = add_gateway();
    ambit_client_options_t options = ambit_client_defaults();
    options.ask_for_tokens = _i;
    C = add_client_with(free_claims(PLAYER), G, options);
    poll_then_pause(POLL_COUNTS, 11, false);
    fleet_step();
    ck_assert_int_eq(ambit_client_state(C->api),
                     _i ? AMBIT_CLIENT_STATE_NEEDS_TOKEN : AMBIT_CLIENT_STATE_CLOSED);
    ck_assert_ptr_nonnull(strstr(ambit_client_reason(C->api), "a pause of 11.0 s between polls"));
}

START_TEST(pause_is_not_blamed_when_no_gateway_ever_answers) {
    stage_servers();
    C = add_client(free_claims(PLAYER));
    C->up.blackout = true;
    poll_then_pause(2, 11, false);
    RUN_UNTIL(C->journal.closed);
    ck_assert_ptr_nonnull(strstr(ambit_client_reason(C->api), "nothing answers"));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, five_hundred_clients_joining_through_small_buffers_all_converge);
    tcase_add_loop_test(tests, socket_that_takes_half_of_each_burst_starves_no_client, 0, 2);
    tcase_add_test(tests, full_gateway_sends_newcomers_to_the_next_address);
    tcase_add_test(tests, second_login_replaces_the_first_across_gateways);
    tcase_add_test(tests, later_of_two_logins_that_wait_for_a_worker_gets_the_seat);
    tcase_add_loop_test(tests, late_input_of_a_replaced_login_does_not_silence_the_new_one, 0, 2);
    tcase_add_test(tests, seat_of_a_lost_player_is_kept_for_the_grace_and_that_of_a_quitter_is_not);
    tcase_add_loop_test(tests, worker_keeps_no_player_whose_login_failed_for_lack_of_memory, 1, 7);
    tcase_add_loop_test(tests, login_survives_a_restart_of_its_gateway_just_after_the_handshake, 0, 8);
    tcase_add_test(tests, seating_a_player_anew_does_not_replace_its_later_login);
    tcase_add_loop_test(tests, client_that_stops_polling_at_any_step_of_connecting_gets_in, 0,
                        8 * PAUSE_COUNT * POLL_COUNTS);
    tcase_add_loop_test(tests, login_that_timed_out_in_a_pause_says_so_at_the_next_poll, 0, 2);
    tcase_add_test(tests, pause_is_not_blamed_when_no_gateway_ever_answers);
}
